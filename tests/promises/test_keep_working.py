import resource
import signal
import sqlite3
import subprocess
import time
from dataclasses import replace
from itertools import accumulate

import pytest

from gnusmail.core.account import Account
from gnusmail.core.errors import SignInError, UnreachableError
from gnusmail.daemon.accounts import add_account
from gnusmail.daemon.change_watcher import retry_delay
from gnusmail.mail.imap import connection, open_folder
from gnusmail.mail.imap import idle as imap_idle
from gnusmail.mail.imap import mailbox as imap_mailbox
from gnusmail.mail.imap.fetching import Downloader
from gnusmail.mail.maildir import watcher as maildir_watcher
from gnusmail.storage import state
from tests.support.awkward_mail import OVERSIZED
from tests.support.dovecot import PASSWORD, Dovecot, free_port
from tests.support.mail_programs import ImapProgram, MaildirProgram
from tests.support.messages import make_message
from tests.support.product import arrive, eventually, fill_folders, message_id

NAMES = ["Entwürfe 2", "测试", "R&D", "007", "NIL", 'a "b"', "two words/and more", "100% [sure]", "a\\b"]
BROKEN = [
    "From: Jürgen <j@example.org>\nSubject: Grüße\n\nraw UTF-8".encode(),
    "From: Jürgen <j@example.org>\nSubject: Grüße\n\nraw Latin-1".encode("latin-1"),
    b"Subject: =?utf-8?b?7aCA?= =?utf-7?q?+2AA-?= =?x?q?a?=\nMessage-ID: <\xff@\xed\xa0\x80>\n\nx",
    b"Content-Type: text/plain; charset=no-such\nFrom: <<>>,;\n\n\xff\xfe",
    b"Content-Type: text/html\n\n<p>Only <b>HTML",
    b"no header at all",
    b"Subject: unending header",
    make_message(date=0),
    make_message(date=4_070_908_800),
    make_message(headers={"Date": "Mon, 1 Jan 0001 00:00:00 +2300"}),
    make_message(headers={"Date": "Fri, 31 Dec 9999 23:59:59 -2300"}),
    make_message(headers={"Date": None, "From": None, "Message-ID": None}),
    make_message(headers={"List-Id": "(" * 900}),
    *(make(100_000) for make in OVERSIZED.values()),
]


def downloads(imap):
    return sum("BODY[" in line for line in imap.server.replies(imap.user))


@pytest.mark.parametrize("kind", ["dots", "slashes", "INBOX. prefix", "maildir++", "plain"])
def test_16_any_folder_name_is_learned_and_filed_to(gnusmail, imap_user, tmp_path, kind):
    servers = {"dots": {}, "slashes": {"separator": "/"}, "INBOX. prefix": {"prefix": "INBOX."}}
    program = imap_user(**servers[kind]) if kind in servers else MaildirProgram(tmp_path / "mail", kind)
    names = NAMES + ["v1.2"] * (kind in ("slashes", "plain"))
    for name in names:
        program.deliver(make_message(), name, "S")
    waiting = {name: program.deliver(make_message()) for name in names}
    gnusmail.add(program).catch_up()
    for name, raw in waiting.items():
        gnusmail("accept", message_id(raw), "--folder", name)
    assert gnusmail.learned() == dict.fromkeys(names, 2)
    assert all(raw in [kept.raw for kept in program.messages(name)] for name, raw in waiting.items())


def test_17_any_message_is_learned_suggested_and_moved(gnusmail, start, program):
    start(program)
    for raw in BROKEN:
        program.deliver(raw)
    before = program.messages()
    gnusmail.catch_up()
    waiting = [each["id"] for each in gnusmail.json("suggestions")]
    assert len(waiting) >= len(BROKEN) - 1  # two may be the same in all that is read of them
    gnusmail("suggestions")
    gnusmail("accept", *waiting, "--folder", "Bills")
    assert gnusmail.learned()["Bills"] == 3 + len(waiting)
    assert set(before) <= {*program.messages("Bills"), *program.messages()}


