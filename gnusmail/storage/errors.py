"""Turns what the disk and the database raise into a cause and a remedy."""

import errno
import sqlite3

from gnusmail.core.errors import GnusmailError


class DamagedStateError(GnusmailError):
    """The state file is corrupt, so the lock's holder sets it aside."""

    def __init__(self, detail: object) -> None:
        super().__init__(
            f"gnusmail's state file is damaged ({detail}). Your mail is not affected.",
            "To set it aside and learn again from the mailbox, run: gnusmail run --once",
        )


def to_user_error(error: Exception) -> GnusmailError:
    if isinstance(error, GnusmailError):
        return error
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return DamagedStateError(error)
    if isinstance(error, sqlite3.OperationalError) and "Could not decode" in str(error):
        return DamagedStateError("some of its text is garbled")  # which the error would quote
    if code == sqlite3.SQLITE_FULL or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return GnusmailError(
            "The disk is full. No mail was lost.", "Free some space, and gnusmail carries on."
        )
    if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
        return GnusmailError(
            f"gnusmail could not use its state file ({error}). No mail was lost.",
            "Check that the disk is not full, and that you may write to the state folder.",
        )
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        return GnusmailError(
            f"{error.strerror or error}{where}.", "Check the path, and your permission to use it."
        )
    return GnusmailError(
        f"gnusmail met a fault of its own ({type(error).__name__}: {error}).",
        "Please report it, with the output of: gnusmail doctor (GNUSMAIL_DEBUG=1 shows where it arose)",
    )
