"""How many messages of each folder hold each feature: exact, for a vocabulary of bounded size."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.learner import Arrays
from gnusmail.core.paged import paged_zeros
from gnusmail.learning.lessons import BayesLesson, Features, find

CELLS = 2_400_000  # of four bytes each; more folders leave room for fewer features
FEWEST_FEATURES = 4096
MOST_FEATURES = 1 << 16
KEPT_ON_EVICTION = 0.6


class SufficientStatistics:
    """A table of counts, with a row for each feature and a column for each label. It grows both ways."""

    def __init__(self, cells: int = CELLS) -> None:
        self.messages = np.zeros(0)  # by label
        self.vocabulary: Features = np.empty(0, np.uint64)
        self.recurring: Features = np.empty(0, np.uint64)  # those of the last lessons that are not one-offs
        self._cells = cells
        self._rows = np.empty(0, np.int32)  # of each feature of the vocabulary
        self._use = np.empty(0, np.float32)  # likewise: its occurrences, halved at each eviction
        self._table = np.zeros((0, 0), np.float32)

    def counts(self, features: Features) -> NDArray[np.float32]:
        """Features by labels. A feature outside the vocabulary has only zeros."""
        known, places = find(features, self.vocabulary)
        if known.all():
            return self._table.take(self._rows[places], axis=0)[:, : len(self.messages)]
        counts = np.zeros((len(features), len(self.messages)), np.float32)
        counts[known] = self.counts(features[known])
        return counts

    def add(self, lessons: Sequence[BayesLesson], weights: Sequence[float], keep: Features) -> None:
        """Counts the lessons. If that takes room, rare features go, but none of `keep`."""
        labels = np.array([lesson.label for lesson in lessons])
        lengths = [len(lesson.features) for lesson in lessons]
        self._widen(int(labels.max()) + 1, keep)
        np.add.at(self.messages, labels, weights)

        occurrences = np.concatenate([lesson.features for lesson in lessons])
        features, which, use = np.unique(occurrences, return_inverse=True, return_counts=True)
        rows = self._admit(features, use, keep)[which]
        cells = rows * self._table.shape[1] + labels.repeat(lengths)
        amounts = np.array(weights, np.float32).repeat(lengths)
        np.add.at(self._table.reshape(-1), cells[rows >= 0], amounts[rows >= 0])

    def subtract(self, lesson: BayesLesson, weight: float) -> None:
        if lesson.label >= len(self.messages):
            return
        known, places = find(lesson.features, self.vocabulary)
        cells = self._rows[places[known]], lesson.label
        self._table[cells] = np.maximum(self._table[cells] - weight, 0)
        self.messages[lesson.label] = max(self.messages[lesson.label] - weight, 0)

    def fade(self, share: float) -> None:
        self.messages *= share
        self._table[: len(self.vocabulary)] *= share

    def _widen(self, labels: int, keep: Features) -> None:
        if labels > len(self.messages):
            self.messages = np.pad(self.messages, (0, labels - len(self.messages)))
        if labels > self._table.shape[1]:
            width = labels + labels // 8 + 4
            height = min(max(self._cells // width, FEWEST_FEATURES), MOST_FEATURES)
            if len(self.vocabulary) > height:
                self._evict(height, keep)
            self._reshape(self._table[: len(self.vocabulary)], height, width)

    def _reshape(self, used: NDArray[np.float32], height: int, width: int) -> None:
        self._table = paged_zeros((height, width), np.float32)
        self._table[: len(used), : used.shape[1]] = used

    def _admit(self, features: Features, use: NDArray[np.intp], keep: Features) -> NDArray[np.intp]:
        """Gives each feature's row, or -1 for the rarest of them if they do not all fit."""
        known, places = find(features, self.vocabulary)
        self._use[places[known]] += use[known]
        recurs = use > 1
        recurs[known] = True
        self.recurring = features[recurs]
        if len(self.vocabulary) + np.count_nonzero(~known) > len(self._table):
            self._evict(int(len(self._table) * KEPT_ON_EVICTION), keep)
            known, places = find(features, self.vocabulary)
        size = len(self.vocabulary)
        new = np.flatnonzero(~known)
        if len(new) > (room := len(self._table) - size):
            new = np.sort(new[np.argsort(-use[new], kind="stable")[:room]])

        rows = np.full(len(features), -1)
        rows[known] = self._rows[places[known]]
        rows[new] = np.arange(size, size + len(new))
        self.vocabulary = np.insert(self.vocabulary, places[new], features[new])
        self._rows = np.insert(self._rows, places[new], rows[new])
        self._use = np.insert(self._use, places[new], use[new])
        return rows

    def _evict(self, size: int, keep: Features) -> None:
        size = min(size, len(self.vocabulary))
        worth = self._use.copy()
        known, places = find(keep, self.vocabulary)
        worth[places[known]] = np.inf
        kept = np.sort(np.argpartition(-worth, size - 1)[:size])

        # Kept rows from the end of the table fill the gaps, so that no second table is needed.
        rows = self._rows[kept]
        gaps = np.ones(size, bool)
        gaps[rows[rows < size]] = False
        self._table[:size][gaps] = self._table[rows[rows >= size]]
        self._table[size : len(self.vocabulary)] = 0
        rows[rows >= size] = np.flatnonzero(gaps)
        self.vocabulary, self._rows, self._use = self.vocabulary[kept], rows, self._use[kept]
        self._use /= 2  # so that today's words can overtake those that were common years ago

    def dump(self) -> Arrays:
        return {
            "messages": self.messages,
            "vocabulary": self.vocabulary,
            "recurring": self.recurring,
            "rows": self._rows,
            "use": self._use,
            "table": self._table,
            "shape": np.array(self._table.shape),
        }

    def restore(self, arrays: Arrays) -> None:
        self.messages, self.vocabulary = arrays["messages"], arrays["vocabulary"]
        self.recurring, self._rows, self._use = arrays["recurring"], arrays["rows"], arrays["use"]
        self._table = arrays["table"]
        height, width = arrays["shape"].tolist()
        if len(self._table) < height:  # the first release saved only the rows in use
            self._reshape(self._table, height, width)
