"""The third view: the tree of folders, each with its track record and its switch for automatic filing."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from gnusmail.core.figures import count
from gnusmail.desktop.actions import ActionResult
from gnusmail.desktop.folder_tree import FolderRef, TreeRow, tree_rows
from gnusmail.desktop.icons import StatusIcon
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.window.canvas import Canvas
from gnusmail.desktop.window.rows import RowList
from gnusmail.desktop.window.view import View
from gnusmail.desktop.window.widgets import (
    SHORTCUT_MODIFIERS,
    STRETCH,
    button,
    column,
    label,
    panel,
    row,
    shortcut,
)
from gnusmail.desktop.wording import bidi_isolate, truncate
from gnusmail.views.status import FolderStatus

_SWITCH_WIDTH = 72
_INTRO = (
    "A folder that is switched on files by itself once its record has earned that. Flagged mail never moves."
)


class FoldersView(View[TreeRow]):
    """The tree of folders, with a search above it and the selected folder's standing below."""

    HINTS = (("Space", "switch automatic filing"), ("← →", "close, open"), ("A–Z", "search"))

    def __init__(self, view_model: ViewModel) -> None:
        rows = RowList[TreeRow](
            lines=1,
            identify=lambda each: each.key,
            describe=_describe,
            paint=self._paint,
            on_key=self._on_key,
        )
        search = QLineEdit(placeholderText="Search folders", clearButtonEnabled=True)
        switch_all, why = button("", self._toggle_all), label(style="muted", wraps=True)
        head = panel("intro", row(search, STRETCH, switch_all, margins=(18, 8)))
        super().__init__(view_model, rows, column(head, rows, panel("why", row(why, margins=(18, 8)))))
        self._search, self._switch_all, self._why = search, switch_all, why
        self._closed: set[FolderRef] = set()
        self._asked: dict[FolderRef, bool] = {}  # switches move at once, before the service answers
        why.setMinimumHeight(2 * why.fontMetrics().lineSpacing())
        search.setAccessibleName("Search folders")
        search.setMinimumWidth(20 * search.fontMetrics().height())
        search.textChanged.connect(self._on_search)
        shortcut(search, "Esc", self._end_search)
        shortcut(search, "Ctrl+F", search.setFocus)
        rows.setAccessibleName("Folders")
        rows.clicked.connect(self._on_click)
        rows.moved.connect(self._say_why)
        view_model.reported.connect(self._on_answer)
        self._empty.set_content(
            StatusIcon.WAITING, "No folders yet", "The folders that gnusmail can file to are listed here."
        )

    def follow_snapshot(self) -> None:
        snapshot = self._view_model.snapshot
        self._switch_all.setText("Switch all off" if snapshot.is_automatic else "Switch all on")
        found = tree_rows(snapshot.accounts, self._search.text(), self._closed)
        if self._search.text():
            self.rows.replace(found)  # the search box stays in view, even if it finds nothing
        else:
            self._list(found)
        self._say_why()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Gets the keys that the search box has no use for."""
        if self._search.hasFocus() and event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.rows.setFocus()
        else:
            super().keyPressEvent(event)

    def _on_search(self) -> None:
        self.follow_snapshot()
        self.rows.choose([each.key for each in self.rows.items if each.status][:1])

    def _end_search(self) -> None:
        self._search.clear()
        self.rows.setFocus()

    def _on_key(self, event: QKeyEvent) -> bool:
        if event.modifiers() & SHORTCUT_MODIFIERS:
            return False
        if event.key() == Qt.Key.Key_Space:
            if not event.isAutoRepeat():
                self._switch()
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._set_open(is_open=event.key() == Qt.Key.Key_Right)
        elif event.text() and event.text().isprintable():
            self._search.setFocus()
            self._search.setText(event.text())
        else:
            return False
        return True

    def _on_click(self) -> None:
        viewport, chosen = self.rows.viewport(), self.rows.chosen()
        x = viewport.mapFromGlobal(QCursor.pos()).x()
        if x > viewport.width() - _SWITCH_WIDTH:
            self._switch()
        elif len(chosen) == 1 and x < (chosen[0].depth + 3) * self.fontMetrics().height():
            self._set_open(is_open=not chosen[0].is_open)

    def _set_open(self, *, is_open: bool) -> None:
        parents = {each.key for each in self.rows.chosen() if each.below}
        self._closed = self._closed - parents if is_open else self._closed | parents
        self.follow_snapshot()

    def _switch(self) -> None:
        chosen = self.rows.chosen()
        on = not all(map(self._is_on, chosen))
        for folder in {(each.account, folder["name"]): None for each in chosen for folder in each.folders}:
            self._asked[folder] = on
            self._view_model.switch(on, *folder)
        self.rows.viewport().update()

    def _say_why(self) -> None:
        chosen = self.rows.chosen()
        if not self.rows.items:
            self._why.setText(f"No folder matches “{bidi_isolate(self._search.text())}”.")
        elif len(chosen) == 1 and (folder := chosen[0].status):
            self._why.setText(f"{bidi_isolate(folder['name'])}: {_standing(folder)}")
        else:
            self._why.setText(_INTRO)

    def _toggle_all(self) -> None:
        was_on = self._view_model.snapshot.is_automatic
        self._view_model.switch(False)  # which also clears each folder's own switch
        if not was_on:
            self._view_model.switch(True)

    def _on_answer(self, report: ActionResult) -> None:
        for account in self._view_model.snapshot.accounts:
            for folder in account["folders"]:
                key = account["name"], folder["name"]
                if report.failure or self._asked.get(key) == folder["switched_on"]:
                    self._asked.pop(key, None)
        self.rows.viewport().update()

    def _is_on(self, entry: TreeRow) -> bool:
        return all(
            self._asked.get((entry.account, each["name"]), each["switched_on"]) for each in entry.folders
        )

    def _paint(self, canvas: Canvas, entry: TreeRow) -> None:
        colours = canvas.colours
        canvas.switch(0, is_on=self._is_on(entry))
        if status := entry.status:
            canvas.note(
                0, _state(status), colours.accent if status["automatic"] else colours.muted, width=7.5
            )
            canvas.meter(0, status["correct"] / max(status["suggested"], 1), width=6)
            canvas.note(0, _record(status), colours.text if status["suggested"] else colours.muted, width=9)
            canvas.note(0, f"{status['learned']:,} learned", colours.muted, width=7)
        else:
            canvas.note(0, count(len(entry.below), "folder"), colours.muted)
        canvas.indent(0, entry.depth + 1)
        if entry.below:
            canvas.arrow(0, is_open=entry.is_open)
        canvas.fill(0, truncate(entry.title), colours.text, bold=bool(entry.below))


def _describe(entry: TreeRow) -> str:
    if entry.status:
        return f"{entry.name}. {_record(entry.status)}. {_state(entry.status)}"
    return f"{entry.name or entry.account}. {count(len(entry.below), 'folder')}"


def _standing(folder: FolderStatus) -> str:
    if not folder["switched_on"]:
        return (
            "Automatic filing is off for it. Switched on, it files by itself once its record has earned that."
        )
    return truncate(folder["why"] or "It has earned automatic filing. Only the surest suggestions move.", 400)


def _record(folder: FolderStatus) -> str:
    return (
        f"{folder['correct']:,} of {folder['suggested']:,} right" if folder["suggested"] else "no record yet"
    )


def _state(folder: FolderStatus) -> str:
    return (
        "Automatic" if folder["automatic"] else "Not yet earned" if folder["switched_on"] else "Suggests only"
    )
