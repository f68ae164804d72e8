"""Every move, from the intent to the result. It is also the history, and what undo works from."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, TypedDict, Unpack

from gnusmail.core.learner import Label
from gnusmail.storage.database import Table


class MoveKind(StrEnum):
    """Who asked for a move."""

    ACCEPTED = "accepted"
    BACKLOG = "backlog"  # by `accept --above`
    AUTOMATIC = "automatic"
    REPLY = "reply"  # a sent message follows its thread
    UNDO = "undo"


class Transfer(StrEnum):
    """What a move does to the copy in its source."""

    MOVE = "move"
    COPY = "copy"  # it stays too
    REMOVE = "remove"  # which takes back a `COPY`, as the target still has the original


class MoveStage(StrEnum):
    """How far a move has come."""

    INTENDED = "intended"
    ROLLING_BACK = "rolling back"  # the original would not go, so the new copy is to be removed
    DONE = "done"


class MoveIntent(NamedTuple):
    """What is recorded of a move before it is made."""

    message: int
    source: Label
    target: Label
    kind: MoveKind
    at: float
    batch: int | None
    flags: int
    source_copies: int  # of this message, before the move
    target_copies: int
    source_key: str | None = None  # of the copy that is to move
    size: int | None = None
    probability: float | None = None  # as it was shown for the target
    runner_up: Label | None = None  # the likeliest other folder
    transfer: Transfer = Transfer.MOVE
    follows: int | None = None  # the message that a reply goes after


class Move(NamedTuple):
    """A row of `moves`."""

    number: int
    message: int
    source: Label
    target: Label
    kind: MoveKind
    at: float
    batch: int | None
    flags: int
    source_copies: int
    target_copies: int
    stage: MoveStage
    undone: bool
    source_key: str | None  # None once its folder has been renumbered
    target_key: str | None  # of the new copy, if the mailbox has named it
    size: int | None
    transfer: Transfer
    follows: int | None

    @property
    def is_guess(self) -> bool:
        """Whether the folder was gnusmail's choice, and not the user's."""
        return self.kind in (MoveKind.AUTOMATIC, MoveKind.BACKLOG)


_SELECT = f"SELECT {', '.join(Move._fields)} FROM moves"
_ENUMERATED = {  # by a column's place: the member that each stored value stands for
    Move._fields.index(column): {member.value: member for member in members}
    for column, members in (("kind", MoveKind), ("stage", MoveStage), ("transfer", Transfer))
}


class _MoveChanges(TypedDict, total=False):
    flags: int
    stage: MoveStage
    undone: bool
    target_key: str


class Journal(Table):
    """The table of moves."""

    def intend(self, intent: MoveIntent) -> int:
        cursor = self._db.execute(
            f"INSERT INTO moves ({', '.join(MoveIntent._fields)}) VALUES ({', '.join('?' * len(intent))})",
            intent,
        )
        return cursor.lastrowid or 0

    def update(self, number: int, **columns: Unpack[_MoveChanges]) -> None:
        self._update("moves", "number", number, columns)

    def forget_keys(self, folder: Label) -> None:
        """Drops the keys that open moves hold in a folder, since they may now name other messages."""
        for side in ("source", "target"):
            self._db.execute(
                f"UPDATE moves SET {side}_key = NULL WHERE stage != 'done' AND {side} = ?", (folder,)
            )

    def abandon(self, number: int) -> None:
        self._db.execute("DELETE FROM moves WHERE number = ?", (number,))

    def get(self, number: int) -> Move | None:
        return next(iter(self._where("number = ?", number)), None)

    def open(self) -> list[Move]:
        return self._where("stage != 'done'")

    def open_move_of(self, message: int) -> Move | None:
        return next(iter(self._where("message = ? AND stage != 'done' ORDER BY number DESC", message)), None)

    def of(self, message: int) -> list[Move]:
        """The times it was filed, oldest first."""
        return self._where("message = ? AND stage = 'done' AND kind != 'undo' ORDER BY number", message)

    def standing(self, message: int) -> list[Move]:
        """The times it was filed that have not been undone, oldest first."""
        return [move for move in self.of(message) if not move.undone]

    def as_reply(self, message: int) -> list[Move]:
        """The standing moves by which it has followed its thread. None once the user has refiled it."""
        moves = self.standing(message)
        return moves if moves and moves[-1].kind is MoveKind.REPLY else []

    def undoable(self, since: float = 0, limit: int = -1, *, automatic: bool = True) -> list[Move]:
        """The moves that can be undone, newest first. Without `automatic`, only those that were asked for."""
        condition = """stage = 'done' AND kind != 'undo' AND NOT undone AND at >= ?
                       AND (? OR kind NOT IN ('automatic', 'reply')) ORDER BY number DESC LIMIT ?"""
        return self._where(condition, since, automatic, limit)

    def last_number(self) -> int:
        return int(self._value("SELECT coalesce(max(number), 0) FROM moves"))

    def after(self, number: int) -> list[Move]:
        """The finished moves that came after that one, those of `undo` included, oldest first."""
        return self._where("number > ? AND stage = 'done' ORDER BY number", number)

    def batch(self, batch: int) -> list[Move]:
        """The moves of a batch that have not been undone."""
        return self._where("stage = 'done' AND NOT undone AND batch = ?", batch)

    def has_batch(self, batch: int) -> bool:
        return bool(self._where("stage = 'done' AND batch = ? LIMIT 1", batch))

    def add_made_folders(self, batch: int, names: Iterable[str]) -> None:
        self._db.executemany("REPLACE INTO made_folders VALUES (?, ?)", ((batch, name) for name in names))

    def made_folders(self, batch: int) -> list[str]:
        """The folders that were made for a batch, by the names that they were given."""
        return self._column("SELECT name FROM made_folders WHERE batch = ?", batch)

    def _where(self, condition: str, *values: object) -> list[Move]:
        rows = self._db.execute(f"{_SELECT} WHERE {condition}", values)
        return list(map(_read_move, rows))


def _read_move(row: Sequence[Any]) -> Move:
    columns = list(row)
    for place, members in _ENUMERATED.items():
        columns[place] = members[columns[place]]
    return Move._make(columns)
