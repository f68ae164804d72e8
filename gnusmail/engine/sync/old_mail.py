"""Tells which filed mail of a large mailbox is so old that it would add little or nothing to the suggestions.

Old mail is read last, and by its headers alone. It is learned only until its folder has a few lessons from
its sender or list, so that a rare correspondent is still known after years. The rest gets a blank example,
and keeps it unless it turns up in the inbox, or in a folder that has too few lessons.
"""

import time
from collections import defaultdict
from functools import cached_property

from gnusmail.core.dates import DAY, EARLIEST
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Role
from gnusmail.core.mailing_lists import mailing_list
from gnusmail.core.message import Message
from gnusmail.mail.parsing import sent_date
from gnusmail.storage.copies import Urgency
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

RECENT_MESSAGES = 10_000
LESSONS_PER_SOURCE = 3
_LESSONS_PER_FOLDER = 100  # as many as a first sync reads of any folder before it looks for old mail
_RECENT_SECONDS = 365 * DAY
_OLD_IN_A_ROW = 20  # messages that must all be old, since a folder's keys only roughly follow its dates


class OldMail:
    """Judges one batch of a folder's copies, newest first. Unknown mail is old only late in a backfill."""

    def __init__(self, state: State, folder: Label, *, is_late: bool) -> None:
        self._state = state
        self._folder = folder
        self._old_before: float = state.metadata.get("old before", 0) if is_late else 0
        self._chosen: defaultdict[str, set[str]] = defaultdict(set)  # keys, since a copy may be tried twice

    def is_old(self, raw: bytes) -> bool:
        sent = sent_date(raw) if self._old_before else None
        return sent is not None and EARLIEST < sent.timestamp() < self._old_before

    def is_redundant(self, key: str, source: str) -> bool:
        """Whether the folder has enough newer lessons from an old message's list or sender."""
        chosen = self._chosen[source]
        if self._learned.get(source, 0) + len(chosen) < LESSONS_PER_SOURCE:
            chosen.add(key)
        return key not in chosen

    def stays_blank(self, key: str, message: KnownMessage) -> bool:
        """Whether the folder can do without a message that was left blank before."""
        source = message.mailing_list or message.sender_address
        if sum(self._learned.values()) + sum(map(len, self._chosen.values())) < _LESSONS_PER_FOLDER:
            self._chosen[source].add(key)
        return self.is_redundant(key, source)

    @cached_property
    def _learned(self) -> dict[str, int]:
        return self._state.examples.count_by_source(self._folder)


def source_of(message: Message) -> str:
    """Its list, or else its sender."""
    return mailing_list(message).id or (message.sender.address if message.sender else "")


def defer_old_folder(state: State) -> bool:
    """If the backfill has reached old mail in the folder that is next, leaves the rest of it until last."""
    for copy in state.copies.unfetched(Urgency.OLD_BACKFILL, 1):
        reached = state.copies.newest_time_before(copy, _OLD_IN_A_ROW)
        is_filed = state.folders.get(copy.folder).role is not Role.INBOX
        if is_filed and reached is not None and _is_old(state, reached):
            with state.db:
                state.copies.defer_old_backfill(copy.folder)
            return True
    return False


def _is_old(state: State, date: float) -> bool:
    """Updates the date before which filed mail is old, which only moves forward as more mail is read."""
    if date >= state.metadata.get("old before", 0):
        latest = min(state.messages.time_of_newest_filed(RECENT_MESSAGES), time.time() - _RECENT_SECONDS)
        with state.db:
            state.metadata.set("old before", latest)
    return bool(date < state.metadata.get("old before"))
