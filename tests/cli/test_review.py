import termios
import time

import pytest

from tests.support.messages import message_about
from tests.support.newcomer import FreshMachine
from tests.support.product import DAY, eventually, fill_folders


@pytest.fixture
def person(tmp_path, maildir):
    fill_folders(maildir)
    with FreshMachine(tmp_path) as person:
        person.gnusmail.add(maildir)
        yield person


def wait_in_inbox(person, maildir, *subjects, days_ago=1):
    """About bills, and newest first."""
    letters = [message_about("bills", subject=subject) for subject in subjects]
    for place, raw in enumerate(letters):
        maildir.deliver(raw, received=time.time() - days_ago * DAY - place * 60)
    person.gnusmail.catch_up()
    return letters


def test_each_key_does_its_job(person, maildir):
    letters = wait_in_inbox(person, maildir, "One", "Two", "Three", "Four", "Five", "Six")
    terminal = person.opens("review")
    terminal.sees("6 to go").send("w")
    terminal.sees("Bills (").sees("6 to go").send("x1")
    terminal.sees("Filed in Bills: One").sees("5 to go").send("2ftravle")
    terminal.sees('Did you mean "Travel"?').send("\r")
    terminal.sees("4 to go").send("l")
    terminal.sees("3 to go").send("s")
    terminal.sees("2 to go").send("falp\r")
    terminal.sees("1 to go").send("fClubs/Chör\r")
    terminal.sees("That was the last one").send("q")
    assert terminal.sees("4 filed, 1 left in the inbox").ends() == 0

    first, second, *others = (maildir.where(raw) for raw in letters)
    assert first == ["Bills"]
    assert second == ["Travel"]
    assert others == [["INBOX"], ["INBOX"], ["Projects/Alpha"], ["Clubs/Chör"]]
    assert [each["subject"] for each in person.gnusmail.json("suggestions")] == ["Four"]


def test_the_message_is_shown_and_stays_unread(person, maildir):
    maildir.deliver(message_about("bills", body="Your invoice is overdue.\n\nPay by Friday."))
    person.gnusmail.catch_up()
    before = maildir.snapshot()
    terminal = person.opens("review").sees("Unread").sees("Pay by Friday.")
    terminal.send("q")
    assert (terminal.ends(), maildir.snapshot()) == (0, before)


def test_undo_goes_back_through_every_decision(person, maildir):
    wait_in_inbox(person, maildir, "One", "Two", "Three")
    before, learned = maildir.snapshot(), person.gnusmail.learned()
    terminal = person.opens("review")
    terminal.sees("3 to go").send("ls1")
    terminal.sees("That was the last one").send("uuuu")
    terminal.sees("Undone: Three").sees("Undone: Two").sees("Undone: One").sees("left to undo")
    terminal.sees("3 to go").send("q")
    assert terminal.sees("0 filed, 0 left").ends() == 0
    assert (maildir.snapshot(), person.gnusmail.learned()) == (before, learned)


def test_a_refusal_is_shown_and_the_review_goes_on(person, maildir):
    gone, _ = wait_in_inbox(person, maildir, "One", "Two")
    terminal = person.opens("review").sees("2 to go")
    maildir.move(gone, "INBOX", "Travel")
    terminal.send("1")
    terminal.sees("left alone").sees("1 to go").send("q")
    assert (terminal.ends(), maildir.where(gone)) == (0, ["Travel"])


def test_old_mail_needs_all_a_subject_stays_text_and_ctrl_c_restores_the_terminal(person, maildir):
    wait_in_inbox(person, maildir, "<b>é</b>\x1b]0;title\x07\u202eend", days_ago=60)
    assert person.opens("review").sees("add --all").ends() == 0

    terminal = person.opens("review", "--all").sees("1 to go")
    assert "<b>é</b> ]0;title end" in terminal.before
    terminal.sendintr()
    terminal.sees("0 filed")
    modes = termios.tcgetattr(terminal.child_fd)[3]
    assert modes & termios.ECHO
    assert modes & termios.ICANON
    assert terminal.ends() == 0


def test_a_script_is_told_what_to_use_instead(person):
    ran = person.gnusmail.attempt("review")
    assert (ran.status, ran.out) == (1, "")
    assert "gnusmail suggestions --json" in ran.err


def test_a_silent_server_holds_up_neither_the_next_message_nor_quitting(tmp_path, imap, relay_for):
    relay = relay_for(imap)
    fill_folders(imap, 4)
    with FreshMachine(tmp_path) as person:
        person.gnusmail.add(imap)
        wait_in_inbox(person, imap, "One", "Two")
        before = relay.accepted
        relay.stall()
        terminal = person.opens("review").sees("2 to go")
        eventually(lambda: relay.accepted > before)
        terminal.send("s")
        terminal.sees("1 to go").send("q")
        assert terminal.sees("0 filed").ends() == 0
