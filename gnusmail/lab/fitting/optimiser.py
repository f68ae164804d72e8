"""Fits a mixer to training rows, by AdamW on the cross-entropy. Importing it needs JAX and optax."""

from typing import Any

import jax
import numpy as np
import optax

from gnusmail.core.learner import Arrays
from gnusmail.lab.fitting.training_rows import TrainingRows
from gnusmail.learning.mixer import Floats, Mixer, MixerInput

NEIGHBOUR_HIDDEN, HEADS, CANDIDATE_HIDDEN, COMPARED = 32, 8, 96, 32  # the widths of the layers
TEACHERS = 5
BATCH = 96
RATE = 0.007
DECAY = 0.5
_WARM_UP = 50
_SPREAD = 0.4  # of the inputs, once standardised
_LEAST_SPREAD = 0.15  # so that a number that is nearly always 0 is not blown up


def fit(rows: TrainingRows, steps: int) -> Mixer:
    """Fits several mixers, and then one that imitates their mean: as steady as they, at the cost of one."""
    teachers = [descend(rows, steps, seed) for seed in range(TEACHERS)]
    soft_targets = np.mean([chances_of(teacher, rows) for teacher in teachers], axis=0)
    return descend(rows._replace(answers=soft_targets), 3 * steps, seed=TEACHERS, decay=DECAY / 10)


def chances_of(mixer: Mixer, rows: TrainingRows) -> Floats:
    starts = range(0, len(rows.answers), BATCH)
    batches = (rows.pick(slice(start, start + BATCH)) for start in starts)
    logits = np.concatenate([mixer.logits(batch.mixer_input, batch.present) for batch in batches])
    return np.asarray(jax.nn.softmax(logits))


def descend(rows: TrainingRows, steps: int, seed: int = 0, decay: float = DECAY) -> Mixer:
    """Fits one mixer. The learning rate warms up, and then falls to 0."""
    rng = np.random.default_rng(seed)
    weights = _first_weights(rows.mixer_input, rng)
    fixed = _standardisation(rows.pick(rng.integers(len(rows.answers), size=5000)))
    state = _adamw(RATE, decay).init(weights)
    for step in range(1, steps + 1):
        batch = rows.pick(rng.integers(len(rows.answers), size=BATCH))
        rate = RATE * min(step / _WARM_UP, 1) * (1 - step / steps)
        weights, state = _step(weights, state, fixed, batch, rate, decay)
    return Mixer(jax.device_get(weights) | fixed)


def _adamw(rate: float, decay: float) -> Any:
    def is_matrix(weights: Arrays) -> dict[str, bool]:
        return {name: weight.ndim > 1 for name, weight in weights.items()}

    return optax.adamw(rate, b2=0.99, eps=1e-7, weight_decay=decay, mask=is_matrix)


@jax.jit  # type: ignore[untyped-decorator]
def _step(weights: Arrays, state: Any, fixed: Arrays, batch: TrainingRows, rate: float, decay: float) -> Any:
    def loss(weights: Arrays) -> Any:
        logits = Mixer({**weights, **fixed}).logits(batch.mixer_input, batch.present, jax.numpy)
        return optax.softmax_cross_entropy(logits, batch.answers).mean()

    updates, state = _adamw(rate, decay).update(jax.grad(loss)(weights), state, weights)
    return optax.apply_updates(weights, updates), state


def _first_weights(mixer_input: MixerInput, rng: np.random.Generator) -> dict[str, Floats]:
    inputs = mixer_input.candidates.shape[-1] + 2 * HEADS
    layers = {  # inputs, outputs, the spread of the outputs, and the bias if there is one
        "neighbour_hidden": (mixer_input.neighbours.shape[-1], NEIGHBOUR_HIDDEN, 1, 0),
        "attention": (NEIGHBOUR_HIDDEN, HEADS, 0.5, -1),
        "candidate_hidden": (inputs, CANDIDATE_HIDDEN, 0.7, 0),
        "compared": (CANDIDATE_HIDDEN, COMPARED, 1, 0),
        "context": (CANDIDATE_HIDDEN, COMPARED, 0.3, None),
        "score": (COMPARED, 1, 0.5, None),
        "shortcut": (inputs, 1, 0.1, None),
        "none": (CANDIDATE_HIDDEN, 1, 0.1, 0),
    }
    weights = {}
    for name, (rows, columns, spread, bias) in layers.items():
        weights[name] = rng.normal(0, spread / rows**0.5, (rows, columns)).astype(np.float32)
        if bias is not None:
            weights[f"{name} bias"] = np.full(columns, bias, np.float32)
    return weights


def _standardisation(sample: TrainingRows) -> dict[str, Floats]:
    candidates, neighbours, _ = sample.mixer_input
    rows = {
        "candidates": candidates[sample.present[..., 0] > 0],
        "neighbours": neighbours[neighbours.any(axis=2)],
    }
    means = {f"{kind} mean": numbers.mean(axis=0) for kind, numbers in rows.items()}
    return means | {
        f"{kind} scale": _SPREAD / (numbers.std(axis=0) + _LEAST_SPREAD) for kind, numbers in rows.items()
    }
