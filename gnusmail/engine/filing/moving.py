"""The one way that mail is moved: record the intent, move, and record what is then seen.

Recovery after a crash or a cut connection is that same last step, so it is exercised by every move.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gnusmail.core.errors import GnusmailError, RefusedError, WorkCancelledError
from gnusmail.core.hold import Hold
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Fetched, Flag, Mailbox, Trait
from gnusmail.engine.filing.spare_copies import SpareCopies
from gnusmail.engine.policy.lessons import update_lessons
from gnusmail.engine.policy.lifecycle import LifeEvent
from gnusmail.engine.sync.folders import FOLDER_LIMIT
from gnusmail.engine.sync.recognition import Recogniser
from gnusmail.engine.sync.recording import invalidate_copies
from gnusmail.storage.journal import Move, MoveIntent, MoveKind, MoveStage, Transfer
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

_CHUNK = 200
_AUTOMATIC_CHUNK = 10  # the most that can still move after `pause` or `auto off`
# A server may still carry out a command whose connection was cut, so an intent stays open this long.
_INTENT_TIMEOUT = 3600
_RETRY_AFTER = 60  # a removal that was refused

log = logging.getLogger(__name__)


class MoveRequest(NamedTuple):
    """A move that is asked for."""

    message: KnownMessage
    source: Label
    target: Label
    needs: Flag = Flag(0)  # as the message stands at the last moment
    forbids: Flag = Flag(0)
    transfer: Transfer = Transfer.MOVE
    follows: int | None = None  # as in `MoveIntent`


class Mover:
    """Makes moves through the journal, and finishes those that were interrupted."""

    def __init__(
        self,
        state: State,
        mailbox: Mailbox,
        catch_up: Callable[[], None],
        may_move: Callable[[MoveKind], bool] = lambda kind: True,
    ) -> None:
        """`may_move` is asked before each chunk. If it says no, `move` raises `WorkCancelledError`."""
        self._may_move = may_move
        self._state = state
        self._mailbox = mailbox
        self._catch_up = catch_up
        self._recogniser = Recogniser(state, mailbox)
        self._spares = SpareCopies(state, mailbox, self._recogniser)
        self._deduplicated: set[int] = set()  # open moves, each of which gets one try
        self._retry_at: dict[int, float] = {}
        self.finished: list[int] = []  # the numbers of the moves made or undone since it was last cleared

    def move(
        self, requests: Iterable[MoveRequest], kind: MoveKind, batch: int | None = None
    ) -> dict[int, GnusmailError]:
        """Returns why, for each message that stayed. The state must have just caught up."""
        stayed: dict[int, GnusmailError] = {}
        # More at once could overflow what a catch-up reads of a folder, and would seem to have vanished.
        for some in _pieces(list(requests), FOLDER_LIMIT // 2):
            stayed |= self._move_some(some, kind, batch)
        return stayed

    def conclude(self) -> bool:
        """Closes open intents by what the state shows. True if the mailbox now needs a new poll."""
        state, half_made, duplicated, finished = self._state, [], [], []
        with state.db:
            for move in state.journal.open():
                if self._spares.is_half_made(move):
                    half_made.append(move)
                elif move.number not in self._deduplicated and self._spares.duplicates(move):
                    duplicated.append(move)
                elif self._has_happened(move):
                    finished.append(move)
                elif move.stage is MoveStage.ROLLING_BACK or time.time() - move.at > _INTENT_TIMEOUT:
                    state.journal.abandon(move.number)
            self._finish(finished)
        for move in duplicated:
            self._spares.remove_duplicates(move)
            self._deduplicated.add(move.number)
        due = [move for move in half_made if time.time() >= self._retry_at.get(move.number, 0)]
        for move in due:
            if not self._spares.finish(move) and move.number not in self._retry_at:
                log.warning("%s", self._in_both(state.messages.get(move.message), move))
            self._retry_at[move.number] = time.time() + _RETRY_AFTER
        return bool(due or duplicated)

    def _move_some(
        self, requests: Sequence[MoveRequest], kind: MoveKind, batch: int | None
    ) -> dict[int, GnusmailError]:
        state = self._state
        routes: defaultdict[tuple[Label, Label, Transfer], list[MoveRequest]] = defaultdict(list)
        for request in requests:
            routes[request.source, request.target, request.transfer].append(request)
        intents: dict[int, int] = {}
        refusals: dict[int, GnusmailError] = {}
        size = _AUTOMATIC_CHUNK if kind in (MoveKind.AUTOMATIC, MoveKind.REPLY) else _CHUNK
        for (*_, transfer), route in routes.items():
            for chunk in _pieces(route, 1 if transfer is Transfer.REMOVE else size):
                try:
                    self._attempt(chunk, kind, batch, intents)
                except RefusedError as error:
                    refusals |= {request.message.number: error for request in chunk}
        self._catch_up()
        unfinished = {move.message: move for move in state.journal.open()}
        stayed = {}
        with state.db:
            for message in (request.message for request in requests):
                move, refusal = unfinished.get(message.number), refusals.get(message.number)
                if move and self._spares.is_half_made(move):
                    stayed[message.number] = self._in_both(message, move)
                elif move or not state.journal.get(intents.get(message.number, 0)):
                    stayed[message.number] = refusal or _not_moved(message, tried=message.number in intents)
                    if move and refusal and message.number in intents:
                        state.journal.abandon(move.number)
        return stayed

    def _attempt(
        self, chunk: Sequence[MoveRequest], kind: MoveKind, batch: int | None, intents: dict[int, int]
    ) -> None:
        state = self._state
        _, source, target, _, _, transfer, _ = chunk[0]
        found = self._confirm_copies(source, [request.message for request in chunk])
        keys: dict[str, int] = {}  # each one's move
        with state.db:
            for message, _, _, needs, forbids, _, follows in chunk:
                copy = found.get(message.number)
                if not copy or needs & ~copy.flags or forbids & copy.flags:
                    continue
                if Trait.DRAFT in copy.traits and kind in (MoveKind.AUTOMATIC, MoveKind.BACKLOG):
                    state.messages.hold(message.number, Hold.DRAFT)
                    continue
                if earlier := state.journal.open_move_of(message.number):
                    if self._spares.is_half_made(earlier):
                        continue
                    state.journal.abandon(earlier.number)
                locations = self._locations(message.number)
                counts = locations.count(source), locations.count(target)
                intent = MoveIntent(
                    message.number, source, target, kind, time.time(), batch, copy.flags, *counts
                )
                intent = self._with_suggestion(intent) if message.waiting else intent
                intent = intent._replace(transfer=transfer, follows=follows)
                number = state.journal.intend(intent._replace(source_key=copy.key, size=copy.size))
                intents[message.number] = keys[copy.key] = number
            if not self._may_move(kind):  # asked as late as the intents can still be rolled back
                raise WorkCancelledError
        if keys:
            self._carry_out(transfer, source, keys, target)

    def _carry_out(self, transfer: Transfer, source: Label, keys: Mapping[str, int], target: Label) -> None:
        """`keys` gives the number of each copy's move."""
        state, names = self._state, self._state.folders.names()

        def record_copies(new_keys: Mapping[str, str]) -> None:
            with state.db:
                for key in new_keys.keys() & keys.keys():
                    state.journal.update(keys[key], target_key=new_keys[key])

        if transfer is Transfer.REMOVE:
            for move in filter(None, map(state.journal.get, keys.values())):
                self._spares.remove_copy(move)
        else:
            carry_out = self._mailbox.copy if transfer is Transfer.COPY else self._mailbox.move
            carry_out(names[source], list(keys), names[target], record_copies)

    def _has_happened(self, move: Move) -> bool:
        locations = self._locations(move.message)
        if move.transfer is Transfer.COPY:
            return locations.count(move.target) > move.target_copies
        if locations.count(move.source) < move.source_copies:
            return move.target in locations
        return self._was_put_back(move)

    def _was_put_back(self, move: Move) -> bool:
        """Whether the mailbox named the new copy, and the message is back in its source under a new key."""
        keys = {key for _, key in self._spares.locations(move.message, move.source)}
        is_made = move.stage is MoveStage.INTENDED and move.target_key and move.source_key
        return bool(is_made and move.source_key not in keys)

    def _with_suggestion(self, intent: MoveIntent) -> MoveIntent:
        """Adds what was suggested at this moment, which later lessons will change."""
        if not (suggestion := self._state.predictions.of(intent.message)):
            return intent
        chances = {label: probability * suggestion.filed for label, probability in suggestion.ranking}
        probability = chances.pop(intent.target, None)
        return intent._replace(probability=probability, runner_up=next(iter(chances), None))

    def _confirm_copies(self, folder: Label, messages: Sequence[KnownMessage]) -> dict[int, Fetched]:
        """Each message's last copy there, read again so that no stale key can ever move another message."""
        state, by_key, confirmed = self._state, {}, {}
        for message in messages:
            if locations := self._spares.locations(message.number, folder):
                by_key[locations[-1].key] = message.number
        for fetched in self._mailbox.fetch(state.folders.get(folder).name, list(by_key)):
            if self._recogniser.confirms(folder, fetched, by_key[fetched.key]):
                confirmed[by_key[fetched.key]] = fetched._replace(raw=b"")
            else:
                with state.db:
                    invalidate_copies(state, folder, [fetched.key])
        return confirmed

    def _locations(self, message: int) -> list[Label]:
        return [copy.folder for copy in self._state.copies.of(message)]

    def _in_both(self, message: KnownMessage, move: Move) -> GnusmailError:
        names = self._state.folders.names()
        return RefusedError(
            f'Message {message.id} is in both "{names[move.source]}" and "{names[move.target]}": '
            "the mailbox made the copy, and would then remove neither.",
            "gnusmail keeps trying. You can also delete either copy in your mail program.",
        )

    def _finish(self, moves: list[Move]) -> None:
        state = self._state
        undone: defaultdict[LifeEvent, list[KnownMessage]] = defaultdict(list)
        for move in moves:
            filing = move
            if move.kind is MoveKind.UNDO:
                filing = state.journal.standing(move.message)[-1]
                for taken_back in state.journal.as_reply(move.message) or [
                    filing
                ]:  # a reply goes straight home
                    state.journal.update(taken_back.number, undone=True)
                event = LifeEvent.RECALL if filing.kind is MoveKind.AUTOMATIC else LifeEvent.UNDO
                undone[event].append(state.messages.get(move.message))
            state.journal.update(move.number, stage=MoveStage.DONE)
            state.messages.update(move.message, lessons_stale=True)
            self._deduplicated.discard(move.number)
            self.finished.append(filing.number)
        for event, messages in undone.items():
            update_lessons(state, messages, event)


def _pieces(requests: list[MoveRequest], size: int) -> Iterator[list[MoveRequest]]:
    return (requests[start : start + size] for start in range(0, len(requests), size))


def _not_moved(message: KnownMessage, *, tried: bool) -> GnusmailError:
    if tried:
        return RefusedError(
            f"The mailbox did not carry out the move of {message.id}, so it is where it was.",
            "Check that you can move it in your mail program, then try again.",
        )
    return GnusmailError(
        f"Message {message.id} was moved or changed just now, so it was left alone.",
        "See what is waiting: gnusmail suggestions",
    )
