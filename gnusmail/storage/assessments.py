"""What was predicted and decided of each message as it arrived."""

from typing import NamedTuple

from gnusmail.core.learner import Label, Prediction
from gnusmail.storage.database import Table
from gnusmail.storage.predictions import read_prediction, write_prediction


class Assessment(NamedTuple):
    """The one decision on whether a message may be filed automatically. Later lessons only hold it back."""

    prediction: Prediction  # the learner's own, for the track record
    expected: float | None  # the calibrated chance of being filed, unless no mail is known to be kept
    risk: float
    destination: Label | None


class UnreviewedMoves(NamedTuple):
    """The learner's moves on which nobody has acted."""

    moves: int
    risk: float  # summed
    first_at: float | None


class Assessments(Table):
    """The `assessments` table."""

    def put(self, message: int, assessment: Assessment) -> None:
        row = (message, *write_prediction(assessment.prediction), *assessment[1:])
        self._db.execute("REPLACE INTO assessments VALUES (?, ?, ?, ?, ?, ?)", row)

    def of(self, message: int) -> Assessment | None:
        query = "SELECT ranking, filed, expected, risk, destination FROM assessments WHERE message = ?"
        row = self._db.execute(query, (message,)).fetchone()
        return Assessment(read_prediction(*row[:2]), *row[2:]) if row else None

    def withdraw_waiting(self) -> None:
        """For a change of learner. Waiting mail that was cleared is assessed again, and the rest stays.

        Its predictions go, so that they do not count in the next learner's track record.
        """
        waiting = "message IN (SELECT number FROM messages WHERE waiting)"
        self._db.execute(f"DELETE FROM assessments WHERE destination AND {waiting}")
        self._db.execute(f"UPDATE assessments SET ranking = '[]' WHERE {waiting}")

    def missing(self, limit: int, *, undecided: bool = False) -> list[int]:
        """The arrivals that have none, oldest first: those that wait, or those not yet given a state."""
        return self._column(
            f"""SELECT number FROM messages WHERE {"lessons_stale" if undecided else "waiting"} AND arrived
               AND NOT EXISTS (SELECT 1 FROM assessments WHERE message = number)
               ORDER BY arrived, time LIMIT ?""",
            limit,
        )

    def filed_unseen(self, since: float, limit: int) -> list[int]:
        """New mail that has none, and was first seen in a folder that the user fills."""
        return self._column(
            """SELECT number FROM messages
               WHERE lessons_stale AND state = 'waiting' AND NOT inboxed AND received > ?
               AND NOT EXISTS (SELECT 1 FROM assessments WHERE message = number)
               AND EXISTS (SELECT 1 FROM copies JOIN folders ON label = folder
                           WHERE message = number AND role = 'topic' AND NOT filled_by_server)
               LIMIT ?""",
            since,
            limit,
        )

    def unreviewed(self, since: float) -> UnreviewedMoves:
        row = self._db.execute(
            """SELECT count(*), total(risk), min(decided_at)
               FROM messages JOIN assessments ON message = number
               WHERE state = 'moved' AND decided_at > ? AND destination""",
            (since,),
        ).fetchone()
        return UnreviewedMoves(*row)
