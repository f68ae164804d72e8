"""The moves that were made, as `history` and `after_move` give them."""

from collections.abc import Sequence
from functools import cache
from typing import TypedDict

from gnusmail.core.batches import batch_id
from gnusmail.core.dates import utc_time
from gnusmail.core.folder_spelling import find_name
from gnusmail.core.sender_names import full_sender
from gnusmail.storage.database import among
from gnusmail.storage.state import State

# A finished move of one message.
PastMove = TypedDict(
    "PastMove",
    {
        "id": str,
        "account": str,
        "message_id": str | None,
        "from": str,
        "subject": str,
        "source": str,
        "folder": str,
        "probability": float | None,  # as it was shown at the time, if the folder was among the suggestions
        "runner_up": str | None,  # the likeliest other folder at the time
        "at": str,
        "automatic": bool,
        "reply": bool,  # a sent message that followed its thread
        "copied": bool,  # the original stayed in `source`
        "batch": str | None,
        "undone": bool,
        "now_in": str | None,
    },
)

# Of several copies, the one that the move made, and otherwise the newest.
_NOW_IN = """coalesce(
    (SELECT folder FROM copies WHERE copies.message = moves.message
     AND +folder = iif(undone, source, target)),
    (SELECT folder FROM copies WHERE copies.message = moves.message ORDER BY rowid DESC)
)"""


def timestamp(moment: float, timespec: str = "seconds") -> str:
    return utc_time(moment).isoformat(timespec=timespec)


def stands(move: PastMove) -> bool:
    """Whether its message still lies where it put it, so that it can be undone."""
    return not move["undone"] and move["now_in"] == move["folder"]


def how_it_moved(move: PastMove) -> str:
    """Who asked for the move, in a word or two."""
    if move["undone"]:
        return "undone"
    if move["reply"]:
        return "reply, copied" if move["copied"] else "reply"
    return "automatic" if move["automatic"] else "accepted"


def history(
    state: State,
    *,
    since: float = 0,
    automatic: bool = False,
    folder: str | None = None,
    limit: int = -1,
    numbers: Sequence[int] | None = None,
) -> list[PastMove]:
    """Newest first. Each argument narrows it: `folder` to the moves into it, `numbers` to those moves."""
    names, offered = state.folders.names(), {each.label for each in state.folders.offered().values()}
    conditions = ["stage = 'done'", "kind = 'automatic'" if automatic else "kind != 'undo'", "at >= ?"]
    if folder is not None:
        meant = find_name(folder, list(names.values()))
        conditions.append(among("target", [label for label, name in names.items() if name == meant]))
    if numbers is not None:
        conditions.append(among("moves.number", numbers))
    rows = state.db.execute(
        f"""SELECT id, message_id, sender_name, sender_address, subject,
                   source, target, probability, runner_up, at, kind, transfer, batch, undone, {_NOW_IN}
            FROM moves JOIN messages ON messages.number = message
            WHERE {" AND ".join(conditions)} ORDER BY moves.number DESC LIMIT ?""",
        (since, limit),
    )
    sender, shown_batch = cache(full_sender), cache(batch_id)
    return [
        {
            "id": short_id,
            "account": state.account,
            "message_id": message_id,
            "from": sender(name, address),
            "subject": subject,
            "source": names[source],
            "folder": names[target],
            "probability": probability and round(probability, 4),
            "runner_up": names[runner_up] if runner_up in offered else None,
            "at": timestamp(at, "microseconds"),
            "automatic": kind == "automatic",
            "reply": kind == "reply",
            "copied": transfer == "copy",
            "batch": shown_batch(batch),
            "undone": bool(undone),
            "now_in": names.get(now_in),
        }
        for short_id, message_id, name, address, subject, *move in rows
        for source, target, probability, runner_up, at, kind, transfer, batch, undone, now_in in [move]
    ]
