"""Waiting messages with their suggested folders, as `suggestions`, `classify` and `explain` give them."""

import time
from collections.abc import Collection, Mapping
from typing import TypedDict

from gnusmail.core.dates import DAY
from gnusmail.core.hold import HELD_UNTIL_READ, Hold
from gnusmail.core.learner import Label
from gnusmail.core.sender_names import full_sender
from gnusmail.storage.auto_file import active_policies
from gnusmail.storage.database import among
from gnusmail.storage.predictions import Suggestion, read_suggestion
from gnusmail.storage.state import State

WAITING_PERIOD = 30 * DAY
LEAST_SUGGESTED = 0.15  # a weaker guess is wrong about six times in seven, and is "no idea"

_WAITING = (
    "messages JOIN predictions ON message = number WHERE waiting AND folder IS NOT NULL AND received > ?"
)
# `is_suggested`, for counting without reading every prediction.
_SUGGESTED = f"(from_user_rule OR json_extract(ranking, '$[0][1]') * filed >= {LEAST_SUGGESTED})"


class FolderChoice(TypedDict):
    """A suggested folder."""

    name: str
    probability: float  # that the message ends up there, allowing that it may stay in the inbox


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
        "suggested": bool,  # whether the first folder is likely enough to be shown as a suggestion
        "filed": float,  # the chance that it would be filed at all
        "held": str | None,  # why it will not move by itself, or not yet
    },
)


class ExplainedChoice(FolderChoice):
    """A suggested folder, and the reasons for it."""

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
        "suggested": bool,
        "filed": float,
        "folders": list[ExplainedChoice],
        "keywords": list[str],
    },
)


def held(hold: str | None, *, until_read: bool = False) -> str | None:
    """Why a message will not move by itself, as a sentence."""
    return Hold(hold).sentence if hold else HELD_UNTIL_READ if until_read else None


def filed_on_arrival(state: State) -> set[Label]:
    """The folders whose mail may move unread."""
    return {label for label, policy in active_policies(state).items() if policy.when == "arrival"}


def offered_names(state: State) -> dict[Label, str]:
    return {folder.label: name for name, folder in state.folders.offered().items()}


def is_suggested(suggestion: Suggestion) -> bool:
    return suggestion.chance >= LEAST_SUGGESTED


def choices(suggestion: Suggestion, names: Mapping[Label, str]) -> list[FolderChoice]:
    offered = [(label, share * suggestion.filed) for label, share in suggestion.ranking if label in names]
    return [{"name": names[label], "probability": round(chance, 4)} for label, chance in offered[:3]]


def suggestions(
    state: State,
    *,
    backlog: bool = False,
    only_suggested: bool = False,
    limit: int = -1,
    numbers: Collection[int] | None = None,
) -> list[SuggestionView]:
    """Newest first. Given the `numbers` of some messages, only those."""
    names, on_arrival = offered_names(state), filed_on_arrival(state)
    rows = state.db.execute(
        f"""SELECT id, message_id, sender_name, sender_address, subject, date, received, hold,
                   time_sensitive AND read_since IS NULL, folder, from_user_rule, ranking, filed
            FROM {_WAITING} AND {_SUGGESTED if only_suggested else "TRUE"}
                AND {"TRUE" if numbers is None else among("number", numbers)}
            ORDER BY received DESC, time DESC, number DESC LIMIT ?""",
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
            "suggested": is_suggested(suggestion),
            "filed": round(suggestion.filed, 4),
            "held": held(hold, until_read=is_urgent and suggestion.folder in on_arrival),
        }
        for short_id, message_id, name, address, subject, date, received, hold, is_urgent, *stored in rows
    ]


def count_suggestions(state: State) -> int:
    query = f"SELECT count(*) FROM {_WAITING} AND {_SUGGESTED}"
    return int(state.db.execute(query, (time.time() - WAITING_PERIOD,)).fetchone()[0])


def count_held(state: State) -> int:
    """How many waiting messages, of any age, have a hold."""
    query = "SELECT count(*) FROM messages WHERE waiting AND hold IS NOT NULL"
    return int(state.db.execute(query).fetchone()[0])
