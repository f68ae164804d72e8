"""Beside the piles: one pile's senders and messages, and the decisions on offer."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QGridLayout, QWidget

from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.pile_selection import PileRow, PileSelection
from gnusmail.desktop.snapshot import MessageRef
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.window.canvas import Canvas
from gnusmail.desktop.window.excerpt_box import FETCH_DELAY_MS, ExcerptBox
from gnusmail.desktop.window.rows import RowList
from gnusmail.desktop.window.widgets import ActionCard, column, label
from gnusmail.desktop.wording import bidi_isolate, truncate, when
from gnusmail.views.excerpts import Excerpt
from gnusmail.views.pile_wording import pile_facts, pile_title
from gnusmail.views.piles import PileView

_PLACES = {"f": (1, 0), "m": (1, 1), "l": (2, 0), "s": (2, 1), "k": (3, 0), "a": (3, 1)}
_SWITCH_WIDTH = 64  # at the right of a row, where a click takes it out
_EXCERPT_LINES = 7


class PilePane(QWidget):
    """Shows a pile. `decide` gets the key of a decision, and `on_key` the keys that the list does not use."""

    def __init__(
        self, view_model: ViewModel, decide: Callable[[str], object], on_key: Callable[[QKeyEvent], bool]
    ) -> None:
        super().__init__()
        self.selection: PileSelection | None = None
        self.decisions: dict[str, str] = {}
        self._view_model, self._other_key = view_model, on_key
        self._shown: MessageRef | None = None
        self._heading, self._facts = label(style="heading", wraps=True), label(style="muted", wraps=True)
        self._advice = label(style="held", wraps=True)
        self._excerpt = ExcerptBox(_EXCERPT_LINES)
        self._timer = QTimer(self, singleShot=True, interval=FETCH_DELAY_MS)
        self._timer.timeout.connect(self._fetch)
        self.rows = _MemberList(self._on_key, self._on_click)
        self.rows.moved.connect(self._on_moved)
        self._choices = {
            key: ActionCard(key.upper(), "", partial(decide, key), is_main=key == "y")
            for key in ("y", *_PLACES)
        }
        self._grid = QGridLayout()
        self._grid.setSpacing(2)
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, 1)
        self._grid.addWidget(self._choices["y"], 0, 0, 1, 2)
        for key, place in _PLACES.items():
            self._grid.addWidget(self._choices[key], *place)
        head = column(self._heading, self._facts, self._advice, gap=5, margins=(18, 0))
        foot = column(self._excerpt, self._grid, gap=10, margins=(18, 0))
        layout = column(head, self.rows, foot, gap=4, margins=(0, 14))
        layout.setStretchFactor(self.rows, 1)
        self.setLayout(layout)

    def announce(self, pile: PileView) -> None:
        """Shows what is known of a pile while its members are on their way."""
        self._heading.setText(truncate(pile_title(pile)))
        self._facts.setText(pile_facts(pile))
        self.selection, self.decisions = None, {}
        self._excerpt.hide()  # the senders need the room, until the user looks among them
        self.rows.replace([])

    def present(self, selection: PileSelection) -> None:
        self.selection = selection
        self._advice.setText(selection.advice)
        self._advice.setVisible(bool(selection.advice))
        self._follow_selection()
        self.rows.choose_first()

    def look_inside(self) -> None:
        self.rows.setFocus()
        self._on_moved()

    def _follow_selection(self) -> None:
        if not self.selection:
            return
        self.decisions = self.selection.actions()
        self.rows.replace(self.selection.rows())
        if self.rows.items:
            self.decisions["m"] = "File only the selected one…"
        for key, choice in self._choices.items():
            choice.words.setText(truncate(self.decisions.get(key, "")))
            choice.setVisible(key in self.decisions)

    def use_key(self, key: int) -> bool:
        """Takes the selected row out, or opens or closes it."""
        if not (self.selection and (rows := self.rows.chosen())):
            return False
        row, name = rows[0], rows[0].name
        if key == Qt.Key.Key_Space:
            self.selection.toggle(row)
        elif key == Qt.Key.Key_Right or (key == Qt.Key.Key_Left and (row.is_open or row.is_nested)):
            name = self.selection.set_open(row, key == Qt.Key.Key_Right)
        else:
            return False
        self._follow_selection()
        self.rows.choose([name])
        return True

    def _on_key(self, event: QKeyEvent) -> bool:
        return self.use_key(event.key()) or self._other_key(event)

    def _on_click(self, row: PileRow, is_on_switch: bool) -> None:
        self.look_inside()
        if is_on_switch:
            self.use_key(Qt.Key.Key_Space)
        elif not row.is_nested:
            self.use_key(Qt.Key.Key_Left if row.is_open else Qt.Key.Key_Right)

    def _on_moved(self) -> None:
        rows, selection = self.rows.chosen(), self.selection
        wanted = None
        is_mid_click = bool(QApplication.mouseButtons())  # no row may move before the button is let go
        if rows and selection and self.rows.hasFocus() and not is_mid_click:
            wanted = selection.pile["account"], rows[0].message["id"]
            self._excerpt.show()
            self.rows.scrollTo(self.rows.currentIndex())
        if wanted != self._shown:
            self._shown = wanted
            self._excerpt.present(None)
            self._timer.start()

    def _fetch(self) -> None:
        if self._shown:
            self._view_model.excerpt(self._shown, partial(self._give_excerpt, self._shown))

    def _give_excerpt(self, message: MessageRef, answer: Excerpt | GnusmailError | None) -> None:
        if message == self._shown:
            self._excerpt.present(answer)


class _MemberList(RowList[PileRow]):
    def __init__(
        self, on_key: Callable[[QKeyEvent], bool], on_click: Callable[[PileRow, bool], None]
    ) -> None:
        super().__init__(
            lines=1, identify=lambda row: row.name, describe=_describe, paint=_paint, on_key=on_key
        )
        self._on_click = on_click
        self.setSelectionMode(RowList.SelectionMode.SingleSelection)
        self.setAccessibleName("The pile's senders")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and (index := self.indexAt(point)).isValid():
            self._on_click(self.items[index.row()], point.x() > self.viewport().width() - _SWITCH_WIDTH)


def _describe(row: PileRow) -> str:
    return f"{row.sender}, {row.size}: {row.subject}{'. Taken out' * row.is_out}"


def _paint(canvas: Canvas, row: PileRow) -> None:
    colours = canvas.colours
    ink = colours.muted if row.is_out else colours.text
    canvas.switch(0, is_on=not row.is_out)
    canvas.indent(0, 2 if row.is_nested else 1)
    if row.is_nested:
        canvas.note(0, when(row.message["received"]), colours.muted)
        canvas.fill(0, truncate(row.subject), ink)
        return
    if row.size > 1:
        canvas.arrow(0, is_open=row.is_open)
    canvas.note(0, f"{row.size:,}", ink, 2.4)
    canvas.lead(0, bidi_isolate(row.sender), ink, 11 if row.detail else 30)
    canvas.fill(0, truncate(row.detail), colours.muted)
