from random import Random

import numpy as np
import pytest

from gnusmail.core.learner import UNFILED
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.lab.fitting import backlogs, streams
from gnusmail.lab.fitting.augmentation import synthetic_mailbox
from gnusmail.lab.fitting.optimiser import fit, gradients
from gnusmail.lab.fitting.training_rows import TrainingRows, overlooked_rows, stack, where_rows, whether_rows
from gnusmail.learning.ensemble import Ensemble
from gnusmail.learning.mixer import MixerInput
from tests.learning.streams import accuracy, example_of, stream, teach
from tests.support.archives import archive_message, filed_mail, write_enron


@pytest.fixture(scope="module")
def asked():
    index, _ = synthetic_mailbox(FeatureExtractor(), Random(3), unfiled=False)
    return list(where_rows([streams.TrainingStream({}, streams.in_turn(index[:30]))]))


def test_padding_changes_no_answer(asked):
    questions = stack(asked)
    mixer = fit(questions, steps=5)
    together = mixer.activations(questions.mixer_input, questions.present).chances
    assert not questions.present.all()
    for (mixer_input, _), chances in zip(asked, together, strict=True):
        assert mixer.chances(mixer_input) == pytest.approx(chances[: len(mixer_input.candidates)], abs=1e-5)


def test_the_gradients_are_those_of_the_cross_entropy(asked):
    mixer_input, present, answers = stack(asked)
    batch = TrainingRows(MixerInput(*(block.astype(np.float64) for block in mixer_input)), present, answers)
    mixer = fit(stack(asked), steps=5)
    mixer.weights = {name: weight.astype(np.float64) for name, weight in mixer.weights.items()}

    def loss():
        return -np.log((mixer.activations(batch.mixer_input, present).chances * answers).sum(axis=1)).mean()

    for name, gradient in gradients(mixer, batch).items():
        direction = np.random.default_rng(0).normal(size=gradient.shape)
        before = loss()
        mixer.weights[name] += 1e-7 * direction
        assert (loss() - before) / 1e-7 == pytest.approx((gradient * direction).sum(), rel=0.01, abs=1e-5), (
            name
        )


def test_mixers_fitted_on_a_folder_of_mailboxes_make_a_working_learner(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "SYNTHETIC_MAILBOXES", 2)
    monkeypatch.setattr(backlogs, "SYNTHETIC_BACKLOGS", 2)
    monkeypatch.setattr(backlogs, "LARGE_SYNTHETIC_BACKLOGS", 1)
    monkeypatch.setattr(backlogs, "LARGE", 40)
    left = [("INBOX", archive_message("lunch", "Sandwiches?", hours=9 * number)) for number in range(10)]
    write_enron(tmp_path / "ann", filed_mail(40) + left)
    write_enron(tmp_path / "bob", filed_mail(12) + left)
    mailboxes = streams.read_mailboxes(tmp_path)
    where = fit(stack(where_rows(streams.where_streams(mailboxes))), steps=40)
    whether = fit(stack(whether_rows(streams.whether_streams(mailboxes), where)), steps=40)
    overlooked = fit(stack(overlooked_rows(backlogs.overlooked_streams(mailboxes), where)), steps=40)
    left = example_of(99, subject="lunch")
    learner = teach(Ensemble(where, whether, overlooked), [*stream(40), (left, UNFILED)])
    assert accuracy(learner, stream(20, first_key=40)) > 0.9
    assert 0 < learner.predict(left).filed < 1


def test_strangers_join_a_mailbox_as_unfiled_mail_with_the_owners_dates_and_receivers():
    own = [(example_of(key, subject="own", to="me"), 1) for key in range(50)]
    strangers = [example_of(10**6 + key, subject="other", to="you", sender="them") for key in range(100)]
    mixed = backlogs.add_unfiled(own, strangers, Random(0))
    added = [example for example, label in mixed if label == UNFILED]
    assert [example.key for example, _ in mixed] == list(range(150))
    assert len(added) == 100
    assert max(example.time for example in added) < strangers[0].time
    readdressed = example_of(0, subject="other", to="me", sender="them")
    assert {example.pack() for example in added} == {readdressed.pack(), strangers[0].pack()}
