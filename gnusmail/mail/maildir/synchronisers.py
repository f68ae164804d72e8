"""Finds the program, such as mbsync, that synchronises a Maildir, and the messages that it must keep."""

import re
from collections.abc import Collection
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TypeAlias

from gnusmail.core.dates import DAY
from gnusmail.core.errors import RefusedError
from gnusmail.core.mailbox import INBOX, Fetched, Flag
from gnusmail.mail.maildir.mbsync import Mbsync
from gnusmail.mail.maildir.offlineimap import Offlineimap, has_many_files
from gnusmail.mail.placeholders import is_placeholder

Synchroniser: TypeAlias = Mbsync | Offlineimap

ALLOW_FILE = ".gnusmail-allow"  # the user's word that it is safe to file to this folder, or this tree
_TIME_HEADERS = [
    re.compile(rb"^Received:(?:.|\n[ \t])*;((?:[^;\n]|\n[ \t])*)", re.IGNORECASE | re.MULTILINE),
    re.compile(rb"^Date:((?:.|\n[ \t])*)", re.IGNORECASE | re.MULTILINE),
]
_END_OF_HEADERS = re.compile(rb"\n\r?\n")


def find_synchroniser(root: Path, folders: Collection[Path]) -> Synchroniser | None:
    """The program that has left its marks in the inbox, which is the root or one of the folders."""
    if (root / ALLOW_FILE).exists():
        return None
    inboxes = [root, *(path for path in folders if path.name.upper() == INBOX and path.parent == root)]
    if any(map(Mbsync.has_marked, inboxes)):
        return Mbsync(root)
    # offlineimap marks only messages, so an inbox that is nearly empty says little.
    telling = inboxes if any(map(has_many_files, inboxes)) else [*inboxes, *folders]
    return Offlineimap(root) if any(map(Offlineimap.has_marked, telling)) else None


def objection_to_moving(synchroniser: Synchroniser | None, message: Fetched) -> RefusedError | None:
    """Why moving this message would cost the server its text, if it would."""
    if is_placeholder(message.raw):
        return RefusedError(
            "The message is only mbsync's placeholder, so it stays: moving it would delete the real one.",
            "Flag it in your mail program and run mbsync, to fetch the real message. Then file that.",
        )
    limit = synchroniser.upload_limit if synchroniser else None
    if limit and message.size > limit and not message.flags & Flag.FLAGGED:
        return RefusedError(
            "The message is over mbsync's MaxSize, so it stays: the server would get only a placeholder.",
            'In the settings of mbsync, keep "MaxSize" only under "MaildirStore". Or flag the message.',
        )
    return None


def arrival_time(raw: bytes, downloaded: float) -> float:
    """When a message reached the server. Its file's time may tell only when a synchroniser downloaded it.

    The headers are believed only when they are a day earlier, which is more than a clock is commonly wrong.
    """
    head = _END_OF_HEADERS.split(raw, maxsplit=1)[0]
    for header in filter(None, (pattern.search(head) for pattern in _TIME_HEADERS)):
        with suppress(ValueError, OverflowError):
            stated = parsedate_to_datetime(header[1].decode("latin-1")).timestamp()
            return stated if stated < downloaded - DAY else downloaded
    return downloaded
