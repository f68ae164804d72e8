"""What a command such as `accept` or `undo` did with the messages that it was given."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, NotRequired, TypedDict

from gnusmail.core.errors import GnusmailError


class HandledMessage(TypedDict):
    """A message that was filed, put back or dismissed."""

    id: str
    account: str
    subject: str
    folder: str  # where it now is
    waits_again: NotRequired[bool]  # its dismissal was undone, so it did not move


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


class CommandResult(NamedTuple):
    """The messages that a command handled in all accounts, and why the others were not."""

    done: list[HandledMessage]
    refused: list[GnusmailError]
    batch: str | None = None  # the id of the moves that were made, if they form a batch
    deleted_folders: Sequence[str] = ()  # that an undone batch had made
    left: Sequence[LeftMessage] = ()
    replies: Sequence[HandledMessage] = ()  # the user's own, which went along with their threads

    @classmethod
    def of(cls, answer: OperationResult) -> "CommandResult":
        """One account's answer, with each reason once."""
        reasons = [GnusmailError(*each) for each in dict.fromkeys(map(tuple, answer["refused"]))]
        left, replies = answer.get("left", ()), answer.get("replies", ())
        return cls(answer["done"], reasons, answer["batch"], answer["deleted_folders"], left, replies)

    @classmethod
    def joined(cls, results: Iterable["CommandResult"]) -> "CommandResult":
        """Several results of one command as one."""
        results = list(results)
        return cls(
            [done for result in results for done in result.done],
            [error for result in results for error in result.refused],
            next((result.batch for result in results if result.batch), None),
            [name for result in results for name in result.deleted_folders],
            [message for result in results for message in result.left],
            [reply for result in results for reply in result.replies],
        )
