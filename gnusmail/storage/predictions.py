"""The latest prediction for each inbox message, and how earlier ones turned out."""

import json
from typing import Any, NamedTuple

from gnusmail.core.learner import Label, Prediction
from gnusmail.core.message_state import MessageState
from gnusmail.core.outcome import Outcome
from gnusmail.storage.database import Table

OUTCOMES_KEPT = 8_000

_STATES = {state.value: state for state in MessageState}


class Suggestion(NamedTuple):
    """A calibrated prediction, and what the rules made of it."""

    folder: Label | None
    from_user_rule: bool
    prediction: Prediction

    @property
    def ranking(self) -> tuple[tuple[Label, float], ...]:
        if self.from_user_rule:
            return ((self.folder, 1.0),) if self.folder else ()
        return self.prediction.ranking

    @property
    def filed(self) -> float:
        return float(bool(self.folder)) if self.from_user_rule else self.prediction.filed

    @property
    def chance(self) -> float:
        """That it belongs in the first folder, allowing that it may belong in none."""
        return self.ranking[0][1] * self.filed if self.ranking else 0.0


def read_suggestion(folder: Label | None, from_user_rule: int, ranking: str, filed: float) -> Suggestion:
    return Suggestion(folder, bool(from_user_rule), read_prediction(ranking, filed))


class Predictions(Table):
    """The `predictions` table."""

    def of(self, message: int) -> Suggestion | None:
        query = "SELECT folder, from_user_rule, ranking, filed FROM predictions WHERE message = ?"
        row = self._db.execute(query, (message,)).fetchone()
        return read_suggestion(*row) if row else None

    def put(self, message: int, suggestion: Suggestion) -> None:
        row = (
            message,
            suggestion.folder,
            suggestion.from_user_rule,
            *write_prediction(suggestion.prediction),
        )
        self._db.execute("REPLACE INTO predictions VALUES (?, ?, ?, ?, ?)", row)

    def forget(self, folder: Label) -> None:
        self._db.execute("DELETE FROM predictions WHERE folder = ?", (folder,))


class Outcomes(Table):
    """The `outcomes` table, from which the track record is worked out."""

    def put(self, message: int, outcome: Outcome) -> None:
        """A message's later outcome takes the place of its earlier one, and is the newest."""
        prediction = write_prediction(outcome.prediction)
        row = (message, outcome.time, *prediction, outcome.label, outcome.state, outcome.weight)
        self._db.execute("REPLACE INTO outcomes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)

    def prediction_of(self, message: int) -> Prediction | None:
        row = self._db.execute("SELECT ranking, filed FROM outcomes WHERE message = ?", (message,)).fetchone()
        return read_prediction(*row) if row else None

    def remove(self, message: int) -> None:
        self._db.execute("DELETE FROM outcomes WHERE message = ?", (message,))

    def last_position(self) -> int:
        return int(self._value("SELECT coalesce(max(position), 0) FROM outcomes"))

    def clear(self) -> None:
        self._db.execute("DELETE FROM outcomes")

    def weights(self) -> dict[int, float]:
        return dict(self._db.execute("SELECT message, weight FROM outcomes"))

    def newest(self, ranked: int | None = None) -> list[Outcome]:
        """Oldest first. Reading only so many `ranked` folders of each is quicker."""
        return list(self.after(0, ranked).values())

    def after(self, position: int, ranked: int | None = None) -> dict[int, Outcome]:
        """By message, oldest first."""
        rows = self._db.execute(
            """SELECT message, time, ranking, filed, label, filled_by_server, state, weight
               FROM outcomes LEFT JOIN folders USING (label)
               WHERE position > ? ORDER BY position DESC LIMIT ?""",
            (position, OUTCOMES_KEPT),
        ).fetchall()[::-1]
        rankings = json.loads(f"[{','.join(row[2] for row in rows)}]")  # one call for all is much quicker
        return {
            message: Outcome(
                time, _prediction(ranking[:ranked], filed), label, bool(by_server), _STATES[state], weight
            )
            for (message, time, _, filed, label, by_server, state, weight), ranking in zip(
                rows, rankings, strict=True
            )
        }

    def trim(self) -> None:
        self._db.execute(
            """DELETE FROM outcomes
               WHERE position <= (SELECT position FROM outcomes ORDER BY position DESC LIMIT 1 OFFSET ?)""",
            (OUTCOMES_KEPT,),
        )


def write_prediction(prediction: Prediction) -> tuple[str, float]:
    ranking = [(int(label), round(float(probability), 6)) for label, probability in prediction.ranking[:5]]
    return json.dumps(ranking), float(prediction.filed)


def read_prediction(ranking: str, filed: float) -> Prediction:
    return _prediction(json.loads(ranking), filed)


def _prediction(ranking: list[Any], filed: float) -> Prediction:
    return Prediction(tuple(map(tuple, ranking)), filed)
