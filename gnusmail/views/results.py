"""What a command such as `accept` or `undo` did with the messages that it was given."""

from typing import NotRequired, TypedDict


class HandledMessage(TypedDict):
    """A message that was filed, put back or dismissed."""

    id: str
    account: str
    subject: str
    folder: str  # where it now is


class LeftMessage(HandledMessage):
    """A message that stays in the inbox although its thread was filed."""

    why: str


class OperationResult(TypedDict):
    """The messages that were handled, and why the others were not."""

    done: list[HandledMessage]
    refused: list[tuple[str, str]]  # cause and remedy
    batch: str | None  # the id of the moves that were made, if they form a batch
    deleted_folders: list[str]  # that an undone batch had made
    left: NotRequired[list[LeftMessage]]
    replies: NotRequired[list[HandledMessage]]  # the user's own, which went along with their threads
