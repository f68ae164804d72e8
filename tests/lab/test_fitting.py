import shutil
from pathlib import Path
from random import Random

import numpy as np
import pytest

from gnusmail.core.learner import UNFILED
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.lab.fitting import __main__ as command
from gnusmail.lab.fitting import backlogs, streams
from gnusmail.lab.fitting.augmentation import synthetic_mailbox
from gnusmail.lab.fitting.optimiser import chances_of, descend, fit
from gnusmail.lab.fitting.training_rows import stack, where_rows
from gnusmail.learning.ensemble import Ensemble
from gnusmail.learning.mixer import WEIGHT_FILE
from tests.learning.streams import accuracy, example_of, stream, teach
from tests.support.archives import archive_message, filed_mail, write_enron


@pytest.fixture(scope="module")
def asked():
    past, _ = synthetic_mailbox(FeatureExtractor(), Random(3), unfiled=False)
    return list(where_rows([streams.TrainingStream({}, streams.in_turn(past[:30]))]))


def test_padding_changes_no_answer(asked):
    rows = stack(asked)
    mixer = fit(rows, steps=5)
    together = chances_of(mixer, rows)
    assert not rows.present.all()
    for (mixer_input, _), chances in zip(asked, together, strict=True):
        assert mixer.chances(mixer_input) == pytest.approx(chances[: len(mixer_input.candidates)], abs=1e-5)


def test_descent_lowers_the_cross_entropy(asked):
    rows = stack(asked)
    first, later = (
        -np.log((chances_of(descend(rows, steps), rows) * rows.answers).sum(axis=1)).mean()
        for steps in (1, 100)
    )
    assert later < first / 2


def test_mixers_fitted_on_a_folder_of_mailboxes_make_a_working_learner(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "SYNTHETIC_MAILBOXES", 2)
    monkeypatch.setattr(backlogs, "SYNTHETIC_BACKLOGS", 2)
    monkeypatch.setattr(backlogs, "LARGE_SYNTHETIC_BACKLOGS", 1)
    monkeypatch.setattr(backlogs, "LARGE", 40)
    left = [("INBOX", archive_message("lunch", "Sandwiches?", hours=9 * number)) for number in range(10)]
    write_enron(tmp_path / "mail/ann", filed_mail(40) + left)
    write_enron(tmp_path / "mail/bob", filed_mail(12) + left)
    monkeypatch.setattr(command, "STEPS", dict.fromkeys(command.STEPS, 40))
    file = Path(shutil.copy(WEIGHT_FILE, tmp_path / "mixers.npz"))

    def changed_by_refitting(*names):
        before = dict(np.load(file))
        command.refit(tmp_path / "mail", names, file)
        after = dict(np.load(file))
        assert after.keys() == before.keys()
        return {key.partition(".")[0] for key in before if not np.array_equal(before[key], after[key])}

    assert changed_by_refitting("where", "overlooked") == {"where", "overlooked"}
    assert changed_by_refitting("whether") == {"whether"}
    assert np.load(file)["whether.fitted on"].item().startswith("mail: 2 mailboxes")
    left = example_of(99, subject="lunch")
    learner = teach(Ensemble(file), [*stream(40), (left, UNFILED)])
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
