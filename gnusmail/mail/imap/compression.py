"""Compresses both directions of an IMAP connection (COMPRESS=DEFLATE, RFC 4978)."""

import imaplib
import io
import zlib
from collections.abc import Callable
from typing import Any

_RAW_DEFLATE = -zlib.MAX_WBITS  # no header and no checksum

imaplib.Commands.setdefault("COMPRESS", ("AUTH", "SELECTED"))


def start_deflate(imap: Any) -> None:
    """Puts compression between imaplib and its socket. Call as soon as the server has agreed to it."""
    imap.file = io.BufferedReader(_Inflater(imap.file))
    imap.send = _deflating(imap.send)


class _Inflater(io.RawIOBase):
    """A stream that decompresses another, and gives out what has come without waiting for more."""

    def __init__(self, compressed: io.BufferedReader) -> None:
        self._compressed = compressed
        self._zlib = zlib.decompressobj(_RAW_DEFLATE)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        received = self._zlib.unconsumed_tail
        try:
            while not (data := self._zlib.decompress(received, len(buffer))):
                if self._zlib.eof or not (received := self._compressed.read1()):
                    break
        except zlib.error as error:
            raise ConnectionError("the compressed stream is garbled") from error
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._compressed.close()
        super().close()


def _deflating(send: Callable[[bytes], None]) -> Callable[[bytes], None]:
    deflater = zlib.compressobj(wbits=_RAW_DEFLATE)
    return lambda data: send(deflater.compress(data) + deflater.flush(zlib.Z_SYNC_FLUSH))
