"""Read-only mailboxes on disk: Enron-style trees, Maildir trees and trees of mbox files."""

import codecs
import hashlib
import os
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gnusmail.core import GnusmailError
from gnusmail.core.mailbox import INBOX, Role
from gnusmail.core.paths import expand_path
from gnusmail.mail import enron, mbox
from gnusmail.mail.maildir.compression import message_size, read_start
from gnusmail.mail.maildir.layout import MESSAGE_DIRECTORIES, find_folders
from gnusmail.mail.parsing import READ_LIMIT, parse
from gnusmail.mail.roles import assign_roles

_SAMPLED_FILES = 50
_INDEX_FILE = re.compile(r".*\.(msf|dat|json|sqlite|plist|ini|db)|table_of_contents", re.IGNORECASE)
_MESSAGE_FILE = re.compile(r"\d+[._]?|.*\.(eml|txt)", re.IGNORECASE)
_TRASHED = re.compile(r"[:;!]2,[A-S]*T[A-Za-z]*$")
_REMEDY = "Name a Maildir, a directory of mbox files, or a directory with a subdirectory for each folder."


class ArchivedFolder(NamedTuple):
    """A folder of an archive, and where it is on disk."""

    name: str  # as a mail program shows it
    role: Role
    path: Path  # its directory, or its mbox file
    unfiled: bool  # holds mail that its owner never filed


class ArchivedMessage(NamedTuple):
    """A message of an archive, by its location. Its bytes are read when they are asked for."""

    file: str  # relative to the mailbox; in an mbox file, followed by "#" and the message's number
    folder: str | None  # None when it is unfiled
    path: str
    size: int
    offset: int | None = None  # in an mbox file

    @property
    def raw(self) -> bytes:
        """The first READ_LIMIT bytes, or none if a mail program has moved the file meanwhile."""
        if self.offset is not None:
            return mbox.unescape(next(self._chunks(), b""))
        try:
            return read_start(self.path)
        except FileNotFoundError:
            return b""

    def sha1(self) -> bytes:
        digest = hashlib.sha1(usedforsecurity=False)
        for chunk in self._chunks():
            digest.update(chunk)
        return digest.digest()

    def _chunks(self) -> Iterator[bytes]:
        # Making a Path would cost as much as the read.
        with suppress(FileNotFoundError), open(self.path, "rb", buffering=0) as file:  # noqa: PTH123
            if self.offset:
                file.seek(self.offset)
            for done in range(0, self.size, READ_LIMIT):
                yield file.read(min(READ_LIMIT, self.size - done))


class Archive(ABC):
    """One person's mail on disk. Iterating gives filed and unfiled mail, but no sent mail, drafts or junk."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.name = _displayed(root.resolve().name)

    @cached_property
    def folders(self) -> list[ArchivedFolder]:
        """Every folder, by name, found without reading a message."""
        return sorted(self._find_folders())

    def __iter__(self) -> Iterator[ArchivedMessage]:
        return self.mail(with_unfiled=True)

    def mail(self, *, with_unfiled: bool) -> Iterator[ArchivedMessage]:
        for folder in self.folders:
            if with_unfiled if folder.unfiled else folder.role.takes_mail:
                yield from self.messages(folder)

    @abstractmethod
    def messages(self, folder: ArchivedFolder) -> Iterator[ArchivedMessage]: ...

    @abstractmethod
    def _find_folders(self) -> Iterable[ArchivedFolder]: ...

    def _files(self, folder: ArchivedFolder, directory: Path) -> Iterator[ArchivedMessage]:
        name = None if folder.unfiled else folder.name
        prefix = "".join(f"{part}/" for part in directory.relative_to(self.root).parts)
        for entry in enron.visible_entries(directory):
            if entry.is_file() and not _INDEX_FILE.fullmatch(entry.name):
                yield ArchivedMessage(
                    prefix + entry.name, name, entry.path, message_size(entry.name, entry.stat().st_size)
                )


class EnronTree(Archive):
    """An archive with a directory for each folder, and a file for each message."""

    def messages(self, folder: ArchivedFolder) -> Iterator[ArchivedMessage]:
        return self._files(folder, folder.path)

    def _find_folders(self) -> Iterator[ArchivedFolder]:
        directories = [directory for directory, _ in islice(_walk(self.root), 1, None)]
        if not directories:  # a flat directory of messages, which nobody has filed
            yield ArchivedFolder(INBOX, Role.INBOX, self.root, unfiled=True)
        for directory in directories:
            name = _displayed(directory.relative_to(self.root).as_posix())
            yield ArchivedFolder(name, enron.role(name), directory, name.lower() in enron.UNFILED_FOLDERS)


class MaildirTree(Archive):
    """An archive of Maildirs."""

    def messages(self, folder: ArchivedFolder) -> Iterator[ArchivedMessage]:
        for directory in (folder.path / part for part in MESSAGE_DIRECTORIES):
            if directory.is_dir():
                yield from (one for one in self._files(folder, directory) if not _TRASHED.search(one.file))

    def _find_folders(self) -> Iterator[ArchivedFolder]:
        return _with_roles(find_folders(self.root))


class MboxTree(Archive):
    """An archive with an mbox file for each folder."""

    def messages(self, folder: ArchivedFolder) -> Iterator[ArchivedMessage]:
        name = None if folder.unfiled else folder.name
        file = self._relative(folder.path).as_posix()
        for number, (offset, size) in enumerate(mbox.spans(folder.path), 1):
            yield ArchivedMessage(f"{file}#{number}", name, str(folder.path), size, offset)

    def _find_folders(self) -> Iterator[ArchivedFolder]:
        files = (file for file in _files_under(self.root) if mbox.is_mbox(_start_of_mbox(file)))
        return _with_roles({self._folder_name(file): file for file in files})

    def _folder_name(self, file: Path) -> str:
        """The folder in this file. Thunderbird has subfolders in `A.sbd`, and Apple Mail `A.mbox/mbox`."""
        path = self._relative(file).as_posix().replace(".mbox/mbox", "")
        top, *below = (re.sub(r"(?i)\.(sbd|mbox|mbx)$", "", level) for level in path.split("/"))
        return _displayed("/".join((INBOX if top.upper() == INBOX else top, *below)))

    def _relative(self, file: Path) -> Path:
        return file.relative_to(self.root.parent if file == self.root else self.root)


def find_archives(paths: Iterable[Path | str]) -> list[Archive]:
    """The archives at these paths. Each is one person's mailbox, or a directory of Enron-style ones."""
    return [archive for path in paths for archive in _archives_at(expand_path(path))]


