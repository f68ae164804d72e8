"""`learner = "NAME"` in an account's table."""

import math
import shutil
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from gnusmail.core.errors import GnusmailError
from gnusmail.core.learner import UNFILED, Prediction
from gnusmail.daemon.accounts import add_account
from gnusmail.engine.model.account_learner import check_learner, dump_format
from gnusmail.engine.model.adapted_learner import AdaptedLearner
from gnusmail.storage.settings_editing import update_account
from gnusmail.storage.state import State
from tests.support.mail_programs import MaildirProgram
from tests.support.product import Gnusmail, arrive, fill_folders


class Tally:
    """Ranks labels by how often it has learned them, and takes kept mail for one more folder."""

    def __init__(self):
        self.counts = Counter()

    def predict(self, example):
        return Prediction(
            tuple((label, n / self.counts.total()) for label, n in (+self.counts).most_common())
        )

    def learn(self, example, label):
        self.counts[label] += 1

    def unlearn(self, example, label):
        self.counts[label] -= 1

    def dump(self):
        return {"counts": np.array(list(self.counts.items()))}

    def restore(self, arrays):
        self.counts = Counter(dict(arrays["counts"].tolist()))


class Forgetful(Tally):
    def restore(self, arrays):
        pass


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Installs this file's learners as a third party's package, and gives its directory."""
    (package := tmp_path / "site" / "tally-1.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Name: tally\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        f"[gnusmail.learners]\ntally = {__name__}:Tally\nforgetful = {__name__}:Forgetful\n"
    )
    monkeypatch.syspath_prepend(package.parent)
    yield package
    dump_format.cache_clear()


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return Gnusmail(tmp_path / "home").add(maildir)


def choose(gnusmail, name):
    update_account(gnusmail.home, "test", lambda account: replace(account, learner=name))


def outcomes(gnusmail):
    with State.read(gnusmail.home, "test") as state:
        return [outcome.prediction for outcome in state.outcomes.newest()]


def test_abc_dynf_suggests_explains_tidies_undoes_and_files(gnusmail, maildir):
    fill_folders(maildir, each=50)
    choose(gnusmail, "abc-dynf")
    waiting = arrive(maildir, "bills")
    gnusmail.catch_up()
    suggestion = gnusmail.suggestion(waiting)
    assert suggestion["folders"][0]["name"] == "Bills"
    assert "telling words" in gnusmail("explain", suggestion["id"])
    (pile,) = gnusmail.json("tidy")
    gnusmail("tidy", "accept", pile["id"])
    assert gnusmail.json("history")[0]["now_in"] == "Bills"
    gnusmail("undo")
    gnusmail("auto", "on", "--when", "arrival")
    time.sleep(0.1)
    arrive(maildir, "travel", 1001)
    gnusmail.catch_up()
    assert [move["now_in"] for move in gnusmail.json("history", "--automatic")] == ["Travel"]


def test_a_change_of_learner_has_its_own_track_record_and_loses_nothing(gnusmail, maildir, plugin):
    fill_folders(maildir, each=30)
    gnusmail.catch_up()
    gnusmail("auto", "on", "--when", "arrival")
    learned, record = gnusmail.learned(), outcomes(gnusmail)
    assert all(folder["automatic"] for folder in gnusmail.account()["folders"])

    choose(gnusmail, "tally")
    waiting = arrive(maildir, "travel")
    gnusmail.catch_up()
    assert gnusmail.json("history") == []
    assert not any(folder["automatic"] for folder in gnusmail.account()["folders"])
    assert "gives no reasons" in gnusmail("explain", gnusmail.suggestion(waiting)["id"])

    choose(gnusmail, "default")
    gnusmail.catch_up()
    assert (gnusmail.learned(), outcomes(gnusmail)) == (learned, record)
    assert gnusmail.suggestion(waiting)["folders"][0]["name"] == "Travel"
    assert gnusmail.json("history") == []  # what one learner held back, the next does not release


def test_neither_kept_mail_nor_a_deleted_folder_is_suggested(gnusmail, maildir, plugin):
    fill_folders(maildir, each=2)
    choose(gnusmail, "tally")
    *kept, waiting = (arrive(maildir, "alpha", number) for number in range(100, 105))
    gnusmail.catch_up()
    for raw in kept:
        gnusmail("dismiss", gnusmail.suggestion(raw)["id"])
    maildir.delete_folder("Bills")
    gnusmail.catch_up()
    explained = gnusmail.json("explain", gnusmail.suggestion(waiting)["id"])
    assert {folder["name"] for folder in explained["folders"]} == {"Travel", "Projects/Alpha"}
    assert explained["filed"] < 0.9


@pytest.mark.parametrize(("name", "says"), [("abc-dnyf", 'mean "abc-dynf"'), ("nnge", "cannot save itself")])
def test_an_unfit_learner_fails_only_its_account(gnusmail, maildir, tmp_path, name, says):
    fill_folders(maildir, each=2)
    fill_folders(other := MaildirProgram(tmp_path / "Other"), each=2)
    add_account(gnusmail.home, replace(other.account, name="other"))
    choose(gnusmail, name)
    ran = gnusmail.attempt("run", "--once")
    assert ran.status == 1
    assert says in " ".join(ran.err.split())
    assert [account["synced"] for account in gnusmail.json("status")["accounts"]] == [False, True]
    assert "PROBLEM" in next(
        line for line in gnusmail.attempt("doctor").out.splitlines() if "learner" in line
    )


def test_a_learner_whose_package_is_gone_can_be_left(gnusmail, maildir, plugin):
    fill_folders(maildir, each=2)
    choose(gnusmail, "tally")
    waiting = arrive(maildir, "travel")
    gnusmail.catch_up()
    shutil.rmtree(plugin)
    assert "no learner called" in gnusmail.attempt("run", "--once").err
    choose(gnusmail, "default")
    gnusmail.catch_up()
    assert gnusmail.suggestion(waiting)["folders"][0]["name"] == "Travel"


@pytest.mark.parametrize("name", ["forgetful", "oza-bag:abc-dynf"])
def test_a_learner_that_does_not_come_back_from_its_dump_is_refused(plugin, name):
    with pytest.raises(GnusmailError, match="cannot save itself"):
        check_learner(name)


@pytest.mark.parametrize("name", ["abc-dynf-00", "abc-dynf-01", "abc-dynf-10", "abc-dynf-stfsidf"])
def test_every_form_of_abc_dynf_is_fit(name):
    check_learner(name)


def adapted(*ranking):
    inner = Tally()
    inner.predict = lambda example: Prediction(ranking)
    learner = AdaptedLearner(inner)
    for label in (1, 2):
        learner.offer_folder(label, offered=True)
    return learner.predict(None)


def test_scores_become_chances_and_kept_mail_becomes_the_chance_of_staying():
    assert adapted((UNFILED, 4), (2, 1), (1, 3)) == Prediction(((1, 0.75), (2, 0.25)), filed=0.5)
    assert adapted((UNFILED, 1.0), (1, 0.0)) == Prediction((), filed=0)
    with pytest.raises(ValueError, match="not a number"):
        adapted((1, math.nan))
