"""Gradient descent on a mixer's cross-entropy, by AdamW (Loshchilov and Hutter, 2019)."""

import numpy as np

from gnusmail.lab.fitting.training_rows import TrainingRows
from gnusmail.learning.mixer import POOL_FLOOR, Activations, Floats, Mixer, MixerInput

NEIGHBOUR_HIDDEN, HEADS, CANDIDATE_HIDDEN, COMPARED = 32, 8, 96, 32  # the widths of the layers
TEACHERS = 5
WHERE_STEPS, WHETHER_STEPS = 2400, 1200  # of a teacher
BATCH = 96
RATE = 0.007
DECAY = 0.5
_WARM_UP = 50
_SPREAD = 0.4  # of the numbers as the mixer hears them
_LEAST_SPREAD = 0.15  # so that a number that is nearly always 0 is not blown up


def fit(training_rows: TrainingRows, steps: int) -> Mixer:
    """Fits several mixers, and then one that imitates their mean: as steady as they, at the cost of one."""
    teachers = [descend(training_rows, steps, seed) for seed in range(TEACHERS)]
    soft_targets = np.mean([chances_of(teacher, training_rows) for teacher in teachers], axis=0)
    return descend(training_rows._replace(answers=soft_targets), 3 * steps, seed=TEACHERS, decay=DECAY / 10)


def chances_of(mixer: Mixer, training_rows: TrainingRows) -> Floats:
    starts = range(0, len(training_rows.answers), BATCH)
    batches = (training_rows.pick(slice(start, start + BATCH)) for start in starts)
    return np.concatenate([mixer.activations(batch.mixer_input, batch.present).chances for batch in batches])


def descend(training_rows: TrainingRows, steps: int, seed: int = 0, decay: float = DECAY) -> Mixer:
    rng = np.random.default_rng(seed)
    weights = _first_weights(training_rows.mixer_input, rng)
    mixer = Mixer(
        weights | _standardisation(training_rows.pick(rng.integers(len(training_rows.answers), size=5000)))
    )
    means = {name: np.zeros_like(weight) for name, weight in weights.items()}
    squares = {name: np.zeros_like(weight) for name, weight in weights.items()}
    for step in range(1, steps + 1):
        batch = training_rows.pick(rng.integers(len(training_rows.answers), size=BATCH))
        rate = RATE * min(step / _WARM_UP, 1) * (1 - step / steps)
        for name, gradient in gradients(mixer, batch).items():
            means[name] += 0.1 * (gradient - means[name])
            squares[name] += 0.01 * (gradient**2 - squares[name])
            if weights[name].ndim > 1:
                weights[name] *= 1 - rate * decay
            weights[name] -= rate * means[name] / (np.sqrt(squares[name] / (1 - 0.99**step)) + 1e-7)
    return mixer


def gradients(mixer: Mixer, batch: TrainingRows) -> dict[str, Floats]:
    """Of the batch's mean cross-entropy. Each `at_x` is the gradient at the layer x."""
    weights, activations = mixer.weights, mixer.activations(batch.mixer_input, batch.present)
    found: dict[str, Floats] = {}

    def through(layer: str, inputs: Floats, at_outputs: Floats) -> Floats:
        flat = at_outputs.reshape(-1, at_outputs.shape[-1])
        found[layer] = inputs.reshape(len(flat), -1).T @ flat
        if f"{layer} bias" in weights:
            found[f"{layer} bias"] = flat.sum(axis=0)
        at_inputs: Floats = np.dot(flat, weights[layer].T).reshape(inputs.shape)
        return at_inputs

    errors = (activations.chances - batch.answers)[..., None] / len(batch.answers)
    at_scores, at_none = errors[:, :-1], errors[:, -1:]
    at_compared = through("score", activations.compared, at_scores) * (activations.compared > 0)
    at_best = through("context", activations.best, at_compared.sum(axis=1, keepdims=True))
    at_best += through("none", activations.best, at_none)
    at_candidate_hidden = (
        through("compared", activations.candidate_hidden, at_compared)
        + (activations.candidate_hidden == activations.best) * at_best
    )
    at_inputs = through(
        "candidate_hidden", activations.inputs, at_candidate_hidden * (activations.candidate_hidden > 0)
    )
    at_inputs += through("shortcut", activations.inputs, at_scores)
    at_attention = batch.mixer_input.assignment.swapaxes(1, 2) @ _at_sums(activations, at_inputs)
    at_neighbour_hidden = through(
        "attention", activations.neighbour_hidden, at_attention * activations.attention
    )
    through(
        "neighbour_hidden", activations.neighbours, at_neighbour_hidden * (activations.neighbour_hidden > 0)
    )
    return found


def _at_sums(activations: Activations, at_inputs: Floats) -> Floats:
    at_logarithms, at_shares = at_inputs[..., -2 * HEADS : -HEADS], at_inputs[..., -HEADS:]
    at_pooled = at_logarithms / (activations.pooled + POOL_FLOOR) + at_shares / activations.total
    at_total = -(at_shares * activations.pooled).sum(axis=1, keepdims=True) / activations.total**2
    at_sums: Floats = np.concatenate([at_pooled + at_total, at_total], axis=1)
    return at_sums


def _first_weights(mixer_input: MixerInput, rng: np.random.Generator) -> dict[str, Floats]:
    inputs = mixer_input.candidates.shape[-1] + 2 * HEADS
    activations = {  # inputs, outputs, the spread of the outputs, and the bias if there is one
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
    for name, (rows, columns, spread, bias) in activations.items():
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
