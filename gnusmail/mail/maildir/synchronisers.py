"""Finds the program, such as mbsync, that synchronises a Maildir, and the messages that must not move."""

from collections.abc import Collection
from pathlib import Path
from typing import TypeAlias

from gnusmail.core.errors import RefusedError
from gnusmail.core.mailbox import INBOX, Fetched, Flag
from gnusmail.mail.maildir.mbsync import Mbsync
from gnusmail.mail.maildir.offlineimap import Offlineimap, has_many_files
from gnusmail.mail.placeholders import is_placeholder

Synchroniser: TypeAlias = Mbsync | Offlineimap

ALLOW_FILE = ".gnusmail-allow"  # made by the user, to say that filing to this folder or tree is safe


def find_synchroniser(root: Path, folders: Collection[Path]) -> Synchroniser | None:
    """The program that has left its marks in the inbox, which is the root or one of the folders."""
    if (root / ALLOW_FILE).exists():
        return None
    inboxes = [root, *(path for path in folders if path.name.upper() == INBOX and path.parent == root)]
    if any(map(Mbsync.has_marked, inboxes)):
        return Mbsync(root)
    # offlineimap marks only messages, so an inbox that is nearly empty says little.
    searched = inboxes if any(map(has_many_files, inboxes)) else [*inboxes, *folders]
    return Offlineimap(root) if any(map(Offlineimap.has_marked, searched)) else None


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
