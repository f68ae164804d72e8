from itertools import chain, count, islice

import pytest

from gnusmail.core.example import Example
from gnusmail.core.learner import Prediction
from gnusmail.engine.model.prequential import prequential
from gnusmail.learning.ensemble import Ensemble
from tests.learning.streams import message_on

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


def test_it_reads_no_further_than_it_is_asked():
    hours = count()
    list(islice(prequential(Tally(), lessons(hours), "day"), 30))
    assert next(hours) == 30


class OneByOne:
    """The default learner, without its batches."""

    def __init__(self):
        learner = Ensemble()
        self.predict, self.learn = learner.predict, learner.learn


@pytest.mark.parametrize("delay", [0, 7])
def test_batches_change_no_prediction_and_not_the_order_of_outcomes(delay):
    """New folders, and then kept mail, turn up in the middle of batches."""
    folders = [1 + key % (2 + key // 8) for key in range(200)]
    mail = [
        (message_on(folder, key), folder * (key < 150 or key % 3 > 0)) for key, folder in enumerate(folders)
    ]

    def events(learner):
        seen = []
        steps = prequential(learner, mail, delay, on_label=lambda one: seen.append(one.label))
        for _, _, prediction in steps:
            seen.extend([*chain(*prediction.ranking[:1]), prediction.filed])
        return seen

    assert events(Ensemble()) == pytest.approx(events(OneByOne()), abs=1e-5)
