"""The user's own mail program, over IMAP or on a Maildir. It shares no code with gnusmail.

A message is named by its bytes, and a folder as gnusmail shows it. Flags are Maildir's letters:
S seen, R answered, F flagged, T deleted.
"""

import os
import socket
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from shutil import rmtree
from typing import NamedTuple

from imapclient import IMAPClient, imap_utf7

from gnusmail.core.account import Account
from tests.support.dovecot import MAIL_PROGRAM, PASSWORD
from tests.support.scripted_server import ScriptedFolder

_IMAP_FLAGS = {"F": rb"\Flagged", "R": rb"\Answered", "S": rb"\Seen", "T": rb"\Deleted"}


class MailboxMessage(NamedTuple):
    raw: bytes
    flags: str
    received: int


class MailProgram:
    """Each kind adds `account`, `folders`, `deliver`, and `create_`, `rename_` and `delete_folder`."""

    def messages(self, folder="INBOX"):
        """Includes those flagged as deleted."""
        return sorted(self._contents(folder).values())

    def snapshot(self):
        return {folder: self.messages(folder) for folder in self.folders()}

    def where(self, raw):
        """The folder of each live copy."""
        return sorted(
            folder
            for folder, messages in self.snapshot().items()
            for kept in messages
            if kept.raw == raw and "T" not in kept.flags
        )

    def move(self, raw, source, target):
        self._move(source, self._find(raw, source), target)

    def copy(self, raw, source, target):
        kept = self._contents(source)[self._find(raw, source)]
        self.deliver(raw, target, kept.flags, kept.received)

    def flag(self, raw, folder, flags):
        """Replaces the message's flags."""
        self._flag(folder, self._find(raw, folder), flags)

    def delete(self, raw, folder):
        self._delete(folder, self._find(raw, folder))

    def _find(self, raw, folder):
        copies = {place: kept for place, kept in self._contents(folder).items() if kept.raw == raw}
        return min(copies, key=lambda place: "T" in copies[place].flags)


class ImapProgram(MailProgram):
    """A new user of a `Dovecot`."""

    def __init__(self, server):
        self.server = server
        self.user = f"user{uuid.uuid4().hex[:10]}"
        self.account = server.account(self.user)
        self.connect()

    def connect(self):
        self.client = IMAPClient("127.0.0.1", self.server.port, ssl=False, timeout=60)
        self.client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.client.normalise_times = False
        self.client.plain_login(self.user, PASSWORD)
        self.client._imap._simple_command("ID", f'("name" "{MAIL_PROGRAM}")')
        self.client._cached_capabilities = (b"MOVE", b"UIDPLUS", b"UNSELECT")  # hidden ones still work
        self._open("INBOX")  # which makes the user's home, without which there is no rawlog

    def close(self):
        with suppress(OSError):
            self.client.shutdown()

    def commands(self):
        """What gnusmail has sent."""
        return self.server.commands(self.user)

    def folders(self):
        return sorted(
            name.removeprefix(self.server.prefix).replace(self.server.separator, "/")
            for attributes, _, name in self.client.list_folders()
            if rb"\Noselect" not in attributes
        )

    def create_folder(self, folder):
        self.client.create_folder(self._name(folder))

    def rename_folder(self, folder, new_name):
        self._open("INBOX")
        self.client.rename_folder(self._name(folder), self._name(new_name))

    def delete_folder(self, folder):
        self._open("INBOX")
        self.client.delete_folder(self._name(folder))

    def deliver(self, raw, folder="INBOX", flags="", received=None):
        """Creates the folder if need be, and returns the message."""
        if not self.client.folder_exists(self._name(folder)):
            self.create_folder(folder)
        moment = datetime.fromtimestamp(received or time.time(), UTC)
        self.client.append(self._name(folder), raw, [_IMAP_FLAGS[letter] for letter in flags], moment)
        return raw

    def renumber(self, folder, validity):
        """Gives the folder a new UIDVALIDITY."""
        self.server.doveadm(
            "mailbox", "update", "-u", self.user, "--uid-validity", str(validity), self._name(folder)
        )

    def _name(self, folder):
        return (
            folder if folder == "INBOX" else self.server.prefix + folder.replace("/", self.server.separator)
        )

    def _open(self, folder, writable=False):
        self.client.select_folder(self._name(folder), readonly=not writable)

    def _contents(self, folder):
        self._open(folder)
        fetched = self.client.fetch(self.client.search(), ["BODY.PEEK[]", "FLAGS", "INTERNALDATE"])
        return {
            uid: MailboxMessage(
                items[b"BODY[]"],
                "".join(letter for letter, flag in _IMAP_FLAGS.items() if flag in items[b"FLAGS"]),
                int(items[b"INTERNALDATE"].timestamp()),
            )
            for uid, items in fetched.items()
            # What is moved away during the fetch comes back incomplete.
            if all(items.get(name) is not None for name in (b"BODY[]", b"FLAGS", b"INTERNALDATE"))
        }

    def _move(self, folder, uid, target):
        self._open(folder, writable=True)
        self.client.move([uid], self._name(target))

    def _flag(self, folder, uid, flags):
        self._open(folder, writable=True)
        self.client.set_flags([uid], [_IMAP_FLAGS[letter] for letter in flags], silent=True)

    def _delete(self, folder, uid):
        self._flag(folder, uid, "T")
        self.client.uid_expunge([uid])


