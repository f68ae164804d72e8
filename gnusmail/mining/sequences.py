"""Frequent sequences of words or of characters, grown pass by pass (Carmona-Cejudo 2013, chapter 3)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gnusmail.mining.arrays import Floats, Numbers

BREAK = -1  # a symbol that no pattern crosses
NONE = -1  # where no frequent pattern starts


@dataclass(frozen=True, slots=True)
class Patterns:
    """Frequent patterns, numbered from the shortest.

    `at[length - 1, position]` is the pattern of that length which starts there. Like the positioning
    matrix of SANSPOS, it finds any part of a pattern in one step.
    """

    at: NDArray[np.int32]
    lengths: Numbers
    counts: Numbers
    starts: Numbers  # where each first occurs

    def __len__(self) -> int:
        return len(self.counts)

    def part(self, patterns: Numbers, offset: Numbers | int, length: Numbers | int) -> Numbers:
        return np.asarray(self.at[length - 1, self.starts[patterns] + offset], np.int64)

    def mean(self, values: NDArray[Any]) -> Floats:
        """Averages a value for each position over each pattern's first occurrence."""
        sums = np.concatenate([[0.0], np.cumsum(values)])
        return np.asarray((sums[self.starts + self.lengths] - sums[self.starts]) / self.lengths)

    def splits(self) -> list[tuple[Numbers, Numbers, Numbers]]:
        """For each place to cut: the patterns that are long enough, their left parts and their right."""
        splits = []
        for cut in range(1, len(self.at)):
            whole = np.flatnonzero(self.lengths > cut)
            left, right = self.part(whole, 0, cut), self.part(whole, cut, self.lengths[whole] - cut)
            splits.append((whole, left, right))
        return splits

    def occurrences(self) -> tuple[Numbers, Numbers]:
        """Every place where a pattern starts, and the pattern."""
        rows, positions = np.nonzero(self.at != NONE)
        return positions, self.at[rows, positions].astype(np.int64)


def mine(symbols: NDArray[np.int32], support: int, longest: int) -> Patterns:
    """Every sequence of up to `longest` symbols that occurs `support` times, overlaps included."""
    at = np.full((longest, len(symbols)), NONE, np.int32)
    positions = np.flatnonzero(symbols != BREAK)
    keys = symbols[positions].astype(np.int64)
    counts, starts = [], []
    total = 0
    for level in at:
        _, first, inverse, count = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        frequent = count >= support
        level[positions] = np.where(frequent, total + np.cumsum(frequent) - 1, NONE)[inverse]
        counts.append(count[frequent])
        starts.append(positions[first[frequent]])
        total += len(counts[-1])
        # A longer pattern can be frequent only where two frequent ones overlap in all but their ends.
        positions = np.flatnonzero((level[:-1] != NONE) & (level[1:] != NONE))
        keys = level[positions].astype(np.int64) * total + level[positions + 1]
    lengths = np.repeat(np.arange(1, longest + 1), [len(count) for count in counts])
    return Patterns(at, lengths, np.concatenate(counts), np.concatenate(starts))
