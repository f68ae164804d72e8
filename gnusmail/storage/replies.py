"""What is remembered so that sent replies can follow their threads."""

from collections.abc import Iterable

from gnusmail.storage.database import Table


class Replies(Table):
    """The tables `thread_changes`, which a trigger fills, and `recalled_replies`."""

    def changed(self, limit: int) -> list[int]:
        """Messages whose thread is due another look."""
        return self._column("SELECT message FROM thread_changes LIMIT ?", limit)

    def mark_seen(self, messages: Iterable[int]) -> None:
        self._db.executemany("DELETE FROM thread_changes WHERE message = ?", ((each,) for each in messages))

    def forget_changes(self) -> None:
        self._db.execute("DELETE FROM thread_changes")

    def recall(self, message: int) -> None:
        """Keeps a reply from following its thread again."""
        self._db.execute("INSERT OR IGNORE INTO recalled_replies VALUES (?)", (message,))

    def is_recalled(self, message: int) -> bool:
        return self._exists("SELECT 1 FROM recalled_replies WHERE message = ?", message)