def _archives_at(path: Path) -> list[Archive]:
    if not path.exists():
        raise GnusmailError(f"There is nothing at {path}.", _REMEDY)
    if (path / "cur").is_dir():
        return [MaildirTree(path)]
    kinds = Counter(filter(None, map(_kind_of, islice(_files_under(path), _SAMPLED_FILES))))
    kind = max(kinds, key=kinds.__getitem__, default=None)
    if kind is MboxTree:
        return [MboxTree(path)]
    if path.is_dir() and (kind is MaildirTree or (kind is None and find_folders(path))):
        return [MaildirTree(path)]
    if path.is_dir() and kind is EnronTree:
        return [EnronTree(mailbox) for mailbox in enron.mailboxes(path)]
    raise GnusmailError(f"{path} is not a mailbox.", _REMEDY)


def _kind_of(file: Path) -> type[Archive] | None:
    """The kind of tree that a file suggests, if it is mail."""
    if (file.parent.parent / "cur").is_dir():
        return MaildirTree
    start = _start_of(file)
    # A single message is often saved with a "From " line too.
    if mbox.is_mbox(start) and (
        not _MESSAGE_FILE.fullmatch(file.name) or any(islice(mbox.spans(file), 1, 2))
    ):
        return MboxTree
    message = parse(start).message
    return EnronTree if message.sender or message.date or message.subject else None


def _with_roles(paths: Mapping[str, Path]) -> Iterator[ArchivedFolder]:
    for name, role in assign_roles(paths):
        unfiled = role is Role.INBOX or (role is Role.TRASH and "/" not in name.removeprefix("[Gmail]/"))
        yield ArchivedFolder(name, role, paths[name], unfiled)


def _walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    for directory, subdirectories, files in os.walk(root, onerror=_raise):
        subdirectories[:] = sorted(name for name in subdirectories if name[0] != ".")
        yield Path(directory), sorted(name for name in files if name[0] != ".")


def _raise(error: OSError) -> None:
    """Makes `os.walk` fail on a folder that it may not read, which would otherwise skew every figure."""
    raise error


def _files_under(root: Path) -> Iterator[Path]:
    if root.is_file():
        yield root
        return
    for directory, names in _walk(root):
        files = (directory / name for name in names if not _INDEX_FILE.fullmatch(name))
        yield from filter(Path.is_file, files)


def _start_of(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(READ_LIMIT)


def _start_of_mbox(file: Path) -> bytes:
    start = _start_of(file)
    is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if is_utf16 and "From " in start[:12].decode("utf-16", "replace"):
        raise GnusmailError(
            f"The mbox file {file} was saved as UTF-16.", "Save it as UTF-8, or export it again."
        )
    return start


def _displayed(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
