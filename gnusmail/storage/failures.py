"""The folders and messages that could not be listed, fetched, learned or predicted, and their retries."""

import math
import time
from typing import TypedDict

from gnusmail.core.learner import Label
from gnusmail.storage.database import Table

WHOLE_FOLDER = ""  # in place of a message's key

# After the first failure, the second and so on. Most first ones are only a message that has just gone.
_RETRY_SECONDS = (0, 60, 300, 1800, 3600)
_NEVER = math.inf  # in place of the time of a retry
_FEW = 50


class Failure(TypedDict):
    """A failure as `status` lists it."""

    folder: str
    key: str | None  # the mailbox's name for the message; None if the whole folder failed
    message: str | None  # its id, if it has been fetched
    cause: str


class Failures(Table):
    """The `failures` table. A row goes once its copy is fetched, predicted or gone, or its folder listed."""

    def add(self, folder: Label, key: str, cause: str, *, miscounted: bool = False) -> bool:
        """Takes the copy out of the fetch queue until its retry. True if the failure is a new one."""
        place = {"folder": folder, "key": key}
        here = "folder = :folder AND key = :key"
        (attempts,) = self._db.execute(f"SELECT attempts FROM failures WHERE {here}", place).fetchone() or [0]
        retry_at = time.time() + _RETRY_SECONDS[min(attempts, len(_RETRY_SECONDS) - 1)]
        self._db.execute(
            f"""REPLACE INTO failures VALUES (:folder, :key, :cause, :attempts, :retry_at, :miscounted,
                                              (SELECT urgency FROM copies WHERE {here}))""",
            place
            | {"cause": cause, "attempts": attempts + 1, "retry_at": retry_at, "miscounted": miscounted},
        )
        self._db.execute(f"UPDATE copies SET urgency = NULL WHERE {here}", place)
        return not attempts

    def add_unlearned(self, message: int, cause: str) -> None:
        """Names a message on which learning failed. No retry is timed: the next lesson on it is the retry."""
        self._db.execute(
            """REPLACE INTO failures SELECT folder, key, ?, 1, ?, 0, NULL
               FROM copies WHERE message = ? LIMIT 1""",
            (cause, _NEVER, message),
        )

    def unlearned(self) -> set[int]:
        query = "SELECT message FROM failures CROSS JOIN copies USING (folder, key) WHERE retry_at = ?"
        return set(self._column(query, _NEVER))

    def clear_folder(self, folder: Label) -> None:
        self._db.execute("DELETE FROM failures WHERE folder = ? AND key = ?", (folder, WHOLE_FOLDER))

    def clear_message(self, message: int, *, unlearned: bool = False) -> None:
        """Clears its failure to be predicted or, if `unlearned`, to be learned."""
        self._db.execute(
            """DELETE FROM failures WHERE (retry_at = ?) = ?
               AND (folder, key) IN (SELECT folder, key FROM copies WHERE message = ?)""",
            (_NEVER, unlearned, message),
        )

    def folders(self) -> dict[Label, float]:
        """When to try each folder that could not be listed at all."""
        query = "SELECT folder, retry_at FROM failures WHERE key = ? AND NOT miscounted"
        return dict(self._db.execute(query, (WHOLE_FOLDER,)))

    def miscounted_folders(self, due_by: float) -> set[Label]:
        """Those that were listed only in part, and whose retry is due."""
        return set(self._column("SELECT folder FROM failures WHERE miscounted AND retry_at <= ?", due_by))

    def requeue_messages(self, due_by: float) -> None:
        """Has the messages whose retry is due fetched or predicted again."""
        due = self._db.execute(
            """SELECT failures.urgency, folder, key, message
               FROM failures CROSS JOIN copies USING (folder, key)
               WHERE retry_at <= ? AND copies.urgency IS NULL""",
            (due_by,),
        ).fetchall()
        for *copy, message in due:
            if message:
                self._db.execute("DELETE FROM predictions WHERE message = ?", (message,))
            else:
                self._db.execute("UPDATE copies SET urgency = ? WHERE folder = ? AND key = ?", copy)

    def all(self) -> list[Failure]:
        rows = self._db.execute(
            """SELECT name, key, id, cause FROM failures JOIN folders ON label = failures.folder
               LEFT JOIN copies USING (folder, key) LEFT JOIN messages ON number = message
               WHERE id IS NULL OR waiting OR retry_at = ? ORDER BY key != '', name, length(key), key""",
            (_NEVER,),
        )
        return [
            Failure(folder=name, key=key or None, message=known, cause=cause)
            for name, key, known, cause in rows
        ]

    def are_substantial(self, messages_fetched: int) -> bool:
        """Whether a folder is unlisted in whole or part or has given no message, or much mail has failed."""
        query = """SELECT total(is_whole) OR total(unfetched) > ? OR total(unfetched AND NOT EXISTS (
                       SELECT 1 FROM copies WHERE folder = failed.folder AND message IS NOT NULL))
                   FROM (SELECT folder, max(key = ?) AS is_whole, count(urgency) AS unfetched
                         FROM failures GROUP BY folder) AS failed"""
        return bool(self._value(query, min(messages_fetched, _FEW), WHOLE_FOLDER))
