"""A view of a mailbox from which the user's excluded mail is missing."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

from gnusmail.core.mailbox import Changes, Fetched, Folder, ReadableMailbox, Role

_SEPARATOR = "\n"  # between the mailbox's stamp and a checksum of what was hidden


class ExcludingMailbox:
    """A `ReadableMailbox` with the folder roles that the user chose.

    Mail with an excluded label is hidden under its other labels too.
    """

    def __init__(self, mailbox: ReadableMailbox, chosen: Callable[[ReadableMailbox], list[Folder]]) -> None:
        self._mailbox = mailbox
        self._chosen = cache(lambda: chosen(mailbox))

    @property
    def has_labels(self) -> bool:
        return self._mailbox.has_labels

    def folders(self) -> list[Folder]:
        return self._chosen()

    def changed(self, stamps: Mapping[str, str | None]) -> list[str]:
        return self._mailbox.changed({folder: self._own_stamp(stamp) for folder, stamp in stamps.items()})

    def changes(self, folder: str, since: str | None) -> Changes:
        stamp = since and since.partition(_SEPARATOR)[0]
        changes = self._mailbox.changes(folder, stamp)
        if not self._hidden:
            return changes
        # Only a listing from scratch has every server id.
        server_ids = self._mailbox.changes(folder, None).server_ids if stamp else changes.server_ids
        keys = [key for key in changes.keys if server_ids.get(key) not in self._hidden]
        return replace(changes, stamp=f"{changes.stamp}{_SEPARATOR}{self._checksum}", keys=keys)

    def fetch(self, folder: str, keys: Sequence[str], *, bulk: bool = False) -> Iterator[Fetched]:
        return self._mailbox.fetch(folder, keys, bulk=bulk)

    def close(self) -> None:
        self._mailbox.close()

    @cached_property
    def _hidden(self) -> set[str]:
        excluded = [name for name, role in self.folders() if role is Role.EXCLUDED and self.has_labels]
        return {each for name in excluded for each in self._mailbox.changes(name, None).server_ids.values()}

    @cached_property
    def _checksum(self) -> str:
        return str(zlib.crc32(repr(sorted(self._hidden)).encode())) if self._hidden else ""

    def _own_stamp(self, stamp: str | None) -> str | None:
        """The mailbox's own part of a stamp, or None if other mail was hidden when it was taken."""
        own, _, checksum = (stamp or "").partition(_SEPARATOR)
        return own if own and checksum == self._checksum else None