def test_17_an_empty_file_and_a_huge_one_stop_nothing(gnusmail, start, maildir):
    start(maildir)
    (maildir.root / "new/empty").touch()
    with (maildir.root / "new/huge").open("wb") as huge:
        huge.write(OVERSIZED["attachment"](100_000))
        huge.truncate(50_000_000)
    raw = arrive(maildir, "travel")
    gnusmail.catch_up()
    assert gnusmail.offers(raw)[0] == "Travel"
    assert len(gnusmail.json("suggestions", "--all")) == 3


@pytest.mark.parametrize("server", [{}, {"hide": ("IDLE",)}], ids=["IDLE", "no IDLE"])
def test_18_21_after_a_cut_an_outage_or_a_silence_new_mail_is_noticed(
    gnusmail, start, imap_user, relay_for, monkeypatch, server
):
    monkeypatch.setattr(imap_idle, "POLL_SECONDS", 0.2)
    monkeypatch.setattr(imap_idle, "ANSWER_SECONDS", 2)
    monkeypatch.setattr(imap_mailbox, "FULL_POLL_SECONDS", 0.5)
    monkeypatch.setattr(connection, "REPLY_SECONDS", 3)
    relay = relay_for(imap := imap_user(**server))
    start(imap)

    def is_noticed(number):
        raw = arrive(imap, "travel", number)
        return eventually(lambda: gnusmail.suggestion(raw), within=90)

    with gnusmail.serving():
        assert is_noticed(100)
        assert relay.most_at_once == 2
        relay.cut()
        assert is_noticed(101)
        relay.is_refusing = True
        relay.cut()
        eventually(lambda: gnusmail.account()["error"])
        relay.is_refusing = False
        assert is_noticed(102)
        eventually(lambda: not gnusmail.account()["error"])
        relay.silence()
        assert is_noticed(103)


def test_18_after_a_server_restart_new_mail_is_noticed(gnusmail, start):
    with Dovecot() as server:
        start(imap := ImapProgram(server))
        with gnusmail.serving():
            imap.close()
            server.stop()
            eventually(lambda: gnusmail.account()["error"])
            assert server.start()
            imap.connect()
            raw = arrive(imap, "travel")
            assert eventually(lambda: gnusmail.suggestion(raw))
        imap.close()


def test_18_a_lost_connection_is_tried_again_every_15_seconds():
    assert max(retry_delay(UnreachableError("", ""), failures) for failures in range(1, 2000)) == 15


def test_18_sigterm_is_obeyed_in_the_middle_of_a_stalled_move(gnusmail, start, imap_user, relay_for):
    relay = relay_for(imap := imap_user(hide=("MOVE",)))
    start(imap)
    with gnusmail.running() as service:
        raw = arrive(imap, "travel")
        shown = eventually(lambda: gnusmail.suggestion(raw))["id"]
        relay.stall()
        with gnusmail.start("accept", shown, stderr=subprocess.PIPE) as accept:
            with pytest.raises(subprocess.TimeoutExpired):
                accept.wait(2)
            service.terminate()
            assert service.wait(15) == 0
            relay.resume()
            assert "Traceback" not in accept.stderr.read()
    gnusmail.catch_up()
    assert len(imap.where(raw)) == 1


def test_19_mail_that_arrives_in_the_middle_of_a_fetch_is_not_missed(gnusmail, start, imap, monkeypatch):
    def fetch_while_mail_arrives(*arguments):
        if len(news) < 5:
            news.append(arrive(imap, "travel", 100 + len(news)))
        return fetch(*arguments)

    start(imap)
    news, fetch = [], Downloader._fetch_batch
    monkeypatch.setattr(imap_mailbox, "FULL_POLL_SECONDS", 600)
    monkeypatch.setattr(Downloader, "_fetch_batch", fetch_while_mail_arrives)
    arrive(imap, "bills")
    with gnusmail.serving():
        assert eventually(lambda: gnusmail.account()["waiting"] == 6, within=25)


