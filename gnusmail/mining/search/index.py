"""The search index: a private SQLite file that follows a mailbox."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC
from hashlib import blake2b
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from gnusmail.core import Address, GnusmailError
from gnusmail.core.files import delete_file
from gnusmail.core.mailbox import Changes, Fetched, ReadableMailbox, Role
from gnusmail.core.progress import Progress, no_progress
from gnusmail.core.sender_names import full_sender, short_sender
from gnusmail.mail.digests import is_digest
from gnusmail.mail.parsing import fingerprint, parse
from gnusmail.mining.reading import skipping_refused
from gnusmail.mining.search import feedback
from gnusmail.mining.search.query import searchable
from gnusmail.mining.search.upgrading import FROM_FORMAT_1
from gnusmail.storage.home import INDEX_FILE, Home, make_private
from gnusmail.storage.sqlite_features import check_sqlite

FORMAT = 2
BATCH = 1000  # messages between commits, which is the most that an interruption loses

PendingChanges = dict[str, tuple[Changes, list[str]]]  # for each changed folder, with its new keys

# The folders that are searched. Of a message's several folders, the first in this order is shown.
ROLES = (
    Role.TOPIC, Role.SHELVED, Role.INBOX, Role.ARCHIVE, Role.SENT, Role.DRAFTS, Role.JUNK, Role.TRASH,
    Role.VIEW,
)  # fmt: skip


def index_of_path(home: Home, path: Path) -> Path:
    """The index file of a mailbox on disk that is no account."""
    name = blake2b(os.fsencode(path.expanduser().resolve()), digest_size=8).hexdigest()
    return home.state_dir / f"path-{name}" / INDEX_FILE


@contextmanager
def open_index(file: Path) -> Iterator[sqlite3.Connection]:
    """Opens the index once any other search has ended. A file of unknown format is built anew."""
    check_sqlite(search=True)
    with FileLock(make_private(file.with_suffix(".lock")), mode=0o600):
        try:
            if not _upgrade(file):
                _create(file)
            with closing(sqlite3.connect(file)) as index:
                index.executescript("PRAGMA foreign_keys = ON; PRAGMA mmap_size = 1000000000")
                folders = set(index.execute("SELECT name FROM folders"))
                yield index
                index.commit()
                if folders.difference(index.execute("SELECT name FROM folders")):  # perhaps by exclusion
                    purge_marker(file).unlink(missing_ok=True)
        except sqlite3.DatabaseError as error:
            raise GnusmailError(
                f"The search index {file} cannot be used: {error}.",
                "Check that the disk has room. To have it built anew, run: gnusmail search --forget",
            ) from error


def erase_index(file: Path) -> None:
    for part in (file, file.with_name(f"{file.name}-journal"), purge_marker(file)):
        delete_file(part)


def erase_indexes(home: Home, only: Path | None) -> int:
    """Erases one index or every one, and says how many there were."""
    found = list(filter(Path.exists, [only] if only else home.state_dir.glob(f"*/{INDEX_FILE}")))
    for file in found:
        erase_index(file)
    return len(found)


def purge_marker(file: Path) -> Path:
    """An empty file, which is as old as the index's last purge. Without it, a purge is due."""
    return file.with_suffix(".purged")


def find_pending(index: sqlite3.Connection, mailbox: ReadableMailbox) -> PendingChanges:
    """Drops what has left each folder, and says what has come. Cheap when nothing has changed."""
    _sync_folders(index, mailbox)
    folders = index.execute("SELECT name, stamp, whole FROM folders ORDER BY standing, name").fetchall()
    stamps = {name: stamp for name, stamp, _ in folders}
    pending = {}
    for folder in mailbox.changed({name: stamp if whole else None for name, stamp, whole in folders}):
        with skipping_refused(folder):
            changes = mailbox.changes(folder, stamps[folder])
            rows = index.execute("SELECT key FROM places WHERE folder = ?", (folder,))
            departed, arrived = changes.compare([key for (key,) in rows])
            index.executemany(
                "DELETE FROM places WHERE folder = ? AND key = ?", [(folder, key) for key in departed]
            )
            index.execute("UPDATE folders SET stamp = ?, whole = 0 WHERE name = ?", (changes.stamp, folder))
            pending[folder] = changes, arrived
    return pending


