"""A labelled message as ABC-DynF keeps it, and a record of how much each one still weighs."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.example import Example
from gnusmail.core.learner import Arrays, Label

Features: TypeAlias = NDArray[np.uint64]  # distinct and in ascending order

WEIGHTS_KEPT = 1 << 14

_ANY_LABEL = -1  # in weights that were saved without labels


def features_of(example: Example) -> Features:
    """One number for each feature: its field's code above its term's."""
    return example.fields.astype(np.uint64) << np.uint64(32) | example.terms


def find(features: Features, among: Features) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Which of the features are among the others, and where each is or would go."""
    places = among.searchsorted(features)
    if not len(among):
        return np.zeros(len(features), bool), places
    return among.take(places, mode="clip") == features, places


class BayesLesson(NamedTuple):
    """A message's features, with its label."""

    key: int
    label: Label
    features: Features

    @classmethod
    def of(cls, example: Example, label: Label) -> "BayesLesson":
        return cls(example.key, label, features_of(example))


def dump_lessons(lessons: Sequence[BayesLesson]) -> Arrays:
    return {
        "heads": np.array([(key, label, len(features)) for key, label, features in lessons], np.int64),
        "features": np.concatenate([np.empty(0, np.uint64), *(lesson.features for lesson in lessons)]),
    }


def restore_lessons(arrays: Arrays) -> list[BayesLesson]:
    keys, labels, lengths = arrays["heads"].reshape(-1, 3).T
    features = np.split(arrays["features"], lengths.cumsum())[:-1]
    return list(map(BayesLesson, keys.tolist(), labels.tolist(), features))


class LessonWeights:
    """What the latest lessons weigh after concept shifts, so that unlearning takes back just that."""

    def __init__(self) -> None:
        self._keys = np.empty(0, np.int64)
        self._labels = np.empty(0, np.int64)  # a message that is kept in two folders is two lessons
        self._weights = np.empty(0, np.float32)

    def record(self, lessons: Sequence[BayesLesson], weight: float) -> None:
        self._keys = np.append(self._keys, [lesson.key for lesson in lessons])[-WEIGHTS_KEPT:]
        self._labels = np.append(self._labels, [lesson.label for lesson in lessons])[-WEIGHTS_KEPT:]
        self._weights = np.append(self._weights, np.full(len(lessons), weight, np.float32))[-WEIGHTS_KEPT:]

    def fade(self, share: float) -> None:
        self._weights *= share

    def reweigh(self, lesson: BayesLesson, weight: float) -> float:
        """Sets a lesson's weight and gives the change. One too old to be listed weighs as the oldest."""
        places = np.flatnonzero(self._keys == lesson.key)
        places = places[np.isin(self._labels[places], (lesson.label, _ANY_LABEL))]
        if not len(places):
            return weight - float(self._weights[:1].sum())
        change = weight - float(self._weights[places[-1]])
        self._labels[places[-1]], self._weights[places[-1]] = lesson.label, weight
        return change

    def dump(self) -> Arrays:
        return {"keys": self._keys, "labels": self._labels, "weights": self._weights}

    def restore(self, arrays: Arrays) -> None:
        self._keys, self._weights = arrays["keys"], arrays["weights"]
        self._labels = arrays.get("labels", np.full(len(self._keys), _ANY_LABEL))
