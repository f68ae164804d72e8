"""Where the user keeps a message is its label: works out each changed message's lessons from its places."""

import time
from collections.abc import Iterable, Mapping

from gnusmail.core.hold import Hold
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mailbox import Flag, Role
from gnusmail.core.outcome import Outcome
from gnusmail.storage.auto_file import longest_wait
from gnusmail.storage.copies import Copy
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.journal import Move, MoveKind
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

# After this long in the inbox, a message is an example of mail that the user does not file.
LEFT_SEEN = 3 * 24 * 3600
LEFT_UNSEEN = 14 * 24 * 3600

_BATCH = 1_000


def update_stale_lessons(state: State) -> bool:
    """Settles one batch. Call only when all news is read, or a move would look like a deletion."""
    messages = state.messages.with_stale_lessons(_BATCH)
    if messages:
        with state.db:
            update_lessons(state, messages)
    return bool(messages)


def update_lessons(state: State, messages: Iterable[KnownMessage]) -> None:
    updater = _LessonUpdater(state)
    for message in messages:
        updater.update(message)


def change_lessons(state: State, message: int, old: set[Label], new: set[Label]) -> None:
    """Changes a message's lessons, and how its prediction turned out."""
    if new == old:
        return
    # The first sync ends by learning everything in date order, so until then nothing is logged.
    synced = state.metadata.get("first sync stage") == "synced"
    state.lessons.change(message, old, new, logged=synced)
    if not synced:
        return
    suggestion = state.predictions.of(message)
    prediction = state.outcomes.prediction_of(message) or (suggestion and suggestion.prediction)
    if not new:
        state.outcomes.remove(message)
    elif prediction:
        first = prediction.ranking[0][0] if prediction.ranking else None
        state.outcomes.put(message, Outcome(time.time(), prediction, first if first in new else min(new)))
    state.metadata.bump_revision()
    state.metadata.set("eligibility stale", True)


class _LessonUpdater:
    def __init__(self, state: State) -> None:
        self._state = state
        self._folders: Mapping[Label, KnownFolder] = state.folders.all()
        self._now = time.time()
        self._longest_wait = longest_wait(state)
        # A copy that an unfinished move has left behind says nothing about the user.
        self._spare = {move.message: move.target for move in state.journal.open() if not move.target_copies}

    def update(self, message: KnownMessage) -> None:
        state = self._state
        spare = self._spare.get(message.number)
        copies = [copy for copy in state.copies.of(message.number) if copy.folder != spare]
        in_inbox = [copy for copy in copies if self._folders[copy.folder].role is Role.INBOX]
        filed = [copy for copy in copies if copy not in in_inbox]
        moves = state.journal.of(message.number) if message.inboxed else []
        undoable = moves[-1] if moves and not moves[-1].undone else None
        unconfirmed = undoable is not None and undoable.unconfirmed and not self._acted_on(undoable, filed)
        old = state.lessons.of(message.number)

        # Moving a message back to the inbox, or undoing an automatic move, says that it should not have gone.
        kept = message.kept or bool(in_inbox and not filed and (old - {UNFILED} or unconfirmed))
        recalled = any(move.undone and move.kind is MoveKind.AUTOMATIC for move in moves)
        if undoable and unconfirmed and in_inbox and not filed:  # wherever it goes from here, the user put it
            state.journal.update(undoable.number, confirmed=True)
        is_read = bool(in_inbox) and all(copy.flags & Flag.SEEN for copy in in_inbox)
        due = self._counts_as_left(message, is_read=is_read)

        if filed:
            new = set() if unconfirmed else self._labels({copy.folder for copy in filed}, old)
        elif in_inbox:
            new = {UNFILED} if kept or recalled or due <= self._now else set()
        else:  # deleted or archived, which erases nothing
            new = old or ({UNFILED} if message.inboxed and not unconfirmed else set())
        if message.hold == Hold.PLACEHOLDER and not kept:  # it cannot be filed, and gives way to the real one
            new = new - {UNFILED}
        change_lessons(state, message.number, old, new)

        # A second delivery of the same message waits for its own turn; a copy that the user left does not.
        waiting = bool(in_inbox) and not kept and (not filed or undoable is not None)
        state.messages.update(
            message.number,
            lessons_stale=False,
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

    def _labels(self, locations: set[Label], old: set[Label]) -> set[Label]:
        """Shelving a filed message under Archive is not a correction."""
        if topics := {label for label in locations if self._folders[label].role is Role.TOPIC}:
            return topics
        earlier = [self._folders[label] for label in old - {UNFILED}]
        return {folder.label for folder in earlier if folder.role is Role.TOPIC} or locations

    def _counts_as_left(self, message: KnownMessage, *, is_read: bool) -> float:
        if message.arrived:
            return message.arrived + self._longest_wait + (LEFT_SEEN if is_read else LEFT_UNSEEN)
        return min(message.time, message.received) + LEFT_SEEN if is_read else message.received + LEFT_UNSEEN
