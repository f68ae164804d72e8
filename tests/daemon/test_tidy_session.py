"""What one decision does to the piles that follow it."""

import pytest

from gnusmail.daemon.tidy_session import TidySession
from tests.support.bulk_mail import post
from tests.support.messages import make_message, message_about
from tests.support.product import Gnusmail, fill_folders


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return Gnusmail(tmp_path / "home").add(maildir)


def sizes(session):
    session.refresh()
    return [(pile["folder"], len(pile["ids"])) for pile in session.piles]


def test_a_sender_sent_elsewhere_takes_no_others_along(gnusmail, maildir):
    for number in range(60):
        maildir.deliver(post("growers", number))
        body = f"Thank you for your order {number}. The parcel is on its way, and the receipt is enclosed."
        shop = f"no-reply@shop{number % 2}.example"
        maildir.deliver(make_message(f"Your order {number}", sender=shop, body=body))
    session = TidySession(gnusmail.home)
    session.refresh()
    piles = {pile["kind"]: pile for pile in session.piles}
    session.file(piles["list"])
    session.file(piles["notification"], only=["no-reply@shop0.example"], folder="Shop")
    assert sizes(session) == [("Notifications", 30)]


def test_more_for_a_folder_just_filed_to_comes_later_and_with_a_warning(gnusmail, maildir):
    fill_folders(maildir)
    for number, topic in enumerate(["bills"] * 3 + ["travel"] * 2):
        maildir.deliver(message_about(topic, 1000 + number))
    session = TidySession(gnusmail.home)
    assert sizes(session) == [("Bills", 3), ("Travel", 2)]
    for number in range(4):
        maildir.deliver(message_about("bills", 2000 + number))
    session.file(session.piles[0])
    assert sizes(session) == [("Travel", 2), ("Bills", 4)]
    assert [bool(session.select(pile).advice) for pile in session.piles] == [False, True]
