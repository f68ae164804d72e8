"""The service: a worker for each account, and a socket for commands and for the tray."""

import logging
import os
import secrets
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from multiprocessing.connection import Listener
from queue import Full, Queue
from threading import Lock, Thread
from typing import Any

from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.channel import Line, dial, listening, service_or_lock
from gnusmail.daemon.worker import Worker
from gnusmail.mail.signin.backoff import SignInBackoff
from gnusmail.storage.home import Home
from gnusmail.storage.settings import Settings, load_settings
from gnusmail.storage.trouble import in_plain_words

_TICK = 0.25
_GRACE = 2  # seconds for a step to end by itself
_EVENTS_HELD = 1_000  # for a listener that has stalled

log = logging.getLogger(__name__)


class Service:
    """With `once`, it ends when every account has caught up. `on_event` hears what the tray would.

    With `only`, the other accounts do nothing but obey commands.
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
        self._settings = Settings()
        self._settings_stamp: object = ()
        self._workers: dict[str, Worker] = {}
        self._progress: dict[str, object] = {}
        self._listeners: list[Queue[dict[str, Any]]] = []
        self._callers: set[Line] = set()  # those that wait for an answer
        self._reloading = Lock()
        self._is_stopping = False

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._is_stopping = True

    def run(self) -> dict[str, GnusmailError]:
        """Returns what failed, by account."""
        load_settings(self._home).at_least_one()
        with suppress(InterruptedError), service_or_lock(self._home, lambda: self._is_stopping) as other:
            if other:
                raise GnusmailError(
                    f"gnusmail is already running, as process {other.ask('ping')['pid']}.",
                    "It keeps up by itself, and other commands work beside it. To run here, stop that one.",
                )
            with listening(self._home) as (listener, token):
                porter = Thread(target=self._accept, args=(listener, token), daemon=True)
                porter.start()
                try:
                    for account in load_settings(self._home).chosen(self._only) if self._once else ():
                        SignInBackoff(self._home.account_dir(account.name)).clear()
                    self._reload()
                    self._wait()
                finally:
                    self._stop_workers()
                    # Left waiting, it could take calls meant for whatever next gets the socket's number.
                    with dial(self._home) or nullcontext():
                        porter.join(_GRACE)
        return {name: worker.error for name, worker in self._workers.items() if worker.error}

    def _wait(self) -> None:
        while not self._is_stopping:
            behind = [worker for worker in list(self._workers.values()) if not worker.caught_up.is_set()]
            if behind:
                behind[0].caught_up.wait(_TICK)
            elif self._once and not self._callers:
                return
            else:
                time.sleep(_TICK)
            try:
                self._reload()
            except GnusmailError as error:
                log.warning("%s The settings from before stay in force.", error)

    def _stop_workers(self) -> None:
        with self._reloading:
            self._is_stopping = True
            _retire(list(self._workers.values()), patience=_GRACE)

    def _reload(self) -> None:
        """Restarts the workers that a change to the settings concerns."""
        with self._reloading:
            stamp = None
            with suppress(OSError):
                found = self._home.settings_file.stat()
                stamp = found.st_mtime_ns, found.st_size, found.st_ino
            if stamp == self._settings_stamp or self._is_stopping:
                return
            self._settings_stamp = stamp
            old, new = self._settings, load_settings(self._home)
            same_for_all = (old.rules, old.filters, old.after_move) == (
                new.rules,
                new.filters,
                new.after_move,
            )
            outdated = [
                w for w in self._workers.values() if not same_for_all or w.account not in new.accounts
            ]
            _retire(outdated, patience=_GRACE)
            workers = {}
            for account in new.accounts:
                worker = self._workers.get(account.name)
                if not worker or worker in outdated:
                    worker = Worker(
                        self._home, account, new, self._publish, once=self._once, predecessor=worker
                    )
                    if self._only not in (None, account.name):
                        worker.stand_by()
                    worker.start()
                workers[account.name] = worker
            self._settings, self._workers = new, workers
        self._publish("changed")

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
                Thread(target=self._serve, args=(Line(listener.accept()), token), daemon=True).start()
            except OSError:
                time.sleep(_TICK)

    def _serve(self, line: Line, token: str) -> None:
        with line, suppress(EOFError, OSError, ValueError):
            while secrets.compare_digest((request := line.receive()).get("token", ""), token):
                if request["operation"] == "listen":
                    self._stream_events(line)
                self._callers.add(line)
                try:
                    line.send(**self._reply(request))
                finally:
                    self._callers.remove(line)

    def _reply(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"answer": self._answer(request["operation"], request["account"], request["arguments"])}
        except Exception as error:
            return {"error": in_plain_words(error).args}

    def _answer(self, operation: str, account: str | None, arguments: dict[str, Any]) -> Any:
        if operation == "ping":
            failing = [worker for worker in self._workers.values() if worker.error]
            errors = {worker.account.name: " ".join(str(worker.error).splitlines()) for worker in failing}
            return {"pid": os.getpid(), "errors": errors, "progress": dict(self._progress)}
        if operation == "stop":
            return self.stop()
        self._reload()
        if operation == "wake":
            for worker in self._workers.values():
                worker.retry_now()
            return self._publish("changed")
        return self._workers[self._settings.account(account).name].perform(operation, arguments)

    def _stream_events(self, line: Line) -> None:
        events: Queue[dict[str, Any]] = Queue(_EVENTS_HELD)
        self._listeners.append(events)
        try:
            line.send(answer=None)
            while True:
                line.send(**events.get())
        finally:
            self._listeners.remove(events)


def _retire(workers: list[Worker], patience: float) -> None:
    """A step that is cut off loses nothing: the journal finishes it at the next start."""
    for worker in workers:
        worker.stop()
    for cut_off in (False, True):
        deadline = time.monotonic() + patience
        for worker in workers:
            if cut_off:
                worker.hang_up()
            worker.join(max(0, deadline - time.monotonic()))
