"""When the user dismissed each message, and with which others, so that `undo` can find the last action."""

from typing import NamedTuple

from gnusmail.core.message_state import MessageState
from gnusmail.storage.database import Table


class Dismissal(NamedTuple):
    """A row of `dismissals`."""

    message: int
    at: float
    batch: int | None


class Dismissals(Table):
    """The `dismissals` table. It gives only those whose message is still dismissed."""

    def add(self, dismissal: Dismissal) -> None:
        self._db.execute("REPLACE INTO dismissals VALUES (?, ?, ?)", dismissal)

    def remove(self, message: int) -> None:
        self._db.execute("DELETE FROM dismissals WHERE message = ?", (message,))

    def of(self, message: int) -> Dismissal | None:
        return next(iter(self._where("message = ?", message)), None)

    def last(self, since: float) -> Dismissal | None:
        return next(iter(self._where("at >= ? ORDER BY at DESC LIMIT 1", since)), None)

    def batch(self, batch: int) -> list[Dismissal]:
        return self._where("batch = ?", batch)

    def _where(self, condition: str, *values: object) -> list[Dismissal]:
        rows = self._db.execute(  # CROSS keeps SQLite from going through all messages
            f"""SELECT message, at, batch FROM dismissals CROSS JOIN messages ON number = message
                WHERE state = ? AND {condition}""",
            (MessageState.DISMISSED, *values),
        )
        return list(map(Dismissal._make, rows))
