"""The scorers of labels. Arrays over labels start at label 1, and grow as labels arrive."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.example import Example, field_code

Floats: TypeAlias = NDArray[np.floating]

WIDTH = 1 << 14  # of a message's vector, into which its features are hashed
WINDOW = 2000  # messages that the kernel ridge regression keeps
RIDGE = 0.5  # the strength of regularisation
INTERCEPT = 0.3  # what any two messages have in common
STEP = 0.5  # AdaGrad's learning rate
DECAY_RATES = np.array([[0.3], [0.05], [0.005]])


class SparseVector(NamedTuple):
    """A message's hashed terms, and their weights."""

    places: NDArray[np.intp]
    values: Floats  # with a norm of 1


def vector_of(example: Example, only: str | None = None) -> SparseVector:
    """The vector of all of a message's fields, or of `only` one.

    Fields' lengths are evened out halfway, so that a long body does not drown the sender.
    There is no IDF, because labels of genre and tone go with common words.
    """
    read = example.fields == field_code(only) if only else slice(None)
    codes = (example.terms ^ example.fields)[read]
    weights = 1 + np.log(example.counts[read], dtype=np.float32)
    _, field = np.unique_inverse(example.fields[read])
    weights /= np.bincount(field, weights**2)[field] ** 0.25
    dense = np.bincount(codes % WIDTH, np.where(codes >> 31, weights, -weights), WIDTH).astype(np.float32)
    places = np.flatnonzero(dense)
    return SparseVector(places, dense[places] / (np.linalg.norm(dense) or 1))


def logit(chances: Floats) -> Floats:
    chances = chances.clip(0.01, 0.99)
    return np.log(chances / (1 - chances))


def logistic(scores: Floats) -> Floats:
    return 0.5 + np.tanh(scores / 2) / 2


class KernelRidge:
    """Kernel ridge regression on the latest messages, kept exact by extending a Cholesky factor's inverse.

    Unlike a vote of neighbours, it does not take ten messages of one thread as independent evidence.
    """

    def __init__(self) -> None:
        self._lessons: list[tuple[SparseVector, Floats]] = []
        self._vectors = np.zeros((WIDTH, WINDOW), np.float32)
        self._whitener = np.zeros((WINDOW, WINDOW), np.float32)
        # For each lesson, the part of its labels that the earlier lessons did not predict.
        self._innovations: Floats = np.zeros((WINDOW, 0), np.float32)

    def scores(self, vector: SparseVector) -> Floats:
        """Roughly each label's chance."""
        return self._whitened(vector) @ self._innovations[: len(self._lessons)]

    def learn(self, vector: SparseVector, truth: Floats) -> None:
        self._innovations = _widened(self._innovations, len(truth))
        if len(self._lessons) == WINDOW:
            kept, self._lessons = self._lessons[WINDOW // 2 :], []
            for old_vector, old_truth in kept:
                self._append(old_vector, _widened(old_truth[np.newaxis], len(truth))[0])
        self._append(vector, truth)

    def _append(self, vector: SparseVector, truth: Floats) -> None:
        held = len(self._lessons)
        whitened = self._whitened(vector)
        novelty = np.sqrt(1 + INTERCEPT + RIDGE - whitened @ whitened)
        self._whitener[held, :held] = whitened @ self._whitener[:held, :held] / -novelty
        self._whitener[held, held] = 1 / novelty
        self._innovations[held] = (truth - whitened @ self._innovations[:held]) / novelty
        self._vectors[:, held] = 0
        self._vectors[vector.places, held] = vector.values
        self._lessons.append((vector, truth))

    def _whitened(self, vector: SparseVector) -> Floats:
        held = len(self._lessons)
        return self._whitener[:held, :held] @ (
            vector.values @ self._vectors[vector.places, :held] + INTERCEPT
        )


class LabelRegressions:
    """A logistic regression for each label, by AdaGrad, on top of the label's usual rate."""

    def __init__(self) -> None:
        self._weights = np.zeros((WIDTH, 0), np.float32)
        self._squares = np.zeros((WIDTH, 0), np.float32)

    def scores(self, vector: SparseVector) -> Floats:
        return vector.values @ self._weights[vector.places]

    def learn(self, vector: SparseVector, truth: Floats, rates: Floats) -> None:
        self._weights = _widened(self._weights, len(truth))
        self._squares = _widened(self._squares, len(truth))
        gradient = np.outer(vector.values, truth - logistic(logit(rates) + self.scores(vector)))
        self._squares[vector.places] += gradient**2
        self._weights[vector.places] += STEP * gradient / np.sqrt(self._squares[vector.places] + 0.01)


class LabelRates:
    """How often each label was used, as moving averages of a short, a middle and a long span."""

    def __init__(self) -> None:
        self.rates: Floats = np.zeros((len(DECAY_RATES), 0))
        self._lessons = 0

    @property
    def usual(self) -> Floats:
        return self.rates[-1, :]

    def learn(self, truth: Floats) -> None:
        self._lessons += 1
        self.rates = _widened(self.rates, len(truth))
        self.rates += np.maximum(DECAY_RATES, 1 / self._lessons) * (truth - self.rates)


def _widened(table: Floats, labels: int) -> Floats:
    missing = labels - table.shape[1]
    return np.pad(table, ((0, 0), (0, missing))) if missing else table
