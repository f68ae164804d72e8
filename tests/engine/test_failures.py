"""Whatever one message or folder does, the rest go on, and `status` names it until it is over."""

import pytest

from gnusmail.core.errors import RefusedError, UnreachableError
from gnusmail.daemon.session import AccountSession
from gnusmail.engine.sync import recording
from gnusmail.learning.ensemble import Ensemble
from gnusmail.mail.maildir.mailbox import MaildirMailbox
from gnusmail.storage.settings import load_settings
from tests.support.product import arrive, fill_folders, with_filed_mail


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return with_filed_mail(tmp_path, maildir, each=3, synced=False)


def sabotage(patch, owner, name, applies, error):
    """Makes a function raise for some arguments. Gives the list of the calls that failed."""
    original, failed = getattr(owner, name), []

    def faulty(*arguments, **options):
        if applies(*arguments):
            failed.append(arguments)
            raise error
        return original(*arguments, **options)

    patch.setattr(owner, name, faulty)
    return failed


@pytest.mark.parametrize("error", [MemoryError(), RecursionError(), ValueError("private words")])
def test_a_message_that_cannot_be_read_stops_no_other(gnusmail, maildir, monkeypatch, error):
    before, bad, after = (arrive(maildir, "travel", number) for number in (11, 12, 13))
    with monkeypatch.context() as patch:
        sabotage(patch, recording, "parse_unguarded", lambda raw, *_: raw == bad, error)
        gnusmail.catch_up()
    assert [bool(gnusmail.suggestion(raw)) for raw in (before, bad, after)] == [True, False, True]
    (failure,) = gnusmail.account()["failures"]
    assert gnusmail.account()["synced"]
    assert f'message {failure["key"]} in "INBOX"' in gnusmail("status")
    assert "private" not in gnusmail("status")
    gnusmail.catch_up()
    assert gnusmail.suggestion(bad)
    assert not gnusmail.account()["failures"]


def test_old_mail_that_failed_is_learned_later_or_forgotten_when_it_goes(gnusmail, maildir, monkeypatch):
    later, deleted = bad = fill_folders(maildir, 2, {"Garden": "garden"})["Garden"]
    with monkeypatch.context() as patch:
        sabotage(patch, recording, "parse_unguarded", lambda raw, *_: raw in bad, ValueError())
        gnusmail.catch_up()
        maildir.delete(deleted, "Garden")
        gnusmail.catch_up()
    assert len(gnusmail.account()["failures"]) == 1
    gnusmail.catch_up()
    assert (gnusmail.learned()["Garden"], gnusmail.account()["failures"]) == (1, [])
    assert maildir.where(later) == ["Garden"]


def test_a_message_that_cannot_be_predicted_stops_no_other(gnusmail, maildir, monkeypatch):
    gnusmail.catch_up()
    mail = [arrive(maildir, "travel", number) for number in (11, 12)]
    with monkeypatch.context() as patch:
        sabotage(patch, Ensemble, "predict_later", lambda _, example: example.key == 10, FloatingPointError())
        gnusmail.catch_up()
    assert sum(bool(gnusmail.suggestion(raw)) for raw in mail) == 1
    (failure,) = gnusmail.account()["failures"]
    assert f"message {failure['message']}" in gnusmail("status")
    gnusmail.catch_up()
    assert all(map(gnusmail.suggestion, mail))
    assert not gnusmail.account()["failures"]


@pytest.mark.parametrize("error", [RefusedError("No.", ""), UnreachableError("Cut.", ""), KeyError()])
def test_a_folder_that_cannot_be_listed_is_named_and_not_tried_at_every_look(gnusmail, monkeypatch, error):
    settings = load_settings(gnusmail.home)
    session = AccountSession(gnusmail.home, settings.account("test"), settings)
    with monkeypatch.context() as patch:
        failed = sabotage(patch, MaildirMailbox, "changes", lambda _, folder, __: folder == "Bills", error)
        for _ in range(10):
            session.perform("catch_up", {})
        session.close_state()
    assert 2 <= len(failed) <= 4
    assert gnusmail.learned() == {"Travel": 3, "Bills": 0, "Projects/Alpha": 3}
    assert not gnusmail.account()["synced"]
    assert 'the folder "Bills"' in gnusmail("status")
    gnusmail.catch_up()
    assert (gnusmail.learned()["Bills"], gnusmail.account()["failures"]) == (3, [])


def test_an_account_of_which_nothing_could_be_read_is_not_called_synced(gnusmail, monkeypatch):
    sabotage(monkeypatch, recording, "parse_unguarded", lambda *_: True, ValueError())
    gnusmail.catch_up()
    assert not gnusmail.account()["synced"]
    assert "4 more" in gnusmail("status")
