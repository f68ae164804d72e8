"""After a change of the feature version, mail is read again and nothing that was learned is lost."""

from collections import Counter
from contextlib import closing

import pytest

from gnusmail.engine.engine import Engine
from gnusmail.engine.model import rebuilding
from gnusmail.engine.sync import refetching
from gnusmail.learning.ensemble import Ensemble
from gnusmail.mail.mailboxes import open_mailbox
from gnusmail.storage.settings import load_settings
from gnusmail.storage.state import State
from tests.support.product import Gnusmail, arrive, fill_folders, message_id

WITHOUT_BODY = "filters.body = false"


@pytest.fixture
def gnusmail(tmp_path):
    return Gnusmail(tmp_path / "home")


@pytest.fixture
def filed(gnusmail, maildir):
    filed = fill_folders(maildir, 6)
    gnusmail.add(maildir).catch_up()
    return filed


def query(gnusmail, sql):
    with State.own(gnusmail.home, "test") as state, state.db:
        return state.db.execute(sql).fetchall()


def examples(gnusmail):
    return dict(query(gnusmail, "SELECT id, packed FROM messages JOIN examples ON message = number"))


def steps(gnusmail):
    """Yields the engine after each step of a catch-up."""
    settings = load_settings(gnusmail.home)
    account = settings.account(None)
    with State.own(gnusmail.home, "test") as state, closing(open_mailbox(account)) as mailbox:
        engine = Engine(state, mailbox, account, settings)
        engine.poll()
        while engine.step():
            yield engine


def test_present_mail_gets_new_features_and_deleted_mail_keeps_its_own(gnusmail, program, tmp_path):
    filed = fill_folders(program, 4)
    accepted = arrive(program, "travel")
    gnusmail.add(program).catch_up()
    gnusmail("accept", message_id(accepted))
    program.delete(filed["Bills"][0], "Bills")
    gnusmail.catch_up()
    old, status, outcomes = examples(gnusmail), gnusmail.account(), query(gnusmail, "SELECT * FROM outcomes")

    gnusmail.configure(WITHOUT_BODY)
    gnusmail.catch_up()
    fresh = Gnusmail(tmp_path / "fresh").add(program)
    fresh.configure(WITHOUT_BODY)
    fresh.catch_up()
    assert len(examples(fresh).items() - old.items()) == len(old) - 1
    assert examples(gnusmail) == old | examples(fresh)
    assert (gnusmail.account(), query(gnusmail, "SELECT * FROM outcomes")) == (status, outcomes)
    gnusmail("undo")
    assert program.where(accepted) == ["INBOX"]


@pytest.mark.usefixtures("filed")
def test_a_wrongly_stored_sender_is_mended_before_a_rule_can_move_the_message(gnusmail, maildir):
    gnusmail.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
    gnusmail("auto", "on", "--when", "read", "--after", "0")
    real, forged = arrive(maildir, "travel"), arrive(maildir, "garden", sender="x@evil.example")
    gnusmail.catch_up()
    query(gnusmail, "UPDATE messages SET sender_address = 'desk@travel.example' WHERE waiting")
    query(gnusmail, "UPDATE examples SET version = 0")
    query(gnusmail, "DELETE FROM predictions")
    for raw in (real, forged):
        maildir.flag(raw, "INBOX", "S")
    gnusmail.catch_up()
    assert (maildir.where(real), maildir.where(forged)) == (["Travel"], ["INBOX"])
    assert gnusmail.suggestion(forged)["from"] == "x@evil.example"


@pytest.mark.usefixtures("filed")
def test_it_goes_on_from_where_it_was_stopped(gnusmail, monkeypatch):
    monkeypatch.setattr(refetching, "_BATCH", 5)
    gnusmail.configure(WITHOUT_BODY)
    with closing(steps(gnusmail)) as first_run:
        next(engine for engine in first_run if engine._recorder.refetched == 10)
    assert max(engine._recorder.refetched for engine in steps(gnusmail)) == 8
    assert not query(gnusmail, "SELECT 1 FROM examples WHERE replacement IS NOT NULL")


def test_corrections_made_meanwhile_take_back_what_was_learned(gnusmail, maildir, filed, monkeypatch):
    """Each model may unlearn only features that it holds, and the last must hold just the final lessons."""
    held = {}

    def recording(method, change):
        def record(learner, example, label):
            lessons = held.setdefault(learner, Counter())
            lessons[example.pack(), label] += change
            assert min(lessons.values()) >= 0
            method(learner, example, label)

        return record

    def restore(learner, arrays, method=Ensemble.restore):
        held[learner] = saved[-1].copy()
        method(learner, arrays)

    def dump(learner, method=Ensemble.dump):
        saved.append(held[learner].copy())
        return method(learner)

    def lessons():
        return Counter(query(gnusmail, "SELECT packed, label FROM lessons JOIN examples USING (message)"))

    saved = [lessons()]
    monkeypatch.setattr(Ensemble, "learn", recording(Ensemble.learn, 1))
    monkeypatch.setattr(Ensemble, "unlearn", recording(Ensemble.unlearn, -1))
    monkeypatch.setattr(Ensemble, "restore", restore)
    monkeypatch.setattr(Ensemble, "dump", dump)
    monkeypatch.setattr(refetching, "_BATCH", 6)
    monkeypatch.setattr(rebuilding, "_BATCH", 6)
    gnusmail.configure(WITHOUT_BODY)
    moments = set()
    for engine in steps(gnusmail):
        moment = engine._recorder.refetched, engine._rebuilder.progress
        if moment not in moments:
            moments.add(moment)
            if len(moments) <= 6:
                maildir.move(filed["Travel"].pop(), "Travel", "Bills")
                news = arrive(maildir, "alpha", 100 + len(moments))
                engine.notify()
        last = engine.model().learner
    assert any(progress for _, progress in list(moments))
    assert not saved[0] & lessons()
    assert +held[last] == lessons()
    assert gnusmail.learned() == {"Bills": 12, "Projects/Alpha": 6, "Travel": 0}
    assert gnusmail.suggestion(news)["folders"][0]["name"] == "Projects/Alpha"
