"""Pruned problem transformation and its ensemble (Carmona-Cejudo, 2013, section 4.2.1), here online."""

import random
from collections import Counter
from dataclasses import replace

from gnusmail.core.example import Example
from gnusmail.lab.multi_label.protocol import Labels, MakeLearner
from gnusmail.lab.multi_label.transformations import LabelPowerset

_RARE = 2  # a set that has been seen no more often than this is pruned
_SUBSETS = 2  # that stand in for a pruned set
_MEMBERS = 10
_SAMPLED = 0.63  # the share of messages that each member learns


class PrunedPowerset:
    """PPT: a label powerset that learns a rare set as its largest frequent subsets, or not at all.

    A set is rare by the mail so far, so it becomes a class of its own once it has recurred enough.
    """

    def __init__(self, make_learner: MakeLearner) -> None:
        self._powerset = LabelPowerset(make_learner)
        self._seen: Counter[Labels] = Counter()
        self._copies = 0

    def predict(self, example: Example) -> Labels:
        return self._powerset.predict(replace(example, key=0))

    def learn(self, example: Example, labels: Labels) -> None:
        self._seen[labels] += 1
        for subset in self._classes(labels):
            self._copies += 1
            self._powerset.learn(replace(example, key=self._copies), subset)

    def _classes(self, labels: Labels) -> list[Labels]:
        if self._seen[labels] > _RARE:
            return [labels]
        frequent = [subset for subset, seen in self._seen.most_common() if seen > _RARE and subset < labels]
        return sorted(frequent, key=len, reverse=True)[:_SUBSETS]


class PrunedEnsemble:
    """EPPT: pruned powersets that each learn a random sample of the mail, and vote on each label."""

    def __init__(self, make_learner: MakeLearner) -> None:
        self._members = [PrunedPowerset(make_learner) for _ in range(_MEMBERS)]
        self._random = random.Random(0)

    def predict(self, example: Example) -> Labels:
        votes = Counter(label for member in self._members for label in member.predict(example))
        return Labels(label for label, count in votes.items() if count >= _MEMBERS / 2)

    def learn(self, example: Example, labels: Labels) -> None:
        for member in self._members:
            if self._random.random() < _SAMPLED:
                member.learn(example, labels)
