"""Cuts text into words and phrases, guided by parts of speech (Sánchez Vera 2019, section 3.3.4)."""

import numpy as np
from numpy.typing import NDArray

from gnusmail.mining.arrays import Floats, Numbers
from gnusmail.mining.sequences import NONE, Patterns

ROUNDS = 3


def segment(patterns: Patterns, quality: Floats, tags: Numbers) -> tuple[Numbers, Numbers]:
    """Where each segment starts, and its pattern, after Viterbi training of θ and δ."""
    # The text falls apart wherever two neighbours are no frequent pair, so each run is solved alone.
    positions = np.flatnonzero(patterns.at[0] != NONE)
    at = patterns.at[:, positions]
    runs = Runs(at)
    tag_pairs = tags[positions] * (tags.max() + 1) + tags[positions + 1]
    pair_counts = np.bincount(tag_pairs)[tag_pairs]
    counts = patterns.counts * quality
    joins = np.zeros(len(positions))
    for _ in range(ROUNDS):
        theta = (counts + 0.1) / np.bincount(patterns.lengths, counts + 0.1)[patterns.lengths]
        starts, lengths = runs.best_segments(np.log(theta * quality + 1e-30), joins)
        chosen = at[lengths - 1, starts].astype(np.int64)
        counts = np.bincount(chosen, minlength=len(patterns)).astype(float)
        joined = np.ones(len(positions))
        joined[starts + lengths - 1] = 0
        delta = (np.bincount(tag_pairs, joined)[tag_pairs] + 0.1) / (pair_counts + 1)
        joins = np.log(delta / (1 - delta))
    return positions[starts], chosen


class Runs:
    """Runs of words, segmented together by dynamic programming, one position of every run at a time."""

    def __init__(self, at: NDArray[np.int32]) -> None:
        self._at = at
        self._ends = np.flatnonzero(at[1] == NONE)
        self._opens = np.roll(at[1] == NONE, 1)

    def best_segments(self, scores: Floats, joins: Floats) -> tuple[Numbers, Numbers]:
        """The best segments' starts and lengths. `joins` is the gain from joining each word to the next."""
        joined = np.cumsum(joins) - joins
        before = np.zeros(len(joins) + 1)  # the best score of a run's words before each position
        last_length = np.ones(len(joins), np.int64)
        ends, depth = np.flatnonzero(self._opens), 1
        while len(ends):
            lengths = np.arange(1, min(depth, len(self._at)) + 1)[:, None]
            starts = ends - lengths + 1
            pattern = self._at[lengths - 1, starts]
            totals = before[starts] + scores[pattern] + joined[ends] - joined[starts]
            totals[pattern == NONE] = -np.inf
            last_length[ends] = totals.argmax(axis=0) + 1
            goes_on = self._at[1, ends] != NONE
            ends, depth = ends[goes_on] + 1, depth + 1
            before[ends] = totals.max(axis=0)[goes_on]
        return self._trace_back(last_length)

    def _trace_back(self, last_length: Numbers) -> tuple[Numbers, Numbers]:
        length_from = np.zeros_like(last_length)
        ends = self._ends
        while len(ends):
            starts = ends - last_length[ends] + 1
            length_from[starts] = last_length[ends]
            ends = starts[~self._opens[starts]] - 1
        starts = np.flatnonzero(length_from)
        return starts, length_from[starts]
