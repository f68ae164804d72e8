"""What it means for a Maildir that another program keeps it in step with a server.

To such a program a move is a deletion from one folder, and a new message in another. If the server lacks
that other folder, only the deletion reaches it.
"""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TypeAlias

from gnusmail.core.errors import FolderNotOnServerError
from gnusmail.core.mailbox import INBOX
from gnusmail.mail.maildir.mbsync import Mbsync
from gnusmail.mail.maildir.offlineimap import Offlineimap, has_many_files

Synchroniser: TypeAlias = Mbsync | Offlineimap

_VOUCHED_FOR = ".gnusmail-allow"  # the user's word that it is safe to file to this folder, or this tree
_TIME_HEADERS = [
    re.compile(rb"^Received:(?:.|\n[ \t])*;((?:[^;\n]|\n[ \t])*)", re.IGNORECASE | re.MULTILINE),
    re.compile(rb"^Date:((?:.|\n[ \t])*)", re.IGNORECASE | re.MULTILINE),
]
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_DAY = 24 * 3600


def find_synchroniser(root: Path, folders: Collection[Path]) -> Synchroniser | None:
    """The program that has left its marks in the inbox, which is the root or one of the folders."""
    if (root / _VOUCHED_FOR).exists():
        return None
    inboxes = [root, *(path for path in folders if path.name.upper() == INBOX and path.parent == root)]
    if any(map(Mbsync.has_marked, inboxes)):
        return Mbsync(root)
    # offlineimap marks only messages, so an inbox that is nearly empty says little.
    telling = inboxes if any(map(has_many_files, inboxes)) else [*inboxes, *folders]
    return Offlineimap(root) if any(map(Offlineimap.has_marked, telling)) else None


def check_on_server(synchroniser: Synchroniser, name: str, folders: Mapping[str, Path]) -> None:
    """Fails unless the folder is known to exist on the server."""
    if not (folders[name] / _VOUCHED_FOR).exists() and not synchroniser.has_paired(name, folders):
        raise FolderNotOnServerError(
            f'{synchroniser.name} has not yet synchronised the folder "{name}", so nothing was moved there: '
            "the mail would be deleted from the server.",
            f"{synchroniser.remedy}; then try again. If that is not enough, put one message into the folder "
            "by webmail or from your phone, and synchronise once more.",
        )


def arrival_time(raw: bytes, downloaded: float) -> float:
    """When a message reached the server. Its file's time may tell only when it was downloaded.

    The headers are believed only when they are a day earlier, which is more than a clock is commonly wrong.
    """
    head = _END_OF_HEADERS.split(raw, maxsplit=1)[0]
    for header in filter(None, (pattern.search(head) for pattern in _TIME_HEADERS)):
        with suppress(ValueError, OverflowError):
            stated = parsedate_to_datetime(header[1].decode("latin-1")).timestamp()
            return stated if stated < downloaded - _DAY else downloaded
    return downloaded
