"""Each message's hashed features, and the feature version that made them."""

from typing import NamedTuple

from gnusmail.core.learner import Label
from gnusmail.storage.database import Table

# The example of old mail that is not learned. An empty one is that of mail in which no filter found anything.
BLANK = b"\0"
IS_NOT_BLANK = f"(length(packed) != {len(BLANK)} OR replacement IS NOT NULL)"


class Outdated(NamedTuple):
    """A message whose example is of another feature version."""

    number: int
    waiting: bool
    arrived: float | None


class Examples(Table):
    """The `examples` table. A refetched message has two examples until the model has been rebuilt.

    Lessons go on using the earlier one, so that unlearning takes back the features that were learned.
    """

    def put(self, message: int, packed: bytes, version: int) -> None:
        self._db.execute(
            """INSERT INTO examples (message, packed, version) VALUES (?, ?, ?) ON CONFLICT DO UPDATE
               SET replacement = nullif(excluded.packed, packed), version = excluded.version""",
            (message, packed, version),
        )

    def latest(self, message: int) -> tuple[int, float, bytes]:
        """The arguments of `Example.unpack`, for a prediction."""
        return self._get(message, "coalesce(replacement, packed)")

    def learned(self, message: int) -> tuple[int, float, bytes]:
        """The arguments of `Example.unpack`, for a lesson."""
        return self._get(message, "packed")

    def is_outdated(self, message: int, version: int) -> bool:
        """A blank example suits every feature version, unless its message's text was erased."""
        is_current = f"version = ? OR (version != 0 AND NOT {IS_NOT_BLANK})"
        query = f"SELECT 1 FROM examples WHERE message = ? AND ({is_current})"
        return not self._exists(query, message, version)

    def is_blank(self, message: int) -> bool:
        return self.latest(message)[-1] == BLANK

    def count_by_source(self, folder: Label) -> dict[str, int]:
        """How many of a folder's messages are not blank, by their list or else their sender."""
        rows = self._db.execute(
            f"""SELECT coalesce(nullif(mailing_list, ''), sender_address), count(*)
               FROM copies CROSS JOIN examples USING (message) CROSS JOIN messages ON number = message
               WHERE folder = ? AND {IS_NOT_BLANK} GROUP BY 1""",
            (folder,),
        )
        return dict(rows)

    def outdated(self, version: int) -> list[Outdated]:
        """Those that are still in the mailbox and not blank, folder by folder and newest first."""
        rows = self._db.execute(
            f"""SELECT number, waiting, arrived FROM messages JOIN copies ON message = number
               WHERE number IN (SELECT message FROM examples
                                WHERE (version < ?1 OR version > ?1) AND {IS_NOT_BLANK})
               GROUP BY number ORDER BY min(folder), received DESC""",
            (version,),
        )
        return list(map(Outdated._make, rows))

    def has_replacements(self) -> bool:
        return self._exists("SELECT 1 FROM examples WHERE replacement IS NOT NULL")

    def adopt_replacements(self) -> None:
        self._db.execute(
            "UPDATE examples SET packed = replacement, replacement = NULL WHERE replacement IS NOT NULL"
        )

    def _get(self, message: int, column: str) -> tuple[int, float, bytes]:
        query = f"SELECT number, time, {column} FROM messages JOIN examples ON message = number"
        number, time, packed = self._db.execute(f"{query} WHERE number = ?", (message,)).fetchone()
        return number, time, packed
