"""Opens an account's SQLite file, at the current version of the schema."""

import sqlite3
import time
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from gnusmail.core.errors import GnusmailError
from gnusmail.core.files import replace_file
from gnusmail.storage.errors import DamagedStateError
from gnusmail.storage.sqlite_features import check_sqlite

MIGRATIONS = Path(__file__).with_name("migrations")
SCHEMA_VERSION = len(list(MIGRATIONS.glob("*.sql")))


class Table:
    """The base of the classes that each hold one subject's queries. Transactions are the caller's."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def _value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None if there is no row."""
        row = self._db.execute(query, values).fetchone()
        return row and row[0]

    def _column(self, query: str, *values: object) -> list[Any]:
        return [value for (value,) in self._db.execute(query, values)]

    def _exists(self, query: str, *values: object) -> bool:
        return self._db.execute(query, values).fetchone() is not None

    def _update(self, table: str, key: str, value: int, columns: Mapping[str, object]) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self._db.execute(f"UPDATE {table} SET {assignments} WHERE {key} = ?", (*columns.values(), value))


def among(column: str, numbers: Iterable[int]) -> str:
    """A condition for any number of values, where a query takes only so many parameters."""
    return f"{column} IN ({', '.join(f'{number:d}' for number in numbers)})"


def connect(file: Path | None, *, copy: bool = False) -> sqlite3.Connection:
    """Opens and migrates the file, or with `copy` a temporary copy. Without a file, gives an empty state."""
    check_sqlite()
    db = sqlite3.connect("" if copy else file or ":memory:", timeout=30)
    try:
        if file and copy:
            with closing(sqlite3.connect(file)) as original:
                original.backup(db)
        db.execute("PRAGMA fullfsync = ON")  # without which macOS leaves a commit in the drive's cache
        _migrate(db, file, sorted(MIGRATIONS.glob("*.sql")))
        # The intent to move must be on disk before the move is made, also if the power fails.
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA secure_delete = ON")  # which is not every SQLite's default
        db.execute("PRAGMA journal_size_limit = 4000000")
    except BaseException as error:
        db.close()
        if isinstance(error, UnicodeDecodeError):  # in SQLite's own complaint about the schema
            raise DamagedStateError("its schema is garbled") from None
        raise
    return db


def needs_migration(file: Path) -> bool:
    with closing(sqlite3.connect(file, timeout=30)) as db:
        return _version(db) < SCHEMA_VERSION


def is_garbled(db: sqlite3.Connection) -> bool:
    """Whether the schema or the stored JSON is damaged. SQLite's own check finds only broken pages."""
    schema = "SELECT name, sql FROM sqlite_schema"
    with closing(connect(None)) as new:
        if not set(new.execute(schema)) <= set(db.execute(schema)):
            return True
    return any(
        db.execute(f"SELECT 1 FROM {table} WHERE NOT json_valid({column})").fetchone()
        for table, column in (("metadata", "value"), ("predictions", "ranking"), ("outcomes", "ranking"))
    )


def compact(db: sqlite3.Connection) -> bool:
    """Leaves nothing deleted in the file or its write-ahead log. False if a reader prevented it."""
    (usual_store,) = db.execute("PRAGMA temp_store").fetchone()
    db.execute("PRAGMA temp_store = FILE")  # for VACUUM's copy of the whole database
    try:
        db.execute("VACUUM")
    finally:
        db.execute(f"PRAGMA temp_store = {usual_store}")
    (is_blocked, *_) = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_blocked


def set_aside(file: Path) -> Path:
    aside = file.with_name(f"damaged-{time.strftime('%Y%m%d-%H%M%S')}.sqlite")
    for suffix in ("-wal", "-shm", ""):
        if (part := Path(f"{file}{suffix}")).exists():
            replace_file(part, Path(f"{aside}{suffix}"))
    return aside


def _migrate(db: sqlite3.Connection, file: Path | None, scripts: list[Path]) -> None:
    version = _version(db)
    if version > len(scripts):
        raise GnusmailError(
            f"{file} was written by a newer gnusmail, and has been left untouched.",
            "Install that version again, or move the file away to start afresh.",
        )
    if version == 0:
        db.execute("PRAGMA journal_mode = WAL")
    for number, script in enumerate(scripts[version:], version + 1):
        statements = script.read_text(encoding="utf-8")
        with db:  # which commits what the script begins, or rolls all of it back
            db.executescript(f"BEGIN IMMEDIATE;\n{statements}\n;PRAGMA user_version = {number};")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
