import pytest

from gnusmail.core.learner import UNFILED, Prediction
from gnusmail.core.outcome import Outcome
from gnusmail.replay.results import ReplayResult, summary


def result(*rows):
    outcomes = [Outcome(0, Prediction(((1, 0.75), (2, 0.2))), label) for label, _ in rows]
    return ReplayResult(
        "ann", "default", {1: "a", 2: "b", 3: "c"}, [], outcomes, [move for _, move in rows], 1.0
    )


def test_precision_is_pooled_and_the_rest_are_means_over_mailboxes():
    mixed = result((1, 1), (1, None), (2, 1), (3, None), (UNFILED, 1))
    mean = summary([mixed, result((1, 1))], auto=True)["mean"]
    expected = {"top1": 0.75, "top3": 0.875, "calibration_error": 0.25, "precision": 0.5, "coverage": 0.625}
    assert {key: mean[key] for key in expected} == pytest.approx(expected)


def test_without_moves_there_is_no_precision():
    assert summary([result((1, None))], auto=True)["mean"]["precision"] is None
