"""Windows, macOS and network disks, by stand-ins that have their limits. tests/platforms runs Wine."""

import errno
import json
import logging
import os
import shlex
import sqlite3
import sys
import threading
import time
from contextlib import closing, contextmanager

import pytest
from desktop_notifier.backends.dummy import DummyNotificationCenter
from PySide6.QtCore import QCoreApplication

from gnusmail.cli import search, suggestions  # noqa: F401 - so that limit_dates reaches them
from gnusmail.core import files, shell
from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError, SignInError
from gnusmail.daemon import logs
from gnusmail.daemon.ipc import connect_to_service, listening
from gnusmail.desktop import wording
from gnusmail.desktop.autostart import SERVICE, LaunchAgent, launchd
from gnusmail.desktop.notifier import Notice, start_notifier
from gnusmail.mail.signin.keychain import erase_secrets, load_secret, store_secret
from gnusmail.storage.database import connect
from gnusmail.storage.home import lock_if_free, make_private, replace_text
from gnusmail.storage.state import state_file
from tests.support import foreign_systems
from tests.support.messages import make_message
from tests.support.product import Gnusmail, arrive, eventually, message_id, with_filed_mail
from tests.support.view_models import view_model_at

ACCOUNT = Account("test", imap="imap.example.org", user="me")


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return with_filed_mail(tmp_path, maildir, each=3)


@pytest.fixture
def credentials(monkeypatch):
    monkeypatch.setattr("keyring.core._keyring_backend", manager := foreign_systems.CredentialManager())
    monkeypatch.setattr(sys, "platform", "win32")
    return manager


@contextmanager
def open_for(file, seconds):
    with file.open("rb") as stream:
        closer = threading.Timer(seconds, stream.close)
        closer.start()
        yield
        closer.cancel()


def test_a_long_token_fits_windows_credentials_and_leaves_nothing_behind(credentials):
    for token in ("a" * 3000, "😀" * 1000, "short", "b" * 1281):
        store_secret(ACCOUNT, "refresh token", token)
        assert load_secret(ACCOUNT, "refresh token") == token
    erase_secrets(ACCOUNT)
    assert credentials.secrets == {}


def test_a_token_stays_whole_if_storing_its_successor_fails(credentials, monkeypatch):
    store_secret(ACCOUNT, "refresh token", "a" * 3000)
    store = credentials.set_password
    monkeypatch.setattr(
        credentials, "set_password", lambda *given: store(*given[:2], given[2].replace("c", "c" * 9))
    )
    with pytest.raises(SignInError):
        store_secret(ACCOUNT, "refresh token", "b" * 1500 + "c" * 1500)
    assert load_secret(ACCOUNT, "refresh token") == "a" * 3000


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("Счета/2026", "Счета/2026"),
        ("Ann's bills", '"Ann\'s bills"'),
        ("R&D", '"R&D"'),
        ("@home", '"@home"'),
        ("", '""'),
        *((live, "NAME") for live in ("$(calc)", 'a"&calc', "%PATH%", "a”;calc", "a b\\")),
    ],
)
def test_commands_are_quoted_for_both_of_windows_shells(monkeypatch, word, typed):
    assert shlex.split(shell.quote(word)) == [word]
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell.quote(word) == typed


def test_a_toasts_buttons_work_after_it_has_timed_out(tmp_path, monkeypatch):
    """The Windows back end then knows the toast only by its name."""
    sent, pressed = [], []

    class Toasts(DummyNotificationCenter):
        async def _send(self, notification):
            sent.append((self, notification))

    def settled():
        QCoreApplication.processEvents()
        return len(pressed) == 2

    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setattr("desktop_notifier.main.get_backend_class", lambda: Toasts)
    buttons = [(text, lambda text=text: pressed.append(text)) for text in ("File", "Undo")]
    with (
        view_model_at(Gnusmail(tmp_path).home),
        closing(start_notifier(tmp_path / "icon", lambda: pressed.append("body"))) as notifier,
    ):
        notifier.show(Notice("Title", "Body", buttons))
        ((system, toast),) = eventually(lambda: sent)
        system.handle_button(toast.identifier, toast.buttons[1].identifier)
        system.handle_clicked(toast.identifier)
        eventually(settled)
    assert pressed == ["Undo", "body"]


