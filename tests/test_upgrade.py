"""The first release is built from git and used. Today's code then takes over its state."""

import os
import re
import runpy
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from gnusmail.core.checks import check_filter
from gnusmail.storage.home import INDEX_FILE
from tests.support.builds import ROOT, released_python, released_source, run
from tests.support.messages import message_about
from tests.support.product import (
    DAY,
    FOLDERS,
    CommandOutput,
    Gnusmail,
    arrive,
    eventually,
    fill_folders,
    message_id,
)

pytestmark = pytest.mark.timeout(600)  # the first run builds the release

RULE = '[[rules]]\ndomain = "choir.example"\nfolder = "Projects/Alpha"'
WITH_MOVED_CLOCK = """import runpy, time
time.time = lambda now=time.time: now() + {}
runpy.run_module("gnusmail", run_name="__main__")"""


class Released(Gnusmail):
    """Runs every command with the first release. -P keeps it from importing the clone's code."""

    ahead = 0  # seconds by which its clock is moved

    def start(self, *arguments, **options):
        command = (released_python(), "-P", "-c", WITH_MOVED_CLOCK.format(self.ahead), *map(str, arguments))
        return subprocess.Popen(command, env=self.environment, text=True, stdin=subprocess.DEVNULL, **options)

    def attempt(self, *arguments):
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        out, err = process.communicate(timeout=120)
        return CommandOutput(process.returncode, out, err)


@pytest.fixture
def used(tmp_path, maildir):
    """A state with one of everything that a user can leave in it."""
    old = Released(tmp_path / "home")
    filed = fill_folders(maildir, each=4)
    maildir.create_folder("Private")
    old("account", "add", "test", "--maildir", maildir.root)
    old("folders", "exclude", "Private")
    old.configure(RULE)
    old.catch_up()
    maildir.delete(filed["Travel"][0], "Travel")  # whose lesson cannot be learned again from the mailbox
    accepted, dismissed, waiting = (arrive(maildir, "bills", number) for number in (100, 101, 102))
    arrive(maildir, "choir")
    old("accept", message_id(accepted), "--folder", "Bills")
    old("dismiss", message_id(dismissed))
    old("auto", "on", "--precision", "0.9", "--after", "3d")
    old("auto", "off", "--folder", "Travel")
    old("pause")
    new = Gnusmail(old.root)
    return SimpleNamespace(old=old, new=new, accepted=accepted, dismissed=dismissed, waiting=waiting)


def seen_by(gnusmail):
    """What the user can see of the state, by the commands and JSON keys of the first release."""

    def rows(found, *keys):
        return sorted([each[key] for key in keys] for each in found)

    status = gnusmail.json("status")
    (account,) = status["accounts"]
    return {
        "switches": (status["paused"], account["auto"]),
        "lessons": rows(account["folders"], "name", "learned", "switched_on"),
        "waiting": [(each["id"], each["folders"][0]["name"]) for each in gnusmail.json("suggestions")],
        "history": rows(gnusmail.json("history"), "id", "message_id", "source", "folder", "at", "undone"),
        "folders": rows(gnusmail.json("folders"), "name", "role"),
        "found": rows(gnusmail.json("search", "invoice", "--top", "50"), "message_id", "folder"),
    }


def key_paths(document, above=""):
    if isinstance(document, list):
        return {path for each in document for path in key_paths(each, above)}
    if isinstance(document, dict):
        below = (key_paths(value, f"{above}.{key}") for key, value in document.items())
        return {f"{above}.{key}" for key in document}.union(*below)
    return set()


def test_everything_is_kept_and_can_still_be_undone(used, maildir):
    new, before = used.new, seen_by(used.old)
    assert all(before.values())
    index = new.home.account_dir("test") / INDEX_FILE
    with index.open() as old_index:
        assert seen_by(new) == before
        new.catch_up()  # which reads the mail again, and learns afresh
        assert seen_by(new) == before
        assert os.path.samestat(os.fstat(old_index.fileno()), index.stat())

    new("undo")
    assert maildir.where(used.accepted) == ["INBOX"]
    assert new.learned()["Bills"] == 4
    assert not new.suggestion(used.dismissed)
    new("undo", message_id(used.dismissed))
    assert new.suggestion(used.dismissed)
    later = arrive(maildir, "choir", 7, subject="Madrigals")
    new.catch_up()
    assert new.suggestion(later)["folders"][0]["name"] == "Projects/Alpha"
    assert [each["message_id"] for each in new.json("search", "madrigal")] == [message_id(later)]


