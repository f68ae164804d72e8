"""The service: a worker for each account, and a socket for commands and for the tray."""

import logging
import os
import secrets
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from multiprocessing.connection import Listener
from queue import Full, Queue
from threading import Lock, Thread
from typing import Any

from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.after_move import AfterMoveQueue
from gnusmail.daemon.digest_scheduler import DigestScheduler
from gnusmail.daemon.errors import ServiceStoppedError, VersionMismatchError
from gnusmail.daemon.ipc import (
    VERSION,
    IpcConnection,
    Request,
    ServiceInfo,
    connect_to_service,
    listening,
    service_or_lock,
)
from gnusmail.daemon.worker import Job, Worker
from gnusmail.engine.operations import OPERATIONS
from gnusmail.mail.signin.backoff import SignInBackoff
from gnusmail.storage.errors import to_user_error
from gnusmail.storage.home import Home
from gnusmail.storage.settings import UserSettings, load_settings, settings_in_force

_TICK = 0.25
_GRACE = 2  # seconds for a step to end by itself
_EVENT_QUEUE_SIZE = 1_000  # for a listener that has stalled

log = logging.getLogger(__name__)


class Service:
    """The process that holds the lock, runs the workers and answers the socket.

    With `once`, it ends when every account has caught up. With `only`, the other accounts do nothing but
    answer commands. `on_event` gets the events that the tray would.
    """

    def __init__(
        self,
        home: Home,
        *,
        once: bool = False,
        only: str | None = None,
        on_event: Callable[[dict[str, Any]], None] = lambda event: None,
    ) -> None:
        self._home = home
        self._once = once
        self._only = only
        self._on_event = on_event
        self._settings = UserSettings()
        self._settings_stamp: object = ()
        self._is_complete = True
        self._after_move = AfterMoveQueue()
        self._digests = DigestScheduler(home)
        self._workers: dict[str, Worker] = {}
        self._progress: dict[str, tuple[str, int, int] | None] = {}
        self._listeners: list[Queue[dict[str, Any]]] = []
        self._clients: set[IpcConnection] = set()  # those that wait for an answer
        self._reloading = Lock()
        self._is_stopping = self._was_told_to_stop = False

    def stop(self) -> None:
        """Asks the service to stop. It is safe in a signal handler."""
        self._is_stopping = self._was_told_to_stop = True

    def run(self) -> dict[str, GnusmailError]:
        """Runs until it is stopped or, with `once`, has caught up. Gives what failed, by account."""
        load_settings(self._home).at_least_one()
        try:
            with suppress(InterruptedError), service_or_lock(self._home, lambda: self._is_stopping) as other:
                if other:
                    other.check_version()
                    raise GnusmailError(
                        f"gnusmail is already running, as process {other.ping()['pid']}.",
                        "It keeps up by itself, and other commands work beside it. "
                        "To run here, stop that one.",
                    )
                self._run_locked()
            self._finish_after_move()
        finally:
            self._after_move.stop()
        return {name: worker.error for name, worker in self._workers.items() if worker.error}

    def _run_locked(self) -> None:
        self._settings_stamp = self._stamp()
        settings, self._is_complete, error = settings_in_force(self._home)
        if error:
            raise error
        if self._once:
            for account in settings.chosen(self._only):
                SignInBackoff(self._home.account_dir(account.name)).clear()
        else:
            self._after_move.start()
        with listening(self._home) as (listener, token):
            accept_thread = Thread(target=self._accept, args=(listener, token), daemon=True)
            try:
                self._start_workers(settings)
                accept_thread.start()
                self._wait()
            finally:
                self._stop_workers()
                if accept_thread.is_alive():
                    # Left waiting, it could take connections meant for a socket that reuses its number.
                    with suppress(GnusmailError), connect_to_service(self._home) or nullcontext():
                        accept_thread.join(_GRACE)

    def _wait(self) -> None:
        while not self._is_stopping:
            behind = [worker for worker in list(self._workers.values()) if not worker.caught_up.is_set()]
            self._digests.tick(self._settings, list(self._workers.values()))
            if behind:
                behind[0].caught_up.wait(_TICK)
            elif self._once and not self._clients and not self._digests.is_busy:
                return
            else:
                time.sleep(_TICK)
            self._reload()

    def _finish_after_move(self) -> None:
        """Runs `after_move` to its end. With `once` it starts only now, so that it can call gnusmail too."""
        self._after_move.start()
        while not self._after_move.wait(_GRACE) and not self._was_told_to_stop:
            pass

    def _stop_workers(self) -> None:
        with self._reloading:
            self._is_stopping = True
            _stop_and_join(list(self._workers.values()), timeout=_GRACE)

    def _reload(self) -> None:
        """Follows a change to the settings."""
        with self._reloading:
            stamp = self._stamp()
            is_changed = stamp != self._settings_stamp
            if self._is_stopping or (self._is_complete and not is_changed):
                return
            settings, is_complete, error = settings_in_force(self._home)
            if not is_changed and not is_complete:
                return
            self._settings_stamp, self._is_complete = stamp, is_complete
            if error:
                log.warning("%s Until then, nothing is filed automatically.", error)
            else:
                self._start_workers(settings)
        self._publish("changed")

    def _stamp(self) -> object:
        with suppress(OSError):
            found = self._home.settings_file.stat()
            return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino
        return None

    def _start_workers(self, settings: UserSettings) -> None:
        """Starts or restarts the workers that these settings concern, and notifies the others."""
        outdated = [worker for worker in self._workers.values() if not worker.matches_settings(settings)]
        _stop_and_join(outdated, timeout=_GRACE)
        workers = {}
        for account in settings.accounts:
            worker = self._workers.get(account.name)
            if not worker or worker in outdated:
                on_moves = partial(self._after_move.add, settings.after_move)
                worker = Worker(
                    self._home,
                    account,
                    settings,
                    self._publish,
                    on_moves,
                    once=self._once,
                    predecessor=worker,
                )
                if self._only not in (None, account.name):
                    worker.commands_only()
                worker.start()
            else:
                worker.notify()
            workers[account.name] = worker
        self._settings, self._workers = settings, workers

    def _publish(self, kind: str, **details: Any) -> None:
        event = {"event": kind, **details}
        if kind == "progress":
            self._progress[event["account"]] = event["progress"]
        try:
            self._on_event(event)
        except Exception as error:  # such as a closed terminal, which must not end a worker
            log.info("Could not report progress: %s", error)
        for listener in self._listeners[:]:
            with suppress(Full):
                listener.put_nowait(event)

    def _accept(self, listener: Listener, token: str) -> None:
        while not self._is_stopping:
            try:
                Thread(
                    target=self._serve,
                    args=(IpcConnection(listener.accept(), self._home), token),
                    daemon=True,
                ).start()
            except OSError:
                time.sleep(_TICK)

    def _serve(self, connection: IpcConnection, token: str) -> None:
        with connection, suppress(EOFError, OSError, ValueError):
            while secrets.compare_digest((request := connection.receive()).get("token", ""), token):
                if request["operation"] == "listen":
                    self._stream_events(connection)
                self._clients.add(connection)
                try:
                    connection.send(**self._reply(request, connection))
                finally:
                    self._clients.remove(connection)

    def _reply(self, request: Request, connection: IpcConnection) -> dict[str, Any]:
        try:
            return {"answer": self._answer(request, connection)}
        except Exception as error:
            return {"error": to_user_error(error).args}

    def _answer(self, request: Request, connection: IpcConnection) -> object:
        operation = request["operation"]
        if operation == "ping":
            failing = [worker for worker in self._workers.values() if worker.error]
            errors = {worker.account.name: " ".join(str(worker.error).splitlines()) for worker in failing}
            return ServiceInfo(pid=os.getpid(), errors=errors, progress=dict(self._progress))
        if operation == "stop":
            if not connection.is_closed_by_peer():
                self.stop()
            return None
        self._reload()
        if operation == "wake":
            for worker in self._workers.values():
                worker.retry_now()
            self._publish("changed")
            return None
        if request.get("version") != VERSION or operation not in OPERATIONS:
            raise VersionMismatchError
        job = Job(operation, request["arguments"], connection.is_closed_by_peer)
        while not (worker := self._worker_of(request["account"])).perform(job):
            if self._is_stopping or self._worker_of(request["account"]) is worker:
                raise ServiceStoppedError
        if job.moves and not request["within_after_move"]:
            self._after_move.add(self._settings.after_move, job.moves)
            self._after_move.wait(_GRACE)  # so that a script finds a quick one done
        return job.answer.result()

    def _worker_of(self, account: str | None) -> Worker:
        with self._reloading:
            return self._workers[self._settings.account(account).name]

    def _stream_events(self, connection: IpcConnection) -> None:
        events: Queue[dict[str, Any]] = Queue(_EVENT_QUEUE_SIZE)
        self._listeners.append(events)
        try:
            connection.send(answer=None)
            while True:
                connection.send(**events.get())
        finally:
            self._listeners.remove(events)


def _stop_and_join(workers: list[Worker], timeout: float) -> None:
    """Stops the workers, and cuts off those that are slow. The journal finishes their moves later."""
    for worker in workers:
        worker.stop()
    for cut_off in (False, True):
        deadline = time.monotonic() + timeout
        for worker in workers:
            if cut_off:
                worker.disconnect()
            worker.join(max(0, deadline - time.monotonic()))
