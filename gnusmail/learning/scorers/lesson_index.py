"""An inverted index of the latest lessons: which of them last held each term."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.learner import Arrays
from gnusmail.core.paged import paged_zeros
from gnusmail.learning.scorers.weighted_terms import Floats, Indices, WeightedTerms

LONGEST = (1 << 16) - 1  # lessons; on reaching it the oldest quarter goes
DEPTH = 32

# A posting has 16 bits for the lesson's place, 12 of the term's code and 4 for the root of its weight.
_PLACE, _CHECK, _WEIGHT = 16, 0xFFF0, 0xF
_WEIGHTS = np.linspace(0, 1, _WEIGHT + 1, dtype=np.float32) ** 2


class TermMatches(NamedTuple):
    """An entry for each term of a message and each earlier lesson that held it, newest first by term."""

    terms: Indices  # into the message's weighted terms
    places: Indices  # into the lesson index
    products: Floats  # of the term's weights there and here


def latest_places(lengths: Indices, count: int) -> Indices:
    """For each length that an index had, its last places then, oldest first. Those below 0 are padding."""
    return lengths[:, None] + np.arange(-count, 0)


class LessonIndex:
    """A table with a row for each lesson, oldest first, under an inverted index of fixed size.

    The index keeps only a term's last `DEPTH` lessons. So a busy folder pushes out nothing but its own
    terms, and a rare sender is found again after years.
    """

    def __init__(self, index_bits: int, blank: Mapping[str, Any]) -> None:
        """`blank` has a value of the right type and shape for each column."""
        blanks = {"key": np.int64(0), "time": np.float64(0), **blank}
        self._columns = {name: paged_zeros((LONGEST, *one.shape), one.dtype) for name, one in blanks.items()}
        self._postings = paged_zeros((1 << index_bits, DEPTH), np.uint32)
        self._shift = 32 - index_bits
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: self._length]

    @property
    def is_full(self) -> bool:
        """Whether the next lesson will change the places of the others."""
        return self._length == LONGEST

    def at(self, column: str, places: Indices) -> NDArray[Any]:
        """A column's values at these places. Those that only pad a batch may lie outside the index."""
        return self._columns[column].take(places, mode="clip")

    def add(self, weighted: WeightedTerms, **row: Any) -> None:
        if self.is_full:
            self.remove(0, LONGEST // 4)
        for name, value in {"key": weighted.merged.key, "time": weighted.merged.time, **row}.items():
            self._columns[name][self._length] = value
        self._length += 1  # postings count places from 1, so that 0 is an empty one
        buckets = weighted.codes >> self._shift
        weights = (np.sqrt(weighted.weights) * _WEIGHT + 0.5).astype(np.uint32)
        rows = self._postings.take(buckets, axis=0)
        cells = rows.reshape(-1)
        cells[1:] = cells[:-1]  # each row's last posting spills into the cell that is written next
        rows[:, 0] = self._length << _PLACE | weighted.codes & _CHECK | weights
        self._postings[buckets] = rows

    def remove(self, start: int, stop: int) -> None:
        """Closes the gap, so that later lessons are as recent as if these had never been given."""
        first, after = (start + 1) << _PLACE, (stop + 1) << _PLACE
        postings = self._postings.reshape(-1)
        (later,) = (postings >= first).nonzero()
        moved = postings[later]
        is_gone = moved < after
        postings[later] = np.where(is_gone, 0, moved - (after - first))
        thinned = later[is_gone] // DEPTH
        self._postings[thinned] = np.sort(self._postings[thinned])[:, ::-1]
        for column in self._columns.values():
            column[start : self._length - (stop - start)] = column[stop : self._length]
        self._length -= stop - start

    def matches(self, weighted: WeightedTerms) -> TermMatches:
        rows = self._postings.take(weighted.codes >> self._shift, axis=0)
        is_same = rows & _CHECK == (weighted.codes & _CHECK)[:, None]
        (hits,) = (is_same & (rows > 0)).reshape(-1).nonzero()
        postings, terms = rows.take(hits).astype(np.intp), hits // DEPTH
        products = weighted.weights.take(terms) * _WEIGHTS.take(postings & _WEIGHT)
        postings >>= _PLACE
        postings -= 1
        return TermMatches(terms, postings, products)

    def dump(self) -> Arrays:
        return {"index": self._postings, **{name: self[name] for name in self._columns}}

    def restore(self, arrays: Arrays) -> None:
        self._postings, self._length = arrays["index"], len(arrays["key"])
        for name in self._columns:
            self[name][:] = arrays[name]
