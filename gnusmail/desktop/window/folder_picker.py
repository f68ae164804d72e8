"""Finds a folder from a few typed letters, or offers to make one."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from gnusmail.core.folder_search import FolderMatch, matches
from gnusmail.desktop.window.canvas import Canvas
from gnusmail.desktop.window.rows import RowList
from gnusmail.desktop.window.widgets import STRETCH, column, key_cap, label, row
from gnusmail.desktop.wording import truncate

_NAVIGATION_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class FolderPicker(QWidget):
    """A search box over the folders.

    `then` gets the folder that was picked, or None if the user backs out.
    """

    def __init__(self, then: Callable[[FolderMatch | None], object]) -> None:
        super().__init__()
        self._then = then
        self._folders: Sequence[str] = []
        self._heading = label(style="heading", wraps=True)
        self._field = QLineEdit(placeholderText="A folder, or a name for a new one")
        self._field.setAccessibleName("Folder")
        self._field.textChanged.connect(self._search)
        self._rows = RowList[FolderMatch](
            lines=1, identify=lambda each: each, describe=lambda each: each.name, paint=_paint
        )
        self._rows.setSelectionMode(RowList.SelectionMode.SingleSelection)
        self._rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._rows.clicked.connect(self._pick)
        keys = row(
            key_cap("Enter"),
            label("file", "hint"),
            key_cap("Esc"),
            label("back", "hint"),
            STRETCH,
            margins=(6, 0),
        )
        head = column(self._heading, self._field, gap=12, margins=(6, 0))
        self.setLayout(column(head, self._rows, keys, gap=4, margins=(12, 18)))

    def start(self, heading: str, folders: Sequence[str], typed: str) -> None:
        self._heading.setText(heading)
        self._folders = folders
        self._field.setText(typed)
        self._search()
        self._field.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Gets the keys that the field has no use for."""
        if event.key() in _NAVIGATION_KEYS:
            self._rows.keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick()
        elif event.key() == Qt.Key.Key_Escape:
            self._then(None)
        event.accept()

    def _search(self) -> None:
        self._rows.replace(matches(self._field.text(), self._folders))
        self._rows.choose_first()

    def _pick(self) -> None:
        for match in self._rows.chosen():
            self._then(match)


def _paint(canvas: Canvas, match: FolderMatch) -> None:
    if match.is_new:
        canvas.note(0, "Make this folder", canvas.colours.accent)
    elif match.is_guess:
        canvas.note(0, "Did you mean this?", canvas.colours.accent)
    canvas.fill(0, truncate(match.name), canvas.colours.text)
