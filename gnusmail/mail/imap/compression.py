"""Compresses both directions of an IMAP connection (COMPRESS=DEFLATE, RFC 4978)."""

import imaplib
import io
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

_RAW_DEFLATE = -zlib.MAX_WBITS  # no header and no checksum
_CHUNK = 1 << 16
_LONGEST_LINE = 1_000_000  # as in imaplib, which takes a line that was cut for a broken connection

imaplib.Commands.setdefault("COMPRESS", ("AUTH", "SELECTED"))


def start_deflate(imap: Any) -> None:
    """Puts compression between imaplib and its socket. Call as soon as the server has agreed to it."""
    # Python 3.14's imaplib reads from the socket itself, so its methods are replaced and not its file.
    inflated = io.BufferedReader(_Inflater(imap.sock.recv))
    imap.read, imap.readline = inflated.read, partial(inflated.readline, _LONGEST_LINE)
    imap.send = _deflating(imap.send)


class _Inflater(io.RawIOBase):
    """A stream that decompresses what a socket receives, and gives it out without waiting for more."""

    def __init__(self, receive: Callable[[int], bytes]) -> None:
        self._receive = receive
        self._zlib = zlib.decompressobj(_RAW_DEFLATE)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        received = self._zlib.unconsumed_tail
        try:
            while not (data := self._zlib.decompress(received, len(buffer))):
                if self._zlib.eof or not (received := self._receive(_CHUNK)):
                    break
        except zlib.error as error:
            raise ConnectionError("the compressed stream is garbled") from error
        buffer[: len(data)] = data
        return len(data)


def _deflating(send: Callable[[bytes], None]) -> Callable[[bytes], None]:
    deflater = zlib.compressobj(wbits=_RAW_DEFLATE)
    return lambda data: send(deflater.compress(data) + deflater.flush(zlib.Z_SYNC_FLUSH))
