"""The second view: every move, with undo and refiling."""

from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from gnusmail.core.folder_search import FolderMatch
from gnusmail.desktop.icons import StatusIcon
from gnusmail.desktop.snapshot import MessageRef, message_ref
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.window.canvas import Canvas
from gnusmail.desktop.window.folder_picker import FolderPicker
from gnusmail.desktop.window.rows import RowList
from gnusmail.desktop.window.view import View
from gnusmail.desktop.window.widgets import (
    STRETCH,
    button,
    column,
    confirm_bulk,
    label,
    panel,
    row,
    typed_text,
)
from gnusmail.desktop.wording import bidi_isolate, describe_messages, subject, truncate, when
from gnusmail.views.history import PastMove, stands


class HistoryView(View[PastMove]):
    """The list of past moves."""

    HINTS = (("Enter", "undo the move"), ("a–z", "move to another folder"), ("Shift+↓", "select more"))

    def __init__(self, view_model: ViewModel) -> None:
        rows = RowList[PastMove](
            lines=1,
            identify=_identify,
            describe=lambda move: f"{move['subject']}. {_how(move)} {move['folder']}",
            paint=self._paint,
            on_key=self._on_key,
        )
        undo, move_to = button("Undo selected", self._undo), button("Move to…", self._find)
        intro = label("Undo puts a message back where it was, and forgets what its move taught.", "muted")
        picker = FolderPicker(self._found)
        side = panel("side", row(picker))
        body = row(rows, side, gap=0)
        body.setStretch(0, 4)
        body.setStretch(1, 3)
        layout = column(panel("intro", row(intro, STRETCH, move_to, undo, margins=(18, 8))), body)
        layout.setStretch(1, 1)
        super().__init__(view_model, rows, layout)
        self._picker, self._side = picker, side
        self._picking_for: list[PastMove] = []  # what the picker was opened for
        side.hide()
        rows.setAccessibleName("History")
        rows.moved.connect(lambda: undo.setEnabled(bool(self._undoable())))
        rows.moved.connect(lambda: move_to.setEnabled(bool(self._movable())))
        rows.moved.connect(self._close_stale_picker)
        self._empty.set_content(
            StatusIcon.CLEAR, "No moves yet", "Whatever gnusmail files is listed here, and can be undone."
        )

    def follow_snapshot(self) -> None:
        self._list(self._view_model.snapshot.history)

    def refile(self, move: PastMove) -> None:
        """Selects the move, and asks for its message's new folder."""
        self.rows.choose([_identify(move)])
        self._find()

    def _on_key(self, event: QKeyEvent) -> bool:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not event.isAutoRepeat():
                self._undo()
            return True
        if typed := typed_text(event):
            self._find(typed.lstrip("/"))
        return bool(typed)

    def _undoable(self) -> list[PastMove]:
        return list(filter(stands, self.rows.chosen()))

    def _movable(self) -> list[PastMove]:
        return [move for move in self.rows.chosen() if move["now_in"]]

    def _find(self, typed: str = "") -> None:
        if not (moves := self._movable()):
            return
        self._picking_for = moves
        folders = self._view_model.snapshot.folders_for(moves)
        order = sorted(folders, key=lambda name: (name != moves[0]["runner_up"], name.casefold()))
        self._side.show()
        self._picker.start(f"Move {describe_messages(moves)} to…", order, typed)

    def _found(self, match: FolderMatch | None) -> None:
        moves, self._picking_for = self._picking_for, []
        self._side.hide()
        self.rows.setFocus()
        if match:
            self._view_model.refile(moves, match.name, create=match.is_new)

    def _close_stale_picker(self) -> None:
        picking_for = set(map(_identify, self._picking_for))
        if picking_for and picking_for != set(map(_identify, self._movable())):
            self._found(None)

    def _undo(self) -> None:
        if (moves := self._undoable()) and confirm_bulk(self, "Move back", len(moves)):
            self._view_model.undo_moves(moves)

    def _paint(self, canvas: Canvas, move: PastMove) -> None:
        colours = canvas.colours
        canvas.note(0, when(datetime.fromisoformat(move["at"]).timestamp()), colours.muted, width=5.5)
        canvas.note(0, _how(move), colours.muted, width=6)
        canvas.chip(0, truncate(move["folder"]), is_strong=not move["undone"])
        if move["now_in"] and not move["undone"] and not stands(move):
            canvas.note(0, f"now in {bidi_isolate(move['now_in'], 24)}", colours.muted)
        canvas.note(0, truncate(self._account_of(move["account"]), 24), colours.muted)
        canvas.fill(0, subject(move), colours.muted if move["undone"] else colours.text)


def _identify(move: PastMove) -> tuple[MessageRef, str]:
    return message_ref(move), move["at"]


def _how(move: PastMove) -> str:
    if move["reply"] and not move["undone"]:
        return "Reply"
    return "Undone" if move["undone"] else "Automatic" if move["automatic"] else "By you"
