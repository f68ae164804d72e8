"""What `gnusmail tidy` draws of one pile, and the keys that it takes."""

import shutil
from collections.abc import Callable
from concurrent.futures import Future

from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl
from rich.cells import cell_len, set_cell_size

from gnusmail.cli.screen_parts import KEY_STYLE, exit_keys, inline_application, legend, quote
from gnusmail.core.dates import local_time
from gnusmail.core.plain import plain
from gnusmail.daemon.pile_selection import PileRow, PileSelection
from gnusmail.views.excerpts import Excerpt
from gnusmail.views.pile_wording import pile_facts, pile_title

_BROWSING = {"↑↓": "choose", "→": "open", "Space": "take out", "v": "view", "m": "this one elsewhere"}
_ENDING = {"u": "undo", "q": "quit"}
_MOST_ROWS = 12
_OTHER_LINES = 15  # the most that the rest of the screen takes
_EXCERPT_LINES = 4
_WIDEST = 110


class PileScreen:
    """A pile's senders under a cursor, with the decisions on offer."""

    def __init__(self, selection: PileSelection, fetch: Callable[[str], Future[Excerpt]]) -> None:
        self.selection = selection
        self._fetch = fetch
        self._rows, self._actions = selection.rows(), selection.actions()
        self._place = self._top = 0
        self._shows_message = False
        self._excerpt: Future[Excerpt] | None = None

    @property
    def row(self) -> PileRow:
        return self._rows[self._place]

    def read_key(self, position: str) -> str:
        """One of the selection's actions, or "m", "u" or "q"."""
        keys = exit_keys(["m", *_ENDING])
        for key in "ykafls":
            keys.add(key)(self._decide)
        steps = {"up": -1, "down": 1, "pageup": -_MOST_ROWS, "pagedown": _MOST_ROWS}
        for key in (*steps, "right", "left", "enter", " ", "v"):
            keys.add(key)(lambda event, key=key: self._browse(key, steps.get(key, 0), event))
        control = FormattedTextControl(lambda: self._draw(position), show_cursor=False)
        return inline_application([control], keys).run()

    def _decide(self, event: KeyPressEvent) -> None:
        if event.data in self._actions:
            event.app.exit(result=event.data)

    def _browse(self, key: str, step: int, event: KeyPressEvent) -> None:
        if step:
            self._place = max(0, min(self._place + step, len(self._rows) - 1))
        elif key == " ":
            self.selection.toggle(self.row)
            self._rows, self._actions = self.selection.rows(), self.selection.actions()
        elif key == "v" or (key != "left" and self.row.size == 1):
            self._shows_message = not self._shows_message
        else:
            opens = key == "right" or (key == "enter" and not self.row.is_open)
            name = self.selection.set_open(self.row, opens)
            self._rows = self.selection.rows()
            self._place = [row.name for row in self._rows].index(name)
        self._excerpt = self._fetch(self.row.message["id"]) if self._shows_message else None
        if self._excerpt:
            self._excerpt.add_done_callback(lambda _: event.app.invalidate())

    def _draw(self, position: str) -> StyleAndTextTuples:
        pile, (columns, lines) = self.selection.pile, shutil.get_terminal_size()
        advice = self.selection.advice
        room = lines - _OTHER_LINES - (_EXCERPT_LINES + 2 if self._excerpt else 0)
        actions = [(key, plain(words)) for key, words in self._actions.items()]
        return [
            ("dim", f"\n{plain(position)}\n"),
            ("bold", f"{plain(pile_title(pile))}\n"),
            ("", f"{pile_facts(pile)}\n"),
            ("ansiyellow" if self.selection.is_in_doubt else "dim", f"{advice}\n\n" if advice else "\n"),
            *self._list(max(2, min(room, _MOST_ROWS)), min(columns, _WIDEST) - 1),
            *(quote(self._excerpt, _EXCERPT_LINES) if self._excerpt else ()),
            *legend(dict(actions)),
            *legend(_BROWSING | _ENDING, "dim"),
        ]

    def _list(self, height: int, width: int) -> StyleAndTextTuples:
        self._top = min(max(self._top, self._place - height + 1), self._place)
        text: StyleAndTextTuples = []
        names = min(26, width // 3)
        for place, row in enumerate(self._rows[self._top : self._top + height], self._top):
            is_current = place == self._place
            if row.is_nested:
                lead = f"{'':9}{local_time(row.message['received']):%d %b %Y}"
            else:
                lead = f"{row.size:>6,} {row.sender}"
            style = "strike dim" if row.is_out else "bold" if is_current else ""
            text += [
                (KEY_STYLE, ">" if is_current else " "),
                ("ansired", "✗" if row.is_out else " "),
                (style, _fit(lead, names + 7)),
                (
                    style or ("" if row.is_nested else "dim"),
                    f"  {_fit(row.detail, width - names - 11).rstrip()}",
                ),
                ("", "\n"),
            ]
        if (below := len(self._rows) - self._top - height) > 0:
            text.append(("dim", f"{'':9}and {below:,} more\n"))
        return text


def _fit(text: str, width: int) -> str:
    text = plain(text[: 2 * _WIDEST])
    return set_cell_size(text, width - 1) + "…" if cell_len(text) > width else set_cell_size(text, width)
