"""The private local socket between the service and its clients. Each message is one JSON document.

A request names a `Control` or an operation of `engine/operations.py`. Controls work between all versions,
so that any gnusmail can see and stop any service. An operation needs the same `VERSION` at both ends.
"""

import json
import secrets
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, cast

from gnusmail.core.errors import GnusmailError
from gnusmail.core.files import delete_file
from gnusmail.daemon.after_move import is_within_after_move
from gnusmail.daemon.errors import ServiceStoppedError, ServiceUnresponsiveError, VersionMismatchError
from gnusmail.storage.database import SCHEMA_VERSION
from gnusmail.storage.errors import USE_A_LOCAL_DISK
from gnusmail.storage.home import Home, lock_if_free, replace_text

_PROTOCOL = 2  # raise it for a release in which an operation's arguments or answer have changed
VERSION = f"{_PROTOCOL}.{SCHEMA_VERSION}"
FIRST_VERSION = "1.1"  # of the first release, which states none

_ANSWER_TIMEOUT = 5
_STALL_TIMEOUT = 90  # seconds without progress; longer than a server or a password command is given
_LISTEN_QUEUE = 4096  # connections that can wait for a suspended service

Control = Literal["ping", "stop", "wake", "listen"]


class Request(TypedDict):
    """What a client sends. It gets back an `answer`, or an `error` with a cause and a remedy."""

    token: str
    version: str
    operation: str
    account: str | None
    arguments: Mapping[str, object]
    within_after_move: bool


class ServiceInfo(TypedDict):
    """The answer to "ping". Errors and progress are by account."""

    pid: int
    errors: dict[str, str]
    progress: dict[str, tuple[str, int, int] | None]


class IpcConnection:
    """One end of a connection between the service and a client."""

    def __init__(self, connection: Connection, home: Home, token: str = "") -> None:
        self._connection = connection
        self._home = home
        self._token = token

    def send(self, **message: object) -> None:
        self._connection.send_bytes(json.dumps(message).encode())

    def receive(self) -> Any:
        return json.loads(self._connection.recv_bytes())

    def is_closed_by_peer(self) -> bool:
        """Whether a caller that is owed an answer has gone. It sends nothing else while it waits."""
        try:
            return self._connection.poll()
        except OSError:
            return True

    def ping(self) -> ServiceInfo:
        return cast("ServiceInfo", self.control("ping"))

    def control(self, request: Control) -> object:
        return self.ask(request, None, {})

    def send_request(self, operation: str, account: str | None, arguments: Mapping[str, object]) -> None:
        """Sends a request without waiting for its answer."""
        request = Request(
            token=self._token,
            version=VERSION,
            operation=operation,
            account=account,
            arguments=arguments,
            within_after_move=is_within_after_move(),
        )
        self.send(**request)

    def ask(self, operation: str, account: str | None, arguments: Mapping[str, object]) -> object:
        """Gives the answer, or raises the service's error. Closing the connection cancels the request."""
        try:
            if operation in ("ping", "stop"):  # the others may wait on a mail server
                self.send_request(operation, account, arguments)
                if not self._connection.poll(_ANSWER_TIMEOUT):
                    raise ServiceUnresponsiveError
            else:
                self.ping()  # sending a long request to a suspended service would block
                self.send_request(operation, account, arguments)
                self._wait_for_answer(account)
            reply = self.receive()
        except (EOFError, OSError) as error:
            raise ServiceStoppedError from error
        if "error" in reply:
            raise GnusmailError(*reply["error"])
        return reply["answer"]

    def check_version(self) -> None:
        if service_version(self._home) not in (VERSION, None):
            raise VersionMismatchError

    def _wait_for_answer(self, account: str | None) -> None:
        timer = _StallTimer(self._home, account)
        while not self._connection.poll(1):
            if (stalled := timer.seconds()) > _STALL_TIMEOUT:
                raise GnusmailError(
                    f"The service has made no progress for {_STALL_TIMEOUT} s, so this was called off.",
                    "See what holds it up with gnusmail status, and what was done with gnusmail history.",
                )
            if stalled > _ANSWER_TIMEOUT and (other := connect_to_service(self._home)):
                with other, suppress(ServiceStoppedError):
                    other.ping()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()


