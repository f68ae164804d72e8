"""Turns what the disk and the database raise into a cause and a remedy."""

import errno
import sqlite3

from gnusmail.core.errors import GnusmailError
from gnusmail.core.files import is_in_use

USE_A_LOCAL_DISK = "Set GNUSMAIL_HOME to a folder on a local disk, and copy config.toml there."

# What a file system without locks or shared memory, such as some on a network, makes SQLite say.
_UNSUITED_DISK = (
    sqlite3.SQLITE_IOERR_LOCK,
    sqlite3.SQLITE_IOERR_RDLOCK,
    sqlite3.SQLITE_IOERR_SHMLOCK,
    sqlite3.SQLITE_IOERR_SHMMAP,
    sqlite3.SQLITE_PROTOCOL,
)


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
    if getattr(error, "sqlite_errorcode", 0) in _UNSUITED_DISK or getattr(error, "errno", 0) == errno.ENOLCK:
        return GnusmailError(
            f"The state is on a disk that cannot share it safely, such as a network disk ({error}).",
            USE_A_LOCAL_DISK,
        )
    if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
        return GnusmailError(
            f"gnusmail could not use its state file ({error}). No mail was lost.",
            "Check that the disk is not full, and that you may write to the state folder.",
        )
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        remedy = (
            "Close any program that has it open, or check your permission to change it. Then try again."
            if is_in_use(error)
            else "Check the path, and your permission to use it."
        )
        return GnusmailError(f"{error.strerror or error}{where}.", remedy)
    return GnusmailError(
        f"gnusmail met a fault of its own ({type(error).__name__}: {error}).",
        "Please report it, with the output of: gnusmail doctor (GNUSMAIL_DEBUG=1 shows where it arose)",
    )