def test_a_notifier_that_cannot_start_is_reported_and_shows_nothing(tmp_path, monkeypatch, capsys):
    def unavailable():
        raise OSError("Class not registered")

    monkeypatch.setattr("desktop_notifier.main.get_backend_class", unavailable)
    with closing(start_notifier(tmp_path / "icon", print)) as notifier:
        notifier.show(Notice("Title", "Body"))
    assert "Notifications are not available (Class not registered)" in capsys.readouterr().err


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path, monkeypatch):
    foreign_systems.protect_open_files(monkeypatch)
    replace_text(file := tmp_path / "config.toml", "old")
    with open_for(file, 0.2):
        replace_text(file, "new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["new"]


def test_settings_that_stay_open_are_left_whole_and_named(gnusmail, monkeypatch):
    foreign_systems.protect_open_files(monkeypatch)
    monkeypatch.setattr(files, "IN_USE_TIMEOUT", 0.1)
    before = gnusmail.home.settings_file.read_text()
    with gnusmail.home.settings_file.open():
        ran = gnusmail.attempt("folders", "exclude", "Travel")
    assert ran.status == 1
    assert "Close any program that has it open" in ran.err
    assert gnusmail.home.settings_file.read_text() == before


def test_an_account_is_erased_once_its_reader_lets_go(gnusmail, monkeypatch):
    foreign_systems.protect_open_files(monkeypatch)
    with open_for(state_file(gnusmail.home, "test"), 0.5):
        gnusmail("account", "remove", "test")
    assert not gnusmail.home.account_dir("test").exists()


def test_an_account_that_cannot_be_erased_says_what_is_left(gnusmail, monkeypatch):
    foreign_systems.protect_open_files(monkeypatch)
    monkeypatch.setattr(files, "IN_USE_TIMEOUT", 0.1)
    with state_file(gnusmail.home, "test").open():
        ran = gnusmail.attempt("account", "remove", "test")
    assert ran.status == 1
    assert str(gnusmail.home.account_dir("test")) in ran.err


def test_the_log_rotates_while_a_viewer_has_it_open(gnusmail, monkeypatch):
    foreign_systems.protect_open_files(monkeypatch)
    monkeypatch.setattr(logs, "LOG_SIZE", 500)
    logs.log_to_file(gnusmail.home)
    with make_private(gnusmail.home.log_file).open():
        for number in range(20):
            logging.getLogger("gnusmail").info("line %d.", number)
    kept = "".join(file.read_text() for file in gnusmail.home.log_dir.iterdir())
    assert all(f"line {number}." in kept for number in range(20))
    assert gnusmail.home.log_file.stat().st_size <= 500


def test_mail_is_filed_to_another_disk_that_limits_fsync(gnusmail, maildir, monkeypatch):
    def rename(source, target):
        if "Travel" in str(target) and "Travel" not in str(source):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        os.replace(source, target)  # noqa: PTH105

    foreign_systems.limit_fsync(monkeypatch)
    monkeypatch.setattr(os, "rename", rename)
    raw = arrive(maildir, "travel")
    gnusmail("accept", message_id(raw), "--folder", "Travel")
    assert maildir.where(raw) == ["Travel"]


@pytest.mark.parametrize(("date", "year"), [(-1e9, "1938"), (5e10, "3554")])
def test_dates_that_windows_cannot_convert_are_shown(gnusmail, maildir, monkeypatch, date, year):
    foreign_systems.limit_dates(monkeypatch)
    maildir.deliver(make_message("Zeppelin flight", date=date), received=min(date, time.time()))
    gnusmail.catch_up()
    assert year in gnusmail("search", "zeppelin")
    assert "Zeppelin" in gnusmail("suggestions", "--all")
    assert year in wording.when(date)


@pytest.mark.parametrize("ignores_case", [True, False])
def test_names_that_differ_only_in_case_need_a_disk_that_tells_them_apart(gnusmail, maildir, ignores_case):
    if ignores_case:
        gnusmail.home.state_dir.with_name("STATE").symlink_to("state")
    ran = gnusmail.attempt("account", "add", "Test", "--maildir", maildir.root)
    assert ("ignores case" in ran.err) == ignores_case
    assert len(gnusmail.json("account", "list")) == (1 if ignores_case else 2)


def test_commits_reach_the_disk_itself_on_macos(tmp_path):
    with closing(connect(tmp_path / "state.sqlite")) as db:
        assert db.execute("PRAGMA fullfsync").fetchone() == (1,)


@pytest.mark.parametrize("refusals", [2, 1000])
def test_launchd_is_asked_again_while_the_earlier_job_ends(tmp_path, monkeypatch, refusals):
    calls = tmp_path / "calls"
    (tmp_path / "launchctl").write_text(
        f'#!/bin/sh\necho "$1" >>{calls}\n[ "$(grep -c bootstrap {calls})" -gt {refusals} ] && exit\n'
        'echo "Bootstrap failed: 5: Input/output error" >&2; exit 5\n'
    )
    (tmp_path / "launchctl").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    if refusals == 2:
        LaunchAgent(SERVICE).start()
        assert calls.read_text().split() == ["bootout", *["bootstrap"] * 3]
    else:
        monkeypatch.setattr(launchd, "EXIT_TIMEOUT", 0.1)
        with pytest.raises(GnusmailError, match="Bootstrap failed"):
            LaunchAgent(SERVICE).start()


def test_the_service_is_reached_although_the_states_disk_holds_no_sockets(tmp_path_factory, monkeypatch):
    home = Gnusmail(tmp_path_factory.mktemp("h")).home
    foreign_systems.forbid_sockets(monkeypatch, home.state_dir)
    with lock_if_free(home), listening(home), connect_to_service(home) as connection:
        assert connection


@pytest.mark.parametrize("command", ["status", "suggestions", "undo", "run --once"])
def test_a_state_that_another_machine_has_open_is_left_alone(gnusmail, command):
    elsewhere = {"address": str(gnusmail.home.state_dir / "socket"), "token": "", "host": "study"}
    gnusmail.home.service_file.write_text(json.dumps(elsewhere))
    with lock_if_free(gnusmail.home):
        ran = gnusmail.attempt(*command.split())
    assert ran.status == 1
    assert "running on study" in ran.err
    assert "GNUSMAIL_HOME" in ran.err
    gnusmail("status")  # once that service has gone


def test_a_machine_that_changes_its_name_keeps_its_service(gnusmail, monkeypatch):
    with gnusmail.running():
        monkeypatch.setattr("socket.gethostname", lambda: "on-another-network")
        assert gnusmail.json("status")["running"]


def test_a_disk_without_locks_is_named_as_the_cause(gnusmail, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", flock)
    ran = gnusmail.attempt("run", "--once")
    assert ran.status == 1
    assert "network disk" in ran.err


@pytest.mark.parametrize("command", ["status", "run --once", "search flight"])
def test_an_sqlite_that_is_too_old_is_named_and_changes_nothing(gnusmail, monkeypatch, command):
    before = state_file(gnusmail.home, "test").read_bytes()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    ran = gnusmail.attempt(*command.split())
    assert ran.status == 1
    assert "SQLite 3.34.1, and gnusmail needs 3.37.0" in ran.out + ran.err
    assert state_file(gnusmail.home, "test").read_bytes() == before
