"""What `gnusmail review` draws below its running record, and the keys that it takes."""

import shutil
import textwrap
from collections.abc import Sequence
from concurrent.futures import Future

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, UIControl, Window
from prompt_toolkit.layout.processors import BeforeInput

from gnusmail.core.dates import local_time
from gnusmail.core.errors import GnusmailError
from gnusmail.core.figures import percent
from gnusmail.core.folder_search import FolderMatch, matches
from gnusmail.core.hold import held_notice
from gnusmail.core.plain import plain
from gnusmail.views.excerpts import Excerpt, facts
from gnusmail.views.suggestion_wording import doubt, offered
from gnusmail.views.suggestions import SuggestionView

_KEYS = {"f": "other folder", "l": "leave", "s": "skip", "w": "why", "u": "undo", "q": "quit"}
_KEY = "bold ansicyan"
_MATCHES_SHOWN = 6
_LONGEST_LINE = 200
_EXCERPT_LINES = 8
_EXCERPT_WIDTH = 96
_OTHER_LINES = 16  # the most that the rest of the screen takes
_ESCAPE_WAIT = 0.05  # seconds for the rest of an arrow key's code


def read_key(message: SuggestionView, excerpt: Future[Excerpt], position: str) -> str:
    """One of `_KEYS`, or the number of a folder. The excerpt appears when it is ready."""

    def draw() -> StyleAndTextTuples:
        return [*_describe(message, position), *_quote(excerpt), *_offer(message), *_legend(_KEYS)]

    keys = _bindings([*_KEYS, *"123"[: len(offered(message))]])
    application = _application([FormattedTextControl(draw, show_cursor=False)], keys)
    excerpt.add_done_callback(lambda _: application.invalidate())
    return application.run()


def read_last_key() -> str:
    """Undo or quit, when no message is left."""
    keys = {key: _KEYS[key] for key in "uq"}
    text = [("", "\n"), ("bold", "That was the last one.\n"), *_legend(keys)]
    return _application([FormattedTextControl(text, show_cursor=False)], _bindings([*keys], "enter")).run()


def _bindings(keys: Sequence[str], *also_quitting: str) -> KeyBindings:
    bindings = KeyBindings()
    for key in keys:
        bindings.add(key)(lambda event: event.app.exit(result=event.data))
    for key in ("c-c", "c-d", "escape", *also_quitting):
        bindings.add(key, eager=True)(lambda event: event.app.exit(result="q"))
    return bindings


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
    return _application(parts, bindings).run()


class _Picker:
    """The folders that match what is typed, and last of all a new one of that name."""

    def __init__(self, folders: Sequence[str]) -> None:
        self.typed = Buffer(multiline=False, on_text_changed=lambda _: self.move(-self._place))
        self._folders = folders
        self._place = 0

    def move(self, step: int) -> None:
        self._place = (self._place + step) % max(1, len(self._options()))

    def chosen(self) -> str:
        return options[self._place].name if (options := self._options()) else ""

    def draw(self) -> StyleAndTextTuples:
        first = max(0, self._place - _MATCHES_SHOWN + 1)
        text: StyleAndTextTuples = []
        for place, match in list(enumerate(self._options()))[first : first + _MATCHES_SHOWN]:
            label = plain(_label(match))
            text.append((_KEY, f"> {label}\n") if place == self._place else ("", f"  {label}\n"))
        return text + _legend({"Enter": "file", "↑↓": "choose", "Esc": "back"})

    def _options(self) -> list[FolderMatch]:
        return matches(self.typed.text, self._folders)


def _label(match: FolderMatch) -> str:
    if match.is_new:
        return f'Make a new folder "{match.name}"'
    return f'Did you mean "{match.name}"?' if match.is_guess else match.name


def _describe(message: SuggestionView, note: str) -> StyleAndTextTuples:
    received = message["received"]
    when = f"{local_time(received):%a %d %b %Y, %H:%M}" if received else ""
    return [
        ("", "\n"),
        ("bold", f"{plain(message['subject'][:_LONGEST_LINE]) or '(no subject)'}\n"),
        ("", f"{plain(message['from'][:_LONGEST_LINE])}\n"),
        ("bold ansired", f"{held_notice(message['held'])}\n" if message["held"] else ""),
        ("dim", f"{plain(' · '.join(filter(None, (when, note))))}\n"),
    ]


def _quote(answer: Future[Excerpt]) -> StyleAndTextTuples:
    if not answer.done():
        return [("dim", "\n  │ …\n")]
    try:
        excerpt = answer.result()
    except GnusmailError as error:
        return [("dim", f"\n  │ The message cannot be shown. {plain(error.cause)}\n")]
    columns, rows = shutil.get_terminal_size()
    width = max(10, min(columns - 5, _EXCERPT_WIDTH))
    lines = [piece for line in excerpt["lines"] for piece in textwrap.wrap(line, width)]
    about = (piece for line in facts(excerpt) for piece in textwrap.wrap(line, width))
    text: StyleAndTextTuples = [*(("dim", f"{line}\n") for line in about), ("", "\n")]
    for line in lines[: max(2, min(rows - _OTHER_LINES, _EXCERPT_LINES))] or ["(no text)"]:
        text += [("dim", "  │ "), ("", f"{line}\n")]
    return text


def _offer(message: SuggestionView) -> StyleAndTextTuples:
    text: StyleAndTextTuples = [("", "\n")]
    for number, folder in enumerate(offered(message), 1):
        line = f"{percent(folder['probability']):>5}  {plain(folder['name'])}\n"
        text += [(_KEY, f"  {number}"), ("bold" if number == 1 and message["suggested"] else "", line)]
    if note := doubt(message):
        text.append(("dim", f"  {plain(note)}\n"))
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


def _application(parts: Sequence[UIControl], bindings: KeyBindings) -> Application[str]:
    layout = Layout(HSplit([Window(part, wrap_lines=True, dont_extend_height=True) for part in parts]))
    application: Application[str] = Application(layout, key_bindings=bindings, erase_when_done=True)
    application.ttimeoutlen = _ESCAPE_WAIT
    return application
