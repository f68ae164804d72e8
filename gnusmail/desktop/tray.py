"""The tray icon and its menu."""

import sys
import textwrap
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from gnusmail.core.figures import count, percent
from gnusmail.desktop.icons import StatusIcon, icon
from gnusmail.desktop.snapshot import Snapshot, message_ref
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.wording import bidi_isolate, sender, subject, truncate
from gnusmail.views.history import stands
from gnusmail.views.suggestion_wording import offered
from gnusmail.views.suggestions import SuggestionView

_NEWEST = 5


def tray_status(snapshot: Snapshot) -> tuple[StatusIcon, str]:
    """The icon for the status, and the same in words."""
    waiting = f"{count(len(snapshot.waiting), 'message')} to file" if snapshot.waiting else "Nothing to file"
    if snapshot.problem or (snapshot.is_running and snapshot.errors):
        return StatusIcon.ERROR, "Needs your attention"
    if not snapshot.is_running:
        return StatusIcon.STOPPED, "Not running"
    if snapshot.is_paused:
        return StatusIcon.PAUSED, f"Paused · {waiting}"
    if not snapshot.is_synced:
        return StatusIcon.CLEAR, "Learning your folders…"
    return StatusIcon.WAITING if snapshot.waiting else StatusIcon.CLEAR, waiting


class Tray(QSystemTrayIcon):
    """The tray icon, which shows the status and offers a menu."""

    def __init__(self, view_model: ViewModel, open_window: Callable[[], object]) -> None:
        super().__init__(view_model)
        self._view_model = view_model
        self._open_window = open_window
        self._menu = QMenu()
        self._menu.aboutToShow.connect(self._fill_menu)
        self.setContextMenu(self._menu)
        self.activated.connect(self._on_activated)
        view_model.changed.connect(self._update)

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        is_click = reason in (self.ActivationReason.Trigger, self.ActivationReason.DoubleClick)
        if is_click and sys.platform != "darwin":  # where every click opens the menu
            self._open_window()

    def _update(self) -> None:
        snapshot = self._view_model.snapshot
        status_icon, words = tray_status(snapshot)
        if (tip := f"gnusmail: {words}") != self.toolTip():
            self.setIcon(icon(status_icon, len(snapshot.waiting) if status_icon is StatusIcon.WAITING else 0))
            self.setToolTip(tip)
        if not self._menu.isVisible():  # or an entry could shift under the pointer
            self._fill_menu()
        self.show()

    def _fill_menu(self) -> None:
        view_model, snapshot, menu = self._view_model, self._view_model.snapshot, self._menu
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        _add(menu, tray_status(snapshot)[1])
        for warning in snapshot.warnings:
            for line in textwrap.wrap(truncate(warning, 300), 56):
                _add(menu, line, self._open_window)
        if snapshot.can_start_service:
            _add(menu, "Start the service", view_model.start_service)
        _add_line(menu)
        for message in snapshot.waiting[:_NEWEST]:
            self._add_message(message)
        _add_line(menu)
        _add(menu, "Review…", self._open_window)
        if last := next((move for move in snapshot.history if stands(move)), None):
            move = f"“{bidi_isolate(subject(last), 28)}” to {bidi_isolate(last['folder'], 20)}"
            _add(menu, f"Undo {move}", partial(view_model.undo_moves, [last]))
        else:
            _add(menu, "Undo")
        _add_line(menu)
        _add_switch(menu, "Pause", snapshot.is_paused, view_model.pause)
        _add_switch(menu, "File automatically", snapshot.is_automatic, view_model.switch)
        _add_line(menu)
        _add(menu, "Quit the tray", QApplication.quit)

    def _add_message(self, message: SuggestionView) -> None:
        submenu = QMenu(
            _literal(f"{bidi_isolate(sender(message), 22)}: {bidi_isolate(subject(message), 36)}"), self._menu
        )
        self._menu.addMenu(submenu)
        for choice in offered(message):
            file = partial(self._view_model.file, {message_ref(message): choice["name"]})
            _add(submenu, f"File in {bidi_isolate(choice['name'])} ({percent(choice['probability'])})", file)
        _add_line(submenu)
        _add(submenu, "Leave in the inbox", partial(self._view_model.leave, [message_ref(message)]))


def _add(menu: QMenu, text: str, act: Callable[[], object] | None = None) -> QAction:
    # PySide never frees its wrapper for an action that Qt has made, so each is made here.
    menu.addAction(action := QAction(_literal(text), menu))
    action.setEnabled(bool(act))
    if act:
        action.triggered.connect(lambda: act())
    return action


def _add_line(menu: QMenu) -> None:
    _add(menu, "").setSeparator(True)


def _add_switch(menu: QMenu, text: str, is_on: bool, switch: Callable[[bool], object]) -> None:
    action = _add(menu, text, partial(switch, not is_on))
    action.setCheckable(True)
    action.setChecked(is_on)


def _literal(text: str) -> str:
    """Escapes ampersands, which in a menu would underline the next letter."""
    return text.replace("&", "&&")