def test_19_a_lost_file_event_is_made_up_for(gnusmail, start, maildir, monkeypatch):
    monkeypatch.setattr(maildir_watcher.MaildirWatcher, "on_any_event", lambda *_: None)
    monkeypatch.setattr(maildir_watcher, "FULL_POLL_SECONDS", 0.2)
    start(maildir)
    with gnusmail.serving():
        for number in (100, 101):
            arrive(maildir, "travel", number)
            assert eventually(lambda count=number - 99: gnusmail.account()["waiting"] == count)


def test_20_a_wrong_password_gives_one_notice_and_slow_retries(gnusmail, start, imap, relay_for, tmp_path):
    relay = relay_for(imap)
    (password := tmp_path / "password").write_text(PASSWORD)
    imap.account = replace(imap.account, password_command=f"cat {password}")
    start(imap)
    password.write_text("wrong")
    before = relay.accepted
    with gnusmail.serving(caught_up=False):
        assert "refused the password" in eventually(lambda: gnusmail.account()["error"])
        time.sleep(3.5)  # in which a lost connection would have been tried twice more
    assert relay.accepted == before + 1
    assert gnusmail.log().count("refused the password") == 1
    assert gnusmail.attempt("run", "--once").status == 1
    assert relay.accepted == before + 2
    password.write_text(PASSWORD)
    gnusmail.catch_up()
    assert gnusmail.account()["error"] is None


def test_20_a_refused_sign_in_is_tried_a_few_times_an_hour():
    waited = accumulate(retry_delay(SignInError("", ""), failures) for failures in range(1, 100))
    assert [seconds / 60 for seconds in waited if seconds < 3600] == [1, 3, 7, 15, 31]


def test_21_a_quiet_mailbox_costs_a_few_commands_and_nothing_is_downloaded_again(gnusmail, start, imap):
    for number in range(20):
        imap.deliver(make_message(), f"Folder {number}", "S")
    raw = arrive(imap, "travel")
    start(imap)
    imap.flag(raw, "INBOX", "S")
    gnusmail.catch_up()
    sent = len(imap.commands())
    gnusmail.catch_up()
    assert len(imap.commands()) - sent <= 12
    assert downloads(imap) == 20 + 1 + 9


def test_22_no_command_or_reply_grows_with_the_folder(gnusmail, imap_user, monkeypatch):
    """A scale model: the limits are cut to a tenth and less, and the folder is far past them."""
    monkeypatch.setattr(open_folder, "WINDOW", 20)
    monkeypatch.setattr(open_folder, "BATCH", 20)
    imap = imap_user(hide=("ESEARCH",))
    for number in range(400):
        imap.client.append("INBOX", make_message(body="x"), [r"\Deleted"] * (number % 2))
    imap.deliver(make_message(), "Travel", "S")
    gnusmail.add(imap).catch_up()
    gnusmail("accept", *(each["id"] for each in gnusmail.json("suggestions")))
    assert gnusmail.learned() == {"Travel": 201}
    searches = [line for line in imap.server.replies(imap.user) if line.startswith("* SEARCH")]
    assert max(map(len, imap.commands() + searches)) < 200


def test_23_failing_accounts_hold_up_no_other(gnusmail, maildir, imap, relay_for, tmp_path):
    relay = relay_for(imap)
    relay.stall()
    fill_folders(maildir, 3)
    add_account(gnusmail.home, replace(imap.account, name="stalled"))
    add_account(gnusmail.home, imap.server.account("ann", name="down", port=free_port()))
    add_account(gnusmail.home, Account("unplugged", maildir=str(tmp_path / "nowhere")))
    with gnusmail.add(maildir).serving():
        raw = arrive(maildir, "travel")
        gnusmail("accept", eventually(lambda: gnusmail.suggestion(raw))["id"])
        assert maildir.where(raw) == ["Travel"]
        relay.resume()
    assert gnusmail.attempt("run", "--once").status == 1
    failing = {each["name"] for each in gnusmail.json("status")["accounts"] if each["error"]}
    assert failing == {"down", "unplugged"}
    assert gnusmail("run", "--once", "--account", "test") == "test: 0 suggestions waiting.\n"


