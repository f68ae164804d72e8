"""Real Maildirs, shared with mail programs, Dovecot and mbsync."""

import errno
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gnusmail.core.account import Account
from gnusmail.core.errors import FolderNotOnServerError, RefusedError, UnreachableError
from gnusmail.mail.maildir import listing, watcher
from gnusmail.mail.maildir.layout import find_folders
from tests.support.mail_programs import MailboxMessage
from tests.support.messages import make_message
from tests.support.synchronisers import RealMbsync


@pytest.fixture
def mailbox(maildir, opened):
    maildir.create_folder("Work")
    return opened(maildir.account)


def keys_of(mailbox, folder="INBOX"):
    return mailbox.changes(folder, None).keys


def make_maildirs(root, *paths):
    for path in paths:
        for directory in ("cur", "new", "tmp"):
            (root / path / directory).mkdir(parents=True, exist_ok=True)


def test_reading_renames_no_file_and_adds_none(maildir, mailbox):
    maildir.deliver(make_message())
    before = {path: path.stat().st_ctime_ns for path in maildir.root.rglob("*")}
    mailbox.wait()
    assert list(mailbox.fetch("INBOX", keys_of(mailbox)))
    assert {path: path.stat().st_ctime_ns for path in maildir.root.rglob("*")} == before


def test_only_real_folders_are_listed_and_each_once(tmp_path, opened):
    make_maildirs(
        tmp_path, "Inbox", "new", "R&D", "A/B.C", "Entw&APw-rfe", os.fsdecode(b"caf\xe9"), ".notmuch/x"
    )
    (tmp_path / "Alias").symlink_to("R&D")
    (tmp_path / "A/loop").symlink_to(tmp_path)
    assert sorted(find_folders(tmp_path)) == ["A/B.C", "Entwürfe", "INBOX", "R&D", "caf\ufffd", "new"]
    opened(Account("test", maildir=str(tmp_path))).wait()


def test_stray_files_are_not_mail_but_an_empty_or_oddly_named_one_is(maildir, mailbox):
    (maildir.root / "cur/.DS_Store").write_bytes(b"x")
    (maildir.root / "cur/directory").mkdir()
    (maildir.root / "cur/link").symlink_to("nowhere")
    (maildir.root / "tmp/half").write_bytes(b"x")
    (maildir.root / os.fsdecode(b"new/caf\xe9")).touch()
    assert [(each.key, each.raw) for each in mailbox.fetch("INBOX", keys_of(mailbox))] == [("caf\\xe9", b"")]


def test_a_key_survives_mbsync_adding_a_uid_and_a_move_drops_that_uid(maildir, mailbox):
    file = maildir.file_of(message := maildir.deliver(make_message()))
    keys = keys_of(mailbox)
    file.rename(maildir.root / "cur" / f"{file.name},S=9,U=17:2,PS")
    mailbox.move("INBOX", keys, "Work")
    assert maildir.file_of(message, "Work").name.endswith("gnusmail,S=9:2,PS")
    assert maildir.where(message) == ["Work"]


def test_files_of_one_name_are_told_apart_and_none_is_overwritten(maildir, mailbox):
    files = {
        "cur/1,U=1:2,S": make_message(),
        "cur/1,U=2:2,S": make_message(),
        ".Work/cur/1:2,S": make_message(),
    }
    for name, raw in files.items():
        (maildir.root / name).write_bytes(raw)
    first, second = mailbox.fetch("INBOX", keys_of(mailbox))
    mailbox.move("INBOX", [second.key], "Work")
    assert [kept.raw for kept in maildir.messages()] == [first.raw]
    assert {kept.raw for kept in maildir.messages("Work")} == {second.raw, files[".Work/cur/1:2,S"]}


def test_a_file_renamed_during_a_listing_never_looks_gone_or_doubled(maildir, mailbox):
    files = [maildir.root / f"cur/{number}.{'x' * 100}:2," for number in range(800)]
    for file in files:
        file.touch()
    is_done = threading.Event()

    def mark_all_read():
        for file in files:
            file.rename(f"{file}S")
        is_done.set()

    expected = set(keys_of(mailbox))
    threading.Thread(target=mark_all_read).start()
    while not is_done.is_set():
        assert set(keys_of(mailbox)) == expected
    assert len(expected) == 800


def test_a_change_within_one_tick_of_a_coarse_clock_is_not_missed(maildir, mailbox, monkeypatch):
    frozen = maildir.root.stat().st_mtime_ns // 10**9 * 10**9
    real_stat = Path.stat

    def coarse_stat(path, **options):
        return os.stat_result(real_stat(path, **options), {"st_mtime_ns": frozen, "st_ctime_ns": frozen})

    monkeypatch.setattr(Path, "stat", coarse_stat)
    monkeypatch.setattr(listing.time, "time_ns", lambda: frozen + 1_500_000_000)
    stamp = mailbox.changes("INBOX", None).stamp
    maildir.deliver(make_message())
    assert mailbox.changed({"INBOX": stamp}) == ["INBOX"]


