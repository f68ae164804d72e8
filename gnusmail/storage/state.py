"""One account's state. Anyone may read it, and only the holder of the lock writes."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Self

from gnusmail.storage.aliases import Aliases
from gnusmail.storage.assessments import Assessments
from gnusmail.storage.copies import Copies
from gnusmail.storage.database import connect, is_garbled, needs_migration
from gnusmail.storage.departures import Departures
from gnusmail.storage.dismissals import Dismissals
from gnusmail.storage.errors import DamagedStateError
from gnusmail.storage.examples import Examples
from gnusmail.storage.failures import Failures
from gnusmail.storage.folders import Folders
from gnusmail.storage.home import Home, lock_if_free, make_private
from gnusmail.storage.journal import Journal
from gnusmail.storage.keywords import Keywords
from gnusmail.storage.kinds import Kinds
from gnusmail.storage.lessons import Lessons
from gnusmail.storage.messages import Messages
from gnusmail.storage.metadata import Metadata
from gnusmail.storage.origins import Origins
from gnusmail.storage.predictions import Outcomes, Predictions
from gnusmail.storage.replies import Replies
from gnusmail.storage.routes import Routes
from gnusmail.storage.surveys import Surveys
from gnusmail.storage.threads import Threads

_FILE = "state.sqlite"


def state_file(home: Home, account: str) -> Path:
    return home.account_dir(account) / _FILE


def folders_last_seen(account_dir: Path) -> list[str]:
    """The names of the folders that a state of any version last saw, or none if there is no state."""
    uri = f"{(account_dir / _FILE).absolute().as_uri()}?mode=rw"  # which makes no file
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as db:
        return [name for (name,) in db.execute("SELECT name FROM folders WHERE present")]
    return []


class State:
    """An account's database. `with state.db:` is a transaction, and `with state:` closes it."""

    def __init__(self, account: str, db: sqlite3.Connection) -> None:
        self.account = account
        self.db = db
        self.metadata = Metadata(db)
        self.folders = Folders(db)
        self.copies = Copies(db)
        self.failures = Failures(db)
        self.messages = Messages(db)
        self.examples = Examples(db)
        self.departures = Departures(db)
        self.origins = Origins(db)
        self.kinds = Kinds(db)
        self.routes = Routes(db)
        self.lessons = Lessons(db)
        self.predictions = Predictions(db)
        self.assessments = Assessments(db)
        self.outcomes = Outcomes(db)
        self.journal = Journal(db)
        self.dismissals = Dismissals(db)
        self.threads = Threads(db)
        self.replies = Replies(db)
        self.aliases = Aliases(db)
        self.surveys = Surveys(db)
        self.keywords = Keywords(db)

    @classmethod
    def own(cls, home: Home, account: str) -> Self:
        """Opens the state for writing. The caller holds the lock."""
        db = connect(make_private(state_file(home, account)))
        # Savepoints would otherwise go to a temporary file, and be most of what a first sync writes.
        db.execute("PRAGMA temp_store = MEMORY")
        return cls(account, db)

    @classmethod
    def read(cls, home: Home, account: str) -> Self:
        """A snapshot, which is empty if the account has never run.

        Only the lock's holder migrates. If another has the lock, such as an older service, a copy is read.
        """
        file = state_file(home, account)
        if not file.exists() or not file.stat().st_size:
            db = connect(None)
        elif needs_migration(file):
            with lock_if_free(home) as is_held:
                db = connect(file, copy=not is_held)
        else:
            db = connect(file)
        db.execute("PRAGMA query_only = ON")
        db.execute("BEGIN")
        return cls(account, db)

    @property
    def directory(self) -> Path:
        """The account's folder, which holds this state's file."""
        return Path(self.db.execute("PRAGMA database_list").fetchone()[2]).parent

    def check(self, *, thoroughly: bool = False) -> None:
        """Raises if the state is damaged. The large tables are checked only `thoroughly`."""
        read_by_commands = ("metadata", "folders", "messages", "predictions", "outcomes", "moves", "keywords")
        for table in [""] if thoroughly else [f"({table})" for table in read_by_commands]:
            if self.db.execute(f"PRAGMA quick_check{table}").fetchone() != ("ok",):
                raise DamagedStateError("its check failed")
        if thoroughly and is_garbled(self.db):
            raise DamagedStateError("some of its contents are garbled")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()
