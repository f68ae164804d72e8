"""Oza and Russell's online bagging and boosting, from river, over any learner."""

from collections.abc import Callable
from typing import Self

from gnusmail.core.example import Example
from gnusmail.core.learner import UNFILED, Label, Learner
from gnusmail.lab.learners.classifiers import RiverLearner, hoeffding_tree
from gnusmail.lab.learners.replay_only import river

MEMBERS = 10


def bagged(make_member: Callable[[], Learner]) -> Learner:
    """Online bagging of 10 of them (river)."""
    bag = river("ensemble").BaggingClassifier(_Member(make_member), MEMBERS, seed=0)
    return RiverLearner(bag, lambda example: example)


def boosted(make_member: Callable[[], Learner]) -> Learner:
    """Online boosting of 10 of them (river)."""
    boost = river("ensemble").AdaBoostClassifier(_Member(make_member), MEMBERS, seed=0)
    return RiverLearner(boost, lambda example: example)


def oza_bag() -> Learner:
    """Online bagging of 10 Hoeffding trees (river)."""
    return bagged(hoeffding_tree)


def oza_boost() -> Learner:
    """Online boosting of 10 Hoeffding trees (river)."""
    return boosted(hoeffding_tree)


class _Member:
    """A learner as river's ensembles expect one. They hand examples on without looking inside."""

    def __init__(self, make: Callable[[], Learner]) -> None:
        self._make = make
        self._learner = make()

    def clone(self) -> Self:
        return type(self)(self._make)

    def learn_one(self, example: Example, label: Label) -> None:
        self._learner.learn(example, label)

    def predict_proba_one(self, example: Example) -> dict[Label, float]:
        prediction = self._learner.predict(example)
        votes = {label: prediction.filed * probability for label, probability in prediction.ranking}
        return votes | {UNFILED: 1 - prediction.filed}

    def predict_one(self, example: Example) -> Label:
        votes = self.predict_proba_one(example)
        return max(votes, key=votes.__getitem__)
