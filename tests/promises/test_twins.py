"""Messages that differ only past their fingerprints, and copies that differ from their originals."""

import os
import re
import tracemalloc

import pytest

from gnusmail.core.errors import UnreachableError
from gnusmail.engine.sync.recognition import Recogniser
from gnusmail.mail.imap import moving as imap_moving
from gnusmail.mail.imap.connection import Connection
from gnusmail.mail.imap.mailbox import ImapMailbox
from gnusmail.mail.maildir.mailbox import MaildirMailbox
from gnusmail.storage.state import State
from tests.promises.test_never_harm_mail import cut_after
from tests.support.messages import message_about
from tests.support.product import arrive, message_id

LINE = b"Seat 14A, by the window, and one bag in the hold.\r\n"


def twins(kind):
    start = message_about("travel", 99) + LINE * 800
    if kind == "longer":
        return start + LINE * 1800, start
    middle = LINE * 25_000  # so that they differ in their second megabyte
    return start + middle + b"Yes.\r\n", start + middle + b"Nay.\r\n"


each_pair = pytest.mark.parametrize("kind", ["longer", "same size"])


def interrupt_before_moving(gnusmail, monkeypatch, *command):
    def fail(*_):
        raise UnreachableError("The connection broke.", "Try again.")

    with monkeypatch.context() as patch:
        for mailbox in (ImapMailbox, MaildirMailbox):
            patch.setattr(mailbox, "move", fail)
        assert gnusmail.attempt(*command).status == 1


@each_pair
def test_05_a_twin_is_not_taken_for_the_copy_of_a_broken_move(gnusmail, start, program, monkeypatch, kind):
    start(program)
    original, twin = twins(kind)
    program.deliver(original)
    interrupt_before_moving(gnusmail, monkeypatch, "accept", message_id(original), "--folder", "Travel")
    program.deliver(twin, "Travel")
    gnusmail.catch_up()
    assert (program.where(original), program.where(twin)) == (["INBOX"], ["Travel"])


def test_05_twins_that_an_older_state_took_for_one_both_survive(gnusmail, start, program, monkeypatch):
    start(program)
    original, twin = twins("longer")
    program.deliver(original)
    interrupt_before_moving(gnusmail, monkeypatch, "accept", message_id(original), "--folder", "Travel")
    with State.own(gnusmail.home, "test") as state:
        (move,) = state.journal.open()
    program.deliver(twin, "Travel")
    with monkeypatch.context() as patch:
        patch.setattr("gnusmail.engine.filing.moving.Mover.conclude", lambda _: False)
        gnusmail.catch_up()
    with State.own(gnusmail.home, "test") as state, state.db:
        state.db.execute("UPDATE copies SET message = ? WHERE message > ?", (move.message,) * 2)
    gnusmail.catch_up()
    assert (program.where(original), program.where(twin)) == (["INBOX"], ["Travel"])


@each_pair
@pytest.mark.parametrize("meant", [0, 1])
def test_03_of_two_twins_the_one_meant_moves_and_comes_back(gnusmail, start, program, kind, meant):
    start(program)
    pair, ids = twins(kind), []
    for raw in pair:
        program.deliver(raw)
        gnusmail.catch_up()
        ids += {each["id"] for each in gnusmail.json("suggestions")} - set(ids)
    assert len(ids) == 2
    gnusmail("accept", ids[meant], "--folder", "Bills")
    assert (program.where(pair[meant]), program.where(pair[1 - meant])) == (["Bills"], ["INBOX"])
    gnusmail("accept", ids[1 - meant], "--folder", "Bills")
    gnusmail("undo", ids[meant])
    assert (program.where(pair[meant]), program.where(pair[1 - meant])) == (["INBOX"], ["Bills"])


