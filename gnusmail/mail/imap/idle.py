"""Listens to the inbox over a connection of its own (IDLE, RFC 2177), or asks it every few seconds."""

import re
import time

from gnusmail.core.errors import GnusmailError, UnreachableError
from gnusmail.mail.imap.connection import Connection
from gnusmail.mail.imap.folders import INBOX_ON_WIRE
from gnusmail.mail.imap.reconnecting import ReconnectingConnection

POLL_SECONDS = 3.0
ANSWER_SECONDS = 15.0  # a connection that takes longer to answer DONE, IDLE or NOOP is dead
STEADY_SECONDS = 10.0  # a server that hangs up sooner is not called again at once
_TICK_SECONDS = 5.0  # how soon sleep is noticed

_CHANGE_REPLY = re.compile(rb"\* (\d+ (EXISTS|EXPUNGE|FETCH)|VANISHED)\b", re.IGNORECASE)


class IdleWatcher:
    """Waits for a change in the inbox, by IDLE or by polling."""

    def __init__(self, idle: ReconnectingConnection, commands: ReconnectingConnection) -> None:
        self._idle = idle
        self._commands = commands
        self._session: _IdleSession | None = None

    def wait(self, seconds: float) -> None:
        try:
            self._wait(seconds)
        except GnusmailError:
            if not self._idle.closed.is_set():
                raise

    def _wait(self, seconds: float) -> None:
        session, self._session = self._session, None
        if session:
            try:
                with self._idle.connected() as connection:
                    if connection is session.connection:
                        session.wait(seconds)
                        self._session = session
                        return
            except UnreachableError:
                self._commands.mark_stale()  # what ended one connection has most likely ended both
                if time.monotonic() - session.since < STEADY_SECONDS:
                    raise
        with self._idle.connected() as connection:
            self._session = _IdleSession(connection)


class _IdleSession:
    """One stretch of listening. It reads the socket itself, so that no line can wait in imaplib's buffer."""

    def __init__(self, connection: Connection) -> None:
        connection.select(INBOX_ON_WIRE)
        self.connection = connection
        self.since = time.monotonic()
        self._time_asleep = _time_asleep()
        self._unfinished = b""
        self._has_changed = False
        self._is_idling = "IDLE" in connection.capabilities and self._exchange(b"idle IDLE")

    def wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self._has_changed:
            if _time_asleep() > self._time_asleep + _TICK_SECONDS:
                raise ConnectionResetError  # few connections outlast sleep, and asking would take longer
            if (left := deadline - time.monotonic()) <= 0:
                self._check_alive()
                break
            try:
                self._receive(min(left, _TICK_SECONDS if self._is_idling else POLL_SECONDS))
            except TimeoutError:
                if not self._is_idling:
                    self._check_alive()
        self._has_changed = False

    def _check_alive(self) -> None:
        if self._is_idling:
            self._exchange(b"DONE")
            self._is_idling = self._exchange(b"idle IDLE")
        else:
            self._exchange(b"idle NOOP")

    def _exchange(self, command: bytes) -> bool:
        """Sends a command. True if the server asks to go on, as it does when it starts to idle."""
        self.connection.socket.sendall(command + b"\r\n")
        while True:
            for line in self._receive(ANSWER_SECONDS):
                if line.startswith((b"idle NO", b"idle BAD", b"* BYE")):
                    self.connection.throttle.pause_if_asked(line.decode(errors="replace"))
                if line.startswith((b"+", b"idle ")):
                    return line.startswith(b"+")

    def _receive(self, seconds: float) -> list[bytes]:
        self.connection.socket.settimeout(seconds)
        if not (received := self.connection.socket.recv(65536)):
            raise ConnectionResetError
        *lines, self._unfinished = (self._unfinished + received).split(b"\n")
        self._has_changed |= any(map(_CHANGE_REPLY.match, lines))
        return lines


def _time_asleep() -> float:
    """A number that grows only while the machine sleeps, when the monotonic clock stands still."""
    return time.time() - time.monotonic()
