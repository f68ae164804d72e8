import re
import time

import pytest

from gnusmail.core.errors import UnreachableError
from gnusmail.engine.filing import moving
from gnusmail.engine.sync import scanning
from gnusmail.mail.imap.connection import Connection
from gnusmail.mail.maildir.mailbox import MaildirMailbox
from tests.support.mail_programs import MailboxMessage
from tests.support.messages import message_about
from tests.support.product import DAY, arrive, eventually, fill_folders, message_id
from tests.support.providers import ICloud

SERVERS = {
    "usual": {},
    "no MOVE": {"hide": ("MOVE",)},
    "no MOVE, UIDPLUS or IDLE": {"hide": ("MOVE", "UIDPLUS", "IDLE", "CONDSTORE", "UNSELECT")},
    "INBOX. prefix": {"prefix": "INBOX."},
}
BARE = SERVERS["no MOVE, UIDPLUS or IDLE"]
each_server = pytest.mark.parametrize("server", SERVERS.values(), ids=SERVERS)


def look_at_everything(gnusmail, program):
    raw = arrive(program, "travel")
    gnusmail.catch_up()
    with gnusmail.serving():
        later = arrive(program, "bills")
        eventually(lambda: gnusmail.suggestion(later))
        for command in ("status", "suggestions", "folders", "history", "keywords"):
            gnusmail(command)
        gnusmail("explain", message_id(raw))
        gnusmail("dismiss", message_id(later))


def test_01_no_file_of_a_maildir_changes_until_asked(gnusmail, maildir, monkeypatch):
    def files():
        return {path: (path.is_file() and path.stat().st_ctime_ns) for path in maildir.root.rglob("*")}

    def deliver_and_note(*arguments, **details):
        assert files() == expected
        deliver(*arguments, **details)
        expected.update(files())

    fill_folders(maildir, 3)
    expected, deliver = files(), maildir.deliver
    monkeypatch.setattr(maildir, "deliver", deliver_and_note)
    look_at_everything(gnusmail.add(maildir), maildir)
    assert files() == expected
    assert len(list((maildir.root / "new").iterdir())) == 2


@each_server
def test_01_02_no_command_that_can_change_mail_is_sent_until_asked(gnusmail, start, imap_user, server):
    start(imap := imap_user(**server))
    look_at_everything(gnusmail, imap)
    sent = "\n".join(imap.commands())
    assert "BODY.PEEK[" in sent
    assert not re.findall(r"\b(?:SELECT|STORE|COPY|MOVE|EXPUNGE|CLOSE|CREATE|APPEND|SUBSCRIBE|BODY\[)", sent)
    assert [kept.flags for kept in imap.messages()] == ["", ""]


@pytest.mark.parametrize("flags", ["", "FRS"])
def test_02_a_move_and_its_undo_keep_flags_date_and_bytes(gnusmail, start, program, flags):
    start(program)
    received = int(time.time() - 2 * DAY)
    raw = program.deliver(message_about("travel", 99, body="Grüße"), flags=flags, received=received)
    gnusmail("accept", message_id(raw), "--folder", "Travel")
    assert MailboxMessage(raw, flags, received) in program.messages("Travel")
    gnusmail("undo")
    assert program.messages() == [MailboxMessage(raw, flags, received)]


@pytest.mark.parametrize("server", [{}, BARE], ids=["moved", "copied"])
def test_02_a_move_keeps_keywords(gnusmail, start, imap_user, server):
    start(imap := imap_user(**server))
    imap.client.append("INBOX", raw := message_about("travel", 99), ["$Work"])
    gnusmail("accept", message_id(raw), "--folder", "Travel")
    imap.client.select_folder(f"{imap.server.prefix}Travel", readonly=True)
    assert len(imap.client.search(["KEYWORD", "$Work", "UNSEEN"])) == 1


def test_03_only_the_message_meant_moves_when_two_share_a_message_id(gnusmail, start, program):
    start(program)
    for number in range(3):  # so that UIDs and positions differ
        program.delete(arrive(program, "garden", number), "INBOX")
    shared = {"Message-ID": "<same@example.org>"}
    first, meant, last = (arrive(program, "travel", number, headers=shared) for number in (97, 98, 99))
    gnusmail.catch_up()
    assert gnusmail.attempt("accept", "<same@example.org>").status == 1
    (chosen,) = (each["id"] for each in gnusmail.json("suggestions") if each["subject"].endswith("98"))
    gnusmail("accept", chosen, "--folder", "Bills")
    assert [program.where(raw) for raw in (first, meant, last)] == [["INBOX"], ["Bills"], ["INBOX"]]


