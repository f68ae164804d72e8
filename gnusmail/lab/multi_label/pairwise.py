"""Calibrated label ranking (Carmona-Cejudo, 2013, section 4.2.1), here online."""

import numpy as np

from gnusmail.core.errors import GnusmailError
from gnusmail.core.example import Example
from gnusmail.lab.multi_label.protocol import Labels, MakeLearner
from gnusmail.lab.multi_label.scorers import WIDTH, Floats, SparseVector, vector_of
from gnusmail.lab.multi_label.transformations import BinaryRelevance

MOST_LABELS = 250  # whose pairs take 2 GB


class CalibratedLabelRanking:
    """CLR: a classifier for each pair of labels votes, and a virtual label marks where relevance ends.

    A label against the virtual one is binary relevance, by the given learner. The other pairs are too
    many for that learner, so each is a linear classifier with the hinge loss (passive-aggressive).
    """

    def __init__(self, make_learner: MakeLearner) -> None:
        self._against_virtual = BinaryRelevance(make_learner)
        self._pairs: list[Floats] = []  # for each label, a column of weights against each earlier one

    def predict(self, example: Example) -> Labels:
        vector, relevant = vector_of(example), self._against_virtual.predict(example)
        votes = np.array([label in relevant for label in range(1, len(self._pairs) + 1)], float)
        for place, weights in enumerate(self._pairs):
            wins = (1 + np.sign(_margins(weights, vector))) / 2  # a pair that cannot tell splits its vote
            votes[place] += wins.sum()
            votes[:place] += 1 - wins
        virtual = len(votes) - len(relevant)
        is_above = (votes > virtual).tolist()
        return Labels(label for label, above in enumerate(is_above, 1) if above)

    def learn(self, example: Example, labels: Labels) -> None:
        if max(labels) > MOST_LABELS:
            raise GnusmailError(
                f"The method clr has a classifier for each pair of labels, and takes {MOST_LABELS} labels.",
                "Raise --min-folder-size, or choose another --method.",
            )
        self._against_virtual.learn(example, labels)
        self._pairs += [
            np.zeros((WIDTH, place), np.float32) for place in range(len(self._pairs), max(labels))
        ]
        vector = vector_of(example)
        truth = np.array([label in labels for label in range(1, len(self._pairs) + 1)], np.float32)
        for place, weights in enumerate(self._pairs):
            sides = truth[place] - truth[:place]  # 0, and no lesson, if the message has both or neither
            steps = sides * (1 - sides * _margins(weights, vector)).clip(0, 1)
            weights[vector.places] += np.outer(vector.values, steps)


def _margins(weights: Floats, vector: SparseVector) -> Floats:
    return vector.values @ weights[vector.places]
