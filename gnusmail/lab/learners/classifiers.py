"""Classifiers from river, as learners."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from gnusmail.core.example import Example
from gnusmail.core.learner import Label, Learner, Prediction
from gnusmail.lab.learners.replay_only import ReplayOnly, prediction_from, river
from gnusmail.learning.lessons import features_of

Attributes: TypeAlias = dict[int, int]


class RiverLearner(ReplayOnly):
    """Adapts one of river's classifiers to the `Learner` protocol."""

    def __init__(self, classifier: Any, describe: Callable[[Example], object]) -> None:
        self._classifier = classifier
        self._describe = describe
        self._labels: dict[Label, float] = {}  # all met so far, since river may leave some out of an answer

    def predict(self, example: Example) -> Prediction:
        if not self._labels:
            return Prediction()
        return prediction_from(self._labels | self._classifier.predict_proba_one(self._describe(example)))

    def learn(self, example: Example, label: Label) -> None:
        self._labels[label] = 0
        self._classifier.learn_one(self._describe(example), label)


def majority() -> Learner:
    """Always suggests the largest folder: the baseline (river)."""
    return RiverLearner(river("dummy").PriorClassifier(), lambda example: {})


def naive_bayes() -> Learner:
    """Multinomial naive Bayes over every feature (river)."""
    return RiverLearner(river("naive_bayes").MultinomialNB(alpha=0.01), _counts)


def nearest_neighbours() -> Learner:
    """The 5 nearest of the last 1,000 messages, by the features they share (river)."""
    neighbors = river("neighbors")
    search = neighbors.LazySearch(window_size=1000, dist_func=_cosine_distance)
    return RiverLearner(neighbors.KNNClassifier(n_neighbors=5, engine=search), _counts)


def hoeffding_tree() -> Learner:
    """A Hoeffding tree with naive Bayes at its leaves (river)."""
    tree = river("tree")
    from gnusmail.lab.learners.smoothed_splitter import SmoothedSplitter

    return RiverLearner(tree.HoeffdingTreeClassifier(splitter=SmoothedSplitter()), _fields)


def _counts(example: Example) -> Attributes:
    return dict(zip(features_of(example).tolist(), example.counts.tolist(), strict=True))


def _cosine_distance(one: Attributes, other: Attributes) -> float:
    return 1 - len(one.keys() & other.keys()) / (math.sqrt(len(one) * len(other)) or 1)


def _fields(example: Example) -> Attributes:
    """One attribute for each field. Its value is the field's lowest hash, which like fields often share."""
    fields, first = np.unique(example.fields, return_index=True)
    return dict(zip(fields.tolist(), example.terms[first].tolist(), strict=True))
