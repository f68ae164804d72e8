"""A message's life: every change of its state, and what each state teaches.

The service, `replay` and the tests all drive `decide`. It has no database and no clock of its own.
"""

from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from gnusmail.core.learner import UNFILED, Label, Prediction
from gnusmail.core.message_state import MessageState
from gnusmail.core.outcome import Outcome

Labels: TypeAlias = frozenset[Label]

SLIP = 600  # seconds, within which taking back one's own filing says nothing about the message
HALF_ATTENTION = 0.5  # the chance that a user who is about notices a wrong move

_NOTHING: Labels = frozenset()
_KEPT: Labels = frozenset({UNFILED})
_UNDECIDED = (MessageState.WAITING, MessageState.PASSED_OVER, MessageState.GONE)
_UNCORRECTED = (MessageState.MOVED, MessageState.STOOD, MessageState.CONFIRMED)
_KEPT_BY_USER = (MessageState.DISMISSED, MessageState.PUT_BACK, MessageState.RECALLED)


class LifeEvent(Enum):
    """Why a message is decided again."""

    LOOK = auto()  # its copies may have changed
    CONFIRM = auto()  # the user accepted our move, or answered or flagged the message where it lies
    STAND = auto()  # the user has been looking, and left our move alone
    DISMISS = auto()
    PASS_OVER = auto()
    UNDO = auto()  # a dismissal, a passing over or a move that the user asked for was taken back
    RECALL = auto()  # an automatic move was undone


class Disposition(NamedTuple):
    """Where a message stands."""

    state: MessageState = MessageState.WAITING
    lessons: Labels = _NOTHING
    decided_at: float | None = None  # when that was seen, unless it lies before the first sync


class Locations(NamedTuple):
    """Where a message's copies lie."""

    in_inbox: bool = False
    folders: Labels = _NOTHING
    is_flagged: bool = False  # in the inbox


def decide(
    current: Disposition, locations: Locations, guess: Label | None, event: LifeEvent, now: float | None
) -> Disposition:
    """The message's new state and lessons.

    `guess` is where gnusmail filed it by its own choice, unless that has been undone.
    """
    if locations.folders:
        state, lessons = _in_a_folder(current, locations, guess, event)
    elif locations.in_inbox:
        state, lessons = _in_the_inbox(current, locations, guess, event, now)
    elif current.state in (*_UNDECIDED, MessageState.MOVED):
        state, lessons = _undecided(current, locations, event)
    else:  # deleting or archiving erases no lesson
        return current
    return current if (state, lessons) == current[:2] else Disposition(state, lessons, now)


def mark(current: Disposition, prediction: Prediction, thoroughness: float, time: float) -> Outcome | None:
    """What a message adds to the track record, if anything.

    `thoroughness` is the share of fileable mail that the user was then filing by hand. The lower it is,
    the less it says that one message was filed and another was not, and the less a wrong move is noticed.
    """
    if not current.lessons:
        return None
    weight = 1.0
    if current.state is MessageState.STOOD:
        weight = max(HALF_ATTENTION, thoroughness)
    elif current.state in (MessageState.FILED, MessageState.PASSED_OVER):
        weight = thoroughness**2
    # A message that is kept in several folders was rightly suggested for any of them.
    label = prediction.first if prediction.first in current.lessons else min(current.lessons)
    return Outcome(time, prediction, label, state=current.state, weight=weight)


def is_waiting(current: Disposition, locations: Locations, was_filed_by_us: bool) -> bool:
    """Whether the message gets a suggestion.

    A second delivery of one that we filed waits for its own turn. A copy that the user left does not.
    A slip that was taken back has decided nothing, so that message waits again.
    """
    is_kept = current.state in (MessageState.DISMISSED, MessageState.PUT_BACK) and current.lessons
    if not locations.in_inbox or is_kept:
        return False
    return not locations.folders or was_filed_by_us


def _in_a_folder(
    current: Disposition, locations: Locations, guess: Label | None, event: LifeEvent
) -> tuple[MessageState, Labels]:
    state, folders = current.state, locations.folders
    if locations.in_inbox and (
        event is LifeEvent.DISMISS or (state is MessageState.DISMISSED and event is not LifeEvent.UNDO)
    ):
        return MessageState.DISMISSED, folders
    if guess is None or (state not in (*_UNDECIDED, *_UNCORRECTED) and event is not LifeEvent.UNDO):
        return (state if state is MessageState.CORRECTED else MessageState.FILED), folders
    if guess not in folders:
        return MessageState.CORRECTED, folders
    if event is LifeEvent.CONFIRM or state is MessageState.CONFIRMED or len(folders) > 1:
        return MessageState.CONFIRMED, folders
    if event is LifeEvent.STAND or state is MessageState.STOOD:
        return MessageState.STOOD, folders
    return MessageState.MOVED, _NOTHING


def _in_the_inbox(
    current: Disposition, locations: Locations, guess: Label | None, event: LifeEvent, now: float | None
) -> tuple[MessageState, Labels]:
    if event is LifeEvent.DISMISS:
        return MessageState.DISMISSED, _KEPT
    if event is LifeEvent.RECALL:
        return MessageState.RECALLED, _KEPT
    if event is LifeEvent.UNDO and guess is None:
        return MessageState.WAITING, _NOTHING
    if current.state in _KEPT_BY_USER:
        return current.state, current.lessons and _KEPT
    if guess is None and current.state in _UNDECIDED:
        return _undecided(current, locations, event)
    is_slip = (
        current.state is MessageState.FILED and current.decided_at and now and now - current.decided_at < SLIP
    )
    return MessageState.PUT_BACK, _NOTHING if is_slip else _KEPT


def _undecided(current: Disposition, locations: Locations, event: LifeEvent) -> tuple[MessageState, Labels]:
    is_passed_over = event is LifeEvent.PASS_OVER or (
        current.state is MessageState.PASSED_OVER and event is not LifeEvent.UNDO
    )
    if is_passed_over and not locations.is_flagged:  # a flag keeps a message for later, not for good
        return MessageState.PASSED_OVER, _KEPT
    return (MessageState.WAITING if locations.in_inbox else MessageState.GONE), _NOTHING
