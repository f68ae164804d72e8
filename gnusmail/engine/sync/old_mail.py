"""Tells which filed mail of a large mailbox is so old that its text would add nothing to the suggestions."""

import time

from gnusmail.core.dates import DAY
from gnusmail.core.mailbox import Role
from gnusmail.storage.copies import Urgency
from gnusmail.storage.state import State

RECENT_MESSAGES = 10_000
_RECENT_SECONDS = 365 * DAY
_OLD_IN_A_ROW = 20  # messages that must all be old, since a folder's keys only roughly follow its dates


def old_before(state: State) -> float:
    """The date before which filed mail is old, or 0. It only moves forward as more mail is read."""
    return min(state.messages.time_of_newest_filed(RECENT_MESSAGES), time.time() - _RECENT_SECONDS)


def defer_old_folder(state: State) -> bool:
    """If the backfill has reached old mail in the folder that is next, leaves the rest of it until last."""
    for copy in state.copies.unfetched(Urgency.OLD_BACKFILL, 1):
        reached = state.copies.newest_time_before(copy, _OLD_IN_A_ROW)
        is_filed = state.folders.get(copy.folder).role is not Role.INBOX
        if is_filed and reached is not None and reached < old_before(state):
            with state.db:
                state.copies.defer_old_backfill(copy.folder)
            return True
    return False
