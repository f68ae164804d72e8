"""Runs the user's `after_move` command. No lock is held for it, so it may call gnusmail."""

import json
import logging
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from threading import Condition, Event, Thread

from gnusmail.views.history import PastMove

_TIMEOUT = 120
_GRACE = 1  # seconds between asking it to end and ending it
_MARKER = "GNUSMAIL_AFTER_MOVE"

log = logging.getLogger(__name__)


def is_within_after_move() -> bool:
    """Whether `after_move` started this process, whose moves must then not start it again."""
    return _MARKER in os.environ


def run_after_move(command: str | None, moves: list[PastMove], stopping: Event | None = None) -> None:
    """Runs it to its end, with the moves on its standard input. A failure is only a warning."""
    if not command or not moves or is_within_after_move():
        return
    try:
        problem = _run(command, sorted(moves, key=lambda move: move["at"], reverse=True), stopping or Event())
    except OSError as error:
        problem = f"It could not be started: {error.strerror}."
    if problem:
        log.warning("The mail was moved, but after_move failed. %s Try that command by hand.", problem)


class AfterMoveQueue:
    """Runs the command on a thread, one run at a time. Moves made during a run share the next one."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._stopping = Event()
        self._command: str | None = None
        self._moves: list[PastMove] = []
        self._is_open = self._is_running = False

    def add(self, command: str | None, moves: list[PastMove]) -> None:
        with self._changed:
            self._command = command
            self._moves += moves
            if self._is_open and self._moves and not self._is_running:
                self._is_running = True
                Thread(target=self._drain, daemon=True).start()

    def start(self) -> None:
        """Lets the command run. Until then, moves are only collected."""
        self._is_open = True
        self.add(self._command, [])

    def wait(self, seconds: float) -> bool:
        """Waits for the command to end. False if it is still running after that long."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._is_running, seconds)

    def stop(self) -> None:
        """Ends the run in hand, and starts no other."""
        self._stopping.set()
        self.wait(2 * _GRACE)

    def _drain(self) -> None:
        while True:
            with self._changed:
                moves, self._moves = self._moves, []
                if not moves or self._stopping.is_set():
                    self._is_running = False
                    self._changed.notify_all()
                    return
            run_after_move(self._command, moves, self._stopping)


def _run(command: str, moves: list[PastMove], stopping: Event) -> str | None:
    """Runs the command, and gives what went wrong, if anything."""
    with tempfile.TemporaryFile() as document:  # a pipe would fill up if the command did not read it
        document.write(f"{json.dumps(moves)}\n".encode())
        document.seek(0)
        process = subprocess.Popen(
            command,
            shell=True,
            stdin=document,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {_MARKER: "1"},
            start_new_session=True,
        )
    deadline = time.monotonic() + _TIMEOUT
    try:
        while time.monotonic() < deadline and not stopping.is_set():
            with suppress(subprocess.TimeoutExpired):
                return f"Its exit status was {status}." if (status := process.wait(0.2)) else None
        return "It had not finished, and was stopped."
    finally:
        if process.poll() is None:
            _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    """Ends the shell, and what it has started."""
    if sys.platform == "win32":
        process.kill()
    else:
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.wait(_GRACE)
