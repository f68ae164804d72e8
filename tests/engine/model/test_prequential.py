from itertools import count, islice

import pytest

from gnusmail.core.example import Example
from gnusmail.core.learner import Prediction
from gnusmail.engine.model.prequential import prequential

HOURS = [1, 2, 23, 24, 25, 100, 101]


class Tally:
    """Predicts the number of lessons that it has had."""

    lessons = 0

    def predict(self, example):
        return Prediction(((self.lessons, 1.0),))

    def learn(self, example, label):
        self.lessons += 1


def lessons(hours):
    return ((Example.unpack(key, hour * 3600, b""), 1) for key, hour in enumerate(hours))


@pytest.mark.parametrize(
    ("delay", "known"),
    [(0, [0, 1, 2, 3, 4, 5, 6]), (3, [0, 0, 0, 3, 3, 3, 6]), ("day", [0, 0, 0, 3, 3, 5, 5])],
)
def test_labels_and_outcomes_arrive_after_the_delay(delay, known):
    learner, introduced, outcomes = Tally(), [], []
    steps = prequential(
        learner, lessons(HOURS), delay, before_lesson=introduced.append, on_label=outcomes.append
    )
    seen = [(prediction.ranking[0][0], len(introduced), len(outcomes)) for _, _, prediction in steps]
    assert seen == [(number,) * 3 for number in known]
    assert learner.lessons == len(outcomes) == len(HOURS)


def test_everything_is_learned_but_only_what_is_wanted_is_predicted():
    learner, outcomes = Tally(), []
    steps = prequential(learner, lessons(HOURS), wanted=lambda one: one.key > 4, on_label=outcomes.append)
    assert [prediction is not None for _, _, prediction in steps] == [False] * 5 + [True] * 2
    assert (learner.lessons, len(outcomes)) == (7, 2)


def test_it_reads_no_further_than_it_is_asked():
    hours = count()
    list(islice(prequential(Tally(), lessons(hours), "day"), 30))
    assert next(hours) == 30
