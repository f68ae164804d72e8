"""One encrypted, signed-in connection, and the commands sent over it."""

import re
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum, auto
from typing import Any

from imapclient import IMAPClient, SocketTimeout, exceptions

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError, UnreachableError
from gnusmail.core.plain import plain
from gnusmail.mail.imap.authentication import authenticate, refusal_text
from gnusmail.mail.imap.compression import start_deflate
from gnusmail.mail.imap.endpoint import Endpoint
from gnusmail.mail.imap.errors import (
    REFUSALS,
    CommandBusyError,
    CommandError,
    ConnectionLostError,
    DamagedMailError,
    Replies,
    ServerSilentError,
)
from gnusmail.mail.imap.throttle import Throttle
from gnusmail.mail.signin.credentials import Credentials

GMAIL = "X-GM-EXT-1"
CONNECT_SECONDS = 15.0
REPLY_SECONDS = 60.0
_PIPELINE_DEPTH = 50
_DATA_REPLIES = {"FETCH", "LIST", "STATUS", "SEARCH", "ESEARCH", "EXPUNGE", "VANISHED"}
_BUSY = re.compile(r"\[(UNAVAILABLE|INUSE)\]", re.IGNORECASE)  # RFC 5530
# Refusals that a new connection may not meet, in Gmail's and Microsoft's own words.
_SESSION_OVER = re.compile(r"too many simultaneous|AccessTokenExpired", re.IGNORECASE)


class Access(Enum):
    """How a folder is opened."""

    READ = auto()
    READ_CACHED = auto()  # not selected again if it is open, as that can take a second for a large folder
    WRITE = auto()


