"""gnusmail as its user meets it: the command line, with a home of its own."""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from gnusmail.cli.app import main
from gnusmail.daemon.accounts import add_account
from gnusmail.daemon.client import Client
from gnusmail.storage.home import Home
from tests.support.messages import message_about

COMMAND = (os.environ.get("GNUSMAIL_PYTHON", sys.executable), "-m", "gnusmail")
DAY = 24 * 3600
FOLDERS = {"Travel": "travel", "Bills": "bills", "Projects/Alpha": "alpha"}


class CommandOutput(NamedTuple):
    status: int
    out: str
    err: str


class Gnusmail:
    def __init__(self, root):
        self.root = root
        self.home = Home.under(root)
        self.client = Client(self.home)
        self.environment = os.environ | {"GNUSMAIL_HOME": str(root)}

    def add(self, program):
        add_account(self.home, program.account)
        return self

    def configure(self, text):
        """Puts the text first, so that keys outside any table can be given too."""
        file = self.home.settings_file
        file.write_text(f"{text}\n{file.read_text() if file.exists() else ''}")

    def attempt(self, *arguments):
        """Runs a command within this process, which is quicker than starting one."""
        out, err = io.StringIO(), io.StringIO()
        with (
            mock.patch.dict(os.environ, GNUSMAIL_HOME=str(self.root)),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            status = main(list(map(str, arguments)))
        return CommandOutput(status, out.getvalue(), err.getvalue())

    def __call__(self, *arguments):
        ran = self.attempt(*arguments)
        assert ran.status == 0, ran.err
        return ran.out

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def catch_up(self):
        return self("run", "--once")

    def account(self):
        return self.json("status")["accounts"][0]

    def learned(self):
        return {folder["name"]: folder["learned"] for folder in self.account()["folders"]}

    def suggestion(self, raw):
        """The one for this message, or None."""
        waiting = self.client.overview().suggestions(backlog=True)
        return next((each for each in waiting if each["message_id"] == message_id(raw)), None)

    def start(self, *arguments, **options):
        return subprocess.Popen((*COMMAND, *map(str, arguments)), env=self.environment, text=True, **options)

    @contextmanager
    def running(self):
        """The real service, once it has caught up. It must then end cleanly on SIGTERM."""
        with self.start("run", stdout=subprocess.PIPE) as service:
            try:
                assert any(line.startswith("Watching") for line in service.stdout)
                yield service
            finally:
                was_alive = service.poll() is None
                service.terminate()
                try:
                    status = service.wait(20)
                finally:
                    service.kill()
            assert status == 0 or not was_alive


def message_id(raw):
    return raw.partition(b"Message-ID: ")[2].split()[0].decode()


def fill_folders(program, each=8, folders=FOLDERS):
    """Fills the folders with read mail, a message a day each, up to a week ago. Gives it by folder."""
    filed = {}
    for folder, topic in folders.items():
        program.create_folder(folder)
        dates = [time.time() - (7 + each - number) * DAY for number in range(each)]
        filed[folder] = [message_about(topic, number, date=date) for number, date in enumerate(dates)]
        for raw, date in zip(filed[folder], dates, strict=True):
            program.deliver(raw, folder, flags="S", received=date)
    return filed


def with_filed_mail(tmp_path, program, each=8, *, synced=True):
    """A gnusmail on this mailbox, with so many messages in each folder, and its first sync done."""
    fill_folders(program, each)
    gnusmail = Gnusmail(tmp_path / "home").add(program)
    if synced:
        gnusmail.catch_up()
    return gnusmail


def arrive(program, topic, number=1000, flags="", **details):
    program.deliver(raw := message_about(topic, number, **details), flags=flags)
    return raw


def eventually(condition, within=30):
    deadline = time.monotonic() + within
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
