"""Each copy of a message in the mailbox, by its folder and its key there."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Flag
from gnusmail.storage.database import Table


class Urgency(IntEnum):
    """The order in which new copies are fetched."""

    OVERFLOW = -1  # beyond its folder's limit, and fetched only in search of a message that has gone missing
    NEW = 0
    SAMPLE = 1  # enough of each folder to start suggesting
    BACKFILL = 2
    OLD_BACKFILL = 3
    OLDEST = 4  # the rest of a folder whose backfill has reached old mail


class Copy(NamedTuple):
    """One copy of a message in the mailbox."""

    folder: Label
    key: str
    flags: int


class UnfetchedCopy(NamedTuple):
    """A copy that has been listed, but whose content has not been fetched."""

    folder: Label
    key: str
    flags: int
    server_id: str | None


class Copies(Table):
    """The `copies` table."""

    def flags_in(self, folder: Label) -> dict[str, int]:
        return dict(self._db.execute("SELECT key, flags FROM copies WHERE folder = ?", (folder,)))

    def of(self, message: int) -> list[Copy]:
        """Oldest first."""
        query = "SELECT folder, key, flags FROM copies WHERE message = ? ORDER BY rowid"
        return list(map(Copy._make, self._db.execute(query, (message,))))

    def message_at(self, folder: Label, key: str) -> int | None:
        query = "SELECT message FROM copies WHERE folder = ? AND key = ?"
        row = self._db.execute(query, (folder, key)).fetchone()
        return row[0] if row else None

    def is_flagged(self, message: int) -> bool:
        return any(copy.flags & Flag.FLAGGED for copy in self.of(message))

    def is_in_inbox(self, message: int) -> bool:
        query = "SELECT 1 FROM copies JOIN folders ON label = folder WHERE message = ? AND role = 'inbox'"
        return self._exists(query, message)

    def add(self, folder: Label, copies: Iterable[tuple[str, Flag, str | None, Urgency | None]]) -> None:
        """Takes each copy's key, flags, server id and urgency."""
        rows = ((folder, *copy) for copy in copies)
        self._db.executemany("INSERT OR IGNORE INTO copies VALUES (?, ?, ?, ?, ?, NULL)", rows)

    def set_flags(self, folder: Label, flags: Mapping[str, Flag]) -> None:
        rows = ((value, folder, key) for key, value in flags.items())
        self._db.executemany("UPDATE copies SET flags = ? WHERE folder = ? AND key = ?", rows)

    def remove(self, folder: Label, keys: Iterable[str]) -> None:
        self._db.executemany(
            "DELETE FROM copies WHERE folder = ? AND key = ?", ((folder, key) for key in keys)
        )

    def clear(self, folder: Label) -> None:
        self._db.execute("DELETE FROM copies WHERE folder = ?", (folder,))

    def unfetched(self, urgency: Urgency, limit: int) -> list[UnfetchedCopy]:
        query = "SELECT folder, key, flags, server_id FROM copies WHERE urgency = ? ORDER BY rowid LIMIT ?"
        return list(map(UnfetchedCopy._make, self._db.execute(query, (urgency, limit))))

    def count_inbox(self) -> int:
        query = "SELECT count(*) FROM copies JOIN folders ON label = folder WHERE role = 'inbox'"
        return int(self._value(query))

    def count_unfetched(self) -> int:
        return int(self._value("SELECT count(*) FROM copies WHERE urgency >= 0"))

    def newest_time_before(self, copy: UnfetchedCopy, among: int) -> float | None:
        """The latest date of the few messages that were queued just before this copy, in its folder."""
        (newest,) = self._db.execute(
            """SELECT max(time) FROM copies JOIN messages ON number = message,
                   (SELECT rowid AS place FROM copies WHERE folder = ?1 AND key = ?2)
               WHERE copies.rowid BETWEEN place - ?3 AND place AND +folder = ?1""",
            (copy.folder, copy.key, among),
        ).fetchone()
        return None if newest is None else float(newest)

    def defer_old_backfill(self, folder: Label) -> None:
        self._db.execute(
            "UPDATE copies SET urgency = ? WHERE folder = ? AND +urgency = ?",
            (Urgency.OLDEST, folder, Urgency.OLD_BACKFILL),
        )

    def has_overflow(self) -> bool:
        return bool(self.unfetched(Urgency.OVERFLOW, 1))

    def promote_overflow(self, each: int) -> None:
        """Has this many of each folder's overflow fetched as new mail, newest first."""
        self._db.execute(
            """UPDATE copies SET urgency = ? WHERE rowid IN (SELECT copy FROM (
                   SELECT rowid AS copy, row_number() OVER (PARTITION BY folder ORDER BY rowid) AS place
                   FROM copies WHERE urgency = ?) WHERE place <= ?)""",
            (Urgency.NEW, Urgency.OVERFLOW, each),
        )

    def refetch(self, folder: Label, key: str) -> None:
        """Forgets which message a copy is, so that it is fetched with new mail."""
        where = "WHERE folder = ? AND key = ?"
        self._db.execute(
            f"UPDATE messages SET lessons_stale = 1 WHERE number = (SELECT message FROM copies {where})",
            (folder, key),
        )
        self._db.execute(f"UPDATE copies SET message = NULL, urgency = ? {where}", (Urgency.NEW, folder, key))

    def identify(self, copy: Copy, message: int | None) -> None:
        """With None, the copy counts as fetched, but is no message."""
        self._db.execute(
            "UPDATE copies SET message = ?, flags = ?, urgency = NULL WHERE folder = ? AND key = ?",
            (message, copy.flags, copy.folder, copy.key),
        )
