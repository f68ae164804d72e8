"""The rest of a message's thread in the inbox, as `accept --thread` and the desktop file it."""

from typing import NamedTuple

from gnusmail.core.hold import Hold
from gnusmail.core.message_state import MessageState
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

_KEPT_BY_USER = {
    MessageState.DISMISSED: "You chose to leave it there.",
    MessageState.PUT_BACK: "You put it back there.",
}


class ThreadMember(NamedTuple):
    """Another inbox message of the thread."""

    message: KnownMessage
    why_it_stays: str | None  # as a sentence, or None if it goes with the thread


def rest_of_thread(state: State, number: int) -> list[ThreadMember]:
    others = [each for each in state.threads.members(number) if each != number]
    in_inbox = map(state.messages.get, filter(state.copies.is_in_inbox, others))
    return [ThreadMember(message, _why_it_stays(state, message)) for message in in_inbox]


def _why_it_stays(state: State, message: KnownMessage) -> str | None:
    if state.copies.is_flagged(message.number):
        return "It is flagged."
    return Hold(message.hold).sentence if message.hold else _KEPT_BY_USER.get(message.state)
