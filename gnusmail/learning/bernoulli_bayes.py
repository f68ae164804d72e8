"""Naive Bayes over the presence and absence of the selected features, refined by Iterative Bayes."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.learner import Arrays, Label
from gnusmail.learning.lessons import BayesLesson, Features, find
from gnusmail.learning.sufficient_statistics import SufficientStatistics

STEP = 0.5  # of Iterative Bayes, in messages
NEGLIGIBLE_SHIFT = 0.01

Table: TypeAlias = NDArray[np.float32]


class BernoulliBayes:
    """Bernoulli naive Bayes on weighted counts.

    Its tables are labels by features. An m-estimate draws each rate toward the feature's overall rate.
    """

    def __init__(self, smoothing: float) -> None:
        self.features: Features = np.empty(0, np.uint64)
        self.messages = np.zeros(0, np.float32)
        self._smoothing = np.float32(smoothing)
        self._imagined = np.zeros((2, 0), np.float32)  # the m-estimate's messages with a feature, and without
        self._present = np.zeros((0, 0), np.float32)
        self._absent = np.zeros((0, 0), np.float32)
        self.estimate()

    def locate(self, features: Features) -> NDArray[np.intp]:
        """The places of the selected features among these."""
        selected, places = find(features, self.features)
        return places[selected]

    def log_likelihoods(self, places: NDArray[np.intp]) -> Table:
        likelihoods: Table = self._log_odds.take(places, axis=1).sum(axis=1) + self._log_all_absent
        return likelihoods

    def evidence(self, places: NDArray[np.intp], label: Label) -> Table:
        """For each of these features, the log of its odds under the label over those in mail at large."""
        present, absent = self._imagined[:, places]
        evidence: Table = self._log_odds[label, places] - np.log(present / absent)
        return evidence

    def count(self, places: NDArray[np.intp], label: Label, weight: float) -> None:
        """Adds a message, or takes one away with a negative weight. It counts after the next `estimate`."""
        if label >= len(self.messages):
            self._widen(label + 1)
        present, absent = self._present[label], self._absent[label]
        present[places] += weight
        absent += weight
        absent[places] -= weight
        self.messages[label] += weight
        if weight < 0:
            gone = self.messages[label] < -weight / 100  # all that is left is rounding
            for counts in present, absent, self.messages[label : label + 1]:
                counts.clip(0, 0 if gone else None, out=counts)

    def fade(self, share: float) -> None:
        for counts in self._present, self._absent, self.messages:
            counts *= share

    def adopt(self, features: Features, statistics: SufficientStatistics) -> None:
        """Changes the selection. A feature that stays keeps what Iterative Bayes made of its counts."""
        self._widen(len(statistics.messages))
        counts = statistics.counts(features).T
        present = np.zeros((len(self.messages), len(features)), np.float32)
        present[: len(counts)] = counts
        rates = np.minimum((present.sum(axis=0) + 0.5) / (self.messages.sum() + 1), 0.999)
        self._imagined = self._smoothing * np.stack([rates, 1 - rates])
        absent = np.maximum(self.messages[:, None] - present, 0)
        stays, places = find(features, self.features)
        if len(self.features):
            np.copyto(present, self._present.take(places, axis=1, mode="clip"), where=stays)
            np.copyto(absent, self._absent.take(places, axis=1, mode="clip"), where=stays)
        self.features, self._present, self._absent = features, present, absent

    def estimate(self, label: Label | None = None) -> None:
        """Turns counts into probabilities, for one label or for all."""
        if label is None:
            self._log_odds, self._log_all_absent = np.empty_like(self._present), np.empty_like(self.messages)
            self._estimate_rates(slice(None))
            self.log_priors = np.full_like(self.messages, -np.inf)  # up to a constant
            np.log(self.messages, out=self.log_priors, where=self.messages > 0)
        else:
            self._estimate_rates(label)
            self.log_priors[label] = np.log(messages) if (messages := self.messages[label]) else -np.inf

    def iterate(self, lessons: Sequence[BayesLesson], rounds: int) -> None:
        """Iterative Bayes (Gama): shifts counts toward right predictions, and away from wrong ones."""
        holds = np.zeros((len(lessons), len(self.features)), np.float32)
        for row, lesson in zip(holds, lessons, strict=True):
            row[self.locate(lesson.features)] = 1
        labels = np.array([lesson.label for lesson in lessons])
        each = np.arange(len(lessons))
        for _ in range(rounds):
            scores = holds @ self._log_odds.T + self._log_all_absent + self.log_priors
            posteriors = np.exp(scores - scores.max(axis=1, keepdims=True))
            posteriors /= posteriors.sum(axis=1, keepdims=True)
            predicted = posteriors.argmax(axis=1)
            # The predicted folder gains its doubt, 1 - P, and each rival loses its own part of it.
            shifts = -posteriors
            shifts[each, predicted] += 1
            shifts[predicted != labels] *= -1
            moved = np.flatnonzero(abs(shifts).max(axis=0) > NEGLIGIBLE_SHIFT)
            if not len(moved):
                return
            shifts = STEP * shifts[:, moved].T
            to_present = shifts @ holds
            to_absent = shifts.sum(axis=1, keepdims=True) - to_present
            self._present[moved] = np.maximum(self._present[moved] + to_present, 0)
            self._absent[moved] = np.maximum(self._absent[moved] + to_absent, 0)
            self._estimate_rates(moved)

    def _estimate_rates(self, labels: Label | slice | NDArray[np.intp]) -> None:
        imagined_present, imagined_absent = self._imagined
        odds = self._present[labels] + imagined_present
        odds /= self._absent[labels] + imagined_absent
        self._log_odds[labels] = np.log(odds)
        odds += 1
        self._log_all_absent[labels] = -np.log(odds, out=odds).sum(axis=-1)

    def _widen(self, labels: int) -> None:
        if (more := labels - len(self.messages)) > 0:
            self.messages = np.pad(self.messages, (0, more))
            self._present = np.pad(self._present, ((0, more), (0, 0)))
            self._absent = np.pad(self._absent, ((0, more), (0, 0)))
            self.estimate()

    def dump(self) -> Arrays:
        return {
            "features": self.features,
            "messages": self.messages,
            "imagined": self._imagined,
            "present": self._present,
            "absent": self._absent,
        }

    def restore(self, arrays: Arrays) -> None:
        self.features, self.messages = arrays["features"], arrays["messages"]
        self._imagined, self._present, self._absent = arrays["imagined"], arrays["present"], arrays["absent"]
        self.estimate()
