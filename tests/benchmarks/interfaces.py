"""Times the commands and the add-on's helper, without and with the service, on small and large mailboxes.

python -m tests.benchmarks.interfaces DATA SCRATCH [Maildir=SIZE | Dovecot=SIZE ...]
DATA holds enron-tuning and mailing-lists. Each Maildir is made and synced once, and is then kept in SCRATCH.
The install whose interpreter GNUSMAIL_PYTHON names is timed too, on the first four rows, with no service.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import pexpect

from gnusmail import Classifier
from gnusmail.desktop.thunderbird.helper import MOST_SELECTED, PROTOCOL
from gnusmail.desktop.thunderbird.native_messaging import encode_frame, read_frames
from gnusmail.engine.model.model import CHECKPOINT_EVERY
from gnusmail.storage.state import state_file
from tests.benchmarks.installs import OTHER_PYTHON, Install
from tests.benchmarks.large_mailbox import fill, mailbox, reissued, sources
from tests.support.mail_programs import MaildirProgram

COLUMNS = ("Maildir=200", "Dovecot=10000", "Maildir=100000")
REPEATS = 3
OFF, ON, OTHER, HELPER = "{:.2f}", "/ {:.2f}", "({:.2f})", "{:.3f}"  # how each kind of figure is printed

_LARGEST_REPLAYED = 10_000
_OWN_ADDRESS = "me@example.org"
_A_MOVE_FOR_EACH = """
    INSERT INTO moves (message, source, target, kind, at, flags, source_copies, target_copies, stage)
    SELECT message, (SELECT label FROM folders WHERE role = 'inbox'), folder, 'automatic', received,
           flags, 1, 0, 'done'
    FROM copies JOIN messages ON number = message ORDER BY received"""


class Trial:
    """The timings of one mailbox, which it leaves fit for the next trial."""

    def __init__(self, program, size, mail, root):
        self.times = defaultdict(lambda: defaultdict(list))  # by row, then by kind of figure
        self._program, self._size, self._mail, self._root = program, size, mail, root
        self._folders = cycle(list(mail)[:8])
        self._gnusmail = self._synced(sys.executable, "home")

    def measure(self):
        gnusmail = self._gnusmail
        self._filing(gnusmail, OFF)
        self._quick_commands(OFF)
        self._long_history()
        self._slow_commands()
        if self._program.account.maildir and self._size <= _LARGEST_REPLAYED:
            self._time("`replay`", OFF, gnusmail, "replay", self._program.root)
        with gnusmail.running():
            self._filing(gnusmail, ON)
            self._quick_commands(ON)
            self._helper()
        if OTHER_PYTHON:
            self._filing(self._synced(OTHER_PYTHON, "other"), OTHER)

    def _synced(self, python, name):
        """A new state gets some lessons beyond its checkpoint, as is usual, since each start applies them."""
        install = Install(python, self._root / name)
        if not install.home.settings_file.exists():
            install.add(self._program).output("run", "--once")
            for _ in range(min(CHECKPOINT_EVERY // 2, self._size // 10)):
                self._deliver(next(self._folders))
        install.output("run", "--once")
        return install

    def _deliver(self, folder, like=None):
        """Gives the new message's Message-ID."""
        texts, number = self._mail[like or folder], time.time_ns()
        raw = f"Delivered-To: {_OWN_ADDRESS}\n".encode() + texts[number // 1000 % len(texts)]
        self._program.deliver(reissued(raw, number, time.time()), folder, flags="S")
        return f"<{number}@example.org>"

    @contextmanager
    def _timing(self, row, kind):
        start = time.perf_counter()
        yield
        self.times[row][kind].append(time.perf_counter() - start)

    def _time(self, row, kind, install, *arguments):
        with self._timing(row, kind):
            install.output(*arguments)

    def _waiting(self, install):
        return json.loads(install.output("suggestions", "--all", "--json"))

    def _filing(self, install, kind):
        for folder in islice(self._folders, REPEATS):
            message = self._deliver("INBOX", like=folder)
            if kind != ON:
                install.output("run", "--once")
                self._deliver(folder)
                self._time("`run --once`, after a lesson", kind, install, "run", "--once")
            else:
                install.output("explain", message)  # which waits until the service has read it
            (short_id,) = (each["id"] for each in self._waiting(install) if each["message_id"] == message)
            for command in ("explain", short_id), ("accept", short_id, "--folder", folder), ("undo",):
                self._time(f"`{command[0]}`", kind, install, *command)

    def _quick_commands(self, kind):
        gnusmail, file = self._gnusmail, self._root / "one.eml"
        file.write_bytes(next(iter(self._mail.values()))[0])
        message = self._waiting(gnusmail)[0]["id"]
        commands = {
            "`dismiss`": ["dismiss", message],
            "`undo` of a dismissal": ["undo", message],
            "`classify`": ["classify", file],
            "`status`": ["status"],
            "`suggestions --all`": ["suggestions", "--all"],
            "`folders`": ["folders"],
            "`tidy --list`": ["tidy", "--list"],
            "`digest`": ["digest"],
            "`auto on`": ["auto", "on"],
            "`auto off`": ["auto", "off"],
            "`doctor`": ["doctor"],
        }
        for _ in range(REPEATS):
            for row, arguments in commands.items():
                self._time(row, kind, gnusmail, *arguments)
            self._review(kind)

    def _review(self, kind):
        command = ["-m", "gnusmail", "review", "--all"]
        environment = self._gnusmail.environment | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        with self._timing("`review`, to its first screen", kind):
            terminal = pexpect.spawn(sys.executable, command, env=environment)
            terminal.expect_exact("to go")
        with terminal:
            terminal.send("q")
            terminal.expect(pexpect.EOF)

    def _long_history(self):
        """On a copy of the state, in which gnusmail seems to have moved every message."""
        with tempfile.TemporaryDirectory(dir=self._root) as copy:
            shutil.copytree(
                self._gnusmail.root, copy, ignore=shutil.ignore_patterns("search.*"), dirs_exist_ok=True
            )
            gnusmail = Install(sys.executable, Path(copy))
            with closing(sqlite3.connect(state_file(gnusmail.home, self._program.account.name))) as db, db:
                db.execute(_A_MOVE_FOR_EACH)
            for arguments in [["history"], ["history", "--limit", "20"], ["report"]] * REPEATS:
                self._time(
                    f"`{' '.join(arguments)}`, with a move for each message", OFF, gnusmail, *arguments
                )

    def _slow_commands(self):
        gnusmail = self._gnusmail
        gnusmail.output("search", "--forget")
        self._time("the first `search`", OFF, gnusmail, "search", "contract")
        for _ in range(REPEATS):
            self._time("`search`", OFF, gnusmail, "search", "gas price meeting")
        self._time("`phrases`", OFF, gnusmail, "phrases")
        with self._timing("`accept --above`, of an inbox that holds 2%", OFF):
            batch = json.loads(gnusmail.output("accept", "--above", "0.5", "--yes", "--json"))["batch"]
        self._time("`undo` of that batch", OFF, gnusmail, "undo", "--batch", batch)

    def _helper(self):
        """Asks as the add-on does, for one message and then for as many as can be selected."""
        (account,) = json.loads(self._gnusmail.output("status", "--json"))["accounts"]
        folders = {f"/{each['name']}": each["name"] for each in account["folders"]}
        accounts = {"one": {"addresses": [_OWN_ADDRESS], "folders": folders}}
        messages = [
            {
                "id": number,
                "account": "one",
                "message_id": each["message_id"].strip("<>"),
                "author": each["from"],
                "in_inbox": True,
                "size": 1,
            }
            for number, each in enumerate(self._waiting(self._gnusmail)[:MOST_SELECTED])
        ]
        selections = {"its start and first answer": messages[:1], "a message": messages[1:2]}
        selections[f"the inbox, or {MOST_SELECTED:,} of it"] = messages
        command = [sys.executable, "-m", "gnusmail.desktop.thunderbird"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        for _ in range(REPEATS):
            with subprocess.Popen(command, env=self._gnusmail.environment, **pipes) as helper:
                for row, selected in selections.items():
                    arguments = {"selection": {"messages": selected, "accounts": accounts}}
                    request = {"id": 0, "protocol": PROTOCOL, "operation": "suggest", "arguments": arguments}
                    with self._timing(f"the add-on's helper: {row}", HELPER):
                        helper.stdin.write(encode_frame(request))
                        helper.stdin.flush()
                        reply = next(read_frames(helper.stdout))
                    assert "options" in reply.get("answer", ()), reply


@contextmanager
def kept_mailbox(kind, size, mail, scratch):
    """Gives the mail program, and a folder for the states. A server's are not kept, since it goes."""
    if kind == "Dovecot":
        with tempfile.TemporaryDirectory(dir=scratch) as root, mailbox(kind, None, mail, size) as program:
            yield program, Path(root)
        return
    root = scratch / f"{kind}-{size}"
    if not (root / "mail").exists():
        fill(MaildirProgram(root / "unfinished"), mail, size)
        (root / "unfinished").rename(root / "mail")
    yield MaildirProgram(root / "mail"), root


def library(mail):
    classifier, raws = Classifier(), [(raw, name) for name in list(mail)[:20] for raw in mail[name][:100]]
    start = time.perf_counter()
    for raw, name in raws:
        classifier.learn(raw, name)
    middle = time.perf_counter()
    for raw, _ in raws:
        classifier.suggest(raw)
    learn, suggest = (1000 * span / len(raws) for span in (middle - start, time.perf_counter() - middle))
    print(f"`Classifier`: {learn:.1f} ms to learn a message, and {suggest:.1f} ms to suggest.")


def main(data, scratch, columns):
    mail, timings = sources(data), {}
    scratch.mkdir(parents=True, exist_ok=True)
    for kind, size in (column.split("=") for column in columns):
        with kept_mailbox(kind, int(size), mail, scratch) as (program, root):
            (trial := Trial(program, int(size), mail, root)).measure()
        timings[f"{kind}, {int(size):,}"] = trial.times
    print("| seconds without / with the service (the other install) |", " | ".join(timings), "|")
    print("|---" * (1 + len(timings)) + "|")
    for row in dict.fromkeys(row for times in timings.values() for row in times):
        figures = (
            [kind.format(median(runs)) for kind, runs in each[row].items()] for each in timings.values()
        )
        print(f"| {row} |", " | ".join(map(" ".join, figures)), "|")
    print()
    library(mail)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).absolute(), sys.argv[3:] or COLUMNS)