class _StallTimer:
    """Times how long another process has made no progress, by its writes to one account's state or to any."""

    def __init__(self, home: Home, account: str | None = None) -> None:
        self._home = home
        self._account = account
        self._written: list[int] = []
        self._since = time.monotonic()

    def seconds(self) -> float:
        with suppress(OSError):
            folder = self._home.account_dir(self._account).name if self._account else "*"
            logs = self._home.state_dir.glob(f"{folder}/state.sqlite-wal")
            written = sorted(log.stat().st_mtime_ns for log in logs)
            if written != self._written:
                self._written, self._since = written, time.monotonic()
        return time.monotonic() - self._since


def service_version(home: Home) -> str | None:
    """The version that the service announced as it started, which needs no answer from it."""
    with suppress(OSError, ValueError):
        return str(json.loads(home.service_file.read_bytes()).get("version", FIRST_VERSION))
    return None


def connect_to_service(home: Home) -> IpcConnection | None:
    """A connection to the service, or None if none is running."""
    try:
        service = json.loads(home.service_file.read_bytes())
        return IpcConnection(_connect(service["address"]), home, service["token"])
    except (BlockingIOError, TimeoutError):
        raise ServiceUnresponsiveError from None
    except (OSError, ValueError):
        return None


def check_machine(home: Home) -> None:
    """Raises if another machine's service has this state open. SQLite cannot share it over a network."""
    here = host = socket.gethostname()
    with suppress(OSError, ValueError):
        host = json.loads(home.service_file.read_bytes()).get("host", here)
    if host == here:
        return
    if connection := connect_to_service(home):  # this machine has changed its name
        with connection:
            return
    with lock_if_free(home) as is_held:
        if not is_held:
            raise GnusmailError(
                f"gnusmail is running on {host}, and its state cannot be shared between machines.",
                f"Use gnusmail there, or give this machine a state of its own. {USE_A_LOCAL_DISK}",
            )
        delete_file(home.service_file)  # which that service left when it crashed


def _connect(address: str) -> Connection:
    """Connects with a timeout. `Client` would wait 20 s for a stalled service, or on Unix for ever."""
    if sys.platform == "win32":
        import _winapi

        try:
            _winapi.WaitNamedPipe(address, _ANSWER_TIMEOUT * 1000)
        except OSError as error:
            raise (TimeoutError if error.winerror == _winapi.ERROR_SEM_TIMEOUT else error) from None
        return Client(address)
    with socket.socket(socket.AF_UNIX) as stream:
        stream.settimeout(_ANSWER_TIMEOUT)
        stream.connect(address)
        stream.setblocking(True)
        return Connection(stream.detach())


@contextmanager
def service_or_lock(
    home: Home, is_cancelled: Callable[[], bool] = lambda: False
) -> Iterator[IpcConnection | None]:
    """Gives a connection to the running service. If there is none, holds the lock that lets this process act.

    Raises InterruptedError if the wait for that lock is cancelled.
    """
    check_machine(home)
    timer = _StallTimer(home)
    while not (connection := connect_to_service(home)):
        with lock_if_free(home, 0.1) as is_held:
            if is_held:
                yield None
                return
        if is_cancelled():
            raise InterruptedError
        if timer.seconds() > _STALL_TIMEOUT:
            raise GnusmailError(
                f"Another gnusmail command is in the way, and has made no progress for {_STALL_TIMEOUT} s.",
                "If it was suspended, as by Ctrl-Z, resume it. Otherwise stop it, and try again.",
            )
    with connection:
        yield connection


@contextmanager
def listening(home: Home) -> Iterator[tuple[Listener, str]]:
    """Gives the listener, and the token that its callers must show. Only the lock's holder may listen."""
    token = secrets.token_hex(16)
    with _address(home) as address, Listener(address, backlog=_LISTEN_QUEUE) as listener:
        service = {"address": address, "token": token, "version": VERSION, "host": socket.gethostname()}
        replace_text(home.service_file, json.dumps(service))
        try:
            yield listener, token
        finally:
            delete_file(home.service_file)


@contextmanager
def _address(home: Home) -> Iterator[str]:
    if sys.platform == "win32":
        yield rf"\\.\pipe\gnusmail-{secrets.token_hex(8)}"
    elif _can_be_socket(file := home.state_dir / "socket"):
        yield str(file)
    else:
        with tempfile.TemporaryDirectory(prefix="gnusmail-") as folder:
            yield str(Path(folder, "socket"))


def _can_be_socket(file: Path) -> bool:
    """Whether a socket can be made there. Its path must be short, and many network disks hold none."""
    file.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as trial:
        try:
            trial.bind(str(file))
        except OSError:
            return False
    file.unlink()
    return True