def test_an_unmounted_disk_is_an_error_and_not_an_empty_mailbox(maildir, mailbox):
    maildir.deliver(make_message())
    keys = keys_of(mailbox)
    maildir.root.rename(maildir.root.with_name("away"))
    maildir.root.mkdir()
    for call in (
        mailbox.folders,
        lambda: mailbox.changed({"Work": None}),
        lambda: mailbox.changes("INBOX", None),
        lambda: list(mailbox.fetch("INBOX", keys)),
        lambda: mailbox.move("INBOX", keys, "Work"),
        lambda: mailbox.create("New"),
    ):
        with pytest.raises(UnreachableError, match="mounted"):
            call()
    assert list(maildir.root.iterdir()) == []


def test_a_restored_tree_is_watched_anew(maildir, mailbox):
    mailbox.wait()
    shutil.copytree(maildir.root.rename(maildir.root.with_name("old")), maildir.root)
    for _ in range(2):
        with ThreadPoolExecutor() as thread:
            thread.submit(mailbox.wait).result(timeout=10)
        maildir.deliver(make_message(), "Work")


def test_a_lost_file_event_delays_mail_only_until_the_next_look(maildir, mailbox, monkeypatch):
    monkeypatch.setattr(watcher, "FULL_POLL_SECONDS", 0.1)
    monkeypatch.setattr(watcher.MaildirWatcher, "on_any_event", lambda *_: None)
    mailbox.wait()
    stamp = mailbox.changes("INBOX", None).stamp
    maildir.deliver(make_message())
    mailbox.wait()
    assert mailbox.changed({"INBOX": stamp}) == ["INBOX"]


@pytest.fixture
def on_another_disk(monkeypatch):
    real_rename = Path.rename

    def rename(path, target):
        if path.parent.parent != target.parent.parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return real_rename(path, target)

    monkeypatch.setattr(Path, "rename", rename)


@pytest.mark.usefixtures("on_another_disk")
def test_a_move_onto_another_disk_keeps_everything(maildir, mailbox):
    message = maildir.deliver(make_message(), flags="FS", received=1_600_000_000)
    mailbox.move("INBOX", keys_of(mailbox), "Work")
    assert maildir.snapshot() == {"INBOX": [], "Work": [MailboxMessage(message, "FS", 1_600_000_000)]}


@pytest.mark.usefixtures("on_another_disk")
def test_a_full_disk_loses_no_mail_and_is_named(maildir, mailbox, monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    message = maildir.deliver(make_message())
    with pytest.raises(RefusedError, match="No space left"):
        mailbox.move("INBOX", keys_of(mailbox), "Work")
    assert maildir.where(message) == ["INBOX"]
    assert list((maildir.path("Work") / "tmp").iterdir()) == []


def test_dovecots_keywords_mean_the_same_after_a_move(imap, opened):
    imap.deliver(make_message(), "Work")
    imap.deliver(make_message())
    for folder, keywords in [("Work", ["Other", "$Label1"]), ("INBOX", ["$Label1", "Urgent"])]:
        imap.client.select_folder(folder)
        imap.client.add_flags([1], keywords)
    mailbox = opened(Account("test", maildir=str(root := imap.server.maildir(imap.user))))
    mailbox.move("INBOX", keys_of(mailbox), "Work")
    imap.server.hand_over(root)
    imap.client.select_folder("Work")
    flags = {uid: set(flags) - {rb"\Recent"} for uid, flags in imap.client.get_flags([1, 2]).items()}
    assert flags == {1: {b"Other", b"$Label1"}, 2: {b"$Label1", b"Urgent"}}


def test_a_move_is_refused_rather_than_lose_a_keyword(maildir, mailbox):
    (maildir.root / "dovecot-keywords").write_text("0 Urgent\n")
    (maildir.path("Work") / "dovecot-keywords").write_text("".join(f"{n} word{n}\n" for n in range(26)))
    message = maildir.deliver(make_message(), flags="Sa")
    with pytest.raises(RefusedError, match="keywords"):
        mailbox.move("INBOX", keys_of(mailbox), "Work")
    assert maildir.where(message) == ["INBOX"]


@pytest.mark.parametrize("style", ["Verbatim", "Legacy", "Maildir++"])
def test_mbsync_carries_a_move_to_the_server(imap, opened, tmp_path, style):
    mbsync = RealMbsync(imap, tmp_path, style, channel="SyncState *")
    imap.deliver(make_message("filed"), "Work/Alpha", "S")
    imap.deliver(make_message("moved"), flags="FS")
    mbsync.sync().check_returncode()
    mailbox = opened(mbsync.account)
    mailbox.move("INBOX", keys_of(mailbox), "Work/Alpha")
    keys = keys_of(mailbox, "Work/Alpha")
    for _ in range(2):
        mbsync.sync().check_returncode()
    assert keys_of(mailbox, "Work/Alpha") == keys
    assert imap.messages() == []
    filed = sorted((b"Subject: moved" in kept.raw, kept.flags) for kept in imap.messages("Work/Alpha"))
    assert filed == [(False, "S"), (True, "FS")]


def test_a_synchroniser_that_first_ran_since_the_poll_is_heeded(maildir, mailbox):
    raw = maildir.deliver(make_message("One"))
    keys = mailbox.changes("INBOX", None).keys
    (maildir.root / ".uidvalidity").write_text("1\n1\n")
    with pytest.raises(FolderNotOnServerError):
        mailbox.move("INBOX", keys, "Work")
    assert maildir.where(raw) == ["INBOX"]
