"""`accept --thread`."""

import pytest

from tests.support.messages import make_message, reply_to
from tests.support.product import arrive, message_id, with_filed_mail


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return with_filed_mail(tmp_path, maildir, each=4)


def answer(maildir, raw, flags=""):
    return maildir.deliver(reply_to(raw, sender="bo@example.org"), flags=flags)


def test_a_thread_is_filed_and_undone_as_one_batch(gnusmail, maildir):
    first = arrive(maildir, "travel", subject="Plans")
    thread = [first, answer(maildir, first), answer(maildir, reply_to(first))]
    namesake = maildir.deliver(make_message("Re: Plans"))
    gnusmail.catch_up()
    result = gnusmail.json("accept", message_id(first), "--thread")
    assert [maildir.where(raw) for raw in (*thread, namesake)] == [["Travel"]] * 3 + [["INBOX"]]
    assert len(result["done"]) == 3
    gnusmail("undo", "--batch", result["batch"])
    assert [maildir.where(raw) for raw in thread] == [["INBOX"]] * 3


def test_flagged_held_and_dismissed_mail_stays_and_is_named(gnusmail, maildir):
    first = arrive(maildir, "travel")
    flagged, dismissed = answer(maildir, first, "F"), answer(maildir, first)
    spam = maildir.deliver(b"X-Spam-Flag: YES\r\n" + reply_to(first, sender="x@example.net"))
    gnusmail("dismiss", message_id(dismissed))
    said = gnusmail("accept", message_id(first), "--thread", "--folder", "Bills")
    assert [maildir.where(raw) for raw in (first, flagged, dismissed, spam)] == [["Bills"]] + [["INBOX"]] * 3
    assert all(why in said for why in ("It is flagged.", "You chose to leave it there.", "as spam"))


def test_the_rest_joins_a_message_that_is_already_filed(gnusmail, maildir):
    first = maildir.deliver(make_message(), "Bills")
    later = answer(maildir, first)
    gnusmail("accept", message_id(first), "--thread")
    assert maildir.where(first) == maildir.where(later) == ["Bills"]


def test_a_repeated_message_id_makes_no_thread(gnusmail, maildir):
    one, other = (arrive(maildir, "bills", n, headers={"Message-ID": "<same@example.org>"}) for n in (50, 51))
    gnusmail.catch_up()
    result = gnusmail.json("accept", gnusmail.suggestion(one)["id"], "--thread")
    assert sorted(maildir.where(one) + maildir.where(other)) == ["Bills", "INBOX"]
    assert result["batch"] is None


def test_nothing_moves_if_the_named_message_cannot(gnusmail, maildir):
    first = arrive(maildir, "travel")
    later = answer(maildir, first)
    assert gnusmail.attempt("accept", message_id(first), "--thread", "--folder", "Nowhere").status == 1
    assert maildir.where(first) == maildir.where(later) == ["INBOX"]
