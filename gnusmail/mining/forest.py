"""A random forest that learns from a few known examples and a noisy rest (Shang and others, 2018).

It is written by hand because `phrases` runs on the base install, to which scikit-learn would add about
145 MB, for phrases that are no better (see docs/lab/text-mining.md).
"""

import numpy as np
from numpy.typing import NDArray

from gnusmail.mining.arrays import Floats, Numbers

TREES = 100
SAMPLE = 100  # good rows for each tree, and as many others
TRIES = 8  # random cuts tried at each node
LEAF = 4  # a node with so few rows is not cut


def vote(features: Floats, known: Floats) -> Floats:
    """Each row's chance of being good. `known` weighs the rows that are known to be, and is 0 elsewhere.

    The other rows serve as bad examples, though some are good. Each tree sees its own small sample
    of them, so that no wrong label misleads many trees.
    """
    if known.all():
        return np.ones(len(known))
    random = np.random.default_rng(0)
    good = random.choice(len(known), (TREES, SAMPLE), p=known / known.sum())
    bad = random.choice(np.flatnonzero(known == 0), (TREES, SAMPLE))
    columns = np.ascontiguousarray(features.T)
    votes = np.zeros(len(features))
    for sample in np.hstack([good, bad]):
        nodes = [(sample, np.arange(len(features)))]
        while nodes:
            sample, rows = nodes.pop()
            labels = known[sample] > 0
            if cut := _best_cut(columns, sample, labels, random):
                column, threshold = columns[cut[0]], cut[1]
                low_sample, low_rows = column[sample] <= threshold, column[rows] <= threshold
                nodes += [(sample[low_sample], rows[low_rows]), (sample[~low_sample], rows[~low_rows])]
            else:
                votes[rows] += labels.mean()
    return votes / TREES


def _best_cut(
    columns: Floats, sample: Numbers, labels: NDArray[np.bool_], random: np.random.Generator
) -> tuple[int, float] | None:
    """The purest of a few random cuts, by Gini's measure, or None at a leaf."""
    good = np.count_nonzero(labels)
    if len(sample) <= LEAF or good in (0, len(sample)):
        return None
    tried = random.integers(len(columns), size=TRIES)
    values = columns[tried[:, None], sample]
    thresholds = values[np.arange(TRIES), random.integers(len(sample), size=TRIES)]
    low = values <= thresholds[:, None]
    size, hits = low.sum(axis=1), low[:, labels].sum(axis=1)
    rest = len(sample) - size
    purity = np.where(rest > 0, hits**2 / size + (good - hits) ** 2 / np.maximum(rest, 1), 0)
    best = purity.argmax()
    return (tried[best], thresholds[best]) if purity[best] else None
