"""The states of a message's life."""

from enum import StrEnum
from typing import NamedTuple

from gnusmail.core.learner import Label


class MessageState(StrEnum):
    """What has become of a message, and by whose hand. The values are stored, so they never change."""

    WAITING = "waiting"  # in the inbox, and nobody has decided
    GONE = "gone"  # deleted or archived before anybody decided
    FILED = "filed"  # by the user, or by a rule of the server's

    # Filed by gnusmail.
    MOVED = "moved"  # and nobody is known to have looked
    STOOD = "stood"  # and left there by a user who was looking
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"  # the user moved it on to another folder

    # Kept in the inbox.
    DISMISSED = "dismissed"
    PUT_BACK = "put back"  # from a folder, in a mail program
    RECALLED = "recalled"  # its automatic move was undone
    PASSED_OVER = "passed over"  # while the user filed other mail


# The states into which only an act of the user's leads.
USER_ACTIONS = (
    MessageState.FILED,
    MessageState.CONFIRMED,
    MessageState.CORRECTED,
    MessageState.DISMISSED,
    MessageState.PUT_BACK,
    MessageState.RECALLED,
)


class TimelineEntry(NamedTuple):
    """What became of one message that came to the inbox, or may have."""

    number: int
    time: float
    sender: str
    state: MessageState
    decided_at: float | None
    read_at: float | None
    expected: float | None = None  # the chance that it would be filed, as stated when it arrived
    moved_to: Label | None = None  # by automatic filing
    is_left_to_user: bool = True  # no rule, hold, flag, batch or coming move of ours has a say in it

    @property
    def is_users_choice(self) -> bool:
        """Whether the user alone chose to file it or leave it."""
        return self.is_left_to_user and self.moved_to is None
