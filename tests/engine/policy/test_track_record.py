from random import Random

import pytest

from gnusmail.core.learner import UNFILED, Prediction
from gnusmail.core.outcome import Outcome
from gnusmail.engine.policy.track_record import TrackRecord


def said(folder, chance=0.99, filed=1.0):
    return Prediction(((folder, chance),), filed)


def right(times, folder=1, chance=0.99, filled_by_server=False):
    return [Outcome(0, said(folder, chance), folder, filled_by_server)] * times


def wrong(times, folder=1, chance=0.99, label=9):
    return [Outcome(0, said(folder, chance), label)] * times


def record_of(outcomes, precision=0.95):
    record = TrackRecord(precision)
    for outcome in outcomes:
        record.add(outcome)
    return record


def test_each_folder_earns_the_right_for_itself():
    record = record_of(right(100) + right(3, folder=2) + [Outcome(0, Prediction(), 3)])
    assert [record.has_earned(folder) for folder in (1, 2, 3)] == [True, False, False]
    assert [record.destination(said(folder)) for folder in (1, 2, 3)] == [1, None, None]
    assert record.destination(Prediction()) is None


def test_a_doubtful_message_stays_however_good_the_record():
    record = record_of(right(200) + right(20, chance=0.6))
    assert record.destination(said(1, 0.6)) is None
    assert record.destination(said(1, filed=0.5)) is None


@pytest.mark.parametrize("label", [2, UNFILED])
def test_two_corrections_suspend_a_folder_until_it_is_right_again(label):
    history = right(150) + right(50, folder=2) + wrong(1, label=label)
    assert record_of(history).has_earned(1)
    history += wrong(1, label=label)
    assert not record_of(history).has_earned(1)
    assert record_of(history).has_earned(2)
    assert record_of(history + right(20)).has_earned(1)


@pytest.mark.parametrize(("chance", "corrections"), [(0.98, 2), (0.98, 6), (0.8, 3), (0.8, 6)])
def test_corrections_do_not_hide_above_the_limit_that_they_lower(chance, corrections):
    history = right(40) + right(5, chance=chance)
    assert record_of(history).destination(said(1, chance)) == 1
    assert not record_of(history + wrong(corrections, chance=chance)).has_earned(1)


def test_a_poor_folder_cannot_hide_behind_a_good_one():
    assert not record_of(
        right(1000) + (wrong(1, folder=2) + right(5, folder=2)) * 10 + right(10, 2)
    ).has_earned(2)


def test_a_higher_precision_asks_more():
    record = record_of((wrong(1) + right(39)) * 5)
    assert record.destination(said(1)) == 1
    assert record.destination(said(1), precision=0.99) is None
    assert not record.has_earned(1, precision=0.99)


def test_a_folder_that_a_rule_fills_stands_on_its_own_record():
    by_hand = right(30) + (wrong(1, chance=0.85) + right(3, chance=0.85)) * 3 + right(10)
    record = record_of(by_hand + right(3000, folder=2, chance=0.85, filled_by_server=True))
    assert record.destination(said(1, 0.85)) is None
    assert record.destination(said(1)) == 1
    assert record.destination(said(2, 0.85), filled_by_server=True) == 2
    assert record_of(right(15, filled_by_server=True)).has_earned(1)


@pytest.mark.parametrize("boast", [1, 3])
def test_the_precision_is_met_even_when_the_learner_understates_its_risk(boast):
    chance, record, moves = Random(boast), TrackRecord(0.95), []
    for _ in range(150):
        day = []
        for _ in range(20):
            folder, risk = chance.randint(1, 5), chance.random() ** 4
            day.append(Outcome(0, said(folder, 1 - risk / boast), 9 if chance.random() < risk else folder))
        moves += [one.label != 9 for one in day if record.destination(one.prediction)]
        for outcome in day:
            record.add(outcome)
    assert len(moves) > 1000
    assert sum(moves) / len(moves) >= 0.945