def test_03_a_file_that_now_holds_another_message_is_not_moved_for_it(gnusmail, start, maildir):
    start(maildir)
    meant = arrive(maildir, "travel")
    gnusmail.catch_up()
    maildir.file_of(meant).write_bytes(other := message_about("bills", 99))
    assert gnusmail.attempt("accept", message_id(meant)).status == 1
    assert maildir.where(other) == ["INBOX"]
    gnusmail.catch_up()
    assert gnusmail.suggestion(other)
    assert not gnusmail.suggestion(meant)


@each_server
def test_04_other_deleted_mail_is_never_expunged(gnusmail, start, imap_user, server):
    start(imap := imap_user(**server))
    doomed = {folder: imap.deliver(message_about("garden"), folder, "T") for folder in ("INBOX", "Travel")}
    raw = arrive(imap, "travel")
    gnusmail("accept", message_id(raw), "--folder", "Travel")
    assert imap.where(raw) == ["Travel"]
    gnusmail("undo")
    assert imap.where(raw) == ["INBOX"]
    assert all(raw in [kept.raw for kept in imap.messages(folder)] for folder, raw in doomed.items())
    verbs = {re.match(r"(UID )?\w*", command)[0] for command in imap.commands()}
    assert not verbs & {"EXPUNGE", "CLOSE", *(f"UID {name}" for name in server.get("hide", ()))}
    assert ("UID EXPUNGE" in verbs) == (server == SERVERS["no MOVE"])


def cut_after(monkeypatch, verb):
    """The server carries the command out, and its answer is lost."""
    send = Connection.command

    def command(connection, *words):
        replies = send(connection, *words)
        if words[:2] == ("UID", verb):
            monkeypatch.setattr(Connection, "command", send)
            raise UnreachableError("The connection broke.", "Try again.")
        return replies

    monkeypatch.setattr(Connection, "command", command)


@pytest.mark.parametrize(
    ("server", "verb"), [({}, "MOVE"), (SERVERS["no MOVE"], "COPY"), (BARE, "COPY"), (BARE, "STORE")]
)
def test_05_a_move_whose_answer_is_lost_is_finished_once(
    gnusmail, start, imap_user, monkeypatch, server, verb
):
    start(imap := imap_user(**server))
    raw = arrive(imap, "travel")
    cut_after(monkeypatch, verb)
    assert gnusmail.attempt("accept", message_id(raw), "--folder", "Travel").status == 1
    gnusmail.attempt("accept", message_id(raw), "--folder", "Travel")
    assert imap.where(raw) == ["Travel"]
    assert (len(gnusmail.json("history")), gnusmail.learned()["Travel"]) == (1, 4)


def test_05_a_half_made_move_is_finished_long_after_and_under_a_new_name(
    gnusmail, start, imap_user, monkeypatch
):
    start(imap := imap_user(hide=("MOVE",)))
    raw = arrive(imap, "travel")
    cut_after(monkeypatch, "COPY")
    gnusmail.attempt("accept", message_id(raw), "--folder", "Travel")
    assert imap.where(raw) == ["INBOX", "Travel"]
    imap.rename_folder("Travel", "Trips")
    monkeypatch.setattr(moving, "_INTENT_TIMEOUT", 0)
    gnusmail.catch_up()
    assert imap.where(raw) == ["Trips"]


def test_05_a_copy_that_the_user_has_since_deleted_is_not_the_one_kept(
    gnusmail, start, imap_user, monkeypatch
):
    start(imap := imap_user(hide=("MOVE",)))
    raw = arrive(imap, "travel")
    cut_after(monkeypatch, "COPY")
    gnusmail.attempt("accept", message_id(raw), "--folder", "Travel")
    imap.flag(raw, "Travel", "T")
    gnusmail.catch_up()
    assert imap.where(raw) == ["INBOX"]


class Stubborn(ICloud):
    """Removes nothing from the folders named in `keeps`."""

    keeps = ()

    def flag_deleted(self, message, name):
        if name not in self.keeps:
            super().flag_deleted(message, name)


