from pathlib import Path

import pytest

from gnusmail.core.errors import RefusedError
from gnusmail.mail.imap.connection import Connection
from tests.mail.live.test_every_mailbox import mailbox, user  # noqa: F401
from tests.support.dovecot import EXTENSIONS
from tests.support.messages import make_message


def test_only_a_folder_with_no_mail_and_no_children_is_deleted(user, mailbox):  # noqa: F811
    for name in ("Work", "Work/Alpha", "Bücher & Co", "Full", "Doomed"):
        user.create_folder(name)
    user.deliver(make_message(), "Full")
    user.deliver(make_message(), "Doomed", flags="T")
    expected = user.snapshot()
    del expected["Bücher & Co"]
    for name in ("Work", "Bücher & Co", "Full", "Doomed", "Missing"):
        mailbox.delete_if_empty(name)
    assert user.snapshot() == expected


def test_mail_that_reaches_a_server_at_the_last_moment_keeps_its_folder(imap_user, opened, monkeypatch):
    program, raw, command = imap_user(), make_message(), Connection.command
    program.create_folder("New")

    def deliver_first(connection, name, *arguments):
        if name in ("RENAME", "DELETE"):
            monkeypatch.undo()
            program.deliver(raw, "New")
        return command(connection, name, *arguments)

    monkeypatch.setattr(Connection, "command", deliver_first)
    opened(program.account).delete_if_empty("New")
    assert program.where(raw) == ["New"]


def test_mail_that_reaches_a_maildir_at_the_last_moment_keeps_its_folder(maildir, opened, monkeypatch):
    raw, rmdir = make_message(), Path.rmdir
    maildir.create_folder("New")

    def deliver_first(directory):
        monkeypatch.undo()
        maildir.deliver(raw, "New")
        rmdir(directory)

    monkeypatch.setattr(Path, "rmdir", deliver_first)
    with pytest.raises(RefusedError):
        opened(maildir.account).delete_if_empty("New")
    assert maildir.where(raw) == ["New"]
    assert {path.name for path in maildir.path("New").iterdir()} >= {"cur", "new", "tmp"}


def test_a_first_folder_has_the_name_asked_for_on_a_server_without_namespaces(imap_user, opened):
    program = imap_user(hide=EXTENSIONS, separator="/")
    opened(program.account).create("Work")
    assert program.folders() == ["INBOX", "Work"]