def test_23_a_closed_terminal_does_not_hang_a_catch_up(gnusmail, start, maildir, monkeypatch):
    def say(*_, **__):
        raise BrokenPipeError

    start(maildir)
    raw = arrive(maildir, "travel")
    monkeypatch.setattr("gnusmail.cli.run.say", say)
    gnusmail.catch_up()
    assert gnusmail.suggestion(raw)


def test_23_a_full_disk_is_named_and_loses_nothing(gnusmail, start, maildir, monkeypatch):
    def connect_without_room(file):
        db = connect(file)
        db.execute("PRAGMA max_page_count = 1")  # which means as many as there are now
        return db

    start(maildir)
    news = [arrive(maildir, "travel", number) for number in range(100, 130)]
    before, connect = maildir.snapshot(), state.connect
    with monkeypatch.context() as patch:
        patch.setattr(state, "connect", connect_without_room)
        ran = gnusmail.attempt("run", "--once")
    assert ran.status == 1
    assert "disk is full" in ran.err
    assert maildir.snapshot() == before
    gnusmail.catch_up()
    assert all(map(gnusmail.suggestion, news))


def test_23_nothing_moves_when_the_move_cannot_be_written_down(gnusmail, start, maildir):
    def forbid_writing():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    start(maildir)
    raw = arrive(maildir, "travel")
    gnusmail.catch_up()
    with gnusmail.start("accept", message_id(raw), stderr=subprocess.PIPE, preexec_fn=forbid_writing) as run:
        assert "disk is not full" in run.stderr.read()
    assert (run.returncode, maildir.where(raw)) == (1, ["INBOX"])
    gnusmail("accept", message_id(raw))


def spoil_table(name):
    def spoil(file):
        db = sqlite3.connect(file)
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", (name,)).fetchone()
        db.close()
        with file.open("r+b") as stream:
            stream.seek((page - 1) * 4096)
            stream.write(b"\xa5" * 4096)

    return spoil


def garble(text, nonsense):
    return lambda file: file.write_bytes(file.read_bytes().replace(text, nonsense))


DAMAGE = {
    "garbled schema": garble(b"CREATE TABLE moves", b"CREATE \xce\xceBLE moves"),
    "garbled column": garble(b"stamp TEXT", b"stump TEXT"),
    "garbled text": garble(b"Projects/Alpha", b"Projects/\xce\xcepha"),
    "garbled JSON": garble(b'"synced"', b'"synced,'),
    "overwritten": lambda file: file.write_bytes(b"not a database" * 1000),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:20_000]),
    **{name: spoil_table(name) for name in ("moves", "copies", "examples")},
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_23_a_damaged_state_is_set_aside_and_automatic_filing_goes_off(gnusmail, start, maildir, damage):
    start(maildir)
    gnusmail.file_travel_automatically()
    learned = gnusmail.learned()
    damage(file := state.state_file(gnusmail.home, "test"))
    raw = arrive(maildir, "travel")
    gnusmail("status")
    gnusmail.catch_up()
    assert "damaged" in gnusmail("status")
    assert len(list(file.parent.glob("damaged-*.sqlite"))) == 1
    later = arrive(maildir, "travel", 1001)
    gnusmail.catch_up()
    assert (maildir.where(raw), maildir.where(later)) == (["INBOX"], ["INBOX"])
    assert (gnusmail.learned(), gnusmail.account()["waiting"]) == (learned, 2)
