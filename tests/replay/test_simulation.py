"""What the simulation infers about someone who starts with no filed mail."""

from collections import Counter

import pytest

from gnusmail.core.dates import DAY
from gnusmail.core.learner import UNFILED
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.learners import make_learner
from gnusmail.mail.parsing import parse
from gnusmail.replay.simulation import Simulation
from tests.support.messages import TOPICS, message_about


class Story:
    """A user who files each message that has an "f", and leaves the rest."""

    def __init__(self, letters):
        self.letters = letters

    def reaction(self, key, label, moved_to):
        return label if self.letters[key] == "f" else None


def kept_lessons(learner, letters, monkeypatch):
    """How many lessons of keeping were learned and unlearned. Ten messages come a day, and none is moved."""
    taught, extractor = Counter(), FeatureExtractor()
    for name in ("learn", "unlearn"):
        real = getattr(type(learner), name)

        def counted(self, example, label, real=real, name=name):
            real(self, example, label)
            taught[name] += label == UNFILED

        monkeypatch.setattr(type(learner), name, counted)
    mail = [
        (
            extractor.example(parse(message_about(TOPICS[key % 3], key)).message, key, key * DAY / 10),
            1 + key % 3,
        )
        for key in range(len(letters))
    ]
    list(Simulation(learner, 0.95, Story(letters), shelved={1, 2, 3}).run(mail))
    return taught


def test_a_newcomer_who_falls_behind_later_is_not_taken_to_keep_their_mail(monkeypatch):
    assert not kept_lessons(make_learner(), "f" * 150 + "f........." * 50, monkeypatch)["learn"]


@pytest.mark.parametrize(("learner", "can_unlearn"), [("default", True), ("majority", False)])
def test_mail_left_during_a_slow_start_is_judged_again(learner, can_unlearn, monkeypatch):
    taught = kept_lessons(make_learner(learner), "f........." * 12 + "f" * 150, monkeypatch)
    assert taught["learn"]
    assert bool(taught["unlearn"]) is can_unlearn
