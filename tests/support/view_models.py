"""The desktop's parts within this process and off the screen, on a real mailbox."""

from contextlib import contextmanager
from threading import Thread

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication

from gnusmail.daemon.service import Service
from gnusmail.desktop.view_model import ViewModel
from tests.support.product import eventually


def until(condition):
    """Like `eventually`, while Qt gets on with its work."""
    return eventually(lambda: QApplication.processEvents() or condition())


@contextmanager
def serving(home):
    """The service on a thread, which is quicker to start than a process."""
    events = []
    service = Service(home, on_event=lambda event: events.append(event["event"]))
    thread = Thread(target=service.run, daemon=True)
    thread.start()
    try:
        eventually(lambda: "caught up" in events)
        yield
    finally:
        service.stop()
        thread.join()


@contextmanager
def view_model_at(home):
    if not QApplication.instance():
        QApplication(["gnusmail", "-platform", "offscreen"])
    view_model = ViewModel(home)
    until(lambda: view_model.snapshot.is_loaded)
    try:
        yield view_model
    finally:
        view_model.finish()
        view_model.blockSignals(True)
        for widget in QApplication.topLevelWidgets():
            widget.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait_for_snapshot(view_model):
    """Waits for a snapshot that is newer than this call."""
    is_read = []
    view_model.refresh(lambda: is_read.append(True))
    until(lambda: is_read)


def outcome_of(view_model, act):
    reports = []
    view_model.reported.connect(lambda report: reports.append(report))
    act()
    until(lambda: reports)
    return reports[0]
