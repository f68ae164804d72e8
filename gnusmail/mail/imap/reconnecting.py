"""Keeps one connection to an IMAP server, and replaces it when it breaks."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from gnusmail.core.account import Account
from gnusmail.core.errors import RefusedError, ThrottledError, UnreachableError
from gnusmail.mail.imap.connection import Connection
from gnusmail.mail.imap.throttle import Throttle
from gnusmail.mail.signin.credentials import Credentials

T = TypeVar("T")

_STALE_SECONDS = 180  # unused for longer, as after sleep, a connection is likely to be dead
_SHORT_PAUSE_SECONDS = 10
_SHORT_PAUSES = 3  # in a row


class ReconnectingConnection:
    """A connection that is made when first needed, and again after it breaks."""

    def __init__(self, account: Account, credentials: Credentials, throttle: Throttle) -> None:
        self.throttle = throttle
        self._account = account
        self._credentials = credentials
        self._connection: Connection | None = None
        self._in_use = threading.RLock()
        self._trusted_until = 0.0
        self.closed = threading.Event()

    def read(self, work: Callable[[Connection], T]) -> T:
        """Does work that is safe to repeat, sitting out a short pause if the server asks for one."""
        for _ in range(_SHORT_PAUSES):
            try:
                return self._read(work)
            except ThrottledError as error:
                if (left := error.until - time.time()) > _SHORT_PAUSE_SECONDS:
                    raise
                self.closed.wait(left)
        return self._read(work)

    def _read(self, work: Callable[[Connection], T]) -> T:
        """Does the work, and once more on a new connection if an old one turns out to be dead."""
        old = self._connection
        connection = None
        try:
            with self.connected() as connection:
                return work(connection)
        except UnreachableError:
            if connection is None or connection is not old:
                raise
        with self.connected() as connection:
            return work(connection)

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        """Gives the connection for this thread alone, and drops it after any failure but a refusal."""
        self.throttle.check()
        with self._in_use:
            if time.time() > self._trusted_until:
                self.disconnect()
            connection = self._connection or self._connect()
            self._trusted_until = time.time() + _STALE_SECONDS
            try:
                with connection.translating_failures():
                    yield connection
            except RefusedError:
                raise
            except BaseException:  # a reply may be half read
                self.disconnect()
                raise

    def mark_stale(self) -> None:
        """Makes the next use start from a new connection."""
        self._trusted_until = 0.0

    def disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def close(self) -> None:
        self.closed.set()
        if connection := self._connection:
            connection.interrupt()
        if self._in_use.acquire(blocking=False):  # otherwise its user fails, and hangs up
            self.disconnect()
            self._in_use.release()

    def _connect(self) -> Connection:
        self._check_open()
        secret = self._credentials.secret()  # first, as a server will not wait while the user unlocks it
        connection = self._connection = Connection(self._account, self.throttle)
        try:
            self._check_open()
            connection.sign_in(self._credentials, secret)
        except BaseException:
            self.disconnect()
            raise
        return connection

    def _check_open(self) -> None:
        if self.closed.is_set():
            raise UnreachableError("gnusmail is stopping.", "Try again once it has stopped.")