def index_pending(
    index: sqlite3.Connection,
    mailbox: ReadableMailbox,
    pending: PendingChanges,
    progress: Progress = no_progress,
) -> None:
    """Fetches the messages under new keys, and parses only those that it has never met."""
    total, done = sum(len(arrived) for _, arrived in pending.values()), 0
    for folder, (changes, arrived) in pending.items():
        for start in range(0, len(arrived), BATCH):
            progress(done, total)
            keys = arrived[start : start + BATCH]
            with index, skipping_refused(folder):
                unknown = [key for key in keys if not _link_by_server_id(index, folder, key, changes)]
                _add(index, folder, mailbox.fetch(folder, unknown, bulk=True))
            done += len(keys)
        # A server may hold back a message for a while. The next search then asks again.
        index.execute(
            "UPDATE folders SET whole = (SELECT count(*) FROM places WHERE folder = name) = ? WHERE name = ?",
            (len(changes.keys), folder),
        )


def _upgrade(file: Path) -> bool:
    """Upgrades an index of format 1, and says whether the file now has the current format."""
    if not file.exists():
        return False
    with closing(sqlite3.connect(file)) as index:
        if index.execute("PRAGMA user_version").fetchone() == (1,):
            index.executescript(f"BEGIN; {FROM_FORMAT_1} PRAGMA user_version = 2; COMMIT")
        return bool(index.execute("PRAGMA user_version").fetchone() == (FORMAT,))


def _create(file: Path) -> None:
    erase_index(file)
    schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(make_private(file))) as index:
        index.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT}; COMMIT")


def _sync_folders(index: sqlite3.Connection, mailbox: ReadableMailbox) -> None:
    # Where folders are labels, archived mail lies in a view and nowhere else.
    roles = ROLES if mailbox.has_labels else ROLES[:-1]
    now = {(name, roles.index(role)) for name, role in mailbox.folders() if role in roles}
    before = set(index.execute("SELECT name, standing FROM folders"))
    index.executemany("DELETE FROM folders WHERE name = ? AND standing = ?", before - now)
    index.executemany("INSERT INTO folders (name, standing) VALUES (?, ?)", now - before)


def _link_by_server_id(index: sqlite3.Connection, folder: str, key: str, changes: Changes) -> bool:
    """Records a new key of a message that the server's id shows to be known, to spare a second download."""
    if key not in changes.server_ids:
        return False
    insert = "INSERT INTO places SELECT ?, ?, id FROM messages WHERE identity = ? LIMIT 1"
    return index.execute(insert, (folder, key, changes.server_ids[key])).rowcount > 0


def _add(index: sqlite3.Connection, folder: str, arrivals: Iterable[Fetched]) -> None:
    frequencies: Counter[int] = Counter()
    for fetched in arrivals:
        its_fingerprint = fingerprint(fetched.raw)
        row = index.execute("SELECT id FROM messages WHERE fingerprint = ?", (its_fingerprint,)).fetchone()
        if is_digest(fetched.raw):
            row = (0,)
        number = row[0] if row else _add_message(index, fetched, its_fingerprint, frequencies)
        index.execute("INSERT INTO places VALUES (?, ?, ?)", (folder, fetched.key, number))
    index.executemany(
        "INSERT INTO spread VALUES (?, ?) ON CONFLICT DO UPDATE SET messages = messages + excluded.messages",
        sorted(frequencies.items()),
    )


def _add_message(
    index: sqlite3.Connection, fetched: Fetched, its_fingerprint: bytes, frequencies: Counter[int]
) -> int | None:
    message, message_id = parse(fetched.raw, fetched.size)
    sender = message.sender or Address("", "")
    date = message.date.astimezone(UTC).isoformat() if message.date else None
    summary = feedback.term_summary(message)
    frequencies.update(feedback.codes(summary))
    number = index.execute(
        "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            its_fingerprint,
            fetched.server_id,
            message_id,
            short_sender(full_sender(*sender)),
            message.subject,
            date,
            summary,
            sender.address,
        ),
    ).lastrowid
    people = " ".join(map(" ".join, (sender, *message.to, *message.cc)))
    body = "\n".join([message.body, *(attachment.name for attachment in message.attachments)])
    index.execute(
        "INSERT INTO words (rowid, subject, people, body) VALUES (?, ?, ?, ?)",
        (number, *map(searchable, (message.subject, people, body))),
    )
    return number
