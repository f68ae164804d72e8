from random import Random

import pytest

from gnusmail.core.learner import UNFILED, Prediction
from gnusmail.core.outcome import Outcome
from gnusmail.engine.policy.calibration import Calibration

STATED = Prediction(((1, 0.7), (2, 0.2), (3, 0.05)), 0.8)


def taught(right, filed=0.8):
    rng, calibration = Random(1), Calibration()
    chances = []
    for _ in range(2000):
        label = UNFILED if rng.random() > filed else 1 if rng.random() < right else 2
        calibration.learn(Outcome(0, STATED, label))
        chances.append(calibration.chances(STATED))
    return calibration, [sum(column) / 1000 for column in zip(*chances[1000:], strict=True)]


@pytest.mark.parametrize(("right", "filed"), [(0.4, 0.8), (0.7, 0.5), (0.9, 0.95)])
def test_the_chances_come_to_match_what_this_person_does(right, filed):
    folder_chance, filed_chance = taught(right, filed)[1]
    assert folder_chance == pytest.approx(right, abs=0.03)
    assert filed_chance == pytest.approx(filed, abs=0.1)  # its shifts fade, and so fall a little short


@pytest.mark.parametrize("right", [0.05, 0.95])
def test_the_order_of_folders_stays_and_their_chances_sum_to_one_at_most(right):
    labels, chances = zip(*taught(right)[0].apply(STATED).ranking, strict=True)
    assert labels == (1, 2, 3)
    assert sorted(chances, reverse=True) == list(chances)
    assert sum(chances) <= 1
