"""The ways in which an IMAP command can fail."""

from typing import Any

from gnusmail.core.errors import BusyError, GnusmailError, RefusedError, UnreachableError

Replies = dict[str, list[Any]]  # untagged replies by name, in imaplib's form


class CommandError(RefusedError):
    """The server answered NO or BAD. `replies` are those that came before."""

    def __init__(self, reason: str, replies: Replies | None = None) -> None:
        super().__init__(f"The mail server refused a request: {reason}", "If it lasts, run: gnusmail doctor")
        self.reason = reason
        self.replies = replies or {}


class CommandBusyError(BusyError):
    """The server answered that it cannot do that just now, which may be the lasting answer for a message."""

    def __init__(self, cause: str, replies: Replies) -> None:
        super().__init__(cause, "Try again later.")
        self.replies = replies


class ConnectionLostError(UnreachableError):
    """The connection broke, went silent, or carried what is not IMAP."""


class ServerSilentError(ConnectionLostError):
    """The server sent no data in time. `replies` are those that came before."""

    def __init__(self, cause: str, remedy: str, replies: Replies) -> None:
        super().__init__(cause, remedy)
        self.replies = replies


class DamagedMailError(GnusmailError):
    """The server hung up because it could not read a message, as Dovecot does."""


REFUSALS = (CommandError, CommandBusyError)  # after which the connection still works
