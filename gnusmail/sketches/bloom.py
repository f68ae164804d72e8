"""The Bloom filter (Bloom, 1970), updated a message at a time."""

import math
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.learner import Arrays
from gnusmail.core.paged import paged_zeros
from gnusmail.sketches.hashing import HashFamily, Keys


class Bloom:
    """A set that may claim a key it was never given, but never denies one that it was."""

    def __init__(self, size: int, functions: int) -> None:
        """`size` is in bytes."""
        self._bytes = paged_zeros((size,), np.uint8)
        self._hashes = HashFamily(functions, 8 * size)

    @classmethod
    def for_error(cls, error: float, capacity: int) -> Self:
        """A filter whose rate of false positives is `error` when it holds `capacity` keys."""
        functions = -math.log2(error)
        return cls(size=math.ceil(capacity * functions / math.log(2) / 8), functions=math.ceil(functions))

    def contains(self, keys: Keys) -> NDArray[np.bool_]:
        positions, bits = self._locate(keys)
        found: NDArray[np.bool_] = np.logical_and.reduce(self._bytes.take(positions) & bits)
        return found

    def add(self, keys: Keys) -> None:
        positions, bits = self._locate(keys)
        np.bitwise_or.at(self._bytes, positions.ravel(), bits.ravel())

    def clear(self) -> None:
        self._bytes.fill(0)

    def dump(self) -> Arrays:
        return {"bytes": self._bytes}

    def restore(self, arrays: Arrays) -> None:
        self._bytes = arrays["bytes"].reshape(self._bytes.shape)

    def _locate(self, keys: Keys) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
        positions = self._hashes(keys)
        return positions >> 3, (1 << (positions & 7)).astype(np.uint8)
