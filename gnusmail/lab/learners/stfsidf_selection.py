"""STFSIDF as ABC-DynF's selector of features (Carmona-Cejudo, 2013, section 8.3)."""

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.example import Example
from gnusmail.core.learner import Arrays, Label
from gnusmail.learning.abc_dynf import AbcDynF
from gnusmail.learning.lessons import Features, features_of
from gnusmail.learning.sufficient_statistics import SufficientStatistics
from gnusmail.sketches.stfsidf import Stfsidf

PER_FOLDER = 150  # as in the thesis
_MEMORY = 4 << 20


class StfsidfSelector:
    """Selects the union of each folder's top terms."""

    def __init__(self, memory: int = _MEMORY) -> None:
        self._folders = Stfsidf(memory, shortlist_length=4 * PER_FOLDER)

    def select(self, statistics: SufficientStatistics, current: Features) -> Features:
        chosen = [self._top(label) for label in self._folders.sizes]
        vocabulary = statistics.vocabulary
        return vocabulary[np.isin(_folded(vocabulary), np.concatenate(chosen))] if chosen else current

    def learn(self, example: Example, label: Label) -> None:
        self._folders.learn(*_counted(example), label)

    def unlearn(self, example: Example, label: Label) -> None:
        self._folders.unlearn(*_counted(example), label)

    def dump(self) -> Arrays:
        return self._folders.dump()

    def restore(self, arrays: Arrays) -> None:
        self._folders.restore(arrays)

    def _top(self, label: Label) -> NDArray[np.uint32]:
        best = np.argsort(-self._folders.weights(label), kind="stable")[:PER_FOLDER]
        return self._folders.shortlist(label).terms[best]


class StfsidfAbcDynF(AbcDynF):
    """ABC-DynF over each folder's top terms by STFSIDF, in place of chi-squared."""

    def __init__(self) -> None:
        super().__init__(selector=StfsidfSelector())


def _counted(example: Example) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """Each feature once, since the classifier asks only whether it is present."""
    terms = np.unique_counts(_folded(features_of(example))).values
    return terms, np.ones(len(terms), np.uint8)


def _folded(features: Features) -> NDArray[np.uint32]:
    """Each feature in the 32 bits that the sketches take."""
    return (features ^ features >> np.uint64(32)).astype(np.uint32)
