"""Runs one account on a thread of its own, so that a failing one holds up no other."""

import logging
import sqlite3
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event, Thread

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError, WorkCancelledError
from gnusmail.daemon.activity_log import log_recovery
from gnusmail.daemon.change_watcher import ChangeWatcher, retry_delay
from gnusmail.daemon.session import AccountSession
from gnusmail.engine.engine import Engine, Progress
from gnusmail.engine.operations import AFTER_SYNC
from gnusmail.storage.errors import DamagedStateError
from gnusmail.storage.home import Home
from gnusmail.storage.settings import UserSettings
from gnusmail.views.history import PastMove

_LONGEST_SLEEP = 3600  # the monotonic clock stands still while the machine is suspended
_REPORT_EVERY = 0.5
_RECOVERED_AFTER = 5  # seconds of work without a failure

log = logging.getLogger(__name__)


@dataclass
class Job:
    """A command on its way to a worker, and what came of it."""

    operation: str
    arguments: Mapping[str, object]
    is_cancelled: Callable[[], bool]
    answer: Future[object] = field(default_factory=Future)
    moves: list[PastMove] = field(default_factory=list)


class Worker(Thread):
    """The thread of one account. Commands go first, and the engine's steps fill the time between them."""

    def __init__(
        self,
        home: Home,
        account: Account,
        settings: UserSettings,
        publish: Callable[..., None],
        on_moves: Callable[[list[PastMove]], None],
        *,
        once: bool,
        predecessor: "Worker | None" = None,
    ) -> None:
        super().__init__(daemon=True)
        self.account = account
        self.error: GnusmailError | None = None
        self.caught_up = Event()  # or failed to
        self._publish = partial(publish, account=account.name)
        self._session = AccountSession(
            home, account, settings, lambda event, ids: self._publish(event, ids=ids)
        )
        self._on_moves = on_moves
        self._once = once
        self._may_file = True
        self._after_sync: list[Job] = []
        self._due: list[Job] = []  # those whose wait is over
        self._predecessor = predecessor
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()  # None says that the mailbox may have changed
        self._stopping = Event()
        self._watcher = ChangeWatcher(
            account.name, self._session.wait_for_change, self.notify, self._stopping
        )
        self._work_at: float | None = 0.0  # None while there is nothing to do
        self._must_poll = True
        self._is_notified = self._is_rebuilding = False
        self._failures = 0
        self._polled_at = self._reported_at = 0.0
        self._reported_changes = -1
        self._reported_progress: Progress | None = None

    def commands_only(self) -> None:
        """Makes it do nothing but answer commands. Call it before the worker starts."""
        self._once, self._may_file, self._work_at = True, False, None
        self.caught_up.set()

    def notify(self) -> None:
        self._jobs.put(None)

    def retry_now(self) -> None:
        if self.error:
            self._work_at = 0.0
        self.notify()

    def matches_settings(self, settings: UserSettings) -> bool:
        return self._session.matches_settings(settings)

    @property
    def is_up_to_date(self) -> bool:
        """Whether it follows its mailbox, has caught up with it, and is not failing."""
        return self._may_file and self.caught_up.is_set() and not self.error

    def submit(self, job: Job) -> None:
        self._jobs.put(job)

    def perform(self, job: Job) -> bool:
        """Waits until the job has its answer. False if this worker was stopped before it got to it."""
        self.submit(job)
        while self.is_alive() and not job.answer.done():
            wait([job.answer], timeout=0.25)
        return job.answer.done()

    def stop(self) -> None:
        """Has it end after the current step."""
        self._stopping.set()
        self._watcher.healthy.set()
        self.notify()

    def disconnect(self) -> None:
        """Breaks off a step that waits on the network."""
        self._session.disconnect()

    def run(self) -> None:
        if self._predecessor:
            self._predecessor.join()
            self._predecessor = None
        if not self._once:
            self._watcher.start()
        while not self._stopping.is_set():
            try:
                timeout = None if self._work_at is None else max(0, self._work_at - time.monotonic())
                self._take(self._jobs.get(timeout=timeout))
            except Empty:
                self._work()
                if moves := self._session.take_moves():
                    self._on_moves(moves)
                while self._due:
                    self._perform(self._due.pop(0))
        self._session.close_state()
        self.disconnect()

    def _take(self, job: Job | None) -> None:
        if not job:
            self._is_notified = True
        elif job.operation in AFTER_SYNC:
            self._after_sync.append(job)
            self._must_poll, self._work_at = True, 0.0
        else:
            self._perform(job)
        if self._work_at is None and not self._once:
            self._work_at = 0.0

    def _perform(self, job: Job) -> None:
        try:
            try:
                answer = self._session.perform(job.operation, job.arguments, job.is_cancelled)
            finally:
                job.moves = self._session.take_moves()
        except (GnusmailError, WorkCancelledError) as error:
            job.answer.set_exception(error)
            self._must_poll = True
        else:
            job.answer.set_result(answer)

    def _work(self) -> None:
        try:
            with self._session.engine() as engine:
                is_busy = self._step(engine)
                if not is_busy or time.monotonic() > self._polled_at + _RECOVERED_AFTER:
                    self._clear_error()
                self._report(engine, is_busy=is_busy)
        except GnusmailError as error:
            if isinstance(error, DamagedStateError) and not self._is_rebuilding:
                self._is_rebuilding = self._must_poll = True  # it has been set aside
            else:
                self._fail(error)
        else:
            if not is_busy:
                self._work_at, self._is_rebuilding = None, False
                if not self.caught_up.is_set():
                    self._publish("caught up")
                    self.caught_up.set()

    def _step(self, engine: Engine) -> bool:
        if self._must_poll:
            if not self._polled_at:
                engine.state.check()
            self._polled_at = time.monotonic()
            engine.poll()
            self._must_poll = False
            self._watcher.healthy.set()
        elif self._is_notified:
            engine.notify()
        self._is_notified = False
        if not self._after_sync:
            return engine.step(may_file=self._may_file)
        if not engine.step_to_full_catch_up(may_file=self._may_file):
            self._due, self._after_sync = self._after_sync, []
        return True

    def _fail(self, error: GnusmailError) -> None:
        if self._stopping.is_set():
            return
        self._watcher.healthy.clear()
        self._failures += 1
        self._must_poll = True
        delay = min(retry_delay(error, self._failures), _LONGEST_SLEEP)
        self._work_at = None if self._once else time.monotonic() + delay
        while self._after_sync:
            self._after_sync.pop().answer.set_exception(error)
        if self._failures == 1 or (self.error and self.error.cause != error.cause):
            log.log(logging.INFO if self._once else logging.WARNING, "%s: %s", self.account.name, error)
        self.error = error
        with suppress(GnusmailError, sqlite3.Error, OSError, ValueError):  # the state may be what failed
            self._session.record_error(error)
        self._publish("progress", progress=None)
        self._publish("changed")
        self.caught_up.set()

    def _clear_error(self) -> None:
        failing_since = self._session.record_error(None)  # perhaps since before this process began
        if failing_since or self.error:
            log_recovery(self.account.name, failing_since)
            self.error, self._failures, self._reported_changes = None, 0, -1

    def _report(self, engine: Engine, *, is_busy: bool) -> None:
        if is_busy and time.monotonic() < self._reported_at + _REPORT_EVERY:
            return
        self._reported_at = time.monotonic()
        if (progress := engine.progress() if is_busy else None) != self._reported_progress:
            self._reported_progress = progress
            self._publish("progress", progress=progress)
        if engine.state.db.total_changes != self._reported_changes:
            self._reported_changes = engine.state.db.total_changes
            self._publish("changed")
