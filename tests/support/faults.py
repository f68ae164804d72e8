"""Kills gnusmail, or cuts its connection, at a chosen point of its work, and checks the mail afterwards."""

import os
import signal
import sys
import time
from collections import Counter
from contextlib import contextmanager
from unittest import mock

from gnusmail.engine.engine import Engine
from gnusmail.engine.filing.moving import Mover
from gnusmail.engine.filing.spare_copies import SpareCopies
from gnusmail.mail.imap import mailbox as imap_mailbox
from gnusmail.mail.maildir.mailbox import MaildirMailbox
from gnusmail.storage.state import State
from tests.support.mail_programs import GmailProgram
from tests.support.messages import message_about, reply_to
from tests.support.product import FOLDERS, Gnusmail, fill_folders, message_id
from tests.support.relay import Relay

# Each stretch of work is the functions that do it.
WRITING = ((imap_mailbox, "move_messages"), (MaildirMailbox, "move"))
WRITING_REPLIES = (
    *WRITING,
    (imap_mailbox, "copy_messages"),
    (MaildirMailbox, "copy"),
    (SpareCopies, "remove_copy"),
)
MOVING = ((Mover, "move"),)
LEARNING = ((Engine, "step"),)
_FILLER = b"The same line, over and over, to the end of the page and beyond.\r\n"


@contextmanager
def inject_at(phase, point=None, action=None):
    """Acts at that point of the stretch, where each call and each return is one. Gives how many it passed."""
    passed = [0]

    def count(*_):
        passed[0] += 1
        if passed[0] == point:
            sys.setprofile(None)  # counting on would only be slow
            action()

    def watched(function):
        def run(*arguments, **options):
            sys.setprofile(count)
            try:
                return function(*arguments, **options)
            finally:
                sys.setprofile(None)

        return run

    patches = [mock.patch.object(owner, name, watched(getattr(owner, name))) for owner, name in phase]
    for patch in patches:
        patch.start()
    try:
        yield passed
    finally:
        for patch in patches:
            patch.stop()


def run_until_killed(gnusmail, command, phase, point):
    """Runs the command in a process of its own, which gets SIGKILL. False if it ended before that point."""
    if not (child := os.fork()):
        try:
            with inject_at(phase, point, lambda: os.kill(os.getpid(), signal.SIGKILL)):
                gnusmail.attempt(*command)
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL


class CuttingRelay(Relay):
    def run_until_cut(self, gnusmail, command, phase, point, pieces):
        """From that point, lets so many pieces through: so a command may be lost, or only its answer."""
        with inject_at(phase, point, lambda: self.cut_after(pieces)) as passed:
            gnusmail.attempt(*command)
        was_cut = passed[0] >= point and self._chunks_left is None
        self.cut_after(None)
        return was_cut


class FaultInjector:
    """Rounds of new mail, a command that meets a fault, and a restart. With a relay, faults are cuts.

    Half the rounds have a large message. Its twin, which differs only after the first 40 KB, turns up
    between the fault and the restart, in the folder where the large one was to go.
    """

    def __init__(self, program, home, rng, relay=None, lengths=None):
        """`lengths` holds those of the stretches, and can be shared by ordeals on one kind of mailbox."""
        self.program, self.rng, self.relay = program, rng, relay
        self.tally = Counter()
        self._lengths = {} if lengths is None else lengths
        self._twin = None
        self._twins = {}  # where each was put
        self._kept = {raw: "S" for filed in fill_folders(program, 2).values() for raw in filed}
        self.gnusmail = Gnusmail(home).add(program)
        self.gnusmail.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
        self.gnusmail.catch_up()
        self.gnusmail("auto", "on", "--when", "arrival", "--folder", "Travel")

    def run_faults(self, faults):
        """Gives the tally. `inside a move` counts the faults that left an intent open."""
        while self.tally["faults"] < faults:
            task, phase = self._choose()
            if (task.__name__, phase) not in self._lengths:
                dry_run, _ = task()
                with inject_at(phase) as passed:
                    self.gnusmail(*dry_run)
                self._lengths[task.__name__, phase] = passed[0]
            (command, target), began = task(), time.time()
            if self._inject(command, phase, self.rng.randint(1, self._lengths[task.__name__, phase])):
                with State.read(self.gnusmail.home, "test") as state:
                    is_inside = any(move.at > began for move in state.journal.open())
                self.tally["inside a move"] += is_inside
                self.tally["while learning"] += phase is LEARNING
                self.tally["two copies meanwhile"] += is_inside and any(
                    len(each) > 1 for each in self._copies().values()
                )
                self.tally["faults"] += 1
            if self._twin:
                self._twins[self.program.deliver(self._twin, target)] = target
                self._kept[self._twin] = ""
                self.tally["twins"] += 1
            self.gnusmail.catch_up()
            self._inspect()
        return self.tally

    def _choose(self):
        task = self.rng.choice([self._accept, self._undo, self._file_automatically, self._learn])
        return task, LEARNING if task == self._learn else self.rng.choice([WRITING, MOVING])

    def _inject(self, command, phase, point):
        if self.relay:
            return self.relay.run_until_cut(self.gnusmail, command, phase, point, self.rng.randint(0, 2))
        return run_until_killed(self.gnusmail, command, phase, point)

    def _deliver(self, topic):
        new_mail = [message_about(topic, len(self._kept) + number) for number in range(3)]
        self._twin = None
        if self.rng.random() < 0.5:
            start = new_mail[large := self.rng.randrange(3)] + _FILLER * 600
            new_mail[large] = start + _FILLER * 500 + b"Yes.\r\n"
            self._twin = self.rng.choice([start, start + _FILLER * 500 + b"Nay.\r\n"])
        self._kept |= zip(new_mail, ("", "", "S"), strict=True)
        return [self.program.deliver(raw, flags=self._kept[raw]) for raw in new_mail]

    def _accept(self):
        """Like each task, gives a command, and the folder where its mail is to end up."""
        new_mail = self._deliver("bills")
        return ("accept", *map(message_id, new_mail), "--folder", "Bills"), "Bills"

    def _undo(self):
        accept, _ = self._accept()
        self.gnusmail(*accept)
        return ("undo", *accept[1:-2]), "INBOX"

    def _file_automatically(self):
        self._deliver("travel")
        return ("run", "--once"), "Travel"

    def _learn(self):
        for raw in self._deliver("alpha"):
            self.program.move(raw, "INBOX", "Projects/Alpha")
        return ("run", "--once"), "Projects/Alpha"

    def _copies(self):
        copies = {raw: [] for raw in self._kept}
        for folder, messages in self.program.snapshot().items():
            for kept in messages:
                if "T" not in kept.flags:
                    copies[kept.raw].append((folder, kept.flags))
        return copies

    def _inspect(self):
        """Each folder began with two messages, and what is filed to Travel automatically teaches nothing."""
        copies = self._copies()
        held = Counter(folder for each in copies.values() for folder, _ in each)
        standing = Counter(move["folder"] for move in self.gnusmail.json("history") if not move["undone"])
        twins = Counter(self._twins.values())
        self.tally["twin moved"] += any(
            [folder for folder, _ in copies[raw]] != [place] for raw, place in self._twins.items()
        )
        self.tally["lost"] += any(not each for each in copies.values())
        self.tally["doubled"] += any(len(each) > 1 for each in copies.values())
        self.tally["flags changed"] += any(
            flags != self._kept[raw] for raw, each in copies.items() for _, flags in each
        )
        self.tally["wrongly learned"] += self.gnusmail.learned() != {
            "Travel": 2 + twins["Travel"],
            "Bills": held["Bills"],
            "Projects/Alpha": held["Projects/Alpha"],
        }
        self.tally["wrong history"] += any(
            standing[name] != held[name] - 2 - twins[name] for name in ("Travel", "Bills")
        )


