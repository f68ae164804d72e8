"""The first view: mail that waits to be filed."""

from collections.abc import Callable

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget

from gnusmail.core.figures import count, percent
from gnusmail.core.folder_search import FolderMatch
from gnusmail.desktop.icons import StatusIcon
from gnusmail.desktop.snapshot import Snapshot, message_ref
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.window.canvas import Canvas
from gnusmail.desktop.window.detail_pane import DetailPane
from gnusmail.desktop.window.folder_picker import FolderPicker
from gnusmail.desktop.window.rows import RowList
from gnusmail.desktop.window.view import View
from gnusmail.desktop.window.widgets import confirm_bulk, row, shortcut, typed_text
from gnusmail.desktop.wording import bidi_isolate, describe_messages, sender, subject, truncate, when
from gnusmail.views.piles import LIKELY
from gnusmail.views.suggestion_wording import in_place_of_folder, likeliest_first, offered
from gnusmail.views.suggestions import SuggestionView


class WaitingView(View[SuggestionView]):
    """The list of waiting mail, with the detail pane and the folder picker."""

    HINTS = (
        ("1 2 3", "file"),
        ("0", "leave"),
        ("Shift+↓", "select more"),
        ("Ctrl+T", "file thread"),
        ("Ctrl+L", "select alike"),
        ("Ctrl+Z", "undo"),
    )

    def __init__(self, view_model: ViewModel, open_tidy: Callable[[], object]) -> None:
        rows = RowList[SuggestionView](
            lines=2, identify=message_ref, describe=_describe, paint=self._paint, on_key=self._on_key
        )
        side = QStackedWidget()
        layout = row(rows, side, gap=0)
        layout.setStretch(0, 4)
        layout.setStretch(1, 3)
        super().__init__(view_model, rows, layout)
        self._side, self._open_tidy = side, open_tidy
        self._details = DetailPane(view_model, self._file, self._find, self._find_for_sender, self._leave)
        self._picker = FolderPicker(self._found)
        self._picking_for: list[SuggestionView] = []  # what the picker was opened for
        self._file_picked: Callable[..., None] = view_model.file
        side.setObjectName("side")
        side.addWidget(self._details)
        side.addWidget(self._picker)
        rows.setAccessibleName("Waiting mail")
        rows.moved.connect(self._on_moved)
        shortcut(rows, "Ctrl+L", self._select_alike)
        shortcut(rows, "Ctrl+T", self._find_for_thread)
        shortcut(rows, "Ctrl+R", self._find_for_sender)

    def follow_snapshot(self) -> None:
        snapshot = self._view_model.snapshot
        self._empty.set_content(*_why_empty(snapshot))
        is_ready = bool(snapshot.accounts) and snapshot.is_synced
        self._empty.offer("Tidy the inbox" if is_ready else "", self._open_tidy)
        self._list(self._view_model.snapshot.listed)

    def _on_moved(self) -> None:
        chosen = self.rows.chosen()
        self._details.present(chosen)
        if self._picking_for and set(map(message_ref, chosen)) != set(map(message_ref, self._picking_for)):
            self._found(None)

    def _on_key(self, event: QKeyEvent) -> bool:
        if not (typed := typed_text(event)):
            return False
        if event.isAutoRepeat():  # a key held down must not file the whole list
            return True
        if typed in ("1", "2", "3"):
            self._file(int(typed) - 1)
        elif typed == "0":
            self._leave()
        else:
            self._find(typed.lstrip("/"))
        return True

    def _file(self, place: int) -> None:
        folders = {
            message_ref(each): each["folders"][place]["name"]
            for each in self.rows.chosen()
            if offered(each)[place:]
        }
        if folders and confirm_bulk(self, "File", len(folders)):
            self._view_model.file(folders)

    def _leave(self) -> None:
        keys = [message_ref(each) for each in self.rows.chosen()]
        if keys and confirm_bulk(self, "Leave", len(keys)):
            self._view_model.leave(keys)

    def _find_for_thread(self) -> None:
        ending = "s" * (len(self.rows.chosen()) > 1)
        self._start_picker(f"File the thread{ending} of {self._what()} in…", self._view_model.file_threads)

    def _find_for_sender(self) -> None:
        first, *others = {sender(each) for each in self.rows.chosen()} or {""}
        who = f"{len(others) + 1} senders" if others else bidi_isolate(first)
        self._start_picker(f"Always file mail from {who} in…", self._view_model.file_always)

    def _find(self, typed: str = "") -> None:
        self._start_picker(f"File {self._what()} in…", self._view_model.file, typed)

    def _what(self) -> str:
        return describe_messages(self.rows.chosen())

    def _start_picker(self, heading: str, file: Callable[..., None], typed: str = "") -> None:
        if not (chosen := self.rows.chosen()):
            return
        self._picking_for = chosen
        folders = self._view_model.snapshot.folders_for(chosen)
        self._file_picked = file
        self._side.setCurrentWidget(self._picker)
        self._picker.start(heading, likeliest_first(folders, chosen[0]), typed)

    def _found(self, match: FolderMatch | None) -> None:
        messages, self._picking_for = self._picking_for, []
        self._side.setCurrentWidget(self._details)
        self.rows.setFocus()
        if match:
            self._file_picked(dict.fromkeys(map(message_ref, messages), match.name), create=match.is_new)

    def _select_alike(self) -> None:
        """Adds what is likely for the same first folder, as its pile would hold it. Held mail stays apart."""
        chosen = self.rows.chosen()
        wanted = set(map(_destination, chosen))
        likely = (each for each in self.rows.items if each["folders"][0]["probability"] >= LIKELY)
        self.rows.choose(
            map(message_ref, [*chosen, *(each for each in likely if _destination(each) in wanted)])
        )

    def _paint(self, canvas: Canvas, message: SuggestionView) -> None:
        best, colours = message["folders"][0], canvas.colours
        canvas.note(0, when(message["received"] or 0), colours.muted)
        canvas.note(0, truncate(self._account_of(message["account"]), 24), colours.muted)
        if message["held"]:
            canvas.note(0, "Held", colours.warning)
        canvas.fill(0, sender(message), colours.text, bold=True)
        if message["suggested"]:
            chance = best["probability"]
            canvas.chip(1, f"{bidi_isolate(best['name'])}  {percent(chance)}", is_strong=chance >= 0.5)
        else:
            canvas.note(1, in_place_of_folder(message), colours.muted)
        canvas.fill(1, subject(message), colours.text)


