"""Reads a known message again from the mailbox, since the state holds none of its text."""

import re
from itertools import islice

from gnusmail.core.errors import GnusmailError
from gnusmail.core.mailbox import Fetched, Flag
from gnusmail.core.plain import plain_line
from gnusmail.core.sender_names import full_sender, short_sender
from gnusmail.engine.engine import Engine
from gnusmail.mail.parsing import parse
from gnusmail.views.excerpts import Excerpt

_LINES = 20
_LONGEST_LINE = 500
_LONGEST_NAME = 60
_READ = 16_000  # characters
# A line of the length at which mail programs wrap, before one that is no quote, list item or header.
_WRAPPED = re.compile(r"^([^>\n].{58,80})\n(?=[^\W\d])(?![\w-]+:)", re.MULTILINE)
# Newsletters pad their first line with these, to fill a mail program's preview.
_INVISIBLE = " \N{COMBINING GRAPHEME JOINER}\N{SOFT HYPHEN}\u200b\u200c\u200d\ufeff"


def fetch_again(engine: Engine, number: int) -> Fetched:
    """The message's start, from any of its copies. Fetching marks nothing as read."""
    names = engine.state.folders.names()
    for copy in engine.state.copies.of(number):
        for fetched in engine.mailbox.fetch(names[copy.folder], [copy.key]):
            return fetched
    raise GnusmailError("The message is no longer where it was.", "Look for it in your mail program.")


def excerpt(engine: Engine, number: int) -> Excerpt:
    fetched = fetch_again(engine, number)
    message = parse(fetched.raw, fetched.size).message
    unwrapped = _WRAPPED.sub(r"\1 ", message.body[:_READ])
    lines = (_one_line(line, _LONGEST_LINE) for line in unwrapped.splitlines())
    return {
        "lines": list(islice(filter(None, lines), _LINES)),
        "to": [_one_line(short_sender(full_sender(*each))) for each in message.to],
        "cc": [_one_line(short_sender(full_sender(*each))) for each in message.cc],
        "attachments": [_one_line(each.name or each.media_type) for each in message.attachments],
        "is_partial": len(fetched.raw) < fetched.size,
        "unread": Flag.SEEN not in fetched.flags,
        "flagged": Flag.FLAGGED in fetched.flags,
    }


def _one_line(text: str, most: int = _LONGEST_NAME) -> str:
    return plain_line(text, most, _INVISIBLE)
