"""Reads the message that a command is given as a file, or on standard input."""

import os
import stat
import sys
from collections.abc import Iterator
from typing import BinaryIO

from gnusmail.cli.connection import client
from gnusmail.core.errors import GnusmailError, UsageError

PIPED = "-"

_START = 128 * 1024  # more than the parser reads
_LARGEST_PIPED = 1_000_000_000
_IF_MOVED = (
    "A mail program pipes nothing for a message that it still lists after it has been filed. "
    "See where it went: gnusmail history"
)


def read_start(file: str) -> tuple[bytes, int]:
    """The message's first bytes, and the size of all of it."""
    with _open(file) as stream:
        start = _start(stream, "Give a file that holds one message, or pipe one in.")
        if stat.S_ISREG((found := os.fstat(stream.fileno())).st_mode):
            return start, len(start) + max(0, found.st_size - stream.tell())
        return start, len(start) + sum(map(len, _rest(stream)))


def find_piped(account: str | None) -> tuple[str, str]:
    """The account and the id of the message on standard input."""
    from gnusmail.daemon.piped_message import PipedMessage

    if sys.stdin.isatty():
        raise UsageError(
            "- stands for a message on standard input, and none is piped.", "Give an id instead."
        )
    with _open(PIPED) as stream:
        piped = PipedMessage.read(_start(stream, _IF_MOVED), _rest(stream))
    return client().find_piped(piped, account=account)


def _open(file: str) -> BinaryIO:
    return open(sys.stdin.fileno() if file == PIPED else file, "rb", closefd=file != PIPED)


def _start(stream: BinaryIO, remedy: str) -> bytes:
    if not (start := stream.read(_START)).strip():
        raise GnusmailError("The input is empty.", remedy)
    return start


def _rest(stream: BinaryIO) -> Iterator[bytes]:
    """A pipe is read to its end, or the program that writes to it would fail."""
    length = 0
    while piece := stream.read(1 << 20):
        if (length := length + len(piece)) > _LARGEST_PIPED:
            raise GnusmailError("The input is larger than the limit of 1 GB.", "Pipe in a single message.")
        yield piece
