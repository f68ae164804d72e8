"""Checks that the SQLite which this Python uses can run our SQL."""

import sqlite3
from contextlib import closing

from gnusmail.core.errors import GnusmailError

# The migrations drop columns, which came in 3.35. Until 3.37, purging the search index leaves words behind.
OLDEST_SQLITE = (3, 37, 0)

_REMEDY = (
    "Install gnusmail with a Python that brings its own SQLite. "
    "In a clone of gnusmail, run: uv tool install --force --managed-python ."
)


def check_sqlite(*, search: bool = False) -> None:
    """Raises if SQLite is too old or lacks an extension. Only `search` needs FTS5."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found, needed = (".".join(map(str, each)) for each in (sqlite3.sqlite_version_info, OLDEST_SQLITE))
        raise GnusmailError(f"This Python has SQLite {found}, and gnusmail needs {needed} or later.", _REMEDY)
    _check_extension("JSON", "SELECT json_valid('1')")
    if search:
        _check_extension("FTS5", "CREATE VIRTUAL TABLE trial USING fts5(text)")


def _check_extension(name: str, statement: str) -> None:
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute(statement)
        except sqlite3.OperationalError:
            raise GnusmailError(f"This Python's SQLite was built without {name}.", _REMEDY) from None
