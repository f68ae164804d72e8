"""`auto off` and `pause` work whatever else does not."""

import os
import signal
import sqlite3
from contextlib import closing, contextmanager

import pytest

from gnusmail.mail.maildir.mailbox import MaildirMailbox
from gnusmail.storage.state import state_file
from tests.support.product import arrive, eventually

STOPS = pytest.mark.parametrize("stop", ["pause", "auto off", "auto off --folder Travel"])


@contextmanager
def suspended(service):
    service.send_signal(signal.SIGSTOP)
    os.waitpid(service.pid, os.WUNTRACED)
    try:
        yield
    finally:
        service.send_signal(signal.SIGCONT)


def succeeds(gnusmail, command):
    with gnusmail.start(*command.split()) as process:
        try:
            return process.wait(20) == 0
        finally:
            process.kill()


def stays(gnusmail, maildir, raw):
    """Whether it is still in the inbox once the service has looked at it, and then gone through its work."""
    eventually(lambda: gnusmail.suggestion(raw) or maildir.where(raw) != ["INBOX"])
    gnusmail.attempt("explain", "<unknown@example.org>")
    return maildir.where(raw) == ["INBOX"]


@STOPS
def test_a_suspended_service_moves_nothing_when_it_resumes(filing, maildir, stop):
    gnusmail = filing(maildir)
    with gnusmail.running() as service:
        with suspended(service):
            raw = arrive(maildir, "travel")
            assert succeeds(gnusmail, stop)
        assert stays(gnusmail, maildir, raw)


@STOPS
def test_broken_settings_are_not_in_the_way(filing, maildir, stop):
    gnusmail = filing(maildir)
    file = gnusmail.home.settings_file
    whole = file.read_text()
    with gnusmail.running():
        file.write_text(whole + "[oops")
        gnusmail(*stop.split())
        file.write_text(whole)
        assert stays(gnusmail, maildir, arrive(maildir, "travel"))


@STOPS
def test_a_locked_state_is_not_in_the_way(filing, maildir, stop):
    gnusmail = filing(maildir)
    with closing(sqlite3.connect(state_file(gnusmail.home, "test"))) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute("BEGIN EXCLUSIVE")
        assert succeeds(gnusmail, stop)
    status = gnusmail.json("status")
    (travel,) = (each for each in status["accounts"][0]["folders"] if each["name"] == "Travel")
    assert status["paused"] or not travel["switched_on"]
    raw = arrive(maildir, "travel")
    gnusmail.catch_up()
    assert maildir.where(raw) == ["INBOX"]


def test_a_damaged_state_is_not_in_the_way(filing, maildir):
    gnusmail = filing(maildir)
    state_file(gnusmail.home, "test").write_bytes(b"nonsense" * 1000)
    assert "is off" in gnusmail("auto", "off")


def test_a_stalled_server_is_not_in_the_way(filing, imap, relay_for):
    relay = relay_for(imap)
    gnusmail = filing(imap)
    relay.stall()
    assert succeeds(gnusmail, "auto off --folder Travel")


def test_a_later_auto_on_wins(filing, maildir):
    gnusmail = filing(maildir)
    with gnusmail.running() as service:
        with suspended(service):
            assert succeeds(gnusmail, "auto off")
        gnusmail("auto", "on", "--when", "arrival")
        raw = arrive(maildir, "travel")
        eventually(lambda: maildir.where(raw) == ["Travel"])


@STOPS
def test_a_long_batch_stops_part_way(filing, maildir, monkeypatch, stop):
    gnusmail = filing(maildir)
    mail = [arrive(maildir, "travel", number) for number in range(100, 130)]
    move = MaildirMailbox.move

    def move_and_stop(*arguments):
        assert succeeds(gnusmail, stop)
        return move(*arguments)

    monkeypatch.setattr(MaildirMailbox, "move", move_and_stop)
    gnusmail.catch_up()
    assert sum(maildir.where(raw) == ["Travel"] for raw in mail) == len(gnusmail.json("history")) == 10
