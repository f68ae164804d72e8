"""The state as people and scripts see it. The keys are those of the commands' JSON."""

import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, TypedDict

from gnusmail.core.hold import Hold
from gnusmail.core.learner import Label
from gnusmail.core.sender_names import full_sender
from gnusmail.storage.failures import Failure
from gnusmail.storage.predictions import Suggestion, read_suggestion
from gnusmail.storage.state import State

WAITING_PERIOD = 30 * 24 * 3600

_WAITING = (
    "messages JOIN predictions ON message = number WHERE waiting AND folder IS NOT NULL AND received > ?"
)


class FolderChoice(TypedDict):
    name: str
    probability: float


SuggestionView = TypedDict(
    "SuggestionView",
    {
        "id": str | None,
        "account": str,
        "message_id": str | None,
        "from": str,
        "subject": str,
        "date": str | None,
        "received": float | None,
        "folders": list[FolderChoice],
        "filed": float,  # the chance that it would be filed at all
        "held": str | None,  # why it will not move by itself
    },
)


class ExplainedChoice(FolderChoice):
    reasons: list[str]


Explanation = TypedDict(
    "Explanation",
    {
        "id": str,
        "account": str,
        "from": str,
        "subject": str,
        "rule": str | None,
        "held": str | None,
        "filed": float,
        "folders": list[ExplainedChoice],
        "keywords": list[str],
    },
)


class HandledMessage(TypedDict):
    id: str
    account: str
    subject: str
    folder: str  # where it now is


class OperationResult(TypedDict):
    done: list[HandledMessage]
    refused: list[tuple[str, str]]  # cause and remedy


class PastMove(TypedDict):
    id: str
    account: str
    message_id: str | None
    subject: str
    source: str
    folder: str
    at: str
    automatic: bool
    undone: bool


class FolderStatus(TypedDict):
    name: str
    learned: int
    automatic: bool  # switched on, and earned
    switched_on: bool
    by_rule: bool
    suggested: int  # how often it was lately the first suggestion for mail that was filed
    correct: int


class Preview(TypedDict):
    messages: int
    top1: float
    top3: float
    asked: float  # the precision that the next two figures are for
    coverage: float
    precision: float | None
    confusions: list[tuple[str, str, int]]  # the right folder, the one suggested, and how often
    left_out: list[str]


class AccountStatus(TypedDict):
    name: str
    error: str | None
    notice: str | None
    failures: list[Failure]
    postponed: str | None  # why older mail is not being read just now
    waiting: int
    synced: bool
    progress: tuple[str, int, int] | None  # only the running service knows
    auto: dict[str, Any] | None
    preview: Preview | None
    folders: list[FolderStatus]


def held(hold: str | None) -> str | None:
    """A stored hold as a sentence."""
    return Hold(hold).sentence if hold else None


def timestamp(moment: float, timespec: str = "seconds") -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec=timespec)


def offered_names(state: State) -> dict[Label, str]:
    return {folder.label: name for name, folder in state.folders.offered().items()}


def choices(suggestion: Suggestion, names: Mapping[Label, str]) -> list[FolderChoice]:
    offered = [(label, probability) for label, probability in suggestion.ranking if label in names]
    return [{"name": names[label], "probability": round(chance, 4)} for label, chance in offered[:3]]


def suggestions(state: State, *, backlog: bool = False, limit: int = -1) -> list[SuggestionView]:
    """Newest first."""
    names = offered_names(state)
    rows = state.db.execute(
        f"""SELECT id, message_id, sender_name, sender_address, subject, date, received, hold,
                   folder, from_user_rule, ranking, filed
            FROM {_WAITING} ORDER BY received DESC, time DESC, number DESC LIMIT ?""",
        (float("-inf") if backlog else time.time() - WAITING_PERIOD, limit),
    )
    return [
        {
            "id": short_id,
            "account": state.account,
            "message_id": message_id,
            "from": full_sender(name, address),
            "subject": subject,
            "date": date,
            "received": received,
            "folders": choices(suggestion := read_suggestion(*stored), names),
            "filed": round(suggestion.filed, 4),
            "held": held(hold),
        }
        for short_id, message_id, name, address, subject, date, received, hold, *stored in rows
    ]


def history(state: State, *, limit: int = -1, numbers: Sequence[int] | None = None) -> list[PastMove]:
    """Newest first. With `numbers`, only those moves."""
    names = state.folders.names()
    chosen = "" if numbers is None else f"AND moves.number IN ({', '.join(map(str, numbers))})"
    rows = state.db.execute(
        f"""SELECT id, message_id, subject, source, target, at, kind, undone
           FROM moves JOIN messages ON messages.number = message
           WHERE stage = 'done' AND kind != 'undo' {chosen} ORDER BY moves.number DESC LIMIT ?""",
        (limit,),
    )
    return [
        {
            "id": short_id,
            "account": state.account,
            "message_id": message_id,
            "subject": subject,
            "source": names[source],
            "folder": names[target],
            "at": timestamp(at, "microseconds"),
            "automatic": kind == "automatic",
            "undone": bool(undone),
        }
        for short_id, message_id, subject, source, target, at, kind, undone in rows
    ]


def status(state: State) -> AccountStatus:
    metadata = state.metadata
    policy = metadata.get("auto-file policy")
    (waiting,) = state.db.execute(
        f"SELECT count(*) FROM {_WAITING}", (time.time() - WAITING_PERIOD,)
    ).fetchone()
    return {
        "name": state.account,
        "error": metadata.get("error") or metadata.get("auto-file error"),
        "notice": metadata.get("notice"),
        "postponed": metadata.get("postponed"),
        "failures": state.failures.all(),
        "waiting": waiting,
        "synced": metadata.get("first sync stage") == "synced"
        and not state.failures.are_substantial(state.messages.count()),
        "progress": None,
        "auto": policy,
        "preview": metadata.get("preview"),
        "folders": [
            {
                "name": name,
                "learned": folder.learned,
                "automatic": bool(folder.automatic),
                "switched_on": folder.policy != "null" if folder.policy else bool(policy),
                "by_rule": bool(folder.filled_by_server),
                "suggested": folder.suggested,
                "correct": folder.correct,
            }
            for name, folder in state.folders.offered().items()
        ],
    }
