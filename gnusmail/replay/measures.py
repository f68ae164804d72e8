"""Measures of a stream of outcomes (Carmona-Cejudo 2013, section 5.2.5)."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.outcome import Outcome

Hits: TypeAlias = NDArray[np.bool_]  # for each message, whether the first suggestion was right
Curve: TypeAlias = NDArray[np.float64]  # a value after each message

WINDOW = 200
FADING = 0.995
CALIBRATION_BINS = 10


def hits(outcomes: Sequence[Outcome]) -> Hits:
    return np.array([outcome.prediction.first == outcome.label for outcome in outcomes], bool)


def faded_sums(values: Hits, fading: float) -> Curve:
    """Running totals, in which a value is multiplied by `fading` at each later step."""
    return np.fromiter(accumulate(values.tolist(), lambda total, value: fading * total + value), np.float64)


def running_accuracy(right: Hits, fading: float = 1) -> Curve:
    return faded_sums(right, fading) / faded_sums(np.ones_like(right), fading)


def windowed_accuracy(right: Hits, window: int = WINDOW) -> Curve:
    totals = right.cumsum(dtype=np.float64)
    totals[window:] -= totals[:-window]
    totals /= np.arange(1, len(right) + 1).clip(max=window)
    return totals


class FolderScore(NamedTuple):
    """One folder's counts, and its recall, precision and F1."""

    messages: int
    suggested: int
    right: int

    @property
    def recall(self) -> float:
        return self.right / self.messages

    @property
    def precision(self) -> float | None:
        return self.right / self.suggested if self.suggested else None

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.messages + self.suggested)


def folder_scores(filed: Sequence[Outcome]) -> dict[Label, FolderScore]:
    """Each folder's score, the largest folder first."""
    suggested = Counter(outcome.prediction.first for outcome in filed)
    right = Counter(outcome.label for outcome in filed if outcome.prediction.first == outcome.label)
    sizes = Counter(outcome.label for outcome in filed)
    return {label: FolderScore(size, suggested[label], right[label]) for label, size in sizes.most_common()}


def macro_f1(filed: Sequence[Outcome]) -> float:
    return fmean(score.f1 for score in folder_scores(filed).values())


def confusions(filed: Sequence[Outcome]) -> Counter[tuple[Label, Label]]:
    """How often the mail of one folder had another as its first suggestion."""
    pairs = ((outcome.label, outcome.prediction.first) for outcome in filed)
    return Counter((label, other) for label, other in pairs if other is not None and other != label)


class CalibrationBin(NamedTuple):
    """Predictions of similar stated chance: their number, their mean chance and their accuracy."""

    messages: int
    stated: float  # the mean chance given to the first suggestion
    right: float  # how often it was right


def calibration(filed: Sequence[Outcome]) -> list[CalibrationBin]:
    answered = [outcome for outcome in filed if outcome.prediction.ranking]
    stated = np.array([outcome.prediction.ranking[0][1] for outcome in answered])
    right = hits(answered)
    bins = np.minimum((stated * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    members = (bins == number for number in np.unique(bins))
    return [
        CalibrationBin(int(at.sum()), float(stated[at].mean()), float(right[at].mean())) for at in members
    ]


def coverage_and_precision(outcomes: Sequence[Outcome]) -> tuple[Curve, Curve]:
    """What moving all mail above a confidence would give, at each confidence from the highest down.

    Moving mail that its owner left unfiled is wrong.
    """
    answered = [outcome for outcome in outcomes if outcome.prediction.ranking]
    confidence = np.array([outcome.prediction.chance for outcome in answered])
    order = np.argsort(-confidence)
    moved = np.flatnonzero(np.diff(confidence[order], append=-1)) + 1  # equal chances move together
    right = hits(answered)[order].cumsum(dtype=np.float64)[moved - 1]
    return right / sum(outcome.label != UNFILED for outcome in outcomes), right / moved
