import json
import sys

import pytest

from gnusmail.cli.learners import learners
from gnusmail.core.errors import MissingExtraError, UsageError
from gnusmail.engine.model.learners import installed_learners, make_learner
from gnusmail.lab.learners import nnge
from tests.learning.streams import accuracy, example_of, stream, teach


def taught(*pairs):
    return teach(
        nnge.NNge(), [(example_of(key, subject=words), label) for key, (words, label) in enumerate(pairs)]
    )


def guess(learner, words):
    return learner.predict(example_of(99, subject=words)).ranking[0][0]


def test_nnge_generalises_beyond_the_nearest_message():
    # The last is the nearest single message, but the first folder's box holds the question.
    learner = taught(("k a b", 1), ("k c d", 1), ("k e f", 1), ("k a b c d e f z", 2))
    assert guess(learner, "k a b c d e f") == 1


def test_nnge_cuts_an_exception_out_of_a_box():
    pairs = ("k a", 1), ("k b", 1), ("k a b", 2)
    assert [guess(taught(*pairs), words) for words, _ in pairs] == [1, 1, 2]


def test_nnge_follows_the_later_of_two_contradictory_lessons():
    assert guess(taught(("a b", 1), ("c", 3), ("a b", 2)), "a b") == 2


def test_nnge_keeps_learning_when_it_runs_out_of_boxes(monkeypatch):
    monkeypatch.setattr(nnge, "MOST_BOXES", 3)
    learner = taught(("a", 1), ("a b", 1), ("c", 2), ("d", 3), ("e", 4))
    assert [guess(learner, words) for words in "ade"] == [1, 3, 4]


@pytest.mark.parametrize("detector", ["ddm", "eddm", "adwin", "page-hinkley"])
def test_a_detector_starts_its_learner_again_when_the_filing_changes(detector):
    lessons = stream(400, folders=(1,) * 9 + (2,)) + stream(150, folders=(3,), first_key=400)
    watched, alone = (teach(make_learner(name), lessons) for name in (f"{detector}:majority", "majority"))
    assert watched.drifts >= 1
    assert (accuracy(watched, lessons[-5:]), accuracy(alone, lessons[-5:])) == (1, 0)


def test_a_falling_error_is_no_drift():
    lessons = stream(200, folders=range(1, 9)) + stream(300, folders=(1,), first_key=200)
    assert teach(make_learner("adwin:majority"), lessons).drifts == 0


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("ddm", "as in ddm:nnge"),
        ("dmm:nnge", 'Did you mean "ddm"'),
        ("ddm:nge", 'Did you mean "nnge"'),
        ("ddm:", "gnusmail learners"),
        ("oza-bag:ddm:oza-boost", "only once"),
    ],
)
def test_a_wrong_name_gets_advice(name, advice):
    with pytest.raises(UsageError, match=advice):
        make_learner(name)


@pytest.mark.parametrize("name", ["majority", "knn", "oza-bag:nnge", "ddm:nnge"])
def test_without_river_it_says_which_extra_is_missing(name, monkeypatch):
    for module in "dummy", "neighbors", "ensemble", "drift.binary":
        monkeypatch.setitem(sys.modules, f"river.{module}", None)
    with pytest.raises(MissingExtraError, match="lab"):
        make_learner(name)


def test_the_list_describes_every_learner(capsys):
    learners(as_json=True)
    listed = json.loads(capsys.readouterr().out)
    assert {one["name"] for one in listed if not one["wraps"]} == set(installed_learners())
    assert all(one["description"].endswith(".") for one in listed)
    learners()
    assert "page-hinkley:LEARNER" in capsys.readouterr().out
