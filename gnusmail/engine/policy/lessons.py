"""Drives `lifecycle.decide` for the service: gathers what it needs from the state, and stores its answer."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mailbox import Flag, Role
from gnusmail.core.message_state import USER_ACTIONS, MessageState
from gnusmail.engine.policy.attention import RECENT, Inference, Timeline
from gnusmail.engine.policy.lifecycle import Disposition, LifeEvent, Locations, decide, is_waiting, mark
from gnusmail.storage.copies import Copy
from gnusmail.storage.journal import Move
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State
from gnusmail.storage.timeline import read_timeline

_BATCH = 1_000
_BULK = 10  # unforeseen lessons in one folder at once, and one more for each thousand learned
_MARK_ALL_READ = 20  # more of our moves than this, read at once, were not looked at


def update_stale_lessons(state: State) -> bool:
    """Decides one batch. Call only when all new copies are fetched, or a move would look like a deletion."""
    messages = state.messages.with_stale_lessons(_BATCH)
    if messages:
        with state.db:
            update_lessons(state, messages)
    return bool(messages)


def update_lessons(state: State, messages: Sequence[KnownMessage], event: LifeEvent | None = None) -> None:
    """Decides these messages again. Without an event, it looks for one in their flags."""
    updater = _LessonUpdater(state)
    events = updater.events_in_flags(messages) if event is None else {}
    for message in sorted(messages, key=lambda each: each.time):  # the learner goes by what came last
        updater.update(message, event or events.get(message.number, LifeEvent.LOOK))
    updater.finish()


def apply_inferences(state: State, inferences: Iterable[Inference]) -> None:
    updater = _LessonUpdater(state)
    for number, event, thoroughness in inferences:
        if (message := state.messages.get(number)).state not in USER_ACTIONS:  # they may have acted since
            updater.update(message, event, thoroughness)


def review_recent_mail(state: State, is_suspended: Callable[[Label], bool]) -> bool:
    """After the user has acted, works out what that says of the mail that they left alone."""
    if not state.metadata.get("review due"):
        return False
    timeline = Timeline.recent(read_timeline(state, RECENT), state.metadata.get("usual share"))
    inferences = timeline.review(is_suspended)
    with state.db:
        apply_inferences(state, inferences)
        state.metadata.set("thoroughness", timeline.thoroughness)
        state.metadata.set("review due", False)
    return True


def disposition_of(state: State, message: KnownMessage) -> Disposition:
    return Disposition(message.state, frozenset(state.lessons.of(message.number)), message.decided_at)


def is_learners_choice(state: State, message: KnownMessage) -> bool:
    """Whether the learner could have moved it. Mail that is held, or that a rule decides, leaves no mark."""
    suggestion = state.predictions.of(message.number) if message.inboxed else None
    return not message.hold and not (suggestion and suggestion.from_user_rule)


def forget_lessons(state: State, message: KnownMessage) -> None:
    """Takes back whatever a message taught, as if it had never been seen."""
    _LessonUpdater(state).store(message, Disposition(MessageState.GONE), 1.0)


class _LessonUpdater:
    def __init__(self, state: State) -> None:
        self._state = state
        self._folders = state.folders.all()
        self._now = time.time()
        # The first sync ends by learning everything in date order, so until then nothing is logged or marked.
        self._is_synced = state.metadata.is_first_sync_done
        self._thoroughness = state.metadata.get("thoroughness", 1.0)
        # A copy that an unfinished move has left behind says nothing about the user.
        self._spare = {move.message: move.target for move in state.journal.open() if not move.target_copies}
        self._unforeseen: Counter[Label] = Counter()  # lessons, by folder; UNFILED counts those taken back

    def events_in_flags(self, messages: Iterable[KnownMessage]) -> dict[int, LifeEvent]:
        """Reading a message where we filed it lets the move stand. Answering or flagging confirms it."""
        state, events = self._state, {}
        for message in messages:
            if not (guess := self._guess(self._moves(message))):
                continue
            for copy in state.copies.of(message.number):
                if copy.folder == guess.target and copy.flags != guess.flags:
                    state.journal.update(guess.number, flags=copy.flags)
                    if (gained := copy.flags & ~guess.flags) & (Flag.ANSWERED | Flag.FLAGGED):
                        events[message.number] = LifeEvent.CONFIRM
                    elif gained & Flag.SEEN:
                        events[message.number] = LifeEvent.STAND
        read = [number for number, event in events.items() if event is LifeEvent.STAND]
        if len(read) > _MARK_ALL_READ:
            return {number: event for number, event in events.items() if event is not LifeEvent.STAND}
        if read:
            state.metadata.set("attended at", self._now)
        return events

    def update(self, message: KnownMessage, event: LifeEvent, thoroughness: float | None = None) -> None:
        state, moves = self._state, self._moves(message)
        guess = self._guess(moves)
        old = disposition_of(state, message)
        spare = self._spare.get(message.number)
        copies = [
            copy
            for copy in state.copies.of(message.number)
            if copy.folder != spare and self._folders[copy.folder].role is not Role.SENT
        ]
        if copies and self._has_followed_thread(message, copies):
            # Its thread has taught the folder already, and the user has done nothing.
            copies, old, event = [], Disposition(MessageState.GONE), LifeEvent.LOOK
            if message.state is not MessageState.GONE:
                self.store(message, old, 1.0)
        in_inbox = [copy for copy in copies if self._folders[copy.folder].role is Role.INBOX]
        earlier = old.lessons - {UNFILED} or {guess.target if guess else UNFILED}
        locations = Locations(
            bool(in_inbox),
            self._labels([copy for copy in copies if copy not in in_inbox], earlier),
            any(copy.flags & Flag.FLAGGED for copy in in_inbox),
        )
        new = decide(old, locations, guess and guess.target, event, self._now if self._is_synced else None)
        if new != old:
            self.store(message, new, self._thoroughness if thoroughness is None else thoroughness)
        is_read = bool(in_inbox) and all(copy.flags & Flag.SEEN for copy in in_inbox)
        state.messages.update(
            message.number,
            lessons_stale=False,
            waiting=is_waiting(new, locations, was_filed_by_us=bool(moves)),
            read_since=(message.read_since or self._now) if is_read else None,
        )

    def store(self, message: KnownMessage, new: Disposition, thoroughness: float) -> None:
        state, old = self._state, self._state.lessons.of(message.number)
        state.messages.update(message.number, state=new.state, decided_at=new.decided_at)
        state.lessons.change(message.number, old, set(new.lessons), logged=self._is_synced)
        if not self._is_synced:
            return
        if new.lessons != old:
            state.metadata.bump_revision()
        if old or new.lessons:
            self._mark(message, new, thoroughness)
        if new.state in USER_ACTIONS and (message.inboxed or not message.direct):
            state.metadata.set("attended at", self._now)
            state.metadata.set("review due", True)
        if old - new.lessons - {UNFILED} and not new.lessons:
            self._unforeseen[UNFILED] += 1

    def finish(self) -> None:
        """After a bulk change, earlier predictions say little about how the learner would do now."""
        most = max(self._unforeseen.values(), default=0)
        if most >= _BULK and most >= _BULK + self._state.folders.count_learned() // 1000:
            self._state.metadata.set("backtest due", True)

    def _mark(self, message: KnownMessage, new: Disposition, thoroughness: float) -> None:
        state = self._state
        assessment, suggestion = state.assessments.of(message.number), state.predictions.of(message.number)
        prediction = (assessment and assessment.prediction) or state.outcomes.prediction_of(message.number)
        if not message.direct:
            self._unforeseen.update(new.lessons - {UNFILED, (prediction and prediction.first) or UNFILED})
        prediction = prediction or (suggestion and suggestion.prediction)
        outcome = prediction and mark(new, prediction, thoroughness, self._now)
        if outcome and is_learners_choice(state, message):
            state.outcomes.put(message.number, outcome)
        else:
            state.outcomes.remove(message.number)
        state.metadata.set("eligibility stale", True)

    def _has_followed_thread(self, message: KnownMessage, copies: list[Copy]) -> bool:
        """Whether it is a sent reply that lies only where gnusmail put it."""
        moves = self._state.journal.as_reply(message.number)
        return {copy.folder for copy in copies} <= {move.target for move in moves}

    def _moves(self, message: KnownMessage) -> list[Move]:
        return self._state.journal.standing(message.number) if message.inboxed else []

    @staticmethod
    def _guess(moves: list[Move]) -> Move | None:
        return next((move for move in reversed(moves) if move.is_guess), None)

    def _labels(self, filed: list[Copy], earlier: Iterable[Label]) -> frozenset[Label]:
        """Shelving a filed message under Archive is not a correction."""
        if not filed:
            return frozenset()
        for labels in ((copy.folder for copy in filed), set(earlier) - {UNFILED}):
            if topics := frozenset(label for label in labels if self._folders[label].role is Role.TOPIC):
                return topics
        return frozenset(copy.folder for copy in filed)
