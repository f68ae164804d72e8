"""The scorer that goes by use of the folders alone."""

import numpy as np

from gnusmail.core.learner import Arrays, Label
from gnusmail.learning.scorers.lesson_index import LessonIndex
from gnusmail.learning.scorers.neighbours import HOUR
from gnusmail.learning.scorers.weighted_terms import Floats, Indices

RECENT = 256  # lessons

_RATES = np.array([[0.5], [0.15], [0.04], [0.01]])
_FADING = (_RATES * (1 - _RATES) ** np.arange(RECENT))[:, ::-1].astype(np.float32)  # oldest first
_TOTALS = _LESSONS, _EXPECTED, _LAST_PLACE, _LAST_TIME = range(4)


class Recency:
    """Scores each folder by how much and how lately it was used. Its totals outlast the lesson index."""

    def __init__(self, index: LessonIndex) -> None:
        self._index = index
        self._totals = np.zeros((len(_TOTALS), 1))

    @property
    def lessons(self) -> Floats:
        """By label."""
        lessons: Floats = self._totals[_LESSONS]
        return lessons

    def make_room(self, classes: int) -> None:
        if (more := classes - len(self.lessons)) > 0:
            self._totals = np.pad(self._totals, ((0, 0), (0, more)))

    def count(self, label: Label, expected: float, time: float) -> None:
        totals = self._totals[:, label]
        totals[:] = totals[_LESSONS] + 1, totals[_EXPECTED] + expected, self.lessons.sum() + 1, time

    def discount(self, label: Label, expected: Floats, later: int) -> None:
        """Follows the removal of a lesson that had `later` ones after it, and cost each folder `expected`."""
        total, last_places = self.lessons.sum(), self._totals[_LAST_PLACE]
        last_places -= last_places >= total - later
        self._totals[_EXPECTED] -= expected
        self._totals[_LESSONS, label] = max(self.lessons[label] - 1, 0)
        for place in np.flatnonzero(self._index["label"] == label)[-1:]:
            self._totals[_LAST_PLACE:, label] = (
                total - len(self._index) + place,
                self._index["time"][place],
            )

    def expected(self) -> Floats:
        """By label, summed over the indexed lessons."""
        sums = np.bincount(self._index["label"], self._index["expected"], len(self.lessons))
        return sums.astype(np.float32)

    def recent_use(self) -> Floats:
        """By label, over the last ten lessons or so."""
        labels = self._index["label"][-RECENT:]
        return np.bincount(labels, _FADING[1, RECENT - len(labels) :], len(self.lessons)).astype(np.float32)

    INPUTS = (
        *(f"root use, fading by {rate}" for rate in _RATES.ravel()),
        "root use in guesses",
        "mean expected chance",
        "inverse lessons",
        "log lessons",
        "log lessons since use",
        "log hours since use",
    )

    def inputs(self, candidates: Indices, time: float) -> Floats:
        labels, guesses = self._index["label"][-RECENT:], self._index["guess"][-RECENT:]
        fading = _FADING[:, RECENT - len(labels) :]
        lessons, expected, last_place, last_time = self._totals.take(candidates, axis=1)
        inputs = np.empty((len(self.INPUTS), len(candidates)), np.float32)
        inputs[:4] = fading @ (labels[:, None] == candidates)
        inputs[4] = fading[2] @ (guesses[:, None] == candidates)
        inputs[5:] = (
            expected / (lessons + 1),
            1 / lessons,
            lessons,
            np.maximum(self.lessons.sum() - last_place, 0) + 1,
            np.abs(time - last_time) / HOUR + 0.02,
        )
        np.sqrt(inputs[:5], out=inputs[:5])
        np.log(inputs[7:], out=inputs[7:])
        return inputs

    def dump(self) -> Arrays:
        return {"totals": self._totals}

    def restore(self, arrays: Arrays) -> None:
        self._totals = arrays["totals"]
