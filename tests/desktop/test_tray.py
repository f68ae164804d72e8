"""The tray's icon and menu."""

import os
import signal

import pytest
from PySide6.QtWidgets import QMenu

from gnusmail.desktop.icons import StatusIcon, icon
from gnusmail.desktop.tray import Tray
from tests.support.product import arrive, message_id, with_filed_mail
from tests.support.view_models import outcome_of, until, view_model_at, wait_for_snapshot


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return with_filed_mail(tmp_path, maildir, synced=False)


def tray_for(view_model):
    tray = Tray(view_model, print)
    view_model.changed.emit()
    return tray


def shows(tray, sign, number=0):
    return tray.icon().pixmap(22).toImage() == icon(sign, number).pixmap(22).toImage()


def entry(menu, start):
    return next(action for action in menu.actions() if action.text().startswith(start))


def test_the_icon_follows_the_service_through_a_crash_and_a_restart(gnusmail, maildir):
    with view_model_at(gnusmail.home) as view_model:
        tray = tray_for(view_model)
        assert shows(tray, StatusIcon.STOPPED)
        assert entry(tray.contextMenu(), "The service is not running")
        with gnusmail.running() as service:
            until(lambda: shows(tray, StatusIcon.CLEAR))
            service.kill()
            service.wait()
        until(lambda: shows(tray, StatusIcon.STOPPED))
        with gnusmail.running():
            arrive(maildir, "bills")
            until(lambda: shows(tray, StatusIcon.WAITING, 1))
            gnusmail("pause")
            until(lambda: shows(tray, StatusIcon.PAUSED))
            gnusmail.configure("not toml")
            gnusmail.attempt("resume")
            view_model.refresh()
            until(lambda: shows(tray, StatusIcon.ERROR))


def test_the_icon_appears_beside_a_suspended_service_and_recovers(gnusmail, monkeypatch):
    with gnusmail.running() as service:
        service.send_signal(signal.SIGSTOP)
        os.waitpid(service.pid, os.WUNTRACED)
        monkeypatch.setattr("gnusmail.daemon.ipc._ANSWER_TIMEOUT", 0.01)
        with view_model_at(gnusmail.home) as view_model:
            tray = tray_for(view_model)
            assert shows(tray, StatusIcon.ERROR)
            monkeypatch.undo()
            service.send_signal(signal.SIGCONT)
            until(lambda: shows(tray, StatusIcon.CLEAR))


def test_the_menu_files_undoes_pauses_and_switches(gnusmail, maildir):
    raw = arrive(maildir, "bills", sender="R&D <desk@bills.example>", subject="invoice\tpayment")
    gnusmail.catch_up()
    with view_model_at(gnusmail.home) as view_model:
        tray = tray_for(view_model)
        menu = tray.contextMenu()
        submenu = menu.findChildren(QMenu)[-1]
        assert submenu.title() == "R&&D: invoice payment"
        outcome_of(view_model, entry(submenu, "File in Bills").trigger)
        assert maildir.where(raw) == ["Bills"]
        wait_for_snapshot(view_model)
        outcome_of(view_model, entry(menu, "Undo “invoice payment” to Bills").trigger)
        assert maildir.where(raw) == ["INBOX"]
        for is_on in (True, False):
            for switch in ("Pause", "File automatically"):
                outcome_of(view_model, entry(menu, switch).trigger)
                assert entry(menu, switch).isChecked() == is_on
            assert gnusmail.json("status")["paused"] == bool(gnusmail.account()["auto"]) == is_on


def test_undo_passes_over_a_move_that_the_user_has_corrected(gnusmail, maildir):
    earlier, corrected = (arrive(maildir, "bills", subject=subject) for subject in ("earlier", "corrected"))
    for raw in (earlier, corrected):
        gnusmail("accept", message_id(raw), "--folder", "Bills")
    maildir.move(corrected, "Bills", "Travel")
    gnusmail.catch_up()
    with view_model_at(gnusmail.home) as view_model:
        tray = tray_for(view_model)
        assert entry(tray.contextMenu(), "Undo").text() == "Undo “earlier” to Bills"
