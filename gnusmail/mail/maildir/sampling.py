"""Recognises a folder's mail after a synchroniser has downloaded it again, under new names and times."""

import heapq
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gnusmail.core.errors import UnreadableMessageError
from gnusmail.mail.maildir.compression import read_start
from gnusmail.mail.parsing import fingerprint

_SAMPLE = 32


def sample_checksums(folder: Path, files: Iterable[str]) -> list[int]:
    """Checksums of the largest messages, which are the same ones in any copy of the folder."""
    sizes, checksums = {}, []
    for file in files:
        with suppress(OSError):
            sizes[file] = (folder / file).stat().st_size
    for file in heapq.nlargest(_SAMPLE, sizes, key=sizes.__getitem__):
        with suppress(OSError, UnreadableMessageError):
            checksums.append(zlib.crc32(fingerprint(read_start(f"{folder}/{file}"))))
    return checksums