class MaildirProgram(MailProgram):
    """`layout` is "maildir++", "plain", or mbsync's "legacy"."""

    def __init__(self, root, layout="maildir++"):
        self.root, self.layout = Path(root), layout
        self.account = Account("test", maildir=str(root))
        self.create_folder("INBOX")

    def path(self, folder):
        top, *rest = folder.split("/")
        if self.layout == "maildir++":
            return self.root / (
                "" if folder == "INBOX" else "." + imap_utf7.encode(folder).decode().replace("/", ".")
            )
        return self.root.joinpath(top, *(f".{level}" if self.layout == "legacy" else level for level in rest))

    def folders(self):
        paths = [cur.parent.relative_to(self.root).as_posix() for cur in self.root.rglob("cur")]
        if self.layout == "maildir++":
            return sorted(imap_utf7.decode(path[1:].encode()).replace(".", "/") or "INBOX" for path in paths)
        return sorted(path.replace("/.", "/") for path in paths)

    def create_folder(self, folder):
        for directory in ("tmp", "new", "cur"):
            (self.path(folder) / directory).mkdir(parents=True, exist_ok=True)

    def rename_folder(self, folder, new_name):
        self.path(new_name).parent.mkdir(parents=True, exist_ok=True)
        self.path(folder).rename(self.path(new_name))
        for child in self.folders():
            if child.startswith(f"{folder}/"):
                self.path(child).rename(self.path(new_name + child.removeprefix(folder)))

    def delete_folder(self, folder):
        rmtree(self.path(folder))

    def deliver(self, raw, folder="INBOX", flags="", received=None):
        """Creates the folder if need be, and returns the message."""
        self.create_folder(folder)
        draft = self.path(folder) / "tmp" / f"{int(time.time())}.R{uuid.uuid4().hex}.example"
        draft.write_bytes(raw)
        if received:
            os.utime(draft, (received, received))
        if flags:
            self._flag(folder, draft, flags)
        else:
            draft.rename(self.path(folder) / "new" / draft.name)
        return raw

    def file_of(self, raw, folder="INBOX"):
        return self._find(raw, folder)

    def _contents(self, folder):
        while True:
            files = [file for part in ("new", "cur") for file in (self.path(folder) / part).iterdir()]
            try:
                return {
                    file: MailboxMessage(
                        file.read_bytes(), file.name.partition(":2,")[2], int(file.stat().st_mtime)
                    )
                    for file in files
                }
            except FileNotFoundError as error:
                if os.path.lexists(error.filename):  # a broken link, and not a file that has just moved
                    raise

    def _move(self, folder, file, target):
        file.rename(self.path(target) / file.parent.name / file.name)

    def _flag(self, folder, file, flags):
        file.rename(self.path(folder) / "cur" / f"{file.name.partition(':')[0]}:2,{''.join(sorted(flags))}")

    def _delete(self, folder, file):
        file.unlink()


class GmailProgram(MailProgram):
    """A user of the scripted Gmail. Its Sent Mail goes by "Sent", and its other own folders are left out."""

    def __init__(self, server):
        self.server, self.account = server, server.account

    def folders(self):
        return sorted(["Sent", *(name for name in self.server.folders if not name.startswith("[Gmail]"))])

    def create_folder(self, folder):
        self.server.folders.setdefault(self._name(folder), ScriptedFolder())

    def deliver(self, raw, folder="INBOX", flags="", received=None):
        self.server.deliver(raw, self._name(folder), [_IMAP_FLAGS[each].decode() for each in flags], received)
        return raw

    def _name(self, folder):
        return self.server.sent if folder == "Sent" else folder

    def _contents(self, folder):
        return {
            message: MailboxMessage(
                message.raw,
                "".join(letter for letter, flag in _IMAP_FLAGS.items() if flag.decode() in message.flags),
                int(message.received),
            )
            for message in self.server.visible(self._name(folder)).values()
        }

    def _move(self, folder, message, target):
        self.server.put(message, self._name(target))
        self.server.take(message, self._name(folder))