def _destination(message: SuggestionView) -> tuple[str, str, str | None]:
    return message["account"], message["folders"][0]["name"], message["held"]


def _describe(message: SuggestionView) -> str:
    held = f". {message['held']}" if message["held"] else ""
    where = f"For {message['folders'][0]['name']}" if message["suggested"] else in_place_of_folder(message)
    return f"{message['from']}: {message['subject']}. {where}{held}"


def _why_empty(snapshot: Snapshot) -> tuple[StatusIcon, str, str]:
    if not snapshot.is_loaded:
        return StatusIcon.WAITING, "", ""
    if snapshot.problem:
        return StatusIcon.ERROR, "Nothing to show yet", "Mail appears here once that is seen to."
    if not snapshot.is_synced:
        return (
            StatusIcon.WAITING,
            "Still learning your folders",
            "Suggestions appear when the first sync is done.",
        )
    if not any(folder["learned"] for account in snapshot.accounts for folder in account["folders"]):
        return (
            StatusIcon.WAITING,
            "Nothing learned yet",
            "Tidying sorts your inbox into folders, and gnusmail learns from that.",
        )
    if snapshot.unsuggested:
        unsure = count(len(snapshot.unsuggested), "message")
        return StatusIcon.CLEAR, "No suggestions", f"No folder is likely for {unsure}. See “Show all mail”."
    return StatusIcon.CLEAR, "All filed", "New mail appears here, with the folders that suit it."
