"""A linear classifier in a table of fixed size."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gnusmail.core.learner import Arrays
from gnusmail.core.paged import paged_zeros
from gnusmail.learning.scorers.weighted_terms import Floats, Indices, TermVector

_SPARE = 1024  # classes that the table's end has room for, and grows by


class HashedLinearModel:
    """Weights by term and class. A term's code is an offset into one table, and class k's is at offset + k.

    Terms therefore share cells, which suits weights: their collisions cancel.
    """

    def __init__(self, bits: int) -> None:
        self._offsets = 1 << bits
        self._shift = 32 - bits
        self._adopt(paged_zeros((self._offsets + _SPARE,), np.float32))

    def make_room(self, classes: int) -> None:
        if classes > len(self._cells) - self._offsets:
            self._adopt(np.pad(self._cells, (0, self._offsets + classes + _SPARE - len(self._cells))))

    def weights(self, vector: TermVector, classes: int) -> Floats:
        """Terms by classes."""
        return self._windows[vector.codes >> self._shift, :classes]

    def step(self, vector: TermVector, classes: Indices, sizes: Floats) -> None:
        """Moves each class toward the message, or away from it by a negative size."""
        cells = classes[:, None] + (vector.codes >> self._shift).astype(np.intp)
        self._cells[cells] += sizes[:, None] * vector.joint

    def dump(self) -> Arrays:
        return {"cells": self._cells}

    def restore(self, arrays: Arrays) -> None:
        self._adopt(arrays["cells"])

    def _adopt(self, cells: Floats) -> None:
        self._cells = cells
        self._windows = sliding_window_view(cells, len(cells) - self._offsets)
