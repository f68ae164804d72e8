"""The scorer that goes by use of the folders alone."""

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.dates import HOUR
from gnusmail.core.learner import Arrays, Label
from gnusmail.learning.scorers.lesson_index import LessonIndex, latest_places
from gnusmail.learning.scorers.weighted_terms import Floats, Indices, of_candidates

RECENT = 256  # lessons

_RATES = np.array([[0.5], [0.15], [0.04], [0.01]])
_FADING = (_RATES * (1 - _RATES) ** np.arange(RECENT))[:, ::-1]  # oldest first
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

    def snapshot(self) -> NDArray[np.float64]:
        """The totals as they are now, for `inputs`."""
        return self._totals.copy()

    def use(self, lengths: Indices) -> Floats:
        """For each length that the index had: the use of each label at each rate, and last in guesses."""
        places, classes = latest_places(lengths, RECENT), len(self.lessons)
        # Padding is counted for a spare label.
        starts = np.arange(len(lengths))[:, None] * (classes + 1)
        labels, guesses = (
            (np.where(places < 0, classes, self._index.at(column, places)) + starts).ravel()
            for column in ("label", "guess")
        )
        fading = np.tile(_FADING, len(lengths))
        size = len(lengths) * (classes + 1)
        sums = [*(np.bincount(labels, row, size) for row in fading), np.bincount(guesses, fading[2], size)]
        return np.array(sums, np.float32).reshape(len(sums), len(lengths), -1)[..., :-1].swapaxes(0, 1)

    INPUTS = (
        *(f"root use, fading by {rate}" for rate in _RATES.ravel()),
        "root use in guesses",
        "mean expected chance",
        "inverse lessons",
        "log lessons",
        "log lessons since use",
        "log hours since use",
    )

    @staticmethod
    def inputs(
        use: Floats, totals: NDArray[np.float64], candidates: Indices, times: NDArray[np.float64]
    ) -> Floats:
        """Messages by `INPUTS` by candidates, from each message's `use` and `snapshot`."""
        lessons, expected, last_place, last_time = of_candidates(totals, candidates).swapaxes(0, 1)
        since = np.maximum(totals[:, _LESSONS].sum(axis=1, keepdims=True) - last_place, 0)
        inputs = (
            expected / (lessons + 1),
            1 / lessons,
            np.log(lessons),
            np.log1p(since),
            np.log(np.abs(times[:, None] - last_time) / HOUR + 0.02),
        )
        return np.concatenate(
            [np.sqrt(of_candidates(use, candidates)), np.stack(inputs, axis=1)], axis=1, dtype=np.float32
        )

    def dump(self) -> Arrays:
        return {"totals": self._totals}

    def restore(self, arrays: Arrays) -> None:
        self._totals = arrays["totals"]
