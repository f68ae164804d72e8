"""Reads a message's file, which Dovecot's zlib plugin may have compressed."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from typing import BinaryIO

from gnusmail.core.errors import UnreadableMessageError
from gnusmail.mail.parsing import READ_LIMIT

_READABLE: dict[bytes, Callable[[BinaryIO], BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_UNREADABLE = {
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"Dovecot-LZ4": "compressed with LZ4",
    b"CRYPTED\x03\x07": "encrypted by Dovecot",
}
_STATED_SIZE = re.compile(r",S=(\d{1,12})")


@contextmanager
def open_message(path: str) -> Iterator[BufferedIOBase]:
    """Opens the message's own bytes. No more of the file is decompressed than is read."""
    with open(path, "rb") as file:  # noqa: PTH123 - making a Path would cost as much as the read
        start = file.peek(16)[:16]
        for magic, how in _UNREADABLE.items():
            if start.startswith(magic):
                raise UnreadableMessageError(
                    f"The file {path} is {how}, which gnusmail cannot read.",
                    "Add the account over IMAP instead of as a Maildir.",
                )
        decompress = next((opener for magic, opener in _READABLE.items() if start.startswith(magic)), None)
        if decompress is None:
            yield file
            return
        try:
            with decompress(file) as message:
                yield message
        except (OSError, EOFError, MemoryError, zlib.error, lzma.LZMAError):
            raise UnreadableMessageError(
                f"The compressed file {path} is damaged.", "Restore it from a backup, or delete it."
            ) from None


def read_start(path: str) -> bytes:
    """The first READ_LIMIT bytes of the message in this file."""
    with open_message(path) as message:
        return message.read(READ_LIMIT)


def message_size(file_name: str, file_size: int) -> int:
    """The message's size when decompressed, which Dovecot states in the file's name."""
    stated = _STATED_SIZE.search(file_name)
    return max(file_size, int(stated[1])) if stated else file_size
