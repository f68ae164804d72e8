"""Our own method: several scorers for each label, and one meta-learner that serves every label."""

from dataclasses import replace

import numpy as np

from gnusmail.core.example import Example
from gnusmail.core.fields import Field
from gnusmail.lab.multi_label.protocol import Labels, MakeLearner
from gnusmail.lab.multi_label.scorers import (
    Floats,
    KernelRidge,
    LabelRates,
    LabelRegressions,
    logistic,
    logit,
    vector_of,
)

_COST_OF_ERROR = 0.05  # of each wrong or missing label, in example accuracy
_VIEWS = (None, Field.BODY)  # the whole message, and its text alone
_SCORES = 10  # columns of `_scores`


class StackedLearner:
    """Estimates each label's chance, and predicts the set with the best expected accuracy."""

    def __init__(self, make_learner: MakeLearner) -> None:
        self._learner = make_learner()  # is taught a copy of the message for each of its labels
        self._copies = 0
        self._ridges = {field: KernelRidge() for field in _VIEWS}
        self._regressions = LabelRegressions()
        self._rates = LabelRates()
        self._meta_learner = _MetaLearner()
        self._cached: tuple[Example, Floats] | None = None

    def predict(self, example: Example) -> Labels:
        return _best_set(self._meta_learner.chances(self._scores(example)))

    def learn(self, example: Example, labels: Labels) -> None:
        scores = self._scores(example)
        self._cached = None
        truth = np.zeros(max(len(scores), *labels), np.float32)
        truth[[label - 1 for label in labels]] = 1
        self._meta_learner.learn(scores, truth[: len(scores)])
        self._rates.learn(truth)
        self._regressions.learn(vector_of(example), truth, self._rates.usual)
        for field, ridge in self._ridges.items():
            ridge.learn(vector_of(example, field), truth)
        for label in sorted(labels):
            self._copies += 1
            self._learner.learn(replace(example, key=self._copies), label)

    def _scores(self, example: Example) -> Floats:
        """A row of scores for each known label. They are cached, since a lesson follows its prediction."""
        if self._cached is None or self._cached[0] is not example:
            suggested = np.zeros_like(self._rates.usual)
            for label, chance in self._learner.predict(replace(example, key=0)).ranking:
                suggested[label - 1] = chance
            chances = [ridge.scores(vector_of(example, field)) for field, ridge in self._ridges.items()]
            scores = [
                *map(logit, (*chances, *self._rates.rates, suggested)),
                *chances,
                self._regressions.scores(vector_of(example)),
                np.ones_like(suggested),
            ]
            self._cached = example, np.column_stack(scores)
        return self._cached[1]


def _best_set(chances: Floats) -> Labels:
    """As many of the likeliest labels as give the best expected accuracy, less the cost of errors."""
    if not len(chances):
        return Labels()
    order = np.argsort(-chances, kind="stable")
    right = chances[order].cumsum()
    union = np.arange(1, len(order) + 1) + right[-1] - right
    size = np.argmax(right / union - _COST_OF_ERROR * (union - right)) + 1
    return Labels((order[:size] + 1).tolist())


class _MetaLearner:
    """Logistic regression by one Newton step a message, which needs no learning rate."""

    def __init__(self) -> None:
        self._weights = np.zeros(_SCORES)
        self._weights[0] = 1  # at first it goes by the kernel ridge's chance
        self._curvature = 5 * np.eye(_SCORES)

    def chances(self, scores: Floats) -> Floats:
        return logistic(scores @ self._weights)

    def learn(self, scores: Floats, truth: Floats) -> None:
        chances = self.chances(scores)
        self._curvature += (scores.T * chances * (1 - chances)) @ scores
        # Old curvature fades, so that the weights can follow the scorers as they improve.
        self._curvature += 0.002 * (5 * np.eye(_SCORES) - self._curvature)
        self._weights += np.linalg.solve(self._curvature, (truth - chances) @ scores)
