import time
from unittest import mock

import pytest

from tests.support.mail_programs import MaildirProgram
from tests.support.product import Gnusmail, arrive, fill_folders, message_id


@pytest.fixture
def gnusmail(maildir, tmp_path):
    fill_folders(maildir, each=3)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
    gnusmail.catch_up()
    gnusmail("auto", "on", "--when", "arrival", "--after", "0")
    return gnusmail


def arrivals(program, topic, count=2):
    return [arrive(program, topic, 1000 + number) for number in range(count)]


def places(program, messages):
    return [folder for raw in messages for folder in program.where(raw)]


def test_undo_takes_the_users_own_actions_before_any_automatic_move(gnusmail, maildir):
    accepted, *dismissed = arrivals(maildir, "garden", 3)
    gnusmail("accept", message_id(accepted), "--folder", "Bills")
    gnusmail("dismiss", *map(message_id, dismissed))
    automatic = arrivals(maildir, "travel")
    gnusmail.catch_up()

    gnusmail("undo")
    assert all(map(gnusmail.suggestion, dismissed))
    assert places(maildir, [accepted, *automatic]) == ["Bills", "Travel", "Travel"]
    gnusmail("undo")
    assert places(maildir, [accepted, *automatic]) == ["INBOX", "Travel", "Travel"]
    gnusmail("undo")
    assert sorted(places(maildir, automatic)) == ["INBOX", "Travel"]


def test_after_ten_minutes_undo_takes_the_last_move(gnusmail, maildir):
    accepted = arrive(maildir, "garden")
    gnusmail("accept", message_id(accepted), "--folder", "Bills")
    automatic = arrive(maildir, "travel")
    gnusmail.catch_up()
    with mock.patch("time.time", lambda now=time.time: now() + 601):
        gnusmail("undo")
    assert places(maildir, [accepted, automatic]) == ["Bills", "INBOX"]


def test_a_round_of_automatic_filing_is_a_batch_and_a_correction_outlasts_its_undo(gnusmail, maildir):
    messages = arrivals(maildir, "travel", 3)
    gnusmail.catch_up()
    (batch,) = {move["batch"] for move in gnusmail.json("history")}
    gnusmail("accept", message_id(messages[0]), "--folder", "Bills")
    assert gnusmail.attempt("undo", "--batch", batch.upper()).status == 1
    assert places(maildir, messages) == ["Bills", "INBOX", "INBOX"]


def test_a_batch_is_one_across_accounts(gnusmail, maildir, tmp_path):
    other = MaildirProgram(tmp_path / "other")
    fill_folders(other, each=1)
    gnusmail("account", "add", "other", "--maildir", tmp_path / "other")
    here, there = arrive(maildir, "garden", 1), arrive(other, "garden", 2)
    batch = gnusmail.json("accept", message_id(here), message_id(there), "--folder", "Bills")["batch"]
    assert [move["batch"] for move in gnusmail.json("history")] == [batch, batch]
    gnusmail("undo", "--batch", batch)
    assert maildir.where(here) + other.where(there) == ["INBOX", "INBOX"]
    for name, said in ((batch, "already been undone"), ("aaaaaaaa", "no batch"), ("?", "not the id")):
        assert said in gnusmail.attempt("undo", "--batch", name).err


def test_undo_names_the_inbox_although_a_twin_stays_filed(gnusmail, maildir):
    raw = arrive(maildir, "bills")
    gnusmail("accept", message_id(raw), "--folder", "Bills")
    maildir.deliver(raw)
    gnusmail.catch_up()
    gnusmail("accept", message_id(raw), "--folder", "Bills")
    assert "Back in INBOX" in gnusmail("undo")


def test_a_dismissal_is_undone_without_the_mailbox(gnusmail, maildir):
    raw = arrive(maildir, "garden")
    gnusmail.catch_up()
    gnusmail("dismiss", message_id(raw))
    maildir.root.rename(maildir.root.with_name("unplugged"))
    assert gnusmail("undo").startswith("Waiting again in INBOX")
    assert gnusmail.suggestion(raw)


@pytest.mark.parametrize(("later", "is_suggested"), [(60, True), (3600, False)])
def test_a_filing_taken_back_at_once_is_suggested_again_but_never_moved(
    gnusmail, maildir, later, is_suggested
):
    gnusmail("pause")
    raw = arrive(maildir, "travel")  # which the rule would file
    gnusmail.catch_up()
    maildir.move(raw, "INBOX", "Bills")
    gnusmail.catch_up()
    maildir.move(raw, "Bills", "INBOX")
    with mock.patch("time.time", return_value=time.time() + later):
        gnusmail("resume")
        gnusmail.catch_up()
        assert bool(gnusmail.suggestion(raw)) is is_suggested
    assert maildir.where(raw) == ["INBOX"]
