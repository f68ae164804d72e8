"""Every move, from the intent to the result. It is also the history, and what undo works from."""

from enum import StrEnum
from typing import NamedTuple, TypedDict, Unpack

from gnusmail.core.learner import Label
from gnusmail.storage.database import Table


class MoveKind(StrEnum):
    """Who asked for a move."""

    ACCEPTED = "accepted"
    BACKLOG = "backlog"  # by `accept --above`
    AUTOMATIC = "automatic"
    UNDO = "undo"


class MoveStage(StrEnum):
    """How far a move has come."""

    INTENDED = "intended"
    ROLLING_BACK = "rolling back"  # it only copied, and the original would not go, so the new copy is to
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

    @property
    def is_guess(self) -> bool:
        """Whether the folder was gnusmail's choice, and not the user's."""
        return self.kind in (MoveKind.AUTOMATIC, MoveKind.BACKLOG)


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

    def of(self, message: int) -> list[Move]:
        """The times it was filed, oldest first."""
        return self._where("message = ? AND stage = 'done' AND kind != 'undo' ORDER BY number", message)

    def undoable(self, since: float = 0, limit: int = -1) -> list[Move]:
        """The moves that can be undone, newest first."""
        condition = (
            "stage = 'done' AND kind != 'undo' AND NOT undone AND at >= ? ORDER BY number DESC LIMIT ?"
        )
        return self._where(condition, since, limit)

    def batch(self, batch: int) -> list[Move]:
        """The moves of a batch that have not been undone."""
        return self._where("stage = 'done' AND NOT undone AND batch = ?", batch)

    def next_batch(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(number), 0) + 1 FROM moves").fetchone()[0])

    def _where(self, condition: str, *values: object) -> list[Move]:
        rows = self._db.execute(f"SELECT {', '.join(Move._fields)} FROM moves WHERE {condition}", values)
        return [
            move._replace(kind=MoveKind(move.kind), stage=MoveStage(move.stage))
            for move in map(Move._make, rows)
        ]
