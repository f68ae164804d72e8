"""The first view: mail that waits to be filed."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget

from gnusmail.core.figures import percent
from gnusmail.desktop.desk import Desk
from gnusmail.desktop.icons import Sign
from gnusmail.desktop.snapshot import Snapshot, key
from gnusmail.desktop.window.canvas import Canvas
from gnusmail.desktop.window.choices import Choices
from gnusmail.desktop.window.finder import Finder, Match
from gnusmail.desktop.window.parts import is_meant, row, shortcut
from gnusmail.desktop.window.rows import Rows
from gnusmail.desktop.window.view import View
from gnusmail.desktop.wording import brief, inset, sender, subject, when
from gnusmail.storage.views import Suggestion

_COMMANDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class WaitingView(View[Suggestion]):
    HINTS = (
        ("1 2 3", "file"),
        ("0", "leave"),
        ("Shift+↓", "select more"),
        ("Ctrl+L", "select alike"),
        ("Ctrl+Z", "undo"),
    )

    def __init__(self, desk: Desk) -> None:
        rows = Rows[Suggestion](
            lines=2, identify=key, describe=_describe, paint=self._paint, on_key=self._on_key
        )
        side = QStackedWidget()
        layout = row(rows, side, gap=0)
        layout.setStretch(0, 4)
        layout.setStretch(1, 3)
        super().__init__(desk, rows, layout)
        self._side = side
        self._choices = Choices(desk, self._file, self._find, self._leave)
        self._finder = Finder(self._found)
        self._seeking: list[Suggestion] = []  # what the finder was opened for
        side.setObjectName("side")
        side.addWidget(self._choices)
        side.addWidget(self._finder)
        rows.setAccessibleName("Waiting mail")
        rows.moved.connect(self._on_moved)
        shortcut(rows, "Ctrl+L", self._select_alike)

    def follow_snapshot(self) -> None:
        self._empty.say(*_why_empty(self._desk.snapshot))
        self._list(self._desk.snapshot.waiting)

    def _on_moved(self) -> None:
        chosen = self.rows.chosen()
        self._choices.present(chosen)
        if self._seeking and set(map(key, chosen)) != set(map(key, self._seeking)):
            self._found(None)

    def _on_key(self, event: QKeyEvent) -> bool:
        typed = event.text()
        if event.modifiers() & _COMMANDING or not typed.strip() or not typed.isprintable():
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
        offered = {
            key(each): each["folders"][place]["name"]
            for each in self.rows.chosen()
            if each["folders"][place:]
        }
        if offered and is_meant(self, "File", len(offered)):
            self._desk.file(offered)

    def _leave(self) -> None:
        keys = [key(each) for each in self.rows.chosen()]
        if keys and is_meant(self, "Leave", len(keys)):
            self._desk.leave(keys)

    def _find(self, typed: str = "") -> None:
        if not (chosen := self.rows.chosen()):
            return
        self._seeking, accounts = chosen, {each["account"] for each in chosen}
        owners = (account for account in self._desk.snapshot.accounts if account["name"] in accounts)
        folders = {folder["name"] for account in owners for folder in account["folders"]}
        what = f"“{inset(subject(chosen[0]))}”" if len(chosen) == 1 else f"{len(chosen):,} messages"
        self._side.setCurrentWidget(self._finder)
        self._finder.start(f"File {what} in…", sorted(folders, key=str.casefold), typed)

    def _found(self, match: Match | None) -> None:
        messages, self._seeking = self._seeking, []
        self._side.setCurrentWidget(self._choices)
        self.rows.setFocus()
        if match:
            self._desk.file(dict.fromkeys(map(key, messages), match.name), create=match.is_new)

    def _select_alike(self) -> None:
        """Selects all that have the same first folder, and are held for the same reason or for none."""
        wanted = set(map(_destination, self.rows.chosen()))
        self.rows.choose(key(each) for each in self.rows.items if _destination(each) in wanted)

    def _paint(self, canvas: Canvas, message: Suggestion) -> None:
        best, colours = message["folders"][0], canvas.colours
        canvas.note(0, when(message["received"] or 0), colours.muted)
        canvas.note(0, brief(self._account_of(message["account"]), 24), colours.muted)
        if message["held"]:
            canvas.note(0, "Held", colours.warning)
        canvas.fill(0, sender(message), colours.text, bold=True)
        is_likely = best["probability"] * message["filed"] >= 0.5
        canvas.chip(1, f"{inset(best['name'])}  {percent(best['probability'])}", is_strong=is_likely)
        canvas.fill(1, subject(message), colours.text)


def _destination(message: Suggestion) -> tuple[str, str, str | None]:
    return message["account"], message["folders"][0]["name"], message["held"]


def _describe(message: Suggestion) -> str:
    held = f". {message['held']}" if message["held"] else ""
    return f"{message['from']}: {message['subject']}. For {message['folders'][0]['name']}{held}"


def _why_empty(snapshot: Snapshot) -> tuple[Sign, str, str]:
    if not snapshot.is_loaded:
        return Sign.WAITING, "", ""
    if snapshot.problem:
        return Sign.TROUBLE, "Nothing to show yet", "Mail appears here once that is seen to."
    if not all(account["synced"] for account in snapshot.accounts):
        return Sign.WAITING, "Still learning your folders", "Suggestions appear when the first sync is done."
    if not any(folder["learned"] for account in snapshot.accounts for folder in account["folders"]):
        return (
            Sign.WAITING,
            "Nothing learned yet",
            "File some mail in your mail program, and gnusmail follows.",
        )
    return Sign.CLEAR, "All filed", "New mail appears here, with the folders that suit it."