def test_the_old_service_keeps_working_beside_new_commands_until_it_is_replaced(used, maildir):
    old, new = used.old, used.new
    with old.running() as service:
        assert seen_by(new) == seen_by(old)
        refused = new.attempt("accept", message_id(used.waiting))
        assert refused.status == 1
        assert "gnusmail service install" in refused.err
        later = arrive(maildir, "travel")
        eventually(lambda: new.suggestion(later))
        old("accept", message_id(later))
        before = seen_by(old)
        new.client.stop_service()
        assert service.wait(30) == 0
    with new.running():
        assert seen_by(new) == before
        new("undo", message_id(later), message_id(used.accepted))
    assert maildir.where(later) == maildir.where(used.accepted) == ["INBOX"]


def test_folders_regain_the_right_that_the_release_took_for_mail_not_yet_filed(
    tmp_path, maildir, monkeypatch
):
    def automatic(gnusmail):
        return {folder["name"] for folder in gnusmail.account()["folders"] if folder["automatic"]}

    old = Released(tmp_path / "home")
    new = Gnusmail(old.root)
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + old.ahead)
    fill_folders(maildir, each=30)
    old("account", "add", "test", "--maildir", maildir.root)
    old.catch_up()
    old("auto", "on")
    assert automatic(old) == set(FOLDERS)
    unread = [arrive(maildir, topic, number) for topic in FOLDERS.values() for number in range(100, 104)]
    old.catch_up()
    old.ahead += 5 * DAY  # which the user spends away
    for raw in unread:
        maildir.flag(raw, "INBOX", "S")
    old.catch_up()
    old.ahead += 1.1 * DAY
    old.catch_up()
    assert automatic(old) == set()

    new.catch_up()
    assert automatic(new) == set(FOLDERS)
    later = {folder: message_about(topic, 200) for folder, topic in FOLDERS.items()}
    for raw in later.values():
        maildir.deliver(raw, flags="S", received=time.time())
    new.catch_up()
    old.ahead += 1.1 * DAY
    new.catch_up()
    assert [maildir.where(raw) for raw in later.values()] == [[folder] for folder in later]


def test_scripts_find_every_key_of_the_json(used, tmp_path):
    (file := tmp_path / "new.eml").write_bytes(used.waiting)
    commands = ["status", "suggestions", "history", "folders", "account list", "search invoice", "keywords"]
    commands += ["filters", f"classify {file}", f"explain {message_id(used.waiting)}"]
    before = {command: key_paths(used.old.json(*command.split())) for command in commands}
    used.new.catch_up()
    lost = {command: before[command] - key_paths(used.new.json(*command.split())) for command in commands}
    assert {command: keys for command, keys in lost.items() if keys} == {}


def test_every_documented_command_flag_and_setting_remains():
    def documented(source):
        sections = (source / "docs" / "reference.md").read_text().split("\n### ")[1:]
        return {
            (re.sub(r" [A-Z]+…?|`", "", section.partition("\n")[0]), name)
            for section in sections
            for name in ["", *re.findall(r"^\| `([a-z_-]+)", section, re.MULTILINE)]
        }

    promised = documented(released_source())
    assert ("gnusmail accept", "--above") in promised
    assert promised - documented(ROOT) == set()


def test_the_released_examples_run(tmp_path):
    examples = released_source() / "examples"
    for topic in ("travel", "bills"):
        (tmp_path / topic).mkdir()
        for number in range(3):
            (tmp_path / topic / f"{number}.eml").write_bytes(message_about(topic, number))
    (file := tmp_path / "new.eml").write_bytes(message_about("bills", 9))
    assert run(sys.executable, examples / "classify.py", tmp_path, file).split()[1] == "bills"
    check_filter(runpy.run_path(str(examples / "ticket-filter" / "gnusmail_tickets.py"))["Tickets"])
