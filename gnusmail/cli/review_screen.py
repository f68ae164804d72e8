"""What `gnusmail review` draws below its running record, and the keys that it takes."""

import shutil
from collections.abc import Sequence
from datetime import datetime

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, UIControl, Window
from prompt_toolkit.layout.processors import BeforeInput

from gnusmail.core.figures import percent
from gnusmail.core.hold import held_notice
from gnusmail.core.plain import plain
from gnusmail.views.suggestions import SuggestionView

_KEYS = {"f": "other folder", "l": "leave", "s": "skip", "w": "why", "u": "undo", "q": "quit"}
_KEY = "bold ansicyan"
_MATCHES_SHOWN = 6
_LONGEST_LINE = 200
_ESCAPE_WAIT = 0.05  # seconds for the rest of an arrow key's code


def read_key(message: SuggestionView | None, position: str) -> str:
    """One of `_KEYS`, or the number of a folder. Without a message, only undo and quit."""
    if message:
        keys = _KEYS
        text = [*_describe(message, position), *_offer(message)]
    else:
        keys = {key: _KEYS[key] for key in "uq"}
        text = [("", "\n"), ("bold", "That was the last one.\n")]
    numbers = "123"[: len(message["folders"])] if message else ""
    bindings = KeyBindings()
    for key in (*keys, *numbers):
        bindings.add(key)(lambda event: event.app.exit(result=event.data))
    for key in ("c-c", "c-d", "escape", *(() if message else ("enter",))):
        bindings.add(key, eager=True)(lambda event: event.app.exit(result="q"))
    return _show([FormattedTextControl(lambda: text + _legend(keys), show_cursor=False)], bindings)


def read_folder(message: SuggestionView, folders: Sequence[str]) -> str:
    """One of `folders`, the name of a new one, or nothing."""
    picker = _Picker(folders)
    prompt = BufferControl(picker.typed, [BeforeInput("Folder: ", "bold")])
    parts = [FormattedTextControl(_describe(message, "")), prompt, FormattedTextControl(picker.draw)]
    bindings = KeyBindings()
    for key in ("down", "tab"):
        bindings.add(key)(lambda event: picker.move(1))
    for key in ("up", "s-tab"):
        bindings.add(key)(lambda event: picker.move(-1))
    for key in ("c-c", "escape"):
        bindings.add(key, eager=True)(lambda event: event.app.exit(result=""))
    bindings.add("enter")(lambda event: event.app.exit(result=picker.chosen()))
    return _show(parts, bindings)


class _Picker:
    """The folders that match what is typed, and last of all a new one of that name."""

    def __init__(self, folders: Sequence[str]) -> None:
        self.typed = Buffer(multiline=False, on_text_changed=lambda _: self.move(-self._place))
        self._folders = folders
        self._place = 0

    def move(self, step: int) -> None:
        self._place = (self._place + step) % max(1, len(self._options()))

    def chosen(self) -> str:
        return options[self._place] if (options := self._options()) else ""

    def draw(self) -> StyleAndTextTuples:
        first = max(0, self._place - _MATCHES_SHOWN + 1)
        text: StyleAndTextTuples = []
        for place, name in list(enumerate(self._options()))[first : first + _MATCHES_SHOWN]:
            label = plain(name if name in self._folders else f'Make a new folder "{name}"')
            text.append((_KEY, f"> {label}\n") if place == self._place else ("", f"  {label}\n"))
        return text + _legend({"Enter": "file", "↑↓": "choose", "Esc": "back"})

    def _options(self) -> list[str]:
        name = plain(self.typed.text).strip()
        wanted = name.casefold()

        def rank(folder: str) -> tuple[bool, bool, bool, str]:
            whole = folder.casefold()
            return folder != name, whole != wanted, not whole.rpartition("/")[2].startswith(wanted), whole

        matches = sorted((folder for folder in self._folders if wanted in folder.casefold()), key=rank)
        is_new = name and all(folder.casefold() != wanted for folder in matches)
        return [*matches, name] if is_new else matches


def _describe(message: SuggestionView, note: str) -> StyleAndTextTuples:
    received = message["received"]
    when = f"{datetime.fromtimestamp(received).astimezone():%a %d %b %Y, %H:%M}" if received else ""
    return [
        ("", "\n"),
        ("bold", f"{plain(message['subject'][:_LONGEST_LINE]) or '(no subject)'}\n"),
        ("", f"{plain(message['from'][:_LONGEST_LINE])}\n"),
        ("bold ansired", f"{held_notice(message['held'])}\n" if message["held"] else ""),
        ("dim", f"{plain(' · '.join(filter(None, (when, note))))}\n"),
    ]


def _offer(message: SuggestionView) -> StyleAndTextTuples:
    text: StyleAndTextTuples = [("", "\n")]
    for number, folder in enumerate(message["folders"], 1):
        line = f"{percent(folder['probability']):>5}  {plain(folder['name'])}\n"
        text += [(_KEY, f"  {number}"), ("bold" if number == 1 else "", line)]
    if message["filed"] < 0.5:
        text.append(("dim", "  You mostly leave mail like this in the inbox.\n"))
    return text


def _legend(keys: dict[str, str]) -> StyleAndTextTuples:
    text: StyleAndTextTuples = []
    room = 0
    for key, meaning in keys.items():
        width = len(f"  {key} {meaning}")
        if width > room:
            text.append(("", "\n"))
            room = shutil.get_terminal_size().columns
        text += [(_KEY, f"  {key}"), ("", f" {meaning}")]
        room -= width
    return text


def _show(parts: Sequence[UIControl], bindings: KeyBindings) -> str:
    layout = Layout(HSplit([Window(part, wrap_lines=True, dont_extend_height=True) for part in parts]))
    application: Application[str] = Application(layout, key_bindings=bindings, erase_when_done=True)
    application.ttimeoutlen = _ESCAPE_WAIT
    return application.run()
