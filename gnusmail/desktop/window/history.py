"""The second view: every move, with undo."""

from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from gnusmail.desktop.icons import StatusIcon
from gnusmail.desktop.snapshot import message_ref
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.window.canvas import Canvas
from gnusmail.desktop.window.rows import RowList
from gnusmail.desktop.window.view import View
from gnusmail.desktop.window.widgets import STRETCH, button, column, confirm_bulk, label, panel, row
from gnusmail.desktop.wording import subject, truncate, when
from gnusmail.views.history import PastMove


class HistoryView(View[PastMove]):
    """The list of past moves."""

    HINTS = (("Enter", "undo the move"), ("Shift+↓", "select more"))

    def __init__(self, view_model: ViewModel) -> None:
        rows = RowList[PastMove](
            lines=1,
            identify=lambda move: (message_ref(move), move["at"]),
            describe=lambda move: f"{move['subject']}. {_how(move)} {move['folder']}",
            paint=self._paint,
            on_key=self._on_key,
        )
        undo = button("Undo selected", self._undo)
        intro = label("Undo puts a message back in the inbox, and forgets what its move taught.", "muted")
        super().__init__(
            view_model, rows, column(panel("intro", row(intro, STRETCH, undo, margins=(18, 8))), rows)
        )
        rows.setAccessibleName("History")
        rows.moved.connect(lambda: undo.setEnabled(bool(self._undoable())))
        self._empty.set_content(
            StatusIcon.CLEAR, "No moves yet", "Whatever gnusmail files is listed here, and can be undone."
        )

    def follow_snapshot(self) -> None:
        self._list(self._view_model.snapshot.history)

    def _on_key(self, event: QKeyEvent) -> bool:
        is_undo = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_undo and not event.isAutoRepeat():
            self._undo()
        return is_undo

    def _undoable(self) -> list[PastMove]:
        return [move for move in self.rows.chosen() if not move["undone"]]

    def _undo(self) -> None:
        if (moves := self._undoable()) and confirm_bulk(self, "Move back", len(moves)):
            self._view_model.undo_moves(moves)

    def _paint(self, canvas: Canvas, move: PastMove) -> None:
        colours = canvas.colours
        canvas.note(0, when(datetime.fromisoformat(move["at"]).timestamp()), colours.muted, width=5.5)
        canvas.note(0, _how(move), colours.muted, width=6)
        canvas.chip(0, truncate(move["folder"]), is_strong=not move["undone"])
        canvas.note(0, truncate(self._account_of(move["account"]), 24), colours.muted)
        canvas.fill(0, subject(move), colours.muted if move["undone"] else colours.text)


def _how(move: PastMove) -> str:
    return "Undone" if move["undone"] else "Automatic" if move["automatic"] else "By you"
