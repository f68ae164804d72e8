"""Two machines that file the same mailbox, on a server that must copy in order to move."""

import pytest

from gnusmail.mail.imap.connection import Connection
from gnusmail.mail.imap.errors import CommandError
from tests.promises.conftest import InUse
from tests.promises.test_never_harm_mail import cut_after
from tests.support.product import arrive, eventually, message_id

each_server = pytest.mark.parametrize("hide", [("MOVE",), ("MOVE", "UIDPLUS")])


@pytest.fixture
def other(tmp_path):
    return InUse(tmp_path / "other")


def just_before(monkeypatch, verb, action):
    send = Connection.command

    def command(connection, *words):
        if words[:2] == ("UID", verb):
            monkeypatch.setattr(Connection, "command", send)
            action()
        return send(connection, *words)

    monkeypatch.setattr(Connection, "command", command)


@each_server
def test_05_two_machines_that_both_copy_leave_one_copy(gnusmail, start, imap_user, monkeypatch, hide):
    start(imap := imap_user(hide=hide))
    gnusmail.file_travel_automatically()
    news = [arrive(imap, "travel", number) for number in range(100, 103)]
    just_before(monkeypatch, "COPY", lambda: [imap.copy(raw, "INBOX", "Travel") for raw in news])
    gnusmail.catch_up()
    assert [imap.where(raw) for raw in news] == [["Travel"]] * 3
    assert len(gnusmail.json("history")) == 3


@each_server
def test_05_a_machine_that_rolls_back_spares_the_last_copy(gnusmail, start, imap_user, monkeypatch, hide):
    """The other machine removes the original just as this one, having been refused that, removes the copy."""
    start(imap := imap_user(hide=hide))
    raw = arrive(imap, "travel")
    send, refusals = Connection.command, [1, 2]

    def command(connection, *words):
        if words[:2] == ("UID", "STORE"):
            if refusals and refusals.pop():
                raise CommandError("not now", {})
            if "INBOX" in imap.where(raw):
                imap.delete(raw, "INBOX")
        return send(connection, *words)

    monkeypatch.setattr(Connection, "command", command)
    gnusmail.attempt("accept", message_id(raw), "--folder", "Travel")
    assert imap.where(raw) == ["Travel"]


def test_05_mail_on_its_way_back_is_not_taken_for_the_original(gnusmail, start, imap, monkeypatch):
    start(imap)
    raw = arrive(imap, "travel")
    cut_after(monkeypatch, "MOVE")
    gnusmail.attempt("accept", message_id(raw), "--folder", "Travel")
    imap.copy(raw, "Travel", "INBOX")
    gnusmail.catch_up()
    imap.delete(raw, "Travel")
    assert imap.where(raw) == ["INBOX"]


@each_server
def test_05_two_machines_that_run_at_once_leave_one_copy(gnusmail, other, start, imap_user, hide):
    start(imap := imap_user(hide=hide))
    other.add(imap).catch_up()
    for machine in (gnusmail, other):
        machine.file_travel_automatically()
    with gnusmail.running(), other.running():
        news = [arrive(imap, "travel", number) for number in range(100, 112)]
        eventually(lambda: all("T" in kept.flags for kept in imap.messages()))
    for machine in (gnusmail, other):
        machine.catch_up()
    assert [imap.where(raw) for raw in news] == [["Travel"]] * len(news)
