"""File operations that must be durable, or that differ between systems."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

T = TypeVar("T")

IN_USE_TIMEOUT = 5.0
_IN_USE = (5, 32)  # Windows' "access denied" and "sharing violation"


def is_in_use(error: BaseException) -> bool:
    """Whether this may be Windows refusing to replace or delete a file that another process has open."""
    return getattr(error, "winerror", None) in _IN_USE


def retry_while_in_use(change: Callable[[], T]) -> T:
    """Makes a change to files, waiting for a reader such as a virus scanner or another command to let go."""
    deadline = time.monotonic() + IN_USE_TIMEOUT
    while True:
        try:
            return change()
        except OSError as error:
            if not is_in_use(error) or time.monotonic() > deadline:
                raise
        time.sleep(0.05)


def replace_file(source: Path, target: Path) -> None:
    retry_while_in_use(lambda: source.replace(target))


def delete_file(file: Path) -> None:
    """Deletes the file if it is there."""
    retry_while_in_use(lambda: file.unlink(missing_ok=True))


@contextmanager
def atomic_write(file: Path, draft: Path | None = None) -> Iterator[BinaryIO]:
    """Writes a private draft, and renames it to `file` once it is on the disk. Nobody sees half of it."""
    draft = draft or file.with_name(f".{file.name}.{os.urandom(4).hex()}")
    draft.touch(mode=0o600, exist_ok=False)
    try:
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        replace_file(draft, file)
    finally:
        draft.unlink(missing_ok=True)


def flush_directory(directory: Path) -> None:
    """Puts a directory's entries on the disk. Windows and some network disks offer no way to."""
    if sys.platform == "win32":
        return
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)
