"""The Tidy view: the inbox in piles, with one decision for each."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QStackedWidget

from gnusmail.core.figures import count
from gnusmail.core.folder_search import FolderMatch
from gnusmail.core.sender_names import short_sender
from gnusmail.daemon.pile_selection import PileRow, PileSelection
from gnusmail.daemon.tidy_session import TidySession
from gnusmail.desktop.icons import StatusIcon
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.window.canvas import Canvas
from gnusmail.desktop.window.folder_picker import FolderPicker
from gnusmail.desktop.window.pile_pane import PilePane
from gnusmail.desktop.window.rows import RowList
from gnusmail.desktop.window.view import View
from gnusmail.desktop.window.widgets import STRETCH, column, label, panel, row, typed_text
from gnusmail.desktop.wording import bidi_isolate, truncate
from gnusmail.views.pile_wording import inbox_change, pile_facts, pile_title
from gnusmail.views.piles import PileView


class TidyView(View[PileView]):
    """The list of piles, with the selected one's pane and the folder picker."""

    HINTS = (
        ("Y", "file"),
        ("S", "skip"),
        ("→ ←", "look inside"),
        ("Space", "take out"),
        ("Ctrl+Z", "undo"),
    )

    def __init__(self, view_model: ViewModel) -> None:
        rows = RowList[PileView](
            lines=2,
            identify=lambda pile: pile["id"],
            describe=_describe,
            paint=self._paint,
            on_key=self._on_key,
        )
        side, inbox, note = QStackedWidget(), label(style="strong"), label(style="muted")
        meter = QProgressBar(textVisible=False)
        body = row(rows, side, gap=0)
        body.setStretch(0, 2)
        body.setStretch(1, 3)
        head = panel("intro", column(row(inbox, STRETCH, note), meter, gap=8, margins=(18, 12)))
        super().__init__(view_model, rows, column(head, body))
        self._side, self._inbox, self._note, self._meter = side, inbox, note, meter
        self._model = view_model.tidying
        self.pane, self._picker = PilePane(view_model, self._decide, self._on_key), FolderPicker(self._found)
        self._pile: PileView | None = None
        self._folders: list[str] = []
        self._row: PileRow | None = None  # the row that the picker was opened for, if not the whole pile
        side.setObjectName("side")
        side.addWidget(self.pane)
        side.addWidget(self._picker)
        rows.setSelectionMode(RowList.SelectionMode.SingleSelection)
        rows.setAccessibleName("Piles")
        rows.moved.connect(self._on_moved)
        self._model.changed.connect(self._follow_model)
        self._model.progressed.connect(self._on_progress)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._model.refresh()

    def follow_snapshot(self) -> None:
        """Does nothing, so that the piles stay as they are while the user looks at them."""

    def undo(self) -> None:
        self._model.decide(TidySession.undo, can_undo=False)

    def _follow_model(self) -> None:
        state, is_busy = self._model.state, self._model.is_busy
        self.pane.setEnabled(not is_busy)
        if not state:
            self._empty.set_content(
                StatusIcon.WAITING, "Sorting the inbox…" if is_busy else "No piles yet", ""
            )
            self._list([])
            return
        self._inbox.setText(inbox_change(state.inbox_before, state.inbox))
        self._note.setText("Working…" if is_busy else f"{count(len(state.piles), 'pile')} to go")
        self._meter.setRange(0, max(state.inbox_before, 1))
        self._meter.setValue(state.inbox_before - state.inbox)
        if is_busy:
            return
        title, details = state.summary
        self._empty.set_content(StatusIcon.CLEAR, title, f"{details}\n\n{state.keep_offer}".strip())
        self._empty.offer("Keep doing this" if state.keep_offer else "", self._keep_filing)
        self._list(state.piles)
        self.rows.choose_first()
        if self.isVisible():
            self.setFocus()

    def _on_progress(self, done: int, total: int) -> None:
        if state := self._model.state:
            self._note.setText(f"Filing {done:,} of {total:,}…" if done < total else "Sorting the rest…")
            self._meter.setValue(state.inbox_before - state.inbox + done)

    def _on_moved(self) -> None:
        if (pile := next(iter(self.rows.chosen()), None)) != self._pile:
            self._pile = pile
            self._side.setCurrentWidget(self.pane)
            if pile:
                self.pane.announce(pile)
                self._model.select(pile, self._present)

    def _present(self, selection: PileSelection, folders: list[str]) -> None:
        self._folders = folders
        self.pane.present(selection)

    def _on_key(self, event: QKeyEvent) -> bool:
        if event.key() == Qt.Key.Key_Right:
            self.pane.look_inside()
            return True
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Escape):
            self.rows.setFocus()
            return True
        if event.key() == Qt.Key.Key_Space:
            return self._model.is_busy or self.pane.use_key(event.key())
        if (typed := typed_text(event)) and not event.isAutoRepeat():  # which would file pile after pile
            self._decide(typed.lower())
        return bool(typed)

    def _decide(self, key: str) -> None:
        if self._model.is_busy or key not in self.pane.decisions or not (selection := self.pane.selection):
            return
        pile, out = selection.pile, set(selection.out)
        if key == "s":
            self._model.decide(lambda session: session.skip(pile), changes_piles=False)
        elif key == "l":
            self._model.decide(lambda session: session.leave(pile, without=out))
        elif key in "fm":
            rows = self.pane.rows.chosen() if key == "m" else []
            self._row = next(iter(rows), None)
            what = (
                bidi_isolate(rows[0].description, 80) if rows else count(len(selection.chosen()), "message")
            )
            self._side.setCurrentWidget(self._picker)
            self._picker.start(f"File {what} in…", self._folders, "")
        else:
            self._file(None, None, archive=key == "a", keep=key == "k")

    def _found(self, match: FolderMatch | None) -> None:
        self._side.setCurrentWidget(self.pane)
        self.rows.setFocus()
        if match:
            self._file(match.name, self._row)

    def _file(
        self, folder: str | None, only_row: PileRow | None, *, archive: bool = False, keep: bool = False
    ) -> None:
        if selection := self.pane.selection:
            pile, advance = selection.pile, self._model.on_progress
            out, only = selection.scope(only_row)
            self._model.decide(
                lambda session: session.file(
                    pile,
                    folder=folder,
                    without=out,
                    only=only,
                    archive=archive,
                    keep=keep,
                    on_progress=advance,
                )
            )

    def _keep_filing(self) -> None:
        self._model.decide(TidySession.keep_filing, can_undo=False, changes_piles=False)

    def _paint(self, canvas: Canvas, pile: PileView) -> None:
        colours = canvas.colours
        canvas.note(0, f"{len(pile['ids']):,}", colours.text)
        canvas.note(0, truncate(self._account_of(pile["account"]), 24), colours.muted)
        canvas.fill(0, truncate(pile_title(pile)), colours.text, bold=True)
        if pile["is_doubtful"]:
            canvas.note(1, "Doubtful", colours.warning)
        elif pile["is_new"]:
            canvas.chip(1, "New folder", is_strong=True)
        canvas.fill(1, truncate(_sample(pile)), colours.muted)


def _sample(pile: PileView) -> str:
    """A few of the pile's senders or, for a list, its folder."""
    if pile["kind"] == "list":
        return f"To {pile['folder']}"
    return ", ".join(short_sender(each["from"]) for each in pile["senders"][:6])


def _describe(pile: PileView) -> str:
    return f"{pile_title(pile)}: {pile_facts(pile)}"
