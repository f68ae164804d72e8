"""Which messages form a thread, by their Message-ID, In-Reply-To and References. Subjects play no part."""

from gnusmail.core.message import Message
from gnusmail.storage.database import Table

_NEAREST = 3  # ancestors that are kept, besides the first

# Two messages with one Message-ID are no thread for that alone, as some senders always use the same.
_MEMBERS = """
    WITH RECURSIVE tokens (token) AS (
        SELECT token FROM thread_links AS link WHERE message = ?1 AND (
            distance OR EXISTS (SELECT 1 FROM thread_links WHERE token = link.token AND distance))
        UNION
        SELECT link.token FROM tokens
        JOIN thread_links AS member ON member.token = tokens.token
        JOIN thread_links AS link ON link.message = member.message
        WHERE link.distance OR EXISTS (SELECT 1 FROM thread_links WHERE token = link.token AND distance)
    )
    SELECT message FROM tokens JOIN thread_links USING (token) UNION SELECT ?1"""


class Threads(Table):
    """The `thread_links` table, which holds only hashes."""

    def put(self, number: int, message: Message) -> None:
        """Stores a message's links to its thread. It may be called again when the message is read again."""
        ancestors = dict.fromkeys((*message.ancestors[::-1][:_NEAREST], *message.ancestors[:1]))
        self._db.executemany(
            "INSERT OR IGNORE INTO thread_links VALUES (?, ?, ?)",
            (
                (int.from_bytes(bytes.fromhex(token), signed=True), number, distance)
                for distance, token in enumerate((message.token, *ancestors))
                if token
            ),
        )

    def members(self, number: int) -> list[int]:
        """The messages of its thread, itself included, in the order in which they were first seen."""
        return sorted(self._column(_MEMBERS, number))

    def parents(self, number: int) -> set[int]:
        """The known messages with the Message-ID that it answers."""
        query = """SELECT parent.message FROM thread_links AS link JOIN thread_links AS parent USING (token)
                   WHERE link.message = ? AND link.distance = 1 AND parent.distance = 0"""
        return set(self._column(query, number))
