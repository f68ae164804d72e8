"""Which news becomes a notification, with the real service on a real Maildir."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from PySide6.QtTest import QTest

from gnusmail.desktop import announcer
from gnusmail.desktop.notices import Notices
from gnusmail.desktop.notifier import Notice, PlainNotifier
from tests.support.product import Gnusmail, arrive, eventually, fill_folders
from tests.support.view_models import outcome_of, serving, until, view_model_at, wait_for_snapshot

pytestmark = pytest.mark.usefixtures("midday")


class Board:
    """Stands in for the screen."""

    def __init__(self):
        self.ever, self.showing = [], []

    def show(self, notice):
        self.ever.append(notice)
        self.showing.append(notice)

    def withdraw(self, notice):
        self.showing.remove(notice)


@pytest.fixture
def gnusmail(tmp_path, maildir, monkeypatch):
    monkeypatch.setattr(announcer, "BATCH_WINDOW", 0.01)
    monkeypatch.setattr(announcer, "BURST_GAP", 0.05)
    fill_folders(maildir, 15)
    arrive(maildir, "bills", 500)  # the first sync finds it, and must not announce it
    return Gnusmail(tmp_path / "home").add(maildir)


@contextmanager
def announcing(gnusmail):
    with view_model_at(gnusmail.home) as view_model:
        board = Board()
        board.announcer = announcer.Announcer(
            view_model, board, Notices(view_model, print), gnusmail.root / "memory"
        )
        view_model.changed.emit()
        yield view_model, board


@pytest.fixture
def watching(gnusmail):
    with serving(gnusmail.home), announcing(gnusmail) as (view_model, board):
        yield view_model, board


def press(view_model, notice, button):
    return outcome_of(view_model, dict(notice.buttons)[button])


def wait_for_notice_of(view_model, deliver):
    """Delivers mail, and waits until any notice for it would be showing."""
    news = []
    view_model.arrived.connect(lambda keys: news.append(keys))
    deliver()
    until(lambda: news)
    QTest.qWait(100)


def test_buttons_file_to_a_likely_folder_or_leave(watching, gnusmail, maildir):
    view_model, board = watching
    for place, label in enumerate(("Travel", "Leave")):
        raw = arrive(maildir, "travel", 1000 + place, subject=f"flight hotel booking {place}")
        (notice,) = until(lambda: board.showing)
        assert notice.body.startswith(f"flight hotel booking {place}\nFile in Travel?")
        assert [name for name, _ in notice.buttons] == ["Travel", "Leave"]
        press(view_model, notice, label)
        assert maildir.where(raw) == ["INBOX" if label == "Leave" else label]
        assert not gnusmail.suggestion(raw)
        assert not board.showing
    assert len(board.ever) == 2


def test_a_notice_goes_once_its_message_is_filed_elsewhere(watching, maildir):
    _, board = watching
    raw = arrive(maildir, "travel")
    until(lambda: board.showing)
    maildir.move(raw, "INBOX", "Travel")
    until(lambda: not board.showing)
    assert len(board.ever) == 1


def test_a_burst_ends_as_one_summary(watching, maildir):
    _, board = watching
    arrive(maildir, "bills")
    until(lambda: board.showing)
    for number in range(9):
        arrive(maildir, "travel", 2000 + number)
    until(lambda: [notice.title for notice in board.showing] == ["10 new messages to file"])
    assert board.showing[0].body == "Travel (9), Bills (1)"


def test_an_automatic_move_offers_undo(watching, gnusmail, maildir):
    view_model, board = watching
    gnusmail("auto", "on", "--when", "arrival", "--precision", "0.6")
    raw = arrive(maildir, "travel")
    (notice,) = until(lambda: board.showing)
    assert (notice.title, maildir.where(raw)) == ("Filed in Travel", ["Travel"])
    press(view_model, notice, "Undo")
    assert (board.showing, maildir.where(raw)) == ([], ["INBOX"])


def test_an_automatic_move_is_corrected_from_its_notice(watching, gnusmail, maildir):
    view_model, board = watching
    gnusmail("auto", "on", "--when", "arrival", "--precision", "0.6")
    raw = arrive(maildir, "travel")
    (notice,) = until(lambda: board.showing)
    other = view_model.snapshot.history[0]["runner_up"]
    press(view_model, notice, f"Move to {other}")
    assert (board.showing, maildir.where(raw)) == ([], [other])


@pytest.mark.parametrize("setting", ['mode = "off"', 'mode = "digest"', None])
def test_settings_and_pause_keep_it_quiet(watching, gnusmail, maildir, setting):
    view_model, board = watching
    if setting:
        gnusmail.configure(f"notifications.{setting}")
    else:
        gnusmail("pause")
    wait_for_notice_of(view_model, lambda: arrive(maildir, "travel"))
    assert not board.ever


def test_mail_below_the_floor_is_not_announced(watching, gnusmail, maildir):
    view_model, board = watching
    gnusmail.configure("notifications.floor = 1.0")
    wait_for_notice_of(view_model, lambda: arrive(maildir, "travel"))
    assert (len(view_model.snapshot.waiting), board.ever) == (2, [])


def test_subjects_can_be_hidden(watching, gnusmail, maildir):
    view_model, board = watching
    gnusmail.configure("notifications.hide_subjects = true")
    wait_for_notice_of(view_model, lambda: arrive(maildir, "travel", subject="secret flight hotel booking"))
    (notice,) = until(lambda: board.showing)
    assert "secret" not in notice.title + notice.body


def test_the_digest_comes_once_a_day_whatever_restarts(gnusmail):
    gnusmail.configure('notifications.mode = "digest"')
    gnusmail.catch_up()
    (gnusmail.root / "memory").write_text("[General]\ndigest=2001-01-01\n")
    for expected in (["1 message to file"], []):
        with announcing(gnusmail) as (_, board):
            assert [notice.title for notice in board.ever] == expected


def test_an_error_is_announced_only_if_it_lasts_and_then_once(
    watching, gnusmail, maildir, tmp_path, monkeypatch
):
    view_model, board = watching

    @contextmanager
    def mailbox_away():
        (tmp_path / "Maildir").rename(tmp_path / "away")
        gnusmail.client.wake()
        until(lambda: view_model.snapshot.errors)
        yield
        (tmp_path / "away").rename(tmp_path / "Maildir")
        gnusmail.client.wake()
        until(lambda: not view_model.snapshot.errors)

    monkeypatch.setattr(announcer, "ERROR_DELAY", 600)
    with mailbox_away():
        QTest.qWait(100)
    assert not board.ever

    monkeypatch.setattr(announcer, "ERROR_DELAY", 0.05)
    with mailbox_away():
        until(lambda: board.showing)
        with announcing(gnusmail) as (restarted, second_board):
            QTest.qWait(150)
            wait_for_snapshot(restarted)
            assert not second_board.ever
    assert [notice.title for notice in board.ever] == [f"Trouble with {maildir.account.name}"]
    assert not board.showing


def test_a_plain_notice_passes_its_words_as_arguments(tmp_path, monkeypatch):
    script = tmp_path / "osascript"
    script.write_text(
        f'#!/bin/sh\nprintf "%s\\n" "$3" "$4" "$5" > {tmp_path}/draft\nmv {tmp_path}/draft {tmp_path}/said\n'
    )
    script.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    PlainNotifier().show(Notice("-e", '" & beep & "'))
    eventually((tmp_path / "said").exists)
    assert (tmp_path / "said").read_text().splitlines() == ["--", "-e", '" & beep & "']


def test_what_qt_is_using_is_not_collected_on_another_thread(tmp_path, capfd):
    with view_model_at(Gnusmail(tmp_path).home) as view_model:
        held = [
            announcer.Announcer(view_model, Board(), Notices(view_model, print), tmp_path / "announced.ini")
        ]
        view_model.filed.emit([("test", "gone")])  # which starts a timer
        with ThreadPoolExecutor() as elsewhere:
            elsewhere.submit(lambda: (held.clear(), gc.collect()))
    assert "another thread" not in capfd.readouterr().err


def test_the_notice_of_a_held_message_says_why(watching, maildir):
    _, board = watching
    arrive(maildir, "travel", sender="Desk <desk@travel.example>", headers={"X-Spam-Flag": "YES"})
    (notice,) = until(lambda: board.showing)
    assert notice.title == "Desk <desk@travel.example>"
    assert "flagged it as spam" in notice.body
