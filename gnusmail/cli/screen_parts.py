"""What the screens of `review` and `tidy` share: keys, their legend, the folder picker and the excerpt."""

import shutil
import textwrap
from collections.abc import Sequence
from concurrent.futures import Future

from prompt_toolkit import Application
from prompt_toolkit.application import get_app_session
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, UIControl, Window
from prompt_toolkit.layout.processors import BeforeInput

from gnusmail.core.errors import GnusmailError
from gnusmail.core.folder_search import FolderMatch, matches
from gnusmail.core.plain import plain
from gnusmail.views.excerpts import Excerpt, facts

KEY_STYLE = "bold ansicyan"
_MATCHES_SHOWN = 6
_EXCERPT_WIDTH = 96
_ESCAPE_WAIT = 0.05  # seconds for the rest of an arrow key's code


def read_last_key(notice: str) -> str:
    """Undo or quit, when nothing is left to decide."""
    keys = {"u": "undo", "q": "quit"}
    text = [("", "\n"), ("bold", f"{notice}\n"), *legend(keys)]
    return inline_application(
        [FormattedTextControl(text, show_cursor=False)], exit_keys([*keys], "enter")
    ).run()


def discard_typed_keys() -> None:
    """Drops what was typed during a wait, so that it cannot decide on something not yet shown."""
    keyboard = get_app_session().input
    with keyboard.raw_mode():
        while keyboard.read_keys():
            pass
        keyboard.flush_keys()
    clear_typeahead(keyboard)


def exit_keys(keys: Sequence[str], *also_quitting: str) -> KeyBindings:
    bindings = KeyBindings()
    for key in keys:
        bindings.add(key)(lambda event: event.app.exit(result=event.data))
    for key in ("c-c", "c-d", "escape", *also_quitting):
        bindings.add(key, eager=True)(lambda event: event.app.exit(result="q"))
    return bindings


def pick_folder(heading: StyleAndTextTuples, folders: Sequence[str]) -> str:
    """One of `folders`, the name of a new one, or nothing."""
    picker = _Picker(folders)
    prompt = BufferControl(picker.typed, [BeforeInput("Folder: ", "bold")])
    parts = [FormattedTextControl(heading), prompt, FormattedTextControl(picker.draw)]
    bindings = KeyBindings()
    for key in ("down", "tab"):
        bindings.add(key)(lambda event: picker.move(1))
    for key in ("up", "s-tab"):
        bindings.add(key)(lambda event: picker.move(-1))
    for key in ("c-c", "escape"):
        bindings.add(key, eager=True)(lambda event: event.app.exit(result=""))
    bindings.add("enter")(lambda event: event.app.exit(result=picker.chosen()))
    return inline_application(parts, bindings).run()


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
            text.append((KEY_STYLE, f"> {label}\n") if place == self._place else ("", f"  {label}\n"))
        return text + legend({"Enter": "file", "↑↓": "choose", "Esc": "back"})

    def _options(self) -> list[FolderMatch]:
        return matches(self.typed.text, self._folders)


def _label(match: FolderMatch) -> str:
    if match.is_new:
        return f'Make a new folder "{match.name}"'
    return f'Did you mean "{match.name}"?' if match.is_guess else match.name


def quote(answer: Future[Excerpt], most_lines: int) -> StyleAndTextTuples:
    if not answer.done():
        return [("dim", "\n  │ …\n")]
    try:
        excerpt = answer.result()
    except GnusmailError as error:
        return [("dim", f"\n  │ The message cannot be shown. {plain(error.cause)}\n")]
    columns = shutil.get_terminal_size().columns
    width = max(10, min(columns - 5, _EXCERPT_WIDTH))
    lines = [piece for line in excerpt["lines"] for piece in textwrap.wrap(line, width)]
    about = (piece for line in facts(excerpt) for piece in textwrap.wrap(line, width))
    text: StyleAndTextTuples = [*(("dim", f"{line}\n") for line in about), ("", "\n")]
    for line in lines[:most_lines] or ["(no text)"]:
        text += [("dim", "  │ "), ("", f"{line}\n")]
    return text


def legend(keys: dict[str, str], style: str = "") -> StyleAndTextTuples:
    text: StyleAndTextTuples = []
    room = 0
    for key, meaning in keys.items():
        width = len(f"  {key} {meaning}")
        if width > room:
            text.append(("", "\n"))
            room = shutil.get_terminal_size().columns
        text += [(KEY_STYLE, f"  {key}"), (style, f" {meaning}")]
        room -= width
    return text


def inline_application(parts: Sequence[UIControl], bindings: KeyBindings) -> Application[str]:
    layout = Layout(HSplit([Window(part, wrap_lines=True, dont_extend_height=True) for part in parts]))
    application: Application[str] = Application(layout, key_bindings=bindings, erase_when_done=True)
    application.ttimeoutlen = _ESCAPE_WAIT
    return application
