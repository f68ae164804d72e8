"""Where the user keeps a message is its label: works out each changed message's lessons from its places."""

import time
from collections.abc import Iterable, Mapping

from gnusmail.core.hold import Hold
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mailbox import Flag, Role
from gnusmail.core.outcome import Outcome
from gnusmail.engine.switches import longest_wait
from gnusmail.storage.copies import Copy
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.journal import Kind, Move
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

# After this long in the inbox, a message is an example of mail that the user does not file.
LEFT_READ = 3 * 24 * 3600
LEFT_UNREAD = 14 * 24 * 3600

_BATCH = 1_000


def settle_next(state: State) -> bool:
    """Settles one batch. Call only when all news is read, or a move would look like a deletion."""
    messages = state.messages.unsettled(_BATCH)
    if messages:
        with state.db:
            settle(state, messages)
    return bool(messages)


def settle(state: State, messages: Iterable[KnownMessage]) -> None:
    settler = _Settler(state)
    for message in messages:
        settler.settle(message)


def teach(state: State, message: int, old: set[Label], new: set[Label]) -> None:
    """Changes a message's lessons, and how its prediction turned out."""
    if new == old:
        return
    # The first sync ends by learning everything in date order, so until then nothing is logged.
    synced = state.facts.get("stage") == "synced"
    state.lessons.change(message, old, new, logged=synced)
    if not synced:
        return
    verdict = state.predictions.of(message)
    prediction = state.outcomes.prediction_of(message) or (verdict and verdict.prediction)
    if not new:
        state.outcomes.remove(message)
    elif prediction:
        first = prediction.ranking[0][0] if prediction.ranking else None
        state.outcomes.put(message, Outcome(time.time(), prediction, first if first in new else min(new)))
    state.facts.revise()
    state.facts.set("record stale", True)


class _Settler:
    def __init__(self, state: State) -> None:
        self._state = state
        self._folders: Mapping[Label, KnownFolder] = state.folders.all()
        self._now = time.time()
        self._patience = longest_wait(state)
        # A copy that an unfinished move has left behind says nothing about the user.
        self._spare = {move.message: move.target for move in state.journal.open() if not move.target_copies}

    def settle(self, message: KnownMessage) -> None:
        state = self._state
        spare = self._spare.get(message.number)
        copies = [copy for copy in state.copies.of(message.number) if copy.folder != spare]
        in_inbox = [copy for copy in copies if self._folders[copy.folder].role is Role.INBOX]
        filed = [copy for copy in copies if copy not in in_inbox]
        moves = state.journal.of(message.number) if message.inboxed else []
        standing = moves[-1] if moves and not moves[-1].undone else None
        silent = standing is not None and standing.silent and not self._acted_on(standing, filed)
        old = state.lessons.of(message.number)

        # Moving a message back to the inbox, or undoing an automatic move, says that it should not have gone.
        kept = message.kept or bool(in_inbox and not filed and (old - {UNFILED} or silent))
        recalled = any(move.undone and move.kind is Kind.AUTOMATIC for move in moves)
        if standing and silent and in_inbox and not filed:  # wherever it goes from here, the user put it
            state.journal.update(standing.number, confirmed=True)
        is_read = bool(in_inbox) and all(copy.flags & Flag.SEEN for copy in in_inbox)
        due = self._counts_as_left(message, is_read=is_read)

        if filed:
            new = set() if silent else self._labels({copy.folder for copy in filed}, old)
        elif in_inbox:
            new = {UNFILED} if kept or recalled or due <= self._now else set()
        else:  # deleted or archived, which erases nothing
            new = old or ({UNFILED} if message.inboxed and not silent else set())
        if message.hold == Hold.PLACEHOLDER and not kept:  # it cannot be filed, and gives way to the real one
            new = new - {UNFILED}
        teach(state, message.number, old, new)

        # A second delivery of the same message waits for its own turn; a copy that the user left does not.
        waiting = bool(in_inbox) and not kept and (not filed or standing is not None)
        state.messages.update(
            message.number,
            unsettled=False,
            kept=kept,
            waiting=waiting,
            read_since=(message.read_since or self._now) if is_read else None,
            due=due if waiting and due > self._now else None,
        )

    def _acted_on(self, move: Move, filed: list[Copy]) -> bool:
        """Whether the user has since read, answered or flagged the message where it lies, or moved it on."""
        for copy in filed:
            if copy.folder != move.target or copy.flags & ~(move.flags | Flag.JUNK):
                self._state.journal.update(move.number, confirmed=True)
                return True
            if copy.flags != move.flags:  # marked unread, so reading it again will count
                self._state.journal.update(move.number, flags=copy.flags)
        return False

    def _labels(self, places: set[Label], old: set[Label]) -> set[Label]:
        """Shelving a filed message under Archive is not a correction."""
        if topics := {label for label in places if self._folders[label].role is Role.TOPIC}:
            return topics
        earlier = [self._folders[label] for label in old - {UNFILED}]
        return {folder.label for folder in earlier if folder.role is Role.TOPIC} or places

    def _counts_as_left(self, message: KnownMessage, *, is_read: bool) -> float:
        if message.arrived:
            return message.arrived + self._patience + (LEFT_READ if is_read else LEFT_UNREAD)
        return min(message.time, message.received) + LEFT_READ if is_read else message.received + LEFT_UNREAD
