"""`versions/N.sql` is a small state as version N of the schema wrote it. To save one for a new version:

python -m tests.storage.test_migrations
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

from gnusmail.engine.model.model import relearn_everything
from gnusmail.storage import database
from gnusmail.storage.home import lock_if_free, make_private
from gnusmail.storage.state import State, state_file
from tests.support.mail_programs import MaildirProgram
from tests.support.messages import make_message
from tests.support.product import Gnusmail, message_id

VERSIONS = Path(__file__).with_name("versions")
LATEST = database.SCHEMA_VERSION
DATE = 1_700_000_000
DELETED, FILED, ACCEPTED, DISMISSED, WAITING = (
    make_message(subject, date=DATE, headers={"Message-ID": f"<{subject}@example.org>"})
    for subject in ("deleted", "filed", "accepted", "dismissed", "waiting")
)


def save_this_version(scratch):
    maildir = MaildirProgram(scratch / "Maildir")
    for raw in (DELETED, FILED):
        maildir.deliver(raw, "Travel", "S", DATE)
    for raw in (ACCEPTED, DISMISSED, WAITING):
        maildir.deliver(raw, received=DATE)
    gnusmail = Gnusmail(scratch / "home").add(maildir)
    gnusmail("accept", message_id(ACCEPTED), "--folder", "Travel")
    gnusmail("dismiss", message_id(DISMISSED))
    gnusmail("auto", "on", "--precision", "0.9")
    maildir.delete(DELETED, "Travel")
    gnusmail.catch_up()
    with State.own(gnusmail.home, "test") as state:
        relearn_everything(state)  # which leaves out the model: it is large, and has a version of its own
        lines = [*state.db.iterdump(), f"PRAGMA user_version = {LATEST};", ""]
    VERSIONS.mkdir(exist_ok=True)
    (VERSIONS / f"{LATEST}.sql").write_text("\n".join(lines))


def restore(version, file):
    with closing(sqlite3.connect(make_private(file))) as db:
        db.executescript((VERSIONS / f"{version}.sql").read_text())
    return file


def schema(db):
    return sorted(db.execute("SELECT name, sql FROM sqlite_schema"), key=str)


def contents(file):
    with closing(sqlite3.connect(file)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


@pytest.fixture
def state(tmp_path):
    return restore(LATEST, tmp_path / "state.sqlite")


@pytest.fixture
def with_migration(tmp_path):
    """Opens a state with the real migrations and a made-up one after them."""

    def connect(file, script):
        folder = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations", dirs_exist_ok=True)
        (folder / f"{LATEST + 1:03}.sql").write_text(script)
        with mock.patch.object(database, "MIGRATIONS", folder):
            return database.connect(file)

    return connect


@pytest.mark.parametrize(("kind", "batch"), [("accepted", 1), ("backlog", DATE * 10**9)])
def test_a_released_batch_gets_an_id_that_undoes_it(kind, batch, maildir, tmp_path):
    maildir.deliver(ACCEPTED, "Travel", received=DATE)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    with closing(sqlite3.connect(restore(1, state_file(gnusmail.home, "test")))) as db, db:
        db.execute("UPDATE moves SET kind = ?, batch = ?", (kind, batch))
    gnusmail("undo", "--batch", gnusmail.json("history")[0]["batch"])
    assert maildir.where(ACCEPTED) == ["INBOX"]


@pytest.mark.parametrize("version", range(1, LATEST + 1))
def test_a_state_of_each_version_carries_on(version, maildir, tmp_path):
    for raw, folder in ((FILED, "Travel"), (ACCEPTED, "Travel"), (DISMISSED, "INBOX"), (WAITING, "INBOX")):
        maildir.deliver(raw, folder, received=DATE)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    restore(version, state_file(gnusmail.home, "test"))
    gnusmail.catch_up()
    assert gnusmail.learned() == {"Travel": 3}
    assert gnusmail.account()["auto"]["precision"] == 0.9
    assert [each["subject"] for each in gnusmail.json("suggestions", "--all")] == ["waiting"]
    gnusmail("undo", gnusmail.json("history")[0]["id"])
    assert (maildir.where(ACCEPTED), gnusmail.learned()) == (["INBOX"], {"Travel": 2})


@pytest.mark.parametrize("version", range(1, LATEST + 1))
def test_a_migrated_state_has_the_schema_of_a_new_one(version, tmp_path):
    file = restore(version, tmp_path / "state.sqlite")
    with closing(database.connect(file)) as migrated, closing(database.connect(None)) as new:
        assert schema(migrated) == schema(new)


def test_a_migration_runs_once(state, with_migration):
    script = "-- a comment; and a statement\nUPDATE folders SET name = name || ';'"
    for _ in range(2):
        with closing(with_migration(state, script)) as db:
            assert sorted(db.execute("SELECT name FROM folders")) == [("INBOX;",), ("Travel;",)]
    assert contents(state)[0] == LATEST + 1


def test_a_reader_migrates_only_if_it_can_take_the_lock(maildir, tmp_path):
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    file = restore(1, state_file(gnusmail.home, "test"))
    before = contents(file)
    with lock_if_free(gnusmail.home):
        assert gnusmail.learned() == {"Travel": 3}
    assert contents(file) == before
    assert gnusmail.learned() == {"Travel": 3}
    assert contents(file)[0] == LATEST


@pytest.mark.parametrize("mistake", ["DROP TABLE no_such", "UPDATE folders SET name = NULL"])
def test_a_migration_that_fails_halfway_changes_nothing(state, with_migration, mistake):
    before = contents(state)
    with pytest.raises(sqlite3.Error):
        with_migration(state, f"DROP TABLE moves;\nDELETE FROM lessons;\n{mistake};\n")
    assert contents(state) == before


def test_a_state_from_a_newer_version_is_refused_untouched(maildir, tmp_path, with_migration):
    maildir.deliver(WAITING)
    maildir.create_folder("Travel")
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.catch_up()
    file = state_file(gnusmail.home, "test")
    with_migration(file, "CREATE TABLE novelty (x);").close()
    before = file.read_bytes()
    for command in (("run", "--once"), ("accept", message_id(WAITING), "--folder", "Travel"), ("auto", "on")):
        ran = gnusmail.attempt(*command)
        assert ran.status == 1
        assert "newer gnusmail" in ran.err
    assert "newer gnusmail" in gnusmail.account()["error"]
    assert {path: path.read_bytes() for path in file.parent.iterdir()} == {file: before}
    assert maildir.where(WAITING) == ["INBOX"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        save_this_version(Path(folder))
