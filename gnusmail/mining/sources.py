"""Reads an account and a mailbox on disk in one way, which cannot change either."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol

from gnusmail.core import Message
from gnusmail.core.errors import BusyError, FolderGoneError, RefusedError
from gnusmail.core.mailbox import Changes, Fetched, Flag, Folder, Role
from gnusmail.mail.archives import Archive, ArchivedFolder, ArchivedMessage, find_archives
from gnusmail.mail.maildir.layout import MESSAGE_DIRECTORIES
from gnusmail.mail.parsing import fingerprint, parse

Progress = Callable[[int, int], None]  # done, total

_CLOCK_STEP = 2  # seconds within which a second change may leave a file's time as it was

log = logging.getLogger(__name__)


class Source(Protocol):
    """The calls of a `Mailbox` that only read."""

    @property
    def has_labels(self) -> bool: ...

    def folders(self) -> list[Folder]: ...

    def changed(self, stamps: Mapping[str, str | None]) -> list[str]: ...

    def changes(self, folder: str, since: str | None) -> Changes: ...

    def fetch(self, folder: str, keys: Sequence[str], *, bulk: bool = False) -> Iterator[Fetched]: ...

    def close(self) -> None: ...


class SourceMessage(NamedTuple):
    message: Message
    message_id: str | None
    fingerprint: bytes
    folder: str


@contextmanager
def skipping_refused(folder: str) -> Iterator[None]:
    """Lets the other folders be read when the mailbox refuses this one."""
    try:
        yield
    except FolderGoneError:
        pass
    except (RefusedError, BusyError) as error:
        log.warning('Passing over mail in "%s". %s', folder, error.cause)


def read_newest(
    source: Source, folders: Sequence[str], limit: int, progress: Progress
) -> list[SourceMessage]:
    """Up to `limit` messages. The largest folders give way first, and lose their oldest."""
    keys = {}
    for folder in folders:
        with skipping_refused(folder):
            keys[folder] = source.changes(folder, None).keys
    for done, folder in enumerate(sorted(keys, key=lambda folder: len(keys[folder]))):
        keys[folder] = keys[folder][-max(1, limit // (len(keys) - done)) :]
        limit -= len(keys[folder])
    total = sum(map(len, keys.values()))
    members: list[SourceMessage] = []
    for folder, wanted in keys.items():
        with skipping_refused(folder):
            for fetched in source.fetch(folder, wanted, bulk=True):
                members.append(
                    SourceMessage(*parse(fetched.raw, fetched.size), fingerprint(fetched.raw), folder)
                )
                progress(len(members), total)
    return members


class ArchiveSource:
    """What lies at a path. In several people's mail, each folder's name starts with its owner's."""

    has_labels = False

    def __init__(self, path: Path) -> None:
        archives = find_archives([path])
        self._folders: dict[str, tuple[Archive, ArchivedFolder]] = {
            f"{archive.name}/{folder.name}" if len(archives) > 1 else folder.name: (archive, folder)
            for archive in archives
            for folder in archive.folders
        }
        self._listed: defaultdict[str, dict[str, ArchivedMessage]] = defaultdict(dict)

    def folders(self) -> list[Folder]:
        return [
            Folder(name, Role.INBOX if folder.unfiled and folder.role is not Role.TRASH else folder.role)
            for name, (_, folder) in self._folders.items()
        ]

    def changed(self, stamps: Mapping[str, str | None]) -> list[str]:
        return [folder for folder, stamp in stamps.items() if not stamp or stamp != self._stamp(folder)]

    def changes(self, folder: str, since: str | None) -> Changes:
        archive, archived = self._folders[folder]
        stamp = self._stamp(folder)
        # Shorter names first, so that numbered files come in the order of their numbers.
        messages = sorted(
            archive.messages(archived), key=lambda one: len(one.file) if one.file[-1] in "._" else 0
        )
        self._listed[folder] = {f"{stored.file!a} {stored.size}": stored for stored in messages}
        return Changes(stamp, list(self._listed[folder]), {}, renumbered=archived.path.is_file())

    def fetch(self, folder: str, keys: Sequence[str], *, bulk: bool = False) -> Iterator[Fetched]:
        for key in keys:
            stored = self._listed[folder][key]
            yield Fetched(key, stored.raw, stored.size, 0, Flag(0))

    def close(self) -> None:
        self._listed.clear()

    def _stamp(self, folder: str) -> str:
        """Empty while the last change is too fresh to be told from the next."""
        path = self._folders[folder][1].path
        parts = (path, *(path / part for part in MESSAGE_DIRECTORIES))
        times = [part.stat().st_ctime for part in parts if part.exists()]
        return "" if time.time() - max(times, default=0) < _CLOCK_STEP else str(times)
