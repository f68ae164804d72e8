"""The Count-Min sketch (Cormode and Muthukrishnan, 2005), updated a message at a time."""

import math
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.learner import Arrays
from gnusmail.core.paged import paged_zeros
from gnusmail.sketches.hashing import HashFamily, Keys

LARGEST_COUNT = np.iinfo(np.uint16).max


class CountMin:
    """Estimates in how many messages each key occurred, and never too low.

    A message raises a cell by one at most, however many of its keys share the cell. So no count exceeds
    the number of messages, which the owner keeps within `LARGEST_COUNT` by calling `halve`.
    """

    def __init__(self, width: int, height: int) -> None:
        self._cells = paged_zeros((width * height,), np.uint16)
        self._hashes = HashFamily(height, width)
        self._row_starts = np.arange(height)[:, np.newaxis] * width

    @classmethod
    def for_error(cls, error: float, failure: float) -> Self:
        """A sketch that errs by at most `error` times the keys added, except with the chance `failure`."""
        return cls(width=math.ceil(math.e / error), height=math.ceil(-math.log(failure)))

    @classmethod
    def for_memory(cls, size: int, height: int = 2) -> Self:
        """A sketch of `size` bytes. Few, wide rows suit the small counts that term weights depend on."""
        return cls(width=size // (height * np.uint16().nbytes), height=height)

    def estimate(self, keys: Keys) -> NDArray[np.uint16]:
        estimates: NDArray[np.uint16] = np.minimum.reduce(self._cells.take(self._positions(keys)))
        return estimates

    def add(self, keys: Keys) -> None:
        positions = self._positions(keys)
        self._cells[positions] = self._cells.take(positions) + 1

    def remove(self, keys: Keys) -> None:
        """Undoes an `add`: exactly, unless the counts were halved in between."""
        positions = self._positions(keys)
        self._cells.put(positions, np.maximum(self._cells.take(positions), 1) - 1)

    def halve(self) -> None:
        """Halves every count and rounds down, which frees the cells of keys that were met once."""
        self._cells >>= 1

    def dump(self) -> Arrays:
        return {"cells": self._cells}

    def restore(self, arrays: Arrays) -> None:
        self._cells = arrays["cells"].reshape(self._cells.shape)

    def _positions(self, keys: Keys) -> NDArray[np.int64]:
        positions = self._hashes(keys)
        positions += self._row_starts
        return positions


class ConservativeCountMin(CountMin):
    """Raises only a key's lowest cells (Estan and Varghese, 2002), which leaves estimates nearer the truth.

    The price is that `remove` is no longer exact: it may lower another key's estimate.
    """

    def add(self, keys: Keys) -> None:
        positions, counts = self._lowest(keys)
        self._cells.put(positions, counts + 1)

    def remove(self, keys: Keys) -> None:
        positions, counts = self._lowest(keys)
        self._cells.put(positions, np.maximum(counts, 1) - 1)

    def _lowest(self, keys: Keys) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
        positions = self._positions(keys)
        counts = self._cells.take(positions)
        lowest = counts == np.minimum.reduce(counts)
        return positions[lowest], counts[lowest]
