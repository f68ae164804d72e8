import codecs
import hashlib

import pytest

from gnusmail.core import GnusmailError
from gnusmail.core.mailbox import Role
from gnusmail.mail import mbox
from gnusmail.mail.archives import find_archives
from gnusmail.mail.parsing import READ_LIMIT, parse
from tests.support.archives import (
    archive_message,
    write_enron,
    write_maildir_plain,
    write_maildir_plus,
    write_mbox,
)

MAIL = [
    ("INBOX", archive_message("waiting")),
    ("Trash", archive_message("deleted")),
    ("Sent", archive_message("sent")),
    ("Work", archive_message("work", "One.\n\nFrom here on, two.")),
    ("Work/Entwürfe", archive_message("first")),
    ("Work/Entwürfe", archive_message("second")),
    ("007", archive_message("number")),
]
EXPECTED = {
    "waiting": None,
    "deleted": None,
    "work": "Work",
    "first": "Work/Entwürfe",
    "second": "Work/Entwürfe",
    "number": "007",
}


def folders_by_subject(root):
    (archive,) = find_archives([root])
    return {parse(stored.raw).message.subject: stored.folder for stored in archive}


def files_in(root):
    return [path for path in root.rglob("*") if path.is_file()]


@pytest.mark.parametrize("write", [write_enron, write_maildir_plus, write_maildir_plain, write_mbox])
class TestEveryKind:
    def test_gives_filed_and_unfiled_mail(self, write, tmp_path):
        assert folders_by_subject(write(tmp_path, MAIL)) == EXPECTED

    def test_names_the_mailbox_and_each_file(self, write, tmp_path):
        (archive,) = find_archives([write(tmp_path / "ann", MAIL)])
        files = {stored.file for stored in archive}
        assert (archive.name, len(files)) == ("ann", len(EXPECTED))
        assert all((archive.root / file.partition("#")[0]).is_file() for file in files)

    def test_gives_each_message_as_written(self, write, tmp_path):
        (archive,) = find_archives([write(tmp_path, MAIL)])
        assert {parse(stored.raw).message.body for stored in archive} == {
            "Hello.",
            "One.\n\nFrom here on, two.",
        }

    def test_sent_mail_is_there_for_those_who_ask(self, write, tmp_path):
        (archive,) = find_archives([write(tmp_path, MAIL)])
        (sent,) = (folder for folder in archive.folders if folder.role is Role.SENT)
        assert [parse(stored.raw).message.subject for stored in archive.messages(sent)] == ["sent"]

    def test_changes_nothing(self, write, tmp_path):
        before = {path: path.stat().st_mtime_ns for path in write(tmp_path, MAIL).rglob("*")}
        folders_by_subject(tmp_path)
        assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before

    def test_reads_only_the_start_of_a_large_message(self, write, tmp_path):
        (archive,) = find_archives([write(tmp_path, [("Work", archive_message("big", "words\n" * 400_000))])])
        (stored,) = archive
        assert len(stored.raw) == READ_LIMIT
        assert stored.size > 2_400_000
        assert stored.sha1() == hashlib.sha1((tmp_path / stored.file.partition("#")[0]).read_bytes()).digest()

    def test_files_as_windows_saves_them(self, write, tmp_path):
        for file in files_in(write(tmp_path, MAIL)):
            file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
        (tmp_path / ".DS_Store").write_bytes(b"\0\0\0\1")
        assert folders_by_subject(tmp_path) == EXPECTED


def test_single_messages_may_start_with_a_from_line(tmp_path):
    mail = [(folder, b"From ann@example.org Mon Mar  2 08:00:00 2026\n" + raw) for folder, raw in MAIL]
    assert folders_by_subject(write_enron(tmp_path, mail)) == EXPECTED


def test_enron_folders_that_are_not_topics(tmp_path):
    left_out = ["all_documents", "deleted_items/old", "work/sent", "inbox/sent_mail", "calendar/2001"]
    kept = ["inbox/travel", "work/notes", "new"]
    write_enron(tmp_path, [(name, archive_message(name)) for name in [*left_out, *kept, "notes_inbox"]])
    assert folders_by_subject(tmp_path) == {"notes_inbox": None} | {name: name for name in kept}


def test_a_directory_of_mailboxes(tmp_path):
    write_enron(tmp_path / "ann", [*MAIL, ("", archive_message("stray"))])
    write_enron(tmp_path / "bob", MAIL[3:])
    assert [archive.name for archive in find_archives([tmp_path])] == ["ann", "bob"]


def test_maildir_mail_flagged_as_deleted_is_gone(tmp_path):
    write_maildir_plus(tmp_path, MAIL)
    (tmp_path / ".Work/cur/9.host:2,ST").write_bytes(archive_message("flagged"))
    (tmp_path / ".Work/tmp/10.host").write_bytes(archive_message("half delivered"))
    assert folders_by_subject(tmp_path) == EXPECTED


def test_a_file_that_goes_while_we_read_stops_nothing(tmp_path):
    gone, kept = find_archives([write_maildir_plus(tmp_path, MAIL[4:6])])[0]
    (tmp_path / gone.file).unlink()
    assert (gone.raw, kept.raw) == (b"", MAIL[5][1])


def test_mail_that_thunderbird_has_deleted_is_gone(tmp_path):
    statuses = ("0001", "0009")
    mail = [
        ("Work", f"X-Mozilla-Status: {status}\n".encode() + archive_message(status)) for status in statuses
    ]
    assert folders_by_subject(write_mbox(tmp_path, mail)) == {"0001": "Work"}


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_mbox_separators_across_chunks(line_end, tmp_path, monkeypatch):
    monkeypatch.setattr(mbox, "_CHUNK", 101)
    body = "Hello.\n\nFrom what I hear\nNote: this is not a header."
    raw = b"".join(b"\nFrom a@b Mon Mar  2 08:00:00 2026\n" + archive_message(n, body) for n in range(40))
    (tmp_path / "Work.mbox").write_bytes(raw.replace(b"\n", line_end))
    (archive,) = find_archives([tmp_path / "Work.mbox"])
    assert [(one.folder, parse(one.raw).message.body) for one in archive] == [("Work", body)] * 40


def test_an_mbox_in_utf16_is_named(tmp_path):
    file = write_mbox(tmp_path, MAIL) / "Work"
    file.write_text(file.read_text(), "utf-16")
    with pytest.raises(GnusmailError, match="Work was saved as UTF-16"):
        folders_by_subject(tmp_path)


@pytest.mark.parametrize("path", ["missing", "empty", "code", "code/src/main.c"])
def test_what_is_not_a_mailbox(path, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "code/src").mkdir(parents=True)
    (tmp_path / "code/src/main.c").write_text("int main;")
    with pytest.raises(GnusmailError, match=path):
        find_archives([tmp_path / path])


def test_a_flat_directory_is_an_inbox(tmp_path):
    (tmp_path / "saved.eml").write_bytes(archive_message("saved"))
    (archive,) = find_archives([tmp_path])
    assert [(folder.name, folder.role) for folder in archive.folders] == [("INBOX", Role.INBOX)]
    assert [(stored.file, stored.folder) for stored in archive] == [("saved.eml", None)]
