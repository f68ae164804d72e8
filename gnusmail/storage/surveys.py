"""What is remembered in order to tell newly delivered mail from mail that was moved into the inbox."""

import math
import time
from collections.abc import Iterable, Mapping

from gnusmail.core.dates import DAY
from gnusmail.core.learner import Label
from gnusmail.storage.database import Table

_SIGNATURES_KEPT = 30 * DAY
_NEWEST = 50  # messages that show what is usual
_ENOUGH = 10


class Surveys(Table):
    """Each folder's survey cursor, the signatures of mail in unfetched folders, and recent arrivals."""

    def cursors(self) -> dict[Label, str]:
        return dict(self._db.execute("SELECT folder, cursor FROM survey_cursors"))

    def advance(self, cursors: Mapping[Label, str]) -> None:
        self._db.executemany("REPLACE INTO survey_cursors VALUES (?, ?)", cursors.items())

    def clear(self) -> None:
        self._db.execute("DELETE FROM survey_cursors")
        self._db.execute("DELETE FROM survey_signatures")

    def add_signatures(self, signatures: Iterable[bytes]) -> None:
        """Also drops the old ones."""
        now = time.time()
        self._db.execute("DELETE FROM survey_signatures WHERE at < ?", (now - _SIGNATURES_KEPT,))
        self._db.executemany(
            "REPLACE INTO survey_signatures VALUES (?, ?)", ((signature, now) for signature in signatures)
        )

    def has_signature(self, signature: bytes, older_than: float = -math.inf) -> bool:
        query = "SELECT 1 FROM survey_signatures WHERE signature = ? AND at <= ?"
        return self._exists(query, signature, time.time() - older_than)

    def arrivals_from(self, first: int) -> list[int]:
        """The arrivals from this message number on, in the inbox's order. Its newest are fetched first."""
        query = "SELECT number FROM messages WHERE number >= ? AND arrived ORDER BY number DESC"
        return self._column(query, first)

    def last_received_before(self, first: int) -> float:
        """The latest received time among the messages fetched just before this number."""
        query = "SELECT max(received) FROM messages WHERE number BETWEEN ? AND ?"
        return self._value(query, first - _NEWEST, first - 1) or 0

    def not_junk_from(self, first: int) -> list[int]:
        """The messages from this number on that came with a keyword that says they are not junk."""
        return self._column("SELECT number FROM messages WHERE number >= ? AND not_junk AND arrived", first)

    def is_not_junk_usual(self, first: int) -> bool:
        """Whether most inbox mail before this number came with a keyword that says it is not junk."""
        count, share = self._db.execute(
            """SELECT count(*), avg(not_junk) FROM (
                   SELECT not_junk FROM messages WHERE number < ? AND not_junk NOT NULL
                   ORDER BY number DESC LIMIT ?)""",
            (first, _NEWEST),
        ).fetchone()
        return bool(count >= _ENOUGH and share > 0.5)
