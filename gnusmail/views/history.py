"""The moves that were made, as `history` and `after_move` give them."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TypedDict

from gnusmail.storage.state import State


class PastMove(TypedDict):
    """A finished move of one message."""

    id: str
    account: str
    message_id: str | None
    subject: str
    source: str
    folder: str
    at: str
    automatic: bool
    undone: bool


def timestamp(moment: float, timespec: str = "seconds") -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec=timespec)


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
