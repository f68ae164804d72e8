"""Archives on disk, read through the same protocol as an account's mailbox."""

import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gnusmail.core.mailbox import Changes, Fetched, Flag, Folder, Role
from gnusmail.mail.archives import ArchivedMessage, find_archives
from gnusmail.mail.maildir.layout import MESSAGE_DIRECTORIES

_CLOCK_STEP = 2  # seconds within which a second change may leave a file's time as it was


class ArchiveMailbox:
    """The `ReadableMailbox` at a path. In several people's mail, a folder's name starts with its owner's."""

    has_labels = False

    def __init__(self, path: Path) -> None:
        archives = find_archives([path])
        self._folders = {
            f"{archive.name}/{folder.name}" if len(archives) > 1 else folder.name: (archive, folder)
            for archive in archives
            for folder in archive.folders
        }
        self._listed: dict[str, dict[str, ArchivedMessage]] = {}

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
        """The folder's change times, or nothing while the last change is too recent to tell from the next."""
        path = self._folders[folder][1].path
        parts = (path, *(path / part for part in MESSAGE_DIRECTORIES))
        times = [part.stat().st_ctime for part in parts if part.exists()]
        return "" if time.time() - max(times, default=0) < _CLOCK_STEP else str(times)
