"""Finds and removes the extra copies that moves leave on a mailbox that must copy in order to move.

This is the only place that removes mail outside a move itself.
"""

from typing import NamedTuple

from gnusmail.core.errors import RefusedError
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Mailbox
from gnusmail.engine.sync.recognition import Recogniser
from gnusmail.storage.journal import Move, MoveStage, Transfer
from gnusmail.storage.state import State


class CopyLocation(NamedTuple):
    """Where one copy lies."""

    folder: Label
    key: str


class SpareCopies:
    """Removes a copy only while another is there that is the same message throughout."""

    def __init__(self, state: State, mailbox: Mailbox, recogniser: Recogniser) -> None:
        self._state = state
        self._mailbox = mailbox
        self._recogniser = recogniser

    def locations(self, message: int, folder: Label) -> list[CopyLocation]:
        """The message's copies there, in an order on which every machine agrees."""
        keys = [copy.key for copy in self._state.copies.of(message) if copy.folder == folder]
        return [CopyLocation(folder, key) for key in sorted(keys, key=lambda key: (len(key), key))]

    def is_half_made(self, move: Move) -> bool:
        """Whether the copy was made and the original is still there. One that came back is no original."""
        if move.transfer is not Transfer.MOVE:
            return False
        sources = self.locations(move.message, move.source)
        has_stayed = len(sources) >= move.source_copies and move.source_key in (
            None,
            *(key for _, key in sources),
        )
        return has_stayed and len(self.locations(move.message, move.target)) > move.target_copies

    def finish(self, move: Move) -> bool:
        """Removes a half-made move's original or, if refused, its copy. False if both were refused."""
        state, stage = self._state, move.stage
        sources, targets = (
            self.locations(move.message, move.source),
            self.locations(move.message, move.target),
        )
        original = CopyLocation(move.source, move.source_key) if move.source_key else sources[-1]
        copy = next((location for location in targets if location.key == move.target_key), targets[-1])
        try:
            # A server that has named the copy as its own may have added to its header.
            is_same = self._is_same(original, copy, with_header=copy.key != move.target_key)
        except RefusedError:
            return True
        if not is_same:
            with state.db:
                state.journal.abandon(move.number)
                state.copies.refetch(*copy)
            return True
        for _ in range(2):
            try:
                self._remove(*((copy, original) if stage is MoveStage.ROLLING_BACK else (original, copy)))
            except RefusedError:
                # Only an answer changes sides: a removal that was cut off may yet be carried out.
                stage = MoveStage.INTENDED if stage is MoveStage.ROLLING_BACK else MoveStage.ROLLING_BACK
                with state.db:
                    state.journal.update(move.number, stage=stage)
            else:
                return True
        return False

    def duplicates(self, move: Move) -> list[CopyLocation]:
        """The copies beyond its own that a move has gained, because another machine made it too."""
        targets = self.locations(move.message, move.target)
        if move.transfer is not Transfer.MOVE:
            return targets[move.target_copies + 1 :] if move.transfer is Transfer.COPY else []
        moved = move.source_copies - len(self.locations(move.message, move.source))
        extra = targets[move.target_copies + moved :] if moved > 0 else []
        return extra if extra and self._mailbox.abilities().get("MOVE") is False else []

    def remove_duplicates(self, move: Move) -> None:
        """Every machine keeps the first copy, so no two of them can remove each other's."""
        first = self.locations(move.message, move.target)[0]
        for duplicate in self.duplicates(move):
            try:
                if self._is_same(first, duplicate):
                    self._remove(duplicate, first)
            except RefusedError:  # the other machine may have been quicker
                continue

    def remove_copy(self, move: Move) -> None:
        """Takes back a copy. It stays unless the move's target holds the same message, whole."""
        copy = CopyLocation(move.source, move.source_key or "")
        for original in self.locations(move.message, move.target):
            if self._is_same(original, copy):
                self._remove(copy, original)
                return
        names, message = self._state.folders.names(), self._state.messages.get(move.message)
        raise RefusedError(
            f'"{names[move.target]}" no longer holds the whole of {message.id}, '
            f'so its copy stays in "{names[move.source]}".',
            "If you do not want it there, move it in your mail program.",
        )

    def _is_same(self, one: CopyLocation, other: CopyLocation, *, with_header: bool = True) -> bool:
        return (
            len({self._recogniser.digest(*location, with_header=with_header) for location in (one, other)})
            == 1
        )

    def _remove(self, spare: CopyLocation, kept: CopyLocation) -> None:
        names = self._state.folders.names()

        def is_kept_there() -> bool:
            try:
                return bool(list(self._mailbox.fetch(names[kept.folder], [kept.key])))
            except RefusedError:
                return False

        if is_kept_there():
            self._mailbox.remove(names[spare.folder], [spare.key], is_kept_there)
