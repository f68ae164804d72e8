"""Has the user's sent replies follow their threads, as the `replies` setting asks."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gnusmail.core.mailbox import Mailbox, Role
from gnusmail.engine.filing.moving import Mover
from gnusmail.engine.filing.reply_routes import RepliesStart, ReplyRouter
from gnusmail.storage.journal import MoveKind
from gnusmail.storage.settings import RepliesSetting
from gnusmail.storage.state import State

_BATCH = 200
_RETRY_AFTER = 900  # seconds

log = logging.getLogger(__name__)


class ReplyFiler:
    """Moves replies after each change to their thread. A change stays recorded until they have moved."""

    def __init__(self, state: State, mailbox: Mailbox, mover: Mover, setting: RepliesSetting) -> None:
        self._state = state
        self._mailbox = mailbox
        self._mover = mover
        self._setting = setting
        self._needs_sent = False
        self._retry_at: dict[int, float] = {}  # by changed message

    def apply_setting(self) -> None:
        """Starts or stops watching Sent. Call before each poll."""
        state = self._state
        is_wanted = self._setting != "leave" or self._needs_sent
        if is_wanted == bool(state.metadata.get("replies")):
            return
        sent = {folder.label for folder in state.folders.all().values() if folder.role is Role.SENT}
        with state.db:
            if is_wanted:
                state.metadata.set("replies", RepliesStart(time.time(), state.messages.count()))
            elif not any({move.source, move.target} & sent for move in state.journal.open()):
                state.metadata.set("replies", None)
                state.replies.forget_changes()
                for label in sent:
                    state.copies.clear(label)
                    state.folders.update(label, stamp=None)

    @contextmanager
    def watching_sent(self) -> Iterator[None]:
        """Has polls look at Sent whatever the setting, so that a reply can be put back after it is off."""
        self._needs_sent = True
        try:
            yield
        finally:
            self._needs_sent = False

    def recall(self, number: int) -> None:
        """Notes that the user undoes a reply's move. If its thread has gone back too, it may follow again."""
        state = self._state
        is_back = state.copies.is_in_inbox(state.journal.as_reply(number)[-1].follows or 0)
        if not is_back or self._router().is_filed(state.threads.members(number)):
            with state.db:
                state.replies.recall(number)

    def file_next(self) -> bool:
        """Looks at one batch of changes. The state must have just caught up."""
        if self._setting == "leave":
            return False
        state, now = self._state, time.time()
        self._retry_at = {number: at for number, at in self._retry_at.items() if at > now}
        recorded = state.replies.changed(_BATCH + len(self._retry_at))
        if not (changed := [number for number in recorded if number not in self._retry_at]):
            return False
        threads, seen = [], set[int]()
        for number in changed:
            if number not in seen:
                threads.append(state.threads.members(number))
                seen.update(threads[-1])
        router = self._router()
        plans = [(thread, router.plan(thread)) for thread in threads]
        requests = [request for _, plan in plans for request in plan]
        with state.db:  # the others are seen once a look finds their replies in place
            state.replies.mark_seen(number for thread, plan in plans if not plan for number in thread)
        stayed = self._mover.move([each for each in requests if each.follows], MoveKind.REPLY)
        stayed |= self._mover.move([each for each in requests if not each.follows], MoveKind.UNDO)
        for thread, plan in plans:
            if any(request.message.number in stayed for request in plan):
                self._retry_at |= dict.fromkeys(thread, now + _RETRY_AFTER)
        for cause in {error.cause for error in stayed.values()}:
            log.warning("%s: A reply could not follow its thread. %s", state.account, cause)
        return True

    def _router(self) -> ReplyRouter:
        start = RepliesStart(*self._state.metadata.get("replies", (time.time(), 0)))
        # Gmail's Sent is a label that cannot be taken off.
        return ReplyRouter(
            self._state, start, keeps_original=self._setting == "copy" or self._mailbox.has_labels
        )
