"""The protocol of learners that predict a set."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from gnusmail.core.example import Example
from gnusmail.core.learner import Label, Learner

Labels: TypeAlias = frozenset[Label]
MakeLearner: TypeAlias = Callable[[], Learner]


class SetLearner(Protocol):
    """A learner that predicts a set of labels.

    Made from a function that makes ordinary learners. A label is unknown until its first lesson.
    """

    def predict(self, example: Example) -> Labels: ...

    def learn(self, example: Example, labels: Labels) -> None: ...
