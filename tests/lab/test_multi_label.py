import random

import numpy as np
import pytest

from gnusmail.core.errors import GnusmailError
from gnusmail.lab.multi_label import scorers
from gnusmail.lab.multi_label.pairwise import MOST_LABELS, CalibratedLabelRanking
from gnusmail.lab.multi_label.pruned import PrunedPowerset
from gnusmail.lab.multi_label.run import METHODS
from gnusmail.lab.multi_label.stack import StackedLearner
from gnusmail.lab.multi_label.transformations import BinaryRelevance, LabelPowerset, Rakel
from gnusmail.learning.abc_dynf import AbcDynF
from tests.learning.streams import example_of


def lessons(length, sets):
    """Each of a message's labels brings words of its own."""
    rng = random.Random(1)
    for key in range(length):
        labels = frozenset(rng.choice(sets))
        words = [f"label{label}word{word}" for label in sorted(labels) for word in rng.sample(range(4), 3)]
        yield example_of(key, body=" ".join([*words, f"noise{rng.randrange(20)}"])), labels


def taught(method, sets):
    model = method(AbcDynF.for_service)
    assert model.predict(example_of(0, body="anything")) == frozenset()
    for example, labels in lessons(100, sets):
        model.learn(example, labels)
    return model


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_it_learns_the_sets_that_it_has_seen(method):
    sets = [{1}, {2}, {1, 3}, {2, 3, 4}]
    model = taught(method, sets)
    assert all(model.predict(example) == labels for example, labels in lessons(20, sets))


@pytest.mark.parametrize(
    ("method", "combines"), [(StackedLearner, True), (BinaryRelevance, True), (LabelPowerset, False)]
)
def test_only_label_powerset_cannot_predict_a_new_combination(method, combines):
    model = taught(method, [{1}, {2}, {3}, {4}, {1, 3}, {2, 4}, {1, 4}, {2, 3}])
    example = example_of(0, body=" ".join(f"label{label}word{word}" for label in (1, 2) for word in range(4)))
    assert (model.predict(example) == {1, 2}) is combines


def test_a_rare_set_is_learned_as_a_frequent_subset_until_it_has_recurred():
    model = taught(PrunedPowerset, [{1}, {2}])
    rare, predicted = example_of(0, body="quite other words than any before"), []
    for _ in range(8):
        model.learn(rare, frozenset({1, 3}))
        predicted.append(model.predict(rare))
    assert (predicted[1], predicted[-1]) == ({1}, {1, 3})


def test_the_pairs_overrule_wrong_answers_against_the_virtual_label(monkeypatch):
    model = taught(CalibratedLabelRanking, [{1, 4}, {2, 3, 5}])
    monkeypatch.setattr(Rakel, "predict", lambda self, example: frozenset({1, 2}))
    assert all(model.predict(example) == labels for example, labels in lessons(5, [{1, 4}]))


def test_too_many_labels_for_their_pairs_are_refused():
    with pytest.raises(GnusmailError, match="each pair of labels"):
        CalibratedLabelRanking(AbcDynF).learn(example_of(0, body="any"), frozenset({MOST_LABELS + 1}))


def test_kernel_ridge_equals_ridge_regression_on_its_window(monkeypatch):
    monkeypatch.setattr(scorers, "WINDOW", 20)
    ridge = scorers.KernelRidge()
    dense, truths = np.zeros((36, scorers.WIDTH)), np.zeros((36, 3), np.float32)
    for place, (example, labels) in enumerate(lessons(36, [{1}, {2}, {1, 3}])):
        vector = scorers.vector_of(example)
        dense[place, vector.places] = vector.values
        truths[place, [label - 1 for label in labels]] = 1
        scores = ridge.scores(vector)
        ridge.learn(vector, truths[place])
    kernel = dense[20:] @ dense[20:].T + scorers.INTERCEPT
    weights = np.linalg.solve(kernel[:-1, :-1] + scorers.RIDGE * np.eye(15), kernel[-1, :-1])
    assert scores == pytest.approx(weights @ truths[20:-1], abs=1e-4)
