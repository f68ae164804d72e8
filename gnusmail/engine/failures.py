"""Confines a failure to the message or folder that caused it, so that the rest of the account goes on."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from gnusmail.core.errors import GnusmailError, RefusedError
from gnusmail.storage.failures import WHOLE_FOLDER
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.state import State

log = logging.getLogger(__name__)


def is_item_failure(error: Exception) -> bool:
    """Whether it may be one item's fault, rather than that of the state, the disk or the connection."""
    return isinstance(error, RefusedError) or not isinstance(error, GnusmailError | sqlite3.Error)


def record_failure(
    state: State, folder: KnownFolder, key: str, error: Exception, *, miscounted: bool = False
) -> None:
    """Only the kind of an unforeseen error is kept, since its text may quote mail."""
    cause = (
        error.cause
        if isinstance(error, GnusmailError)
        else f"gnusmail met a fault of its own ({type(error).__name__})."
    )
    if state.failures.add(folder.label, key, cause, miscounted=miscounted):
        level = logging.WARNING if key == WHOLE_FOLDER else logging.INFO
        log.log(level, 'Passing over %s"%s" for now. %s', key and f"message {key} in ", folder.name, cause)


@contextmanager
def savepoint(db: sqlite3.Connection) -> Iterator[None]:
    """A part of the caller's transaction that is undone by itself if it fails."""
    if not db.in_transaction:
        db.execute("BEGIN")
    db.execute("SAVEPOINT part")
    try:
        yield
    except Exception:
        if db.in_transaction:  # SQLite ends it by itself when the disk is full
            db.execute("ROLLBACK TO part")
        raise
    finally:
        if db.in_transaction:
            db.execute("RELEASE part")
