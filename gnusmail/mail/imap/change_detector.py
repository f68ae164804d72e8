"""Tells which folders are as they were, from their counts and by opening as few as possible."""

import random
import time
from collections.abc import Iterator, Mapping

from gnusmail.mail.imap.changes import Stamp, have_flags_changed, is_renumbered
from gnusmail.mail.imap.connection import GMAIL, Access, Connection
from gnusmail.mail.imap.errors import REFUSALS, ConnectionLostError
from gnusmail.mail.imap.folders import INBOX_ON_WIRE, ImapStatus
from gnusmail.mail.imap.open_folder import OpenFolder

_AUDITS_PER_POLL = 5
_OVERDUE_AUDIT_SECONDS = 2.0


class ChangeDetector:
    """Finds the folders that have not changed since their stamps were taken.

    Without a HIGHESTMODSEQ of its own, a folder's counts miss most changes of flags. Such folders take
    turns to be audited, that is, opened and searched.
    """

    def __init__(self) -> None:
        self._audited: dict[bytes, float] = {}
        self._cut_off_at: bytes | None = None  # the folder whose audit broke the connection
        self._inbox_checked_on: Connection | None = None

    def note_audit(self, folder: bytes) -> None:
        self._audited[folder] = time.monotonic()

    def unchanged(
        self, connection: Connection, stamps: Mapping[bytes, Stamp], statuses: Mapping[bytes, ImapStatus]
    ) -> set[bytes]:
        pairs = {
            folder: (stamp.status, statuses[folder]) for folder, stamp in stamps.items() if folder in statuses
        }
        if _was_mail_copied(pairs):
            self._audited.clear()

        # Gmail has one HIGHESTMODSEQ for the whole account, so a new one says little about a folder.
        is_gmail = GMAIL in connection.capabilities
        unchanged, doubtful = set(), []
        for folder, (then, now) in pairs.items():
            if now == then or (is_gmail and now._replace(highestmodseq=then.highestmodseq) == then):
                unchanged.add(folder)
                if now.messages and (now != then or not now.highestmodseq):
                    doubtful.append(folder)
        unchanged -= {
            folder
            for folder in self._due_for_audit(doubtful)
            if self._audit(connection, folder, stamps[folder])
        }

        # A restored backup may have the very same counts, but it comes with a new connection.
        if INBOX_ON_WIRE in unchanged and self._inbox_checked_on is not connection:
            if is_renumbered(OpenFolder(connection, INBOX_ON_WIRE, Access.READ), stamps[INBOX_ON_WIRE]):
                return unchanged - {INBOX_ON_WIRE}
            self._inbox_checked_on = connection
        return unchanged

    def _due_for_audit(self, folders: list[bytes]) -> Iterator[bytes]:
        """The inbox, the next few, and as many of those never audited as there is time for."""
        deadline = time.monotonic() + _OVERDUE_AUDIT_SECONDS
        others = [folder for folder in folders if folder != INBOX_ON_WIRE]
        random.shuffle(others)  # so that short runs do not always leave out the same ones
        if INBOX_ON_WIRE in folders:
            yield INBOX_ON_WIRE
        for turn, folder in enumerate(sorted(others, key=lambda folder: self._audited.get(folder, 0))):
            if turn < _AUDITS_PER_POLL or (folder not in self._audited and time.monotonic() < deadline):
                yield folder

    def _audit(self, connection: Connection, folder: bytes, stamp: Stamp) -> bool:
        """Opens the folder, and tells whether its flags may have changed."""
        self.note_audit(folder)
        if folder == self._cut_off_at:  # listing it will show whether it is at fault
            self._cut_off_at = None
            return True
        try:
            return have_flags_changed(OpenFolder(connection, folder, Access.READ), stamp)
        except REFUSALS:
            return True
        except ConnectionLostError:
            self._cut_off_at = folder
            raise


def _was_mail_copied(pairs: Mapping[bytes, tuple[ImapStatus, ImapStatus]]) -> bool:
    """Whether read mail has come to a folder and left none. Its original may then be flagged as deleted."""
    gained = sum(now.messages - then.messages for then, now in pairs.values())
    gained_read = sum(
        (now.messages - now.unseen) - (then.messages - then.unseen)
        for folder, (then, now) in pairs.items()
        if folder != INBOX_ON_WIRE
    )
    return gained > 0 and gained_read > 0
