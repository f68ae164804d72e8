"""Takes mail that has gone, or is excluded, out of the search index's file."""

import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout

from gnusmail.core.dates import DAY
from gnusmail.core.errors import RefusedError
from gnusmail.core.mailbox import ReadableMailbox
from gnusmail.mining.search import feedback
from gnusmail.mining.search.index import erase_index, find_pending, purge_marker
from gnusmail.storage.home import make_private

_DEPARTED = "SELECT id FROM messages WHERE id NOT IN (SELECT message FROM places)"
_COLUMNS = ("subject", "people", "body")
_PURGE_EVERY = 7 * DAY


def purge_if_due(file: Path) -> None:
    """Purges an index that has just caught up, if a week has passed or a folder has left it."""
    marker = purge_marker(file)
    if not marker.exists() or time.time() - marker.stat().st_mtime > _PURGE_EVERY:
        purge_index(file)


def purge_index(file: Path, mailbox: ReadableMailbox | None = None) -> bool:
    """Erases departed mail from the file, and returns False if a search is using it.

    Given a mailbox, it first asks which mail has gone. It downloads no message.
    """
    try:
        with FileLock(file.with_suffix(".lock"), timeout=0, mode=0o600):
            try:
                with closing(sqlite3.connect(file)) as index:
                    index.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
                    if mailbox:
                        with index:
                            find_pending(index, mailbox)
                    _drop_departed(index)
                make_private(purge_marker(file)).touch()
            except (sqlite3.DatabaseError, RefusedError):  # an index that cannot be purged is erased
                erase_index(file)
    except Timeout:
        return False
    return True


def _drop_departed(index: sqlite3.Connection) -> None:
    summaries = index.execute(f"SELECT gist FROM messages WHERE id IN ({_DEPARTED})").fetchall()
    if not summaries:
        return
    frequencies = Counter(code for (summary,) in summaries for code in feedback.codes(summary))
    with index:
        index.execute("BEGIN")
        _drop_words(index)
        index.execute(f"DELETE FROM messages WHERE id IN ({_DEPARTED})")
        index.executemany("UPDATE spread SET messages = messages - ?2 WHERE code = ?1", frequencies.items())
        index.execute("DELETE FROM spread WHERE messages <= 0")
    index.execute("VACUUM")


def _drop_words(index: sqlite3.Connection) -> None:
    """Deletes departed mail from the FTS5 table.

    A contentless table deletes a row only if given its words again, so they are read back from it.
    They are stems by then, and stemming a stem may change it. So for this one transaction the table is
    declared with a tokenizer that leaves them as they are. SQLite 3.43 has `contentless_delete`, but only
    for new tables, and many systems have an older one.
    """
    index.execute("CREATE VIRTUAL TABLE temp.instances USING fts5vocab(main, words, instance)")
    columns = ", ".join(_COLUMNS)
    index.execute(f"CREATE TEMP TABLE texts (doc INTEGER PRIMARY KEY, {columns})")
    texts = ", ".join(f"group_concat(iif(col = '{name}', term, NULL), ' ')" for name in _COLUMNS)
    index.execute(
        f"INSERT INTO texts SELECT doc, {texts} FROM instances WHERE doc IN ({_DEPARTED}) GROUP BY doc"
    )
    (declaration,) = index.execute("SELECT sql FROM sqlite_schema WHERE name = 'words'").fetchone()
    _declare(index, f"CREATE VIRTUAL TABLE words USING fts5({columns}, content='', tokenize=ascii)")
    index.execute(
        f"""INSERT INTO words (words, rowid, {columns})
            SELECT 'delete', id, {columns} FROM ({_DEPARTED}) LEFT JOIN texts ON doc = id ORDER BY id"""
    )
    index.execute("INSERT INTO words (words) VALUES ('optimize')")  # FTS5 keeps deleted words until then
    _declare(index, declaration)


def _declare(index: sqlite3.Connection, declaration: str) -> None:
    index.execute("PRAGMA writable_schema = ON")
    index.execute("UPDATE sqlite_schema SET sql = ? WHERE name = 'words'", (declaration,))
    index.execute("PRAGMA writable_schema = RESET")