@pytest.fixture
def stubborn(gnusmail, tmp_path):
    with Stubborn(tmp_path) as server:
        server.deliver(message_about("travel"), "Travel")
        gnusmail.add(server).catch_up()
        yield server


def test_05_06_when_the_original_cannot_be_removed_the_copy_is(gnusmail, stubborn):
    stubborn.keeps = ["INBOX"]
    stubborn.deliver(raw := message_about("travel", 99))
    ran = gnusmail.attempt("accept", message_id(raw))
    assert ran.status == 1
    assert "would not move" in ran.err
    assert stubborn.where(raw) == ["INBOX"]
    assert (gnusmail.json("history"), gnusmail.learned()) == ([], {"Travel": 1})


def test_05_when_neither_copy_can_be_removed_one_goes_as_soon_as_it_can(gnusmail, stubborn, monkeypatch):
    monkeypatch.setattr(moving, "_INTENT_TIMEOUT", 0)
    stubborn.refusals = {"UID STORE": "NO Not today"}
    stubborn.deliver(raw := message_about("travel", 99))
    for _ in range(2):
        assert 'is in both "INBOX" and "Travel"' in gnusmail.attempt("accept", message_id(raw)).err
        assert stubborn.where(raw) == ["INBOX", "Travel"]
    assert gnusmail.learned() == {"Travel": 1}
    stubborn.refusals = {}
    gnusmail.catch_up()
    assert stubborn.where(raw) == ["Travel"]
    assert (len(gnusmail.json("history")), gnusmail.learned()) == (1, {"Travel": 2})


def test_05_a_batch_larger_than_a_catch_up_reads_is_all_recorded(gnusmail, start, maildir, monkeypatch):
    start(maildir)
    for module in (moving, scanning):
        monkeypatch.setattr(module, "FOLDER_LIMIT", 4)
    batch = [arrive(maildir, "travel", number) for number in range(100, 109)]
    gnusmail("accept", *map(message_id, batch), "--folder", "Travel")
    gnusmail("undo", "--since", "1h")
    assert len(maildir.messages()) == 9


def test_05_06_over_quota_the_message_stays_and_the_user_is_told(gnusmail, start, imap_user):
    start(imap := imap_user(hide=("MOVE",), quota=10))
    gnusmail.file_travel_automatically()
    raw = arrive(imap, "travel")
    for command in (("run", "--once"), ("accept", message_id(raw))):
        ran = gnusmail.attempt(*command)
        assert ran.status == 1
        assert "Free some space" in ran.err
    assert "quota" in gnusmail.account()["error"].lower()
    assert (imap.where(raw), gnusmail.json("history")) == (["INBOX"], [])


def test_06_when_the_folder_has_gone_the_message_stays_and_the_user_is_told(gnusmail, start, program):
    start(program)
    raw = arrive(program, "travel")
    gnusmail.catch_up()
    program.delete_folder(folder := gnusmail.offers(raw)[0])
    ran = gnusmail.attempt("accept", gnusmail.suggestion(raw)["id"])
    assert ran.status == 1
    assert f'"{folder}" has gone' in ran.err
    assert program.where(raw) == ["INBOX"]
    assert folder not in program.folders()


@pytest.mark.parametrize("fetched", [0, 2])
def test_07_a_failure_in_the_middle_of_reading_skips_no_message(
    gnusmail, start, maildir, monkeypatch, fetched
):
    def fetch(*arguments, **_):
        yield from list(real_fetch(*arguments))[:fetched]
        raise UnreachableError("The disk went away.", "Plug it in.")

    filed = start(maildir)
    news = [arrive(maildir, "travel", number) for number in range(100, 104)]
    maildir.move(filed["Bills"][0], "Bills", "Travel")
    time.sleep(0.1)  # or the folders would be too freshly changed to be trusted, and looked at again
    real_fetch = MaildirMailbox.fetch
    with monkeypatch.context() as patch:
        patch.setattr(MaildirMailbox, "fetch", fetch)
        assert gnusmail.attempt("run", "--once").status == 1
    gnusmail.catch_up()
    assert all(map(gnusmail.suggestion, news))
    assert gnusmail.learned() == {"Travel": 4, "Bills": 2, "Projects/Alpha": 3}
