"""The one way that mail is moved: record the intent, move, and record what is then seen.

Recovery after a crash or a cut connection is that same last step, so it is exercised by every move.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gnusmail.core.cancellation import WorkCancelledError
from gnusmail.core.errors import GnusmailError, RefusedError
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Fetched, Flag, Mailbox
from gnusmail.engine.folders import FOLDER_LIMIT
from gnusmail.engine.reading import doubt
from gnusmail.engine.settling import teach
from gnusmail.mail.parsing import fingerprint
from gnusmail.storage.journal import Intent, Kind, Move, Stage
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

_CHUNK = 200
_AUTOMATIC_CHUNK = 10  # the most that can still move after `pause` or `auto off`
# A server may still carry out a command whose connection was cut, so an intent stays open this long.
_DOUBT = 3600
_RETRY_AFTER = 60  # a removal that was refused

log = logging.getLogger(__name__)


class Request(NamedTuple):
    message: KnownMessage
    source: Label
    target: Label
    needs: Flag = Flag(0)  # as the message stands at the last moment
    forbids: Flag = Flag(0)


class Mover:
    def __init__(
        self,
        state: State,
        mailbox: Mailbox,
        catch_up: Callable[[], None],
        may_move: Callable[[Kind], bool] = lambda kind: True,
    ) -> None:
        """`may_move` is asked before each chunk. If it says no, `move` raises `WorkCancelledError`."""
        self._may_move = may_move
        self._state = state
        self._mailbox = mailbox
        self._catch_up = catch_up
        self._retry_at: dict[int, float] = {}
        self.finished: list[int] = []  # the numbers of the moves made or undone since it was last cleared

    def move(
        self, requests: Iterable[Request], kind: Kind, batch: int | None = None
    ) -> dict[int, GnusmailError]:
        """Returns why, for each message that stayed. The state must have just caught up."""
        stayed: dict[int, GnusmailError] = {}
        # More at once could overflow what a catch-up reads of a folder, and would seem to have vanished.
        for some in _pieces(list(requests), FOLDER_LIMIT // 2):
            stayed |= self._move_some(some, kind, batch)
        return stayed

    def conclude(self) -> bool:
        """Closes open intents by what the state shows. True if the mailbox now needs a new look."""
        state, half_made = self._state, []
        with state.db:
            for move in state.journal.open():
                places = self._places(move.message)
                if self._is_half_made(move):
                    half_made.append(move)
                elif places.count(move.source) < move.source_copies and move.target in places:
                    self._finish(move)
                elif move.stage is Stage.ROLLING_BACK or time.time() - move.at > _DOUBT:
                    state.journal.abandon(move.number)
        due = [move for move in half_made if time.time() >= self._retry_at.get(move.number, 0)]
        for move in due:
            self._remove_spare_copy(move)
            self._retry_at[move.number] = time.time() + _RETRY_AFTER
        return bool(due)

    def _move_some(
        self, requests: Sequence[Request], kind: Kind, batch: int | None
    ) -> dict[int, GnusmailError]:
        state = self._state
        routes: defaultdict[tuple[Label, Label], list[Request]] = defaultdict(list)
        for request in requests:
            routes[request.source, request.target].append(request)
        intents: dict[int, int] = {}
        refusals: dict[int, GnusmailError] = {}
        size = _AUTOMATIC_CHUNK if kind is Kind.AUTOMATIC else _CHUNK
        for chunk in (chunk for route in routes.values() for chunk in _pieces(route, size)):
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
                if move and self._is_half_made(move):
                    stayed[message.number] = self._in_both(message, move)
                elif move or not state.journal.get(intents.get(message.number, 0)):
                    stayed[message.number] = refusal or _not_moved(message, tried=message.number in intents)
                    if move and refusal and message.number in intents:
                        state.journal.abandon(move.number)
        return stayed

    def _attempt(
        self, chunk: Sequence[Request], kind: Kind, batch: int | None, intents: dict[int, int]
    ) -> None:
        state, names = self._state, self._state.folders.names()
        _, source, target, *_ = chunk[0]
        found = self._confirm_copies(source, [request.message for request in chunk])
        keys = []
        with state.db:
            unfinished = {move.message: move for move in state.journal.open()}
            for message, _, _, needs, forbids in chunk:
                copy = found.get(message.number)
                if not copy or needs & ~copy.flags or forbids & copy.flags:
                    continue
                if earlier := unfinished.get(message.number):
                    if self._is_half_made(earlier):
                        continue
                    state.journal.abandon(earlier.number)
                places = self._places(message.number)
                counts = places.count(source), places.count(target)
                intent = Intent(message.number, source, target, kind, time.time(), batch, copy.flags, *counts)
                intents[message.number] = state.journal.intend(intent)
                keys.append(copy.key)
            if not self._may_move(kind):  # asked as late as the intents can still be rolled back
                raise WorkCancelledError
        if keys:
            self._mailbox.move(names[source], keys, names[target])

    def _confirm_copies(self, folder: Label, messages: Sequence[KnownMessage]) -> dict[int, Fetched]:
        """Each message's newest copy there, read again so that no stale key can ever move another message."""
        state, by_key, confirmed = self._state, {}, {}
        for message in messages:
            if keys := [copy.key for copy in state.copies.of(message.number) if copy.folder == folder]:
                by_key[keys[-1]] = message.number
        for fetched in self._mailbox.fetch(state.folders.get(folder).name, list(by_key)):
            if state.messages.recognise(fetched.identity, fingerprint(fetched.raw)) == by_key[fetched.key]:
                confirmed[by_key[fetched.key]] = fetched._replace(raw=b"")
            else:
                with state.db:
                    doubt(state, folder, [fetched.key])
        return confirmed

    def _places(self, message: int) -> list[Label]:
        return [copy.folder for copy in self._state.copies.of(message)]

    def _is_half_made(self, move: Move) -> bool:
        places = self._places(move.message)
        has_stayed = places.count(move.source) >= move.source_copies
        return has_stayed and places.count(move.target) > move.target_copies

    def _remove_spare_copy(self, move: Move) -> None:
        """The original goes if it can, and otherwise the new copy. Neither goes unless the other is there."""
        state, stage = self._state, move.stage
        message = state.messages.get(move.message)
        for _ in range(2):
            folder = move.target if stage is Stage.ROLLING_BACK else move.source
            try:
                pair = {place: self._confirm_copies(place, [message]) for place in (move.source, move.target)}
            except RefusedError:
                return
            try:
                if all(pair.values()):
                    self._mailbox.remove(state.folders.get(folder).name, [pair[folder][message.number].key])
            except RefusedError:
                # Only an answer changes sides: a removal that was cut off may yet be carried out.
                stage = Stage.INTENDED if stage is Stage.ROLLING_BACK else Stage.ROLLING_BACK
                with state.db:
                    state.journal.update(move.number, stage=stage)
            else:
                return
        if move.number not in self._retry_at:
            log.warning("%s", self._in_both(message, move))

    def _in_both(self, message: KnownMessage, move: Move) -> GnusmailError:
        names = self._state.folders.names()
        return RefusedError(
            f'Message {message.id} is in both "{names[move.source]}" and "{names[move.target]}": '
            "the mailbox made the copy, and would then remove neither.",
            "gnusmail keeps trying. You can also delete either copy in your mail program.",
        )

    def _finish(self, move: Move) -> None:
        state = self._state
        filing = move
        if move.kind is Kind.UNDO:
            filing = [earlier for earlier in state.journal.of(move.message) if not earlier.undone][-1]
            state.journal.update(filing.number, undone=True)
            teach(state, move.message, state.lessons.of(move.message), set())
        state.journal.update(move.number, stage=Stage.DONE)
        state.messages.update(move.message, unsettled=True)
        self.finished.append(filing.number)


def _pieces(requests: list[Request], size: int) -> Iterator[list[Request]]:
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
