"""Puts the desktop's parts together, and runs them until they are quit."""

import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache

from PySide6.QtCore import QSocketNotifier, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from gnusmail.desktop.actions import ActionResult
from gnusmail.desktop.autostart.entry import packaged
from gnusmail.desktop.instance import take_request
from gnusmail.desktop.tray import Tray
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.window.review_window import ReviewWindow
from gnusmail.storage.home import Home, make_private

_ICON = "gnusmail.svg"
_NO_TRAY = "This desktop shows no tray. Notifications still work, and so does: gnusmail tray --window"


def run_window(home: Home) -> int:
    with _view_model(home) as view_model:
        window = ReviewWindow(view_model)
        window.present()
        return QApplication.exec()


def run_tray(home: Home) -> int:
    from gnusmail.desktop.announcer import Announcer
    from gnusmail.desktop.notices import Notices
    from gnusmail.desktop.notifier import start_notifier

    def open_window() -> None:
        window().present()

    def answer_requests() -> None:
        if take_request(home, "window"):
            open_window()
        if take_request(home, "quit"):
            QApplication.exit(0)

    def tell_if_unseen(report: ActionResult) -> None:
        if report.failure and not QApplication.activeWindow():
            announcer.tell_failure(report.failure)

    with _view_model(home) as view_model:
        QApplication.setQuitOnLastWindowClosed(False)
        window = cache(lambda: ReviewWindow(view_model))
        notifier = start_notifier(packaged(_ICON), open_window)
        announcer = Announcer(
            view_model,
            notifier,
            Notices(view_model, open_window),
            make_private(home.state_dir / "announced.ini"),
        )
        tray = Tray(view_model, open_window)
        view_model.refile_wanted.connect(lambda move: window().refile(move))
        view_model.reported.connect(tell_if_unseen)
        view_model.folder_touched.connect(answer_requests)
        QTimer.singleShot(0, answer_requests)
        if not QSystemTrayIcon.isSystemTrayAvailable():
            print(_NO_TRAY, file=sys.stderr)
        with closing(notifier):
            status = QApplication.exec()
        tray.hide()
        return status


@contextmanager
def _view_model(home: Home) -> Iterator[ViewModel]:
    application = QApplication(["gnusmail"])
    application.setDesktopFileName("gnusmail")
    application.setWindowIcon(QIcon(str(packaged(_ICON))))
    view_model = ViewModel(home)
    with _quitting_on_signals():
        yield view_model
    view_model.finish()


@contextmanager
def _quitting_on_signals() -> Iterator[None]:
    """Quits on SIGINT or SIGTERM. Python runs no handler inside Qt's loop, so a socket wakes that."""
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        listener = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
        listener.activated.connect(lambda: QApplication.exit(0))
        earlier_socket = signal.set_wakeup_fd(writer.fileno())
        earlier = {
            number: signal.signal(number, lambda *_: None) for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            listener.setEnabled(False)
            signal.set_wakeup_fd(earlier_socket)
            for number, handler in earlier.items():
                signal.signal(number, handler)
