"""Compares the mailbox with what was last recorded of it, one folder at a time."""

import math
import time
from collections import deque
from collections.abc import Iterator
from itertools import repeat, takewhile

from gnusmail.core.errors import FolderGoneError, RefusedError, UnreachableError
from gnusmail.core.figures import count
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Changes, Flag, Mailbox, MirroredMailbox, Role
from gnusmail.engine.failures import is_item_failure, record_failure
from gnusmail.engine.sync.exclusions import Exclusions
from gnusmail.engine.sync.folders import FOLDER_LIMIT, INBOX_LIMIT, sync_folders
from gnusmail.engine.sync.provenance import Provenance
from gnusmail.storage.copies import Urgency
from gnusmail.storage.failures import WHOLE_FOLDER
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.state import State

_FOLDER_SAMPLE = 50
_INBOX_SAMPLE = 500
_RECENT = 50  # after the sample


class Scanner:
    """Records the keys and flags of changed folders. New keys are stored, so a crash skips none."""

    def __init__(
        self, state: State, mailbox: Mailbox, exclusions: Exclusions, provenance: Provenance
    ) -> None:
        self._state = state
        self._mailbox = mailbox
        self._exclusions = exclusions
        self._provenance = provenance
        self._queue: deque[Label] = deque()
        self._has_polled = False

    def poll(self) -> None:
        """Finds the folders that need scanning, and the failures to retry: at the first poll, all of them."""
        retry_by = time.time() if self._has_polled else math.inf
        listed = self._exclusions.chosen_folders(self._mailbox)
        notices = self._mailbox.recall() if isinstance(self._mailbox, MirroredMailbox) else []
        with self._state.db:
            self._state.metadata.set("recalled", next((e.one_line for e in notices), None))
            self._provenance.check_mailbox()
            sync_folders(self._state, listed)
            self._state.failures.requeue_messages(retry_by)
        self._has_polled = True
        watched = {folder.name: folder for folder in self._state.folders.all().values() if folder.watched}
        failed = self._state.failures.folders()
        stamps = {name: folder.stamp for name, folder in watched.items() if folder.label not in failed}
        due = {watched[name].label for name in self._mailbox.changed(stamps)}
        due |= {label for label, retry_at in failed.items() if retry_at <= retry_by}
        due |= self._state.failures.miscounted_folders(retry_by)
        # A folder's counts do not show that a message was flagged as deleted, which may be all a move did.
        due |= {label for move in self._state.journal.open() for label in (move.source, move.target)}
        self._provenance.survey(due)
        inbox_first = sorted(watched.values(), key=lambda folder: folder.role is not Role.INBOX)
        self._queue = deque(folder.label for folder in inbox_first if folder.label in due)

    def scan_next(self) -> bool:
        if not self._queue:
            return False
        folder = self._state.folders.get(self._queue[0])
        try:
            changes = self._list(folder)
        except FolderGoneError:
            pass  # since it was listed; the next poll will tell
        except Exception as error:
            if folder.role is Role.INBOX or not (
                is_item_failure(error) or isinstance(error, UnreachableError)
            ):
                raise
            self._mailbox.folders()  # fails too if the fault is the whole mailbox's
            with self._state.db:
                record_failure(self._state, folder, WHOLE_FOLDER, error)
        else:
            with self._state.db:
                self._provenance.note_listing(folder, changes)
                self._record(folder, changes)
                if changes.unlisted:
                    shortfall = RefusedError(
                        f"The server will not list {count(changes.unlisted, 'message')} of those it counts.",
                        "",
                    )
                    record_failure(self._state, folder, WHOLE_FOLDER, shortfall, miscounted=True)
                else:
                    self._state.failures.clear_folder(folder.label)
        self._queue.popleft()
        return True

    def _list(self, folder: KnownFolder) -> Changes:
        """Asks twice before a broken connection is put down to the folder."""
        try:
            return self._mailbox.changes(folder.name, folder.stamp)
        except UnreachableError:
            self._mailbox.folders()
            return self._mailbox.changes(folder.name, folder.stamp)

    def _record(self, folder: KnownFolder, changes: Changes) -> None:
        copies = self._state.copies
        if changes.renumbered:
            copies.clear(folder.label)
        known = copies.flags_in(folder.label)
        departed, arrived = changes.compare(known)
        copies.remove(folder.label, departed)
        reflagged = {key: flags for key, flags in changes.flags.items() if known.get(key, flags) != flags}
        copies.set_flags(folder.label, reflagged)
        # A server that shows only the newest of a folder uncovers old mail as newer mail leaves.
        uncovered = set(takewhile(lambda key: key not in known, changes.keys[: changes.predating]))
        copies.add(
            folder.label,
            (
                (
                    key,
                    changes.flags.get(key, Flag(0)),
                    changes.server_ids.get(key),
                    Urgency.BACKFILL if key in uncovered and urgency is Urgency.NEW else urgency,
                )
                for key, urgency in zip(reversed(arrived), self._urgencies(folder), strict=False)
            ),
        )
        if changes.stamp != folder.stamp:
            self._state.folders.update(folder.label, stamp=changes.stamp)

    def _urgencies(self, folder: KnownFolder) -> Iterator[Urgency | None]:
        is_inbox = folder.role is Role.INBOX
        sample, limit = (_INBOX_SAMPLE, INBOX_LIMIT) if is_inbox else (_FOLDER_SAMPLE, FOLDER_LIMIT)
        if folder.is_new and not self._state.metadata.is_first_sync_done:
            yield from [Urgency.SAMPLE] * sample + [Urgency.BACKFILL] * _RECENT
            yield from [Urgency.OLD_BACKFILL] * (limit - sample - _RECENT)
        elif folder.role is Role.SENT and not folder.stamp:  # only now watched, so the most of it can wait
            yield from [Urgency.NEW] * sample + [Urgency.BACKFILL] * (limit - sample)
        else:
            yield from [Urgency.NEW] * limit
        # Until some mail has been read, none can have been moved here.
        yield from repeat(Urgency.OVERFLOW if self._state.messages.count() else None)
