"""The thesis's ways of turning several labels into problems with one, here online (section 4.2.1)."""

import random
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from gnusmail.core.example import Example
from gnusmail.core.learner import Label
from gnusmail.lab.multi_label.protocol import Labels, MakeLearner


class LabelPowerset:
    """The label powerset method, in which each set of labels is one class."""

    def __init__(self, make_learner: MakeLearner) -> None:
        self._learner = make_learner()
        self._classes: dict[Labels, Label] = {}
        self._sets: dict[Label, Labels] = {}

    def ranking(self, example: Example) -> Iterator[tuple[Labels, float]]:
        return ((self._sets[number], chance) for number, chance in self._learner.predict(example).ranking)

    def predict(self, example: Example) -> Labels:
        return next((labels for labels, _ in self.ranking(example)), Labels())

    def learn(self, example: Example, labels: Labels) -> None:
        number = self._classes.setdefault(labels, len(self._classes) + 1)
        self._sets[number] = labels
        self._learner.learn(example, number)


class Rakel:
    """Random k-labelsets (Tsoumakas and Vlahavas, 2007): label powersets over small groups, which vote.

    Labels are not known in advance, so each joins its groups when it first arrives.
    """

    def __init__(self, make_learner: MakeLearner, group_size: int = 3, groups_a_label: int = 2) -> None:
        self._make_learner = make_learner
        self._group_size = group_size
        self._groups_a_label = groups_a_label
        self._groups: list[tuple[set[Label], LabelPowerset]] = []
        self._known: set[Label] = set()
        self._random = random.Random(0)

    def predict(self, example: Example) -> Labels:
        votes: defaultdict[Label, float] = defaultdict(float)
        for _, powerset in self._groups:
            for labels, chance in powerset.ranking(example):
                for label in labels:
                    votes[label] += chance
        return Labels(label for label, vote in votes.items() if vote > self._groups_a_label / 2)

    def learn(self, example: Example, labels: Labels) -> None:
        for label in sorted(labels - self._known):
            self._admit(label)
        for members, powerset in self._groups:
            powerset.learn(example, labels & members)

    def _admit(self, label: Label) -> None:
        self._known.add(label)
        unfilled = [members for members, _ in self._groups if len(members) < self._group_size]
        # More groups are kept open than a label joins, or all of its groups would have the same members.
        while len(unfilled) < 2 * self._groups_a_label - 1:
            unfilled.append(set())
            self._groups.append((unfilled[-1], LabelPowerset(self._make_learner)))
        for members in self._random.sample(unfilled, self._groups_a_label):
            members.add(label)


# One yes-or-no learner for each label is the case of groups of one.
BinaryRelevance = partial(Rakel, group_size=1, groups_a_label=1)
