"""The mixers: small fitted networks that turn the scorers' output into probabilities."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gnusmail.core.arrays import part
from gnusmail.core.errors import GnusmailError
from gnusmail.core.learner import Arrays

Floats = NDArray[np.float32]

WEIGHT_FILE = Path(__file__).with_name("mixers.npz")
POOL_FLOOR = 0.05
NO_SLOT = -1  # of a neighbour that only pads a batch
CLIP = 2  # about five standard deviations; a number beyond all that fitting saw counts as this


class InputNames(NamedTuple):
    """The names of a mixer's inputs, in the order of the columns of its `MixerInput`."""

    candidates: tuple[str, ...]
    neighbours: tuple[str, ...]

    def dump(self) -> Arrays:
        return {f"{kind} inputs": np.array(names, bytes) for kind, names in self._asdict().items()}


class MixerInput(NamedTuple):
    """What a mixer is given about a batch of messages, which are the first axis of each array."""

    candidates: Floats  # a row of numbers for each
    neighbours: Floats  # likewise, for each similar lesson
    assignment: Floats  # candidates, then "another", by neighbours: 1 where the neighbour was filed

    @classmethod
    def of(
        cls, candidates: Sequence[ArrayLike], neighbours: Sequence[ArrayLike], slots: NDArray[np.intp]
    ) -> Self:
        """From blocks of messages by numbers by candidates, or by neighbours, and each neighbour's slot."""
        rows = np.concatenate(candidates, axis=1, dtype=np.float32).mT
        lessons = np.concatenate(neighbours, axis=1, dtype=np.float32) * (slots != NO_SLOT)[:, None]
        assignment = (np.arange(rows.shape[1] + 1)[:, None] == slots[:, None]).astype(np.float32)
        return cls(np.ascontiguousarray(rows), np.ascontiguousarray(lessons.mT), assignment)


class Mixer:
    """A network that compares candidates. It never knows which folder is which, so one serves everybody."""

    def __init__(self, weights: Arrays) -> None:
        self.weights = weights

    def chances(self, mixer_input: MixerInput) -> Floats:
        """Of each candidate. They leave room for none of them."""
        logits = self.logits(mixer_input)
        odds: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
        odds /= odds.sum(axis=-1, keepdims=True)
        return odds[..., :-1]

    def logits(self, mixer_input: MixerInput, present: Floats | None = None, xp: Any = np) -> Floats:
        """The forward pass: a score for each candidate, and last for none of them.

        Fitting passes `jax.numpy` as `xp`, and a `present` that is 0 for candidates that only pad a batch.
        """
        weights = self.weights

        def linear(inputs: Floats, layer: str) -> Any:
            return inputs @ weights[layer] + weights[f"{layer} bias"]

        def standardised(inputs: Floats, kind: str) -> Any:
            scaled = (inputs - weights[f"{kind} mean"]) * weights[f"{kind} scale"]
            return scaled.clip(-CLIP, CLIP)

        # Each neighbour gets a few attention weights, which are summed for the candidate that holds it.
        hidden = xp.maximum(linear(standardised(mixer_input.neighbours, "neighbours"), "neighbour_hidden"), 0)
        sums = mixer_input.assignment @ xp.exp(xp.minimum(linear(hidden, "attention"), 15))
        pooled, total = sums[..., :-1, :], sums.sum(axis=-2, keepdims=True) + 1
        candidates = standardised(mixer_input.candidates, "candidates")
        inputs = xp.concatenate([candidates, xp.log(pooled + POOL_FLOOR), pooled / total], axis=-1)

        # Each candidate is encoded by itself, and then scored against the maxima over all of them.
        hidden = xp.maximum(linear(inputs, "candidate_hidden"), 0)
        if present is not None:
            hidden *= present
        best = hidden.max(axis=-2, keepdims=True)
        compared = xp.maximum(linear(hidden, "compared") + best @ weights["context"], 0)
        scores = compared @ weights["score"] + inputs @ weights["shortcut"]
        if present is not None:
            scores -= 1000 * (1 - present)
        logits: Floats = xp.concatenate([scores, linear(best, "none")], axis=-2)[..., 0]
        return logits


@cache
def load_mixer(name: str, inputs: InputNames, file: Path = WEIGHT_FILE) -> Mixer:
    """Loads a fitted mixer, and refuses one that was fitted on other inputs than these."""
    with np.load(file) as arrays:
        weights = part(arrays, name)
    if not all(np.array_equal(weights.get(key, ()), names) for key, names in inputs.dump().items()):
        raise GnusmailError(
            f'The "{name}" mixer in {file} was fitted on other inputs than the scorers give.',
            "Reinstall gnusmail or, if you changed a scorer, fit again: python -m gnusmail.lab.fitting",
        )
    return Mixer(weights)
