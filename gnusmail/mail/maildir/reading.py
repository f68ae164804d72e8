"""Reads a message's file into a `Fetched`: its start, its size, when it arrived, and its traits."""

import os
import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import Path

from gnusmail.core.dates import DAY
from gnusmail.core.errors import UnreadableMessageError
from gnusmail.core.mailbox import Fetched, Trait
from gnusmail.mail.maildir.compression import message_size, read_start
from gnusmail.mail.maildir.keywords import keywords_of
from gnusmail.mail.maildir.listing import FileName, MaildirEntry
from gnusmail.mail.maildir.moving import OWN_HOST
from gnusmail.mail.parsing import HEADER_END

_TIME_HEADERS = [
    re.compile(rb"^Received:(?:.|\n[ \t])*;((?:[^;\n]|\n[ \t])*)", re.IGNORECASE | re.MULTILINE),
    re.compile(rb"^Date:((?:.|\n[ \t])*)", re.IGNORECASE | re.MULTILINE),
]


def read_message(folder: Path, key: str, entry: MaildirEntry, *, is_synchronised: bool) -> Fetched:
    """Raises FileNotFoundError if the file has been renamed, and `UnreadableMessageError` for all else."""
    file = f"{folder}/{entry.file}"
    try:
        status, raw = os.stat(file), read_start(file)  # noqa: PTH116 - a Path would cost as much as the read
    except PermissionError:
        raise UnreadableMessageError(f"There is no permission to read {file}.", "Grant it.") from None
    except FileNotFoundError:
        raise
    except OSError as error:
        raise UnreadableMessageError(f"Cannot read {file}: {error.strerror}.", "Mend or remove it.") from None
    size = max(len(raw), message_size(entry.file, status.st_size))
    received = _arrival_time(raw, status.st_mtime) if is_synchronised else status.st_mtime
    return Fetched(key, raw, size, received, entry.flags, traits=_traits(folder, FileName.parse(entry.file)))


def _arrival_time(raw: bytes, downloaded: float) -> float:
    """When a message reached the server. Its file's time may tell only when a synchroniser downloaded it.

    The headers are believed only when they are a day earlier, which is more than a clock is commonly wrong.
    """
    head = HEADER_END.split(raw, maxsplit=1)[0]
    for header in filter(None, (pattern.search(head) for pattern in _TIME_HEADERS)):
        with suppress(ValueError, OverflowError):
            stated = parsedate_to_datetime(header[1].decode("latin-1")).timestamp()
            return stated if stated < downloaded - DAY else downloaded
    return downloaded


def _traits(folder: Path, name: FileName) -> Trait:
    traits = Trait.named(keywords_of(name.letters, folder))
    if "D" in name.letters:
        traits |= Trait.DRAFT
    if name.unique.partition(",")[0].endswith(OWN_HOST):
        traits |= Trait.MOVED_BEFORE
    return traits
