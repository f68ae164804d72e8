"""The labels that each message counts under, and the log that brings a checkpoint up to date with them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from gnusmail.core.learner import UNFILED, Label
from gnusmail.storage.database import Table
from gnusmail.storage.examples import IS_NOT_BLANK

# The lessons that the model learns: those whose example is not blank.
_IN_DATE_ORDER = f"""SELECT message, label FROM lessons CROSS JOIN examples USING (message)
    CROSS JOIN messages ON number = message WHERE {IS_NOT_BLANK} ORDER BY time, fingerprint"""


class LogEntry(NamedTuple):
    """A row of `lesson_log`: one lesson that the model has yet to learn or unlearn."""

    position: int
    message: int
    label: Label
    withdrawn: bool


class Lessons(Table):
    """The `lessons` and `lesson_log` tables."""

    def of(self, message: int) -> set[Label]:
        return set(self._column("SELECT label FROM lessons WHERE message = ?", message))

    def last_decided(self, labels: Collection[Label]) -> dict[Label, float]:
        """When each folder's newest lesson was given, if that was since the first sync."""
        query = f"""SELECT label, max(decided_at) FROM lessons JOIN messages ON number = message
                    WHERE label IN ({", ".join("?" * len(labels))}) AND decided_at GROUP BY label"""
        return dict(self._db.execute(query, list(labels)))

    def newest_filed_time(self) -> float | None:
        """The date of the newest message that a folder has learned."""
        query = "SELECT max(time) FROM lessons JOIN messages ON number = message WHERE label != ?"
        time: float | None = self._value(query, UNFILED)
        return time

    def change(self, message: int, old: set[Label], new: set[Label], *, logged: bool) -> None:
        for label in sorted(old - new):
            self._db.execute("DELETE FROM lessons WHERE message = ? AND label = ?", (message, label))
        for label in sorted(new - old):
            self._db.execute("INSERT INTO lessons VALUES (?, ?)", (message, label))
        if logged:
            self._log((message, label, label in old) for label in (*sorted(old - new), *sorted(new - old)))

    def log_after(self, position: int, limit: int) -> list[LogEntry]:
        query = "SELECT * FROM lesson_log WHERE position > ? ORDER BY position LIMIT ?"
        return list(map(LogEntry._make, self._db.execute(query, (position, limit))))

    def log_length(self, after: int = 0) -> int:
        return int(self._value("SELECT count(*) FROM lesson_log WHERE position > ?", after))

    def cut_log(self, position: int) -> None:
        self._db.execute("DELETE FROM lesson_log WHERE position <= ?", (position,))

    def log_everything(self) -> None:
        """Starts the log afresh with every lesson, in date order."""
        self._db.execute("DELETE FROM lesson_log")
        self._db.execute(f"INSERT INTO lesson_log (message, label) {_IN_DATE_ORDER}")

    def in_date_order(self) -> list[tuple[int, Label]]:
        return self._db.execute(_IN_DATE_ORDER).fetchall()

    def log_changes_since(self, learned: list[tuple[int, Label]]) -> None:
        """Starts the log afresh for a checkpoint that has had just these lessons."""
        withdrawn = set(learned)
        added: list[tuple[int, Label]] = []
        for lesson in self._db.execute(_IN_DATE_ORDER):  # one at a time, since a second list would be large
            if lesson in withdrawn:
                withdrawn.remove(lesson)
            else:
                added.append(lesson)
        self._db.execute("DELETE FROM lesson_log")
        self._log((*lesson, True) for lesson in learned if lesson in withdrawn)
        self._log((*lesson, False) for lesson in added)

    def _log(self, entries: Iterable[tuple[int, Label, bool]]) -> None:
        self._db.executemany("INSERT INTO lesson_log (message, label, withdrawn) VALUES (?, ?, ?)", entries)
