"""A small network that weighs the voices. It never learns which folder is which, so one serves everybody."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gnusmail.core.arrays import part
from gnusmail.core.learner import Arrays

Floats = NDArray[np.float32]

WEIGHT_FILE = "mixers.npz"
POOL_FLOOR = 0.05
CLIP = 2  # about five standard deviations; a number beyond all that fitting saw is heard as this


class MixerInput(NamedTuple):
    """About one message, or with one more leading axis about many."""

    candidates: Floats  # a row of numbers for each
    neighbours: Floats  # likewise, for each similar lesson
    assignment: Floats  # candidates, then "another", by neighbours: 1 where the neighbour was filed

    @classmethod
    def of(
        cls, candidates: Sequence[ArrayLike], neighbours: Sequence[ArrayLike], slots: NDArray[np.intp]
    ) -> Self:
        """From blocks of numbers that have a column for each candidate, or for each neighbour."""
        rows = np.concatenate(candidates, dtype=np.float32).T
        assignment = (np.arange(len(rows) + 1)[:, None] == slots).astype(np.float32)
        return cls(rows, np.concatenate(neighbours, dtype=np.float32).T, assignment)


class Activations(NamedTuple):
    """What each layer computed, in order. Fitting needs them all."""

    neighbours: Floats
    neighbour_hidden: Floats
    attention: Floats  # a few weights for each neighbour
    pooled: Floats  # their sums for each candidate
    total: Floats
    inputs: Floats
    candidate_hidden: Floats  # each candidate by itself
    best: Floats  # the maxima of that over the candidates
    compared: Floats
    chances: Floats  # of each candidate, and last of none of them


class Mixer:
    def __init__(self, weights: Arrays) -> None:
        self.weights = weights

    def chances(self, mixer_input: MixerInput) -> Floats:
        """Of each candidate. They leave room for none of them."""
        return self.activations(mixer_input).chances[..., :-1]

    def activations(self, mixer_input: MixerInput, present: Floats | None = None) -> Activations:
        """`present` is 0 for candidates that only pad a batch, and 1 for the others."""
        weights = self.weights
        neighbours = self._standard(mixer_input.neighbours, "neighbours")
        neighbour_hidden = np.maximum(self._linear(neighbours, "neighbour_hidden"), 0)
        attention = np.exp(np.minimum(self._linear(neighbour_hidden, "attention"), 15))
        sums = mixer_input.assignment @ attention
        pooled, total = sums[..., :-1, :], sums.sum(axis=-2, keepdims=True) + 1
        blocks = (
            self._standard(mixer_input.candidates, "candidates"),
            np.log(pooled + POOL_FLOOR),
            pooled / total,
        )
        inputs = np.concatenate(blocks, axis=-1)

        candidate_hidden = np.maximum(self._linear(inputs, "candidate_hidden"), 0)
        if present is not None:
            candidate_hidden *= present
        best = candidate_hidden.max(axis=-2, keepdims=True)
        compared = np.maximum(self._linear(candidate_hidden, "compared") + best @ weights["context"], 0)
        scores = compared @ weights["score"] + inputs @ weights["shortcut"]
        if present is not None:
            scores -= 1000 * (1 - present)
        scores = np.concatenate([scores, self._linear(best, "none")], axis=-2)[..., 0]
        chances = np.exp(scores - scores.max(axis=-1, keepdims=True))
        chances /= chances.sum(axis=-1, keepdims=True)
        return Activations(
            neighbours,
            neighbour_hidden,
            attention,
            pooled,
            total,
            inputs,
            candidate_hidden,
            best,
            compared,
            chances,
        )

    def _linear(self, inputs: Floats, layer: str) -> Floats:
        outputs: Floats = inputs @ self.weights[layer]
        outputs += self.weights[f"{layer} bias"]
        return outputs

    def _standard(self, numbers: Floats, kind: str) -> Floats:
        standard: Floats = (numbers - self.weights[f"{kind} mean"]) * self.weights[f"{kind} scale"]
        return np.minimum(np.maximum(standard, -CLIP), CLIP)


@cache
def load_mixer(name: str) -> Mixer:
    """ "where", "whether" or "overlooked", as `python -m gnusmail.lab.fitting` wrote them."""
    with files("gnusmail.learning").joinpath(WEIGHT_FILE).open("rb") as file, np.load(file) as arrays:
        return Mixer(part(arrays, name))
