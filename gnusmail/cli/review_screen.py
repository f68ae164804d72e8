"""What `gnusmail review` draws below its running record, and the keys that it takes."""

import shutil
from collections.abc import Sequence
from concurrent.futures import Future

from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.layout import FormattedTextControl

from gnusmail.cli.screen_parts import KEY_STYLE, exit_keys, inline_application, legend, pick_folder, quote
from gnusmail.core.dates import local_time
from gnusmail.core.figures import percent
from gnusmail.core.hold import held_notice
from gnusmail.core.plain import plain
from gnusmail.views.excerpts import Excerpt
from gnusmail.views.suggestion_wording import doubt, offered
from gnusmail.views.suggestions import SuggestionView

_KEYS = {"f": "other folder", "l": "leave", "s": "skip", "w": "why", "u": "undo", "q": "quit"}
_LONGEST_LINE = 200
_EXCERPT_LINES = 8
_OTHER_LINES = 16  # the most that the rest of the screen takes


def read_key(message: SuggestionView, excerpt: Future[Excerpt], position: str) -> str:
    """One of `_KEYS`, or the number of a folder. The excerpt appears when it is ready."""

    def draw() -> StyleAndTextTuples:
        room = max(2, min(shutil.get_terminal_size().lines - _OTHER_LINES, _EXCERPT_LINES))
        return [*_describe(message, position), *quote(excerpt, room), *_offer(message), *legend(_KEYS)]

    keys = exit_keys([*_KEYS, *"123"[: len(offered(message))]])
    application = inline_application([FormattedTextControl(draw, show_cursor=False)], keys)
    excerpt.add_done_callback(lambda _: application.invalidate())
    return application.run()


def read_folder(message: SuggestionView, folders: Sequence[str]) -> str:
    return pick_folder(_describe(message, ""), folders)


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


def _offer(message: SuggestionView) -> StyleAndTextTuples:
    text: StyleAndTextTuples = [("", "\n")]
    for number, folder in enumerate(offered(message), 1):
        line = f"{percent(folder['probability']):>5}  {plain(folder['name'])}\n"
        text += [(KEY_STYLE, f"  {number}"), ("bold" if number == 1 and message["suggested"] else "", line)]
    if note := doubt(message):
        text.append(("dim", f"  {plain(note)}\n"))
    return text
