from random import Random

import pytest

from gnusmail.core.dates import DAY
from gnusmail.core.learner import UNFILED, Prediction
from gnusmail.core.message_state import MessageState
from gnusmail.core.outcome import Outcome
from gnusmail.engine.policy.track_record import Obstacle, Silence, TrackRecord


def said(folder, chance=0.99, filed=1.0):
    return Prediction(((folder, chance),), filed)


def right(times, folder=1, chance=0.99, **how):
    return [Outcome(0, said(folder, chance), folder, **how)] * times


def wrong(times, folder=1, chance=0.99, label=9, **how):
    return [Outcome(0, said(folder, chance), label, **how)] * times


def obstacle(outcomes, folder=1, precision=0.95, now=1):
    return TrackRecord(outcomes).obstacle(folder, precision, now)


def destination(outcomes, prediction, precision=0.95, **silence):
    return TrackRecord(outcomes).destination(prediction, precision, 1, Silence(**silence))


def test_each_folder_earns_the_right_for_itself():
    outcomes = right(100) + right(2, folder=2) + [Outcome(0, Prediction(), 3)]
    assert [obstacle(outcomes, folder) for folder in (1, 2, 3)] == [None, Obstacle.UNTRIED, Obstacle.UNTRIED]
    assert [destination(outcomes, said(folder)) for folder in (1, 2, 3)] == [1, None, None]
    assert destination(outcomes, Prediction()) is None


def test_moves_that_merely_stood_earn_a_folder_nothing():
    assert obstacle(right(50, state=MessageState.STOOD, weight=0.5)) is Obstacle.UNTRIED


def test_a_doubtful_message_stays_however_good_the_record():
    outcomes = right(200) + right(20, chance=0.6)
    assert destination(outcomes, said(1, 0.6)) is None
    assert destination(outcomes, said(1, filed=0.5)) is None


@pytest.mark.parametrize("label", [2, UNFILED])
def test_two_corrections_suspend_a_folder_until_it_is_right_again_or_for_a_fortnight(label):
    outcomes = right(150) + right(50, folder=2) + wrong(1, label=label)
    assert obstacle(outcomes) is None
    outcomes += wrong(1, label=label)
    assert [obstacle(outcomes, folder) for folder in (1, 2)] == [Obstacle.SUSPENDED, None]
    assert obstacle(outcomes + right(10)) is None
    assert obstacle(outcomes, now=15 * DAY) is None


def test_mail_that_was_only_passed_over_suspends_nothing():
    assert obstacle(right(100) + wrong(3, label=UNFILED, state=MessageState.PASSED_OVER)) is None


@pytest.mark.parametrize(("chance", "corrections"), [(0.98, 2), (0.98, 6), (0.85, 2), (0.7, 3)])
def test_corrections_do_not_hide_above_the_limit_that_they_lower(chance, corrections):
    outcomes = right(40) + right(5, chance=chance)
    assert obstacle(outcomes) is None
    assert obstacle(outcomes + wrong(corrections, chance=chance)) is Obstacle.SUSPENDED


def test_a_poor_folder_cannot_hide_behind_a_good_one():
    outcomes = right(1000) + (wrong(1, folder=2) + right(4, folder=2)) * 10 + right(8, 2)
    assert obstacle(outcomes, 2) is Obstacle.UNRELIABLE


def test_a_higher_precision_asks_more():
    assert [destination(right(50), said(1, 0.95), precision) for precision in (0.95, 0.99)] == [1, None]


def test_a_folder_that_a_server_fills_sets_no_limit_for_the_others():
    by_hand = (wrong(1, chance=0.9) + right(4, chance=0.9)) * 10 + right(10)
    both = TrackRecord(by_hand + right(3000, folder=2, chance=0.9, filled_by_server=True))
    assert both.risk_limit(1, 0.95) == TrackRecord(by_hand).risk_limit(1, 0.95) < both.risk_limit(2, 0.95)


@pytest.mark.parametrize("silence", [{"risk": 20}, {"seconds": 200 * DAY}])
def test_silence_makes_it_more_careful(silence):
    assert destination(right(100), said(1, 0.9)) == 1
    assert destination(right(100), said(1, 0.9), **silence) is None
    assert destination(right(100), said(1, 0.99), **silence) == 1


@pytest.mark.parametrize("boast", [1, 3])
def test_the_precision_is_met_even_when_the_learner_understates_its_risk(boast):
    rng, record, moves = Random(boast), TrackRecord(), []
    for _ in range(150):
        day = []
        for _ in range(20):
            folder, risk = rng.randint(1, 5), rng.random() ** 4
            day.append(Outcome(0, said(folder, 1 - risk / boast), 9 if rng.random() < risk else folder))
        shown = [(record.calibration.apply(one.prediction), one.label) for one in day]
        moves += [label != 9 for each, label in shown if record.destination(each, 0.95, 1, Silence())]
        for outcome in day:
            record.add(outcome)
    assert len(moves) > 1000
    assert sum(moves) / len(moves) >= 0.95


def test_putting_back_the_moves_of_several_folders_suspends_them_all():
    outcomes = [one for folder in (1, 2, 3, 4) for one in right(30, folder)]
    put_back = [wrong(1, folder, label=UNFILED, state=MessageState.PUT_BACK)[0] for folder in (1, 2, 3)]
    assert obstacle(outcomes + put_back[:2], 4) is None
    assert obstacle(outcomes + put_back, 4) is Obstacle.SUSPENDED
    assert obstacle(outcomes + put_back + right(6, 4), 4) is None


def test_a_folder_whose_mail_is_never_sure_enough_does_not_pass_for_automatic():
    assert obstacle(right(30) + (right(2, chance=0.6) + wrong(1, chance=0.6)) * 9) is Obstacle.UNSURE