class Connection:
    """An encrypted connection to an IMAP server.

    imapclient connects and signs in. Commands go straight to its imaplib, because imapclient has no
    ranges, LIST-STATUS or pipelining, and misreads folders called NIL or 007.
    """

    def __init__(self, account: Account, throttle: Throttle) -> None:
        self._account = account
        self.throttle = throttle
        self._endpoint = endpoint = Endpoint.of(account)
        self._context = endpoint.tls_context()
        with endpoint.connecting(), self._throttling_on_greeting():
            self._client = IMAPClient(
                endpoint.host,
                endpoint.port,
                ssl=not endpoint.starttls,
                ssl_context=self._context,
                timeout=SocketTimeout(CONNECT_SECONDS, REPLY_SECONDS),
            )
        self._imap = self._client._imap
        self._imap.debug = 0  # or passwords and bodies go to imapclient's log
        self._reply_deadline = time.monotonic() + REPLY_SECONDS
        self._store_reply, self._imap._append_untagged = self._imap._append_untagged, self._receive
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._selected: tuple[bytes, Replies] = b"", {}  # named only if it is read-only
        self.capabilities: frozenset[str] = frozenset()
        self.can_search = True  # until SEARCH is seen to miss messages
        self._has_asked_to_compress = False

    @property
    def host(self) -> str:
        return self._endpoint.host

    @property
    def socket(self) -> socket.socket:
        connected: socket.socket = self._client.socket()
        return connected

    def sign_in(self, credentials: Credentials, secret: str) -> None:
        with self._endpoint.connecting():
            if self._endpoint.starttls:
                self._client.starttls(self._context)
        with self.translating_failures():
            try:
                authenticate(self._client, credentials, secret)
            except exceptions.LoginError as error:
                if isinstance(error.__context__, IMAPClient.AbortError):
                    raise error.__context__ from None
                reason = _one_line(refusal_text(error, secret))
                raise self._temporary_error(reason, {}) or credentials.refused(reason) from None
        offered = self.command("CAPABILITY").get("CAPABILITY", [])
        self.capabilities = frozenset(b" ".join(offered).decode(errors="replace").upper().split())
        with suppress(CommandError):
            if {"ENABLE", "CONDSTORE"} <= self.capabilities:
                self.command("ENABLE", "CONDSTORE")
            if "ID" in self.capabilities:  # some providers serve only clients that name themselves
                self.command("ID", '("name" "gnusmail")')

    def compress(self) -> None:
        """Starts compression, if the server offers it. Gmail's budget goes on counting uncompressed bytes."""
        if "COMPRESS=DEFLATE" in self.capabilities and not self._has_asked_to_compress:
            self._has_asked_to_compress = True
            with suppress(*REFUSALS):
                self.command("COMPRESS", "DEFLATE")
                start_deflate(self._imap)

    def command(self, name: str, *arguments: str | bytes) -> Replies:
        with self.translating_failures():
            self._imap.untagged_responses = {}
            verb = str(arguments[0]).partition(" ")[0] if name == "UID" else name
            status, texts = self._imap._simple_command(name, *arguments)
            return self._replies(status, texts, verb)

    def append(self, folder: bytes, raw: bytes) -> None:
        self._imap.literal = raw
        self.command("APPEND", quote(folder))

    def pipeline(self, name: str, argument_lists: Sequence[Sequence[str | bytes]]) -> Replies:
        """Sends many commands in few round trips. Those that are refused leave no reply."""
        with self.translating_failures():
            self._imap.untagged_responses = {}
            for start in range(0, len(argument_lists), _PIPELINE_DEPTH):
                batch = argument_lists[start : start + _PIPELINE_DEPTH]
                for tag in [self._imap._command(name, *arguments) for arguments in batch]:
                    status, texts = self._imap._get_tagged_response(tag)
                    if status != "OK":
                        error = self._refusal(texts[-1].decode(errors="replace"), {})
                        if not isinstance(error, REFUSALS):
                            raise error
            return self._replies("OK", [b""])

    def select(self, folder: bytes, access: Access = Access.READ) -> Replies:
        is_open = self._imap.state == "SELECTED" and self._selected[0] == folder
        if not (is_open and access is Access.READ_CACHED):
            self._selected = b"", {}
            with self.translating_failures():
                replies = self._replies(*self._imap.select(folder, readonly=access is not Access.WRITE))
            self._selected = b"" if access is Access.WRITE else folder, replies
        return self._selected[1]

    def unselect(self) -> None:
        """Leaves the open folder, for which STATUS may be out of date. CLOSE would expunge it."""
        if self._imap.state != "SELECTED":
            return
        if "UNSELECT" in self.capabilities:
            self.command("UNSELECT")
            self._imap.state = "AUTH"
        else:
            self.command("NOOP")

    def interrupt(self) -> None:
        """Wakes a thread that waits for the server."""
        with suppress(OSError):
            # An SSLSocket's own shutdown first turns encryption off, under the other thread's feet.
            socket.socket.shutdown(self.socket, socket.SHUT_RDWR)

    def close(self) -> None:
        self.throttle.flush()
        with suppress(OSError):
            self._client.shutdown()

    @contextmanager
    def translating_failures(self) -> Iterator[None]:
        """Turns imaplib's exceptions into gnusmail's, without their texts, which can quote mail."""
        self._reply_deadline = time.monotonic() + REPLY_SECONDS
        try:
            yield
        except IMAPClient.ReadOnlyError:
            raise CommandError("the folder is read-only") from None
        except (OSError, ValueError, IMAPClient.AbortError, exceptions.ProtocolError) as error:
            for farewell in self._imap.untagged_responses.pop("BYE", []):
                self.throttle.pause_if_asked(repr(farewell))
            if "FETCH failed" in str(error):
                raise DamagedMailError(
                    f"{self._endpoint} cannot read some of your mail.", "Tell whoever runs the server."
                ) from None
            subject, remedy = f"The connection to {self._endpoint}", "Check the network, and try again."
            if isinstance(error, TimeoutError):
                raise ServerSilentError(
                    f"{subject} went silent.", remedy, self._imap.untagged_responses
                ) from None
            raise ConnectionLostError(f"{subject} broke.", remedy) from None
        except IMAPClient.Error as error:
            raise self._refusal(str(error), {}) from None

    def _receive(self, name: str, reply: Any) -> None:
        """Stores an untagged reply. Only data extends the deadline, so "still working" cannot stall us."""
        if name in _DATA_REPLIES:
            self._reply_deadline = time.monotonic() + REPLY_SECONDS
        elif name in ("OK", "NO", "BAD") and time.monotonic() > self._reply_deadline:
            raise TimeoutError
        self._store_reply(name, reply)

    @contextmanager
    def _throttling_on_greeting(self) -> Iterator[None]:
        try:
            yield
        except IMAPClient.Error as error:
            self.throttle.pause_if_asked(str(error))
            raise

    def _replies(self, status: str, texts: list[bytes], verb: str = "") -> Replies:
        replies: Replies = self._imap.untagged_responses
        self._imap.untagged_responses = {}
        if GMAIL in self.capabilities:
            self.throttle.count(_length(replies))
        if status != "OK":
            raise self._refusal(texts[-1].decode(errors="replace"), replies, verb)
        # Gmail may warn while it still answers. A literal in a FETCH reply is a download.
        if b"[THROTTLED]" in (texts[-1] or b"") and tuple in map(type, replies.get("FETCH", [])):
            self.throttle.slow_down()
        return replies

    def _refusal(self, text: str, replies: Replies, verb: str = "") -> GnusmailError:
        reason = _one_line(text)
        return self._temporary_error(reason, replies, verb) or CommandError(reason, replies)

    def _temporary_error(self, reason: str, replies: Replies, verb: str = "") -> UnreachableError | None:
        """The error for a refusal that is about neither the request nor the password. Throttling raises."""
        self.throttle.pause_if_asked(reason, verb)
        if "but not connected" in reason:
            return UnreachableError(
                f"{self._endpoint} took the sign-in, but would not open the mailbox: {reason}",
                "The wrong account may have been chosen in the browser, or IMAP may be off for the mailbox. "
                f"Check both, and sign in again as {self._account.user}.",
            )
        cause = f"{self._endpoint} is not available just now: {reason}"
        if _SESSION_OVER.search(reason):
            return UnreachableError(cause, "Try again later.")
        return CommandBusyError(cause, replies) if _BUSY.search(reason) else None


def _length(replies: Replies) -> int:
    """Estimates the bytes that these replies took, with the line starts and ends that imaplib drops."""
    parts = (part or b"" for name in replies for part in replies[name])
    return sum(12 + (sum(map(len, part)) if isinstance(part, tuple) else len(part)) for part in parts)


def quote(text: bytes) -> bytes:
    return b'"%s"' % re.sub(rb'(["\\])', rb"\\\1", text)


def _one_line(text: str) -> str:
    """The server's text, made safe to show. Dovecot's timings go, or no two errors would be alike."""
    return plain(re.sub(r" \([\d. +]+ secs\)", "", text)[:300])
