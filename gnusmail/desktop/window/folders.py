"""The third view: each folder's track record, and its switch for automatic filing."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor, QKeyEvent

from gnusmail.desktop.actions import ActionResult
from gnusmail.desktop.icons import StatusIcon
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.window.canvas import Canvas
from gnusmail.desktop.window.rows import RowList
from gnusmail.desktop.window.view import View
from gnusmail.desktop.window.widgets import button, column, label, panel, row
from gnusmail.desktop.wording import truncate
from gnusmail.views.status import FolderStatus

_SWITCH_WIDTH = 72
_INTRO = (
    "A folder that is switched on files by itself once its record has earned that. Flagged mail never moves."
)


class _FolderRow(NamedTuple):
    account: str
    status: FolderStatus

    @property
    def key(self) -> tuple[str, str]:
        return self.account, self.status["name"]


class FoldersView(View[_FolderRow]):
    """The list of folders."""

    HINTS = (("Space", "switch automatic filing"), ("Shift+↓", "select more"))

    def __init__(self, view_model: ViewModel) -> None:
        rows = RowList[_FolderRow](
            lines=1,
            identify=lambda folder: folder.key,
            describe=lambda folder: (
                f"{folder.status['name']}. {_record(folder.status)}. {_state(folder.status)}"
            ),
            paint=self._paint,
            on_key=self._on_key,
        )
        switch_all = button("", self._toggle_all)
        intro = row(label(_INTRO, "muted", wraps=True), switch_all, margins=(18, 8))
        intro.setStretch(0, 1)
        super().__init__(view_model, rows, column(panel("intro", intro), rows))
        self._switch_all = switch_all
        self._asked: dict[tuple[str, str], bool] = {}  # switches move at once, before the service answers
        rows.setAccessibleName("Folders")
        rows.clicked.connect(self._on_click)
        view_model.reported.connect(self._on_answer)
        self._empty.set_content(
            StatusIcon.WAITING, "No folders yet", "The folders that gnusmail can file to are listed here."
        )

    def follow_snapshot(self) -> None:
        snapshot = self._view_model.snapshot
        self._switch_all.setText("Switch all off" if snapshot.is_automatic else "Switch all on")
        folders = (
            _FolderRow(account["name"], each) for account in snapshot.accounts for each in account["folders"]
        )
        self._list(sorted(folders, key=lambda folder: (folder.account, folder.status["name"].casefold())))

    def _on_key(self, event: QKeyEvent) -> bool:
        is_switch = event.key() == Qt.Key.Key_Space and not event.modifiers()
        if is_switch and not event.isAutoRepeat():
            self._switch()
        return is_switch

    def _on_click(self) -> None:
        viewport = self.rows.viewport()
        if viewport.mapFromGlobal(QCursor.pos()).x() > viewport.width() - _SWITCH_WIDTH:
            self._switch()

    def _switch(self) -> None:
        chosen = self.rows.chosen()
        on = not all(map(self._is_on, chosen))
        for folder in chosen:
            self._asked[folder.key] = on
            self._view_model.switch(on, *folder.key)
        self.rows.viewport().update()

    def _toggle_all(self) -> None:
        was_on = self._view_model.snapshot.is_automatic
        self._view_model.switch(False)  # which also clears each folder's own switch
        if not was_on:
            self._view_model.switch(True)

    def _on_answer(self, report: ActionResult) -> None:
        for folder in self.rows.items:
            if report.failure or self._is_on(folder) == folder.status["switched_on"]:
                self._asked.pop(folder.key, None)
        self.rows.viewport().update()

    def _is_on(self, folder: _FolderRow) -> bool:
        return self._asked.get(folder.key, folder.status["switched_on"])

    def _paint(self, canvas: Canvas, folder: _FolderRow) -> None:
        status, colours = folder.status, canvas.colours
        canvas.switch(0, is_on=self._is_on(folder))
        canvas.note(0, _state(status), colours.accent if status["automatic"] else colours.muted, width=7.5)
        canvas.meter(0, status["correct"] / max(status["suggested"], 1), width=6)
        canvas.note(0, _record(status), colours.text if status["suggested"] else colours.muted, width=10)
        canvas.note(0, f"{status['learned']:,} learned", colours.muted, width=7)
        canvas.note(0, truncate(self._account_of(folder.account), 24), colours.muted)
        canvas.fill(0, truncate(status["name"]), colours.text, bold=True)


def _record(folder: FolderStatus) -> str:
    return (
        f"right {folder['correct']:,} of {folder['suggested']:,} times"
        if folder["suggested"]
        else "no record yet"
    )


def _state(folder: FolderStatus) -> str:
    return (
        "Automatic" if folder["automatic"] else "Not yet earned" if folder["switched_on"] else "Suggests only"
    )
