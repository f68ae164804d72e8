"""The window itself: tabs above the views, and the keys and the last outcome below them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar

from gnusmail.core.plain import plain
from gnusmail.desktop.actions import ActionResult
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.window.folders import FoldersView
from gnusmail.desktop.window.history import HistoryView
from gnusmail.desktop.window.theme import style_sheet
from gnusmail.desktop.window.tidy import TidyView
from gnusmail.desktop.window.view import View
from gnusmail.desktop.window.waiting import WaitingView
from gnusmail.desktop.window.widgets import STRETCH, button, column, key_cap, label, panel, row, shortcut
from gnusmail.views.history import PastMove

_REPORT_STAYS_MS = 10_000
_VIEWS_HINT = ("Ctrl+1–4", "views")


class ReviewWindow(QFrame):
    """The main window."""

    def __init__(self, view_model: ViewModel) -> None:
        super().__init__()
        self._view_model = view_model
        self._has_backlog = False
        self.waiting, self.history, self.folders, self.tidy = (
            WaitingView(view_model, self.open_tidy),
            HistoryView(view_model),
            FoldersView(view_model),
            TidyView(view_model),
        )
        self._views: tuple[View[Any], ...] = (self.waiting, self.history, self.folders, self.tidy)
        self._tabs, self._stack, self._hints = QTabBar(drawBase=False), QStackedWidget(), QStackedWidget()
        self._warning, self._remark = label(style="held", wraps=True), label(style="remark", wraps=True)
        self._failure, self._outcome = label(style="warning", wraps=True), label()
        self._older = button("Show all mail", self._toggle_backlog)
        self._pause = button("Pause", lambda: view_model.pause(not view_model.snapshot.is_paused))
        self._start = button("Start it", view_model.start_service)
        self._undo = button("Undo", lambda: self._undo_reported())
        self._undo_reported: Callable[[], object] = view_model.undo_last
        self._fading = QTimer(self, singleShot=True, interval=_REPORT_STAYS_MS)
        self._lay_out()
        self._connect()
        self._report(view_model.undo_last, ActionResult(""))

    def present(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        if not self.isVisible():
            self._tabs.setCurrentIndex(0)
            self._view_model.tidying.start_over()
            self.show()
            self._open_view(0)
            self.waiting.rows.choose_first()
        self.raise_()
        self.activateWindow()

    def refile(self, move: PastMove) -> None:
        """Opens at this move in History, asking for its new folder."""
        self.present()
        self._tabs.setCurrentIndex(self._views.index(self.history))
        self.history.refile(move)

    def open_tidy(self) -> None:
        self._tabs.setCurrentIndex(self._views.index(self.tidy))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ApplicationPaletteChange:
            self.setStyleSheet(style_sheet())
        elif event.type() == QEvent.Type.WindowActivate and not self._view_model.snapshot.is_running:
            self._view_model.refresh()  # without the service, nobody tells of what commands have done
        return super().event(event)

    def _lay_out(self) -> None:
        self.setObjectName("window")
        self.setWindowTitle("gnusmail review")
        self.setStyleSheet(style_sheet())
        self._tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for view, title in zip(self._views, ("Waiting", "History", "Folders", "Tidy"), strict=True):
            self._tabs.addTab(title)
            self._stack.addWidget(view)
            hints = (
                row(key_cap(keys), label(does, "hint"), gap=5) for keys, does in (*view.HINTS, _VIEWS_HINT)
            )
            self._hints.addWidget(panel("", row(*hints, STRETCH, gap=16)))
        self._outcome.setMinimumWidth(1)
        top = panel("top", row(self._tabs, STRETCH, self._older, self._pause, gap=4, margins=(8, 0)))
        self._told = panel("outcome", row(self._outcome, self._undo, STRETCH, margins=(18, 0)))
        bottom = panel("bottom", row(self._hints, margins=(18, 9)))
        warning = row(self._warning, self._start)
        warning.setStretch(0, 1)
        self._banner = panel("warning", warning)
        layout = column(top, self._banner, self._remark, self._stack, self._failure, self._told, bottom)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)
        em = self.fontMetrics().height()
        self.resize(min(70 * em, self.screen().availableSize().width()), 44 * em)

    def _connect(self) -> None:
        self._view_model.changed.connect(self._follow_snapshot)
        self._view_model.reported.connect(partial(self._report, self._view_model.undo_last))
        self._view_model.tidying.reported.connect(partial(self._report, self.tidy.undo))
        self._tabs.currentChanged.connect(self._open_view)
        self._fading.timeout.connect(self._told.hide)
        for index in range(len(self._views)):
            shortcut(self, f"Ctrl+{index + 1}", partial(self._tabs.setCurrentIndex, index))
        shortcut(self, "Ctrl+Z", lambda: self._views[self._tabs.currentIndex()].undo())
        shortcut(self, "Ctrl+W", self.close)

    def _open_view(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        self._hints.setCurrentIndex(index)
        self._older.setVisible(self._views[index] is self.waiting)
        self._follow_snapshot()
        if self._views[index] is self.history:
            self.history.rows.choose_first()
        self._views[index].setFocus()

    def _toggle_backlog(self) -> None:
        self._has_backlog = not self._has_backlog
        self._older.setText("Recent suggestions only" if self._has_backlog else "Show all mail")
        self._view_model.show_backlog(self._has_backlog)

    def _follow_snapshot(self) -> None:
        """Brings the view that is in sight up to date."""
        if not self.isVisible():
            return
        snapshot = self._view_model.snapshot
        self._tabs.setTabText(0, f"Waiting  {len(snapshot.waiting):,}" if snapshot.waiting else "Waiting")
        self._pause.setText("Resume" if snapshot.is_paused else "Pause")
        self._warning.setText("\n".join(map(plain, snapshot.warnings)))
        self._banner.setVisible(bool(snapshot.warnings))
        self._start.setVisible(snapshot.can_start_service)
        self._remark.setText("\n".join(map(plain, snapshot.remarks)))
        self._remark.setVisible(bool(snapshot.remarks))
        self._views[self._tabs.currentIndex()].follow_snapshot()

    def _report(self, undo: Callable[[], object], report: ActionResult) -> None:
        self._undo_reported = undo
        self._failure.setText("\n".join(map(plain, report.failure.args)).strip() if report.failure else "")
        self._failure.setVisible(bool(report.failure))
        self._outcome.setText(report.text)
        self._undo.setVisible(report.can_undo)
        self._told.setVisible(bool(report.text))
        self._fading.start()
        if report.restored:
            self.waiting.rows.choose(report.restored)
