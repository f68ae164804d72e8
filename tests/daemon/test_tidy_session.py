"""What one decision does to the piles that follow it."""

import pytest

from gnusmail.daemon.tidy_session import TidySession
from gnusmail.daemon.tidying import Tidying
from gnusmail.views.pile_wording import keeps_filing
from tests.support.bulk_mail import post
from tests.support.messages import make_message, message_about
from tests.support.product import Gnusmail, fill_folders, message_id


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


@pytest.mark.parametrize("takes_some_out", [False, True])
def test_a_pile_draws_in_other_mail_only_if_it_was_looked_through(gnusmail, maildir, takes_some_out):
    fill_folders(maildir)
    for number in range(20):
        bill = message_about("bills", 1000 + number, headers={"Cc": "kim@example.org"})
        maildir.deliver(bill + b"Kim says that the boiler needs a plumber.\r\n")
    maildir.deliver(other := make_message("Boiler", sender="kim@example.org", body="It needs a plumber."))

    def chance_of_bills():
        session.refresh()
        explained = gnusmail.json("explain", message_id(other))
        return sum(each["probability"] for each in explained["folders"] if each["name"] == "Bills")

    session = TidySession(gnusmail.home)
    before, pile = chance_of_bills(), session.piles[0]
    assert (pile["folder"], len(pile["ids"])) == ("Bills", 20)
    session.file(pile, without=pile["ids"][:takes_some_out])
    assert gnusmail.learned()["Bills"] == 28 - takes_some_out
    assert (chance_of_bills() > before + 0.02) == takes_some_out
    maildir.deliver(message_about("bills", 2000), "Bills", flags="S")
    gnusmail.catch_up()
    assert chance_of_bills() > before + 0.02


def test_mail_from_people_comes_after_doubtful_mail_for_a_folder_just_filed_to(
    gnusmail, maildir, monkeypatch
):
    fill_folders(maildir)
    maildir.deliver(message_about("bills", 1000))
    session = TidySession(gnusmail.home)
    session.refresh()
    (filed,) = session.piles
    session.file(filed)
    listed = [filed | {"is_doubtful": True}, filed | {"kind": "people", "name": "People", "folder": None}]
    monkeypatch.setattr(Tidying, "piles", lambda self: (listed, {}))
    assert sizes(session) == [("Bills", 1), (None, 1)]


def test_what_goes_on_by_itself_is_told_in_one_sentence():
    assert keeps_filing({"Bills": "read", "News": "arrival"}).startswith(
        "From now on, such mail goes to News on arrival, and to Bills once you have read it"
    )


def test_mail_under_a_rule_whose_folder_is_missing_is_a_pile_that_makes_it(gnusmail, maildir):
    for number, domain in enumerate(["bank", "bank", "boss"]):
        maildir.deliver(make_message(f"Note {number}", sender=f"ann@{domain}.example"))
    gnusmail("rules", "add", "--domain", "bank.example", "--folder", "Money")
    gnusmail("rules", "add", "--domain", "boss.example", "--never-move")
    session = TidySession(gnusmail.home)
    assert sizes(session) == [("Money", 2)]
    (pile,) = session.piles
    assert pile["is_new"]
    assert len(session.select(pile).chosen()) == 2
    assert session.file(pile) == ("Filed 2 messages in Money.", None)
    assert sizes(session) == []
    assert "gone again" in session.undo().text
