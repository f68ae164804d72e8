"""Piles of inbox mail, as `tidy --json` gives them."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, TypedDict

from gnusmail.core.dates import DAY
from gnusmail.views.results import OperationResult

PileKind: TypeAlias = Literal["folder", "list", "newsletter", "notification", "topic", "people"]

LIKELY = 0.7  # the chance from which a message counts as belonging in its first folder
OLD_AFTER = 30 * DAY  # from then on, read mail from people can be archived

SenderCount = TypedDict("SenderCount", {"from": str, "address": str, "messages": int})
PileMember = TypedDict(
    "PileMember",
    {"id": str, "from": str, "address": str, "subject": str, "received": float, "is_read": bool},
)


class PileView(TypedDict):
    """Inbox mail that goes together, and where."""

    id: str  # names exactly these messages and this folder
    account: str
    kind: PileKind
    name: str
    folder: str | None
    is_new: bool  # the folder has yet to be made
    is_doubtful: bool  # its messages may belong in the folder, but are less than `LIKELY` to
    ids: list[str]
    message_ids: list[str | None]
    senders: list[SenderCount]  # the most frequent first
    subjects: list[str]  # a few
    unread: int
    old: int  # how many are read and old enough to archive


class PileChoice(TypedDict):
    """A listed pile, narrowed by its messages' ids or their senders' addresses."""

    pile: str
    without: list[str]
    only: list[str]  # if empty, all


class FilingStep(TypedDict):
    """One slice of the filing of a pile."""

    result: OperationResult
    folder: str
    handled: int  # how many of the chosen messages are dealt with, which is where the next slice starts
    total: int
    awaits_sync: bool  # the folder is made, but a synchroniser must take it to the server first


def sample_subjects(subjects: Iterable[str], number: int) -> list[str]:
    """Different subjects, spread from the first of a group toward its last."""
    distinct = list(dict.fromkeys(filter(None, subjects)))
    return distinct[:: max(1, len(distinct) // (number + 1))][:number]
