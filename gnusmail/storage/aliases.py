"""What identifies a message when its own fingerprint does not."""

from gnusmail.storage.database import Table


class Aliases(Table):
    """Further fingerprints and whole digests of messages, and the fingerprints that messages share."""

    def add(self, alias: bytes, message: int) -> None:
        self._db.execute("REPLACE INTO aliases VALUES (?, ?)", (alias, message))

    def message(self, alias: bytes) -> int | None:
        message: int | None = self._value("SELECT message FROM aliases WHERE alias = ?", alias)
        return message

    def share(self, fingerprint: bytes) -> None:
        """Records that different messages have this fingerprint."""
        self._db.execute("INSERT OR IGNORE INTO shared_fingerprints VALUES (?)", (fingerprint,))

    def is_shared(self, fingerprint: bytes) -> bool:
        return self._exists("SELECT 1 FROM shared_fingerprints WHERE fingerprint = ?", fingerprint)
