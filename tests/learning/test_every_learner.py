"""What the Learner protocol promises, checked on every installed learner."""

import io

import numpy as np
import pytest

from gnusmail.core.learner import UNFILED, Prediction
from gnusmail.engine.model.learners import installed_learners, installed_wrappers, make_learner
from gnusmail.lab.learners.replay_only import ReplayOnly, ReplayOnlyError
from gnusmail.learning.abc_dynf import AbcDynF
from tests.learning.streams import accuracy, example_of, message_on, stream, teach

SERVICE_VARIANT = "abc-dynf for the service"
NAMES = [
    *sorted(installed_learners()),
    *(f"{wrapper}:nnge" for wrapper in installed_wrappers()),
    SERVICE_VARIANT,
]
LESSONS = stream(70)  # more than one batch, and not a whole number of them
LATER = stream(40, first_key=1000)


def new(name):
    return AbcDynF.for_service() if name == SERVICE_VARIANT else make_learner(name)


def answers(learner):
    return [learner.predict(example) for example, _ in LATER[:10]]


def saved(arrays):
    """As a checkpoint would give them back."""
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    file.seek(0)
    return dict(np.load(file))


@pytest.fixture(params=NAMES)
def name(request):
    return request.param


def test_it_suggests_nothing_before_a_lesson(name):
    assert new(name).predict(message_on(1, key=0)).ranking == ()


def test_it_learns_folders_that_words_give_away(name):
    score = accuracy(teach(new(name), LESSONS), LATER)
    assert 0.2 < score < 0.5 if name == "majority" else score > 0.9


def test_a_ranking_is_the_best_five_known_folders_with_their_chances(name):
    folders = (2, 3, 5, 7, 11, 13, 300)
    learner = teach(new(name), stream(50, (UNFILED, *folders)))
    for example in (
        message_on(5, key=99),
        message_on(UNFILED, key=99),
        example_of(99),
        example_of(99, x="new"),
    ):
        prediction = learner.predict(example)
        labels, chances = zip(*prediction.ranking, strict=True)
        assert isinstance(prediction, Prediction)
        assert len(set(labels)) == len(labels) >= 5
        assert set(labels) <= set(folders)
        assert list(chances) == sorted(chances, reverse=True)
        assert min(chances) >= 0
        assert sum(chances) <= 1 + 1e-6
        assert 0 <= prediction.filed <= 1


def test_it_learns_from_messages_without_features(name):
    learner = teach(new(name), [(example_of(key), 4) for key in range(50)])
    assert learner.predict(example_of(50)).ranking[0][0] == 4


def test_the_same_lessons_give_the_same_model_whatever_it_is_asked_meanwhile(name):
    asked = new(name)
    for example, label in LESSONS:
        asked.predict(LATER[0][0])
        asked.learn(example, label)
    assert answers(asked) == answers(teach(new(name), LESSONS))


def test_a_restored_model_carries_on_as_the_first_would(name):
    first, second = new(name), new(name)
    if isinstance(first, ReplayOnly):
        with pytest.raises(ReplayOnlyError, match="cannot be saved"):
            first.dump()
        with pytest.raises(ReplayOnlyError, match="cannot be restored"):
            first.restore({})
        return
    first.restore(saved(new(name).dump()))
    second.restore(saved(teach(first, LESSONS).dump()))
    assert answers(second) == answers(first)
    assert answers(teach(second, LATER)) == answers(teach(first, LATER))


def test_a_correction_takes_the_mistaken_lessons_back(name):
    mistakes = [(message_on(9, key), 9) for key in range(500, 510)]
    learner = teach(new(name), [*mistakes, *LESSONS])
    if isinstance(learner, ReplayOnly):
        with pytest.raises(ReplayOnlyError, match="cannot unlearn"):
            learner.unlearn(*mistakes[0])
        return
    assert learner.predict(message_on(9, key=999)).ranking[0][0] == 9
    for lesson in mistakes:
        learner.unlearn(*lesson)
    assert learner.predict(message_on(9, key=999)).ranking[0][0] != 9
    assert accuracy(learner, LATER) > 0.9


def test_a_message_kept_in_two_folders_is_unlearned_from_both(name):
    twice = [(message_on(9, key), label) for key in range(500, 510) for label in (8, 9)]
    if isinstance(learner := new(name), ReplayOnly):
        return
    teach(learner, [*twice, *LESSONS]).restore(saved(learner.dump()))
    for lesson in twice:
        learner.unlearn(*lesson)
    assert learner.predict(message_on(9, key=999)).ranking[0][0] not in (8, 9)