class ReplyFaultInjector(FaultInjector):
    """Its faults meet sent replies as they follow a thread, its correction and its undo, or are undone."""

    def __init__(self, program, home, rng, relay=None, lengths=None, *, setting):
        super().__init__(program, home, rng, relay, lengths)
        self._stays_in_sent = setting == "copy" or isinstance(program, GmailProgram)
        self._allowed = {}  # by reply: the folders that it may end in, where None stands for Sent alone
        self._questions = Counter()
        self.gnusmail.configure(f'replies = "{setting}"')
        self.gnusmail.catch_up()

    def _choose(self):
        tasks = [self._follow, self._follow_correction, self._follow_undo, self._undo_replies]
        return self.rng.choice(tasks), self.rng.choice([WRITING_REPLIES, MOVING])

    def _follow(self):
        self._question = self.program.deliver(message_about("bills", len(self._kept)), "Bills")
        self._replies = [self.program.deliver(reply_to(self._question), "Sent", "S") for _ in range(2)]
        self._kept |= {self._question: ""} | dict.fromkeys(self._replies, "S")
        self._expect("Bills")
        self._questions["Bills"] += 1
        return ("run", "--once"), None

    def _follow_correction(self, target="Projects/Alpha"):
        self.gnusmail(*self._follow()[0])
        self.program.move(self._question, "Bills", target)
        self._expect(None if target == "INBOX" else target)
        self._questions.update({"Bills": -1, target: 1})
        return ("run", "--once"), None

    def _follow_undo(self):
        return self._follow_correction("INBOX")

    def _undo_replies(self):
        self.gnusmail(*self._follow()[0])
        self._expect("Bills", None)  # a command that was interrupted need not have been carried out
        return ("undo", *map(message_id, self._replies)), None

    def _expect(self, *folders):
        self._allowed |= dict.fromkeys(self._replies, folders)

    def _inspect(self):
        copies = self._copies()
        standing = {
            each["message_id"]: each["folder"]
            for each in self.gnusmail.json("history")[::-1]
            if not each["undone"]
        }
        for raw, allowed in self._allowed.items():
            places = [folder for folder, _ in copies[raw]]
            filed = [folder for folder in places if folder != "Sent"] or [None]
            in_sent = self._stays_in_sent or filed == [None]
            self.tally["lost"] += places.count("Sent") < in_sent
            self.tally["doubled"] += places.count("Sent") > in_sent or len(filed) > 1
            self.tally["misplaced"] += filed[0] not in allowed
            self.tally["wrong history"] += standing.get(message_id(raw)) != filed[0]
            self.tally["flags changed"] += any(flags != "S" for _, flags in copies[raw])
        self.tally["wrongly learned"] += self.gnusmail.learned() != {
            folder: 2 + self._questions[folder] for folder in FOLDERS
        }


HARMS = ("lost", "doubled", "misplaced", "twin moved", "flags changed", "wrongly learned", "wrong history")