def test_03_twins_are_each_filed_automatically(gnusmail, start, program):
    start(program)
    gnusmail.file_travel_automatically()
    pair = twins("longer")
    for raw in pair:
        program.deliver(raw)
        gnusmail.catch_up()
    assert [program.where(raw) for raw in pair] == [["Travel"], ["Travel"]]
    assert len(gnusmail.json("history")) == 2


def test_03_undo_of_a_broken_move_brings_back_the_message_and_not_its_twin(
    gnusmail, start, imap, monkeypatch
):
    start(imap)
    original, twin = twins("longer")
    imap.deliver(original)
    cut_after(monkeypatch, "MOVE")
    gnusmail.attempt("accept", message_id(original), "--folder", "Travel")
    imap.deliver(twin, "Travel")
    gnusmail.catch_up()
    gnusmail("undo")
    assert (imap.where(original), imap.where(twin)) == (["INBOX"], ["Travel"])


def test_05_a_large_half_made_move_is_finished_in_little_memory(gnusmail, start, imap_user, monkeypatch):
    start(imap := imap_user(hide=("MOVE",)))
    raw = imap.deliver(message_about("travel", 99) + LINE * 500_000)
    cut_after(monkeypatch, "COPY")
    gnusmail.attempt("accept", message_id(raw), "--folder", "Travel")
    digest, peaks = Recogniser.digest, []

    def traced(*arguments, **options):
        tracemalloc.start()
        try:
            return digest(*arguments, **options)
        finally:
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()

    monkeypatch.setattr(Recogniser, "digest", traced)
    gnusmail.catch_up()
    assert imap.where(raw) == ["Travel"]
    assert max(peaks) < len(raw) / 3


def rewrite_copies(monkeypatch, imap, verb):
    """Makes Dovecot change a header of each copy that it makes, as some servers do."""
    send = Connection.command

    def command(connection, *words):
        if words[:2] != ("UID", verb):
            return send(connection, *words)
        before = set(imap.server.maildir(imap.user).rglob("*,S=*"))
        replies = send(connection, *words)
        target = imap.server.maildir(imap.user) / (".Travel" if b"Travel" in words[-1] else "")
        for file in set(target.glob("[cn]*/*")) - before:
            raw, status = file.read_bytes(), file.stat()
            if hops := re.search(rb"X-Hops: (\d)", raw):
                file.unlink()  # it is a hard link to the original
                file.write_bytes(raw.replace(hops[0], b"X-Hops: %d" % (int(hops[1]) + 1)))
                os.chown(file, status.st_uid, status.st_gid)
        return replies

    monkeypatch.setattr(Connection, "command", command)


@pytest.mark.parametrize(
    ("hide", "headers"),
    [((), {}), ((), {"Message-ID": None}), (("MOVE",), {"Message-ID": None}), (("MOVE", "UIDPLUS"), {})],
)
def test_02_a_move_that_changes_the_bytes_is_reported_taught_and_undone(
    gnusmail, start, imap_user, monkeypatch, hide, headers
):
    start(imap := imap_user(hide=hide))
    raw = arrive(imap, "travel", headers={"X-Hops": "0"} | headers)
    gnusmail.catch_up()
    (waiting,) = gnusmail.json("suggestions")
    rewrite_copies(monkeypatch, imap, "COPY" if hide else "MOVE")
    if "UIDPLUS" in hide:  # Dovecot names its copies all the same
        monkeypatch.setattr(imap_moving, "_new_keys", lambda *_: {}, raising=False)
    gnusmail("accept", waiting["id"], "--folder", "Travel")
    assert imap.where(raw.replace(b"Hops: 0", b"Hops: 1")) == ["Travel"]
    assert (len(gnusmail.json("history")), gnusmail.learned()["Travel"]) == (1, 4)
    gnusmail("undo")
    assert imap.where(raw.replace(b"Hops: 0", b"Hops: 2")) == ["INBOX"]
    assert gnusmail.learned()["Travel"] == 3
    assert [each["id"] for each in gnusmail.json("suggestions")] == [waiting["id"]]
