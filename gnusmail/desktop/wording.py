"""Short forms of other people's text, and of times, for a line in a window, a menu or a notification."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from gnusmail.core.dates import local_time
from gnusmail.core.errors import GnusmailError
from gnusmail.core.figures import count
from gnusmail.core.plain import plain
from gnusmail.core.sender_names import short_sender
from gnusmail.views.history import PastMove
from gnusmail.views.results import HandledMessage
from gnusmail.views.suggestions import SuggestionView

# Commands whose work the window does itself. A remedy that needs a terminal, such as signing in, stays.
_IN_THE_WINDOW = re.compile(r"gnusmail (accept|history|status|suggestions|folders(?! include))|--create")


def truncate(text: str, most: int = 200) -> str:
    text = plain(text[: most + 1]).strip()
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def bidi_isolate(text: str, most: int = 48) -> str:
    """Cuts the text, and isolates it, so that a right-to-left script cannot reorder our own words."""
    text = truncate(text, most)
    return text if text.isascii() else f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}"


def subject(message: SuggestionView | PastMove | HandledMessage) -> str:
    return truncate(message["subject"]) or "(no subject)"


def sender(message: SuggestionView) -> str:
    """The sender's name, with the address too if the message is held."""
    return (
        truncate(message["from"] if message["held"] else short_sender(message["from"]), 60) or "(no sender)"
    )


def describe_messages(messages: Sequence[SuggestionView | PastMove | HandledMessage]) -> str:
    """One message's subject in quotes, or else how many there are."""
    return (
        f"“{bidi_isolate(subject(messages[0]))}”" if len(messages) == 1 else count(len(messages), "message")
    )


def desktop_error(error: GnusmailError, messages: Iterable[SuggestionView | PastMove]) -> GnusmailError:
    """The error with subjects in place of ids, and without a remedy that the window itself offers."""
    words = set(re.findall(r"\w+", error.cause))
    names = {each["id"]: f"“{bidi_isolate(subject(each))}”" for each in messages if each["id"] in words}
    cause = re.sub(r"(?:^Message )?(\w+)", lambda word: names.get(word[1], word[0]), error.cause)
    return GnusmailError(cause, "" if _IN_THE_WINDOW.search(error.remedy) else error.remedy)


def when(moment: float) -> str:
    local, now = local_time(moment), datetime.now(UTC).astimezone()
    days = (now.date() - local.date()).days
    if days == 0:
        return f"{local:%H:%M}"
    if 0 < days < 7:
        return f"{local:%a %H:%M}"
    return f"{local.day} {local:%b}" if 0 < days < 300 else f"{local.day} {local:%b %Y}"
