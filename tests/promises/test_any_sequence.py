"""After any run of what a user, a synchroniser and gnusmail can do, no mail is lost, doubled or mistaught."""

import tempfile
import uuid
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from gnusmail.engine.filing import moving
from tests.support.faults import MOVING, WRITING, WRITING_REPLIES, run_until_killed
from tests.support.mail_programs import GmailProgram, ImapProgram, MaildirProgram
from tests.support.messages import message_about, reply_to
from tests.support.product import Gnusmail, fill_folders, message_id
from tests.support.providers import Gmail

INBOX, TRASH = "inbox", "trash"  # a folder is known here by what it is, whatever it is called
NAMES = ("Travel", "Bills", "Choir", "Entwürfe 2", "Work/Alpha")
MOST_MESSAGES = 4
ANY = st.integers(0, 11)  # picks one of what there is at the time
# Over IMAP these kills fall between the copy and the removal, before the copy, and after the move.
CRASHES = st.sampled_from([(WRITING, 420), (WRITING, 150), (MOVING, 9000), None, None, None])


def pick(choices, number):
    return list(choices)[number % len(choices)]


@dataclass
class TrackedMessage:
    """The oracle: where a message is, and what that has taught."""

    raw: bytes
    places: Counter
    flags: str = ""
    taught: set = field(default_factory=set)
    filings: list = field(default_factory=list)  # where gnusmail has put it, latest last
    unconfirmed: tuple | None = None  # the folder and flags of an automatic move
    may_move_by_itself: bool = False

    def poll(self):
        filed = set(+self.places) - {INBOX, TRASH}
        if filed or self.places[INBOX]:
            if self.unconfirmed and ({self.unconfirmed[0]}, self.unconfirmed[1]) != (filed, self.flags):
                self.unconfirmed = None
            self.taught = set() if self.unconfirmed else filed

    def shift(self, source, target):
        self.places = self.places - Counter([source]) + Counter([target])


class MailboxMachine(RuleBasedStateMachine):
    def __init__(self, server):
        super().__init__()
        self.stack = ExitStack()
        scratch = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.program = (
            self.stack.enter_context(closing(ImapProgram(server)))
            if server
            else MaildirProgram(scratch / "Maildir")
        )
        self.gnusmail = Gnusmail(scratch / "home").add(self.program)
        self.names = {INBOX: "INBOX", TRASH: "Trash", 0: "Travel", 1: "Bills", 2: "Choir"}
        self.names_last_seen = set()
        self.validities = count(2_100_000_000)
        self.mail = []
        # Each folder has mail that stays put, for a folder that loses most of its mail is a different one.
        self.history = [
            TrackedMessage(
                self.program.deliver(message_about(topic, number), self.names[folder]), Counter([folder])
            )
            for folder, topic in enumerate(("travel", "bills", "choir"))
            for number in range(MOST_MESSAGES + 1)
        ]
        self.program.create_folder("Trash")
        self.gnusmail.configure('[[rules]]\ndomain = "garden.example"\nfolder = "Travel"')
        self.catch_up()
        self.gnusmail("auto", "on", "--when", "arrival", "--precision", "0.999")
        for mail in self.history[:: MOST_MESSAGES + 1]:  # lessons that the mailbox no longer shows
            self.program.delete(mail.raw, self.names[mail.places.popitem()[0]])
        self.catch_up()

    def teardown(self):
        with self.stack:
            self.catch_up()

    @initialize()
    def begin(self):
        for topic in ("alpha", "garden"):
            self.deliver(topic)

    @rule(topic=st.sampled_from(["alpha", "garden"]))
    def deliver(self, topic):
        if len(self.mail) < MOST_MESSAGES:
            raw = self.program.deliver(message_about(topic, len(self.mail)))
            self.mail.append(TrackedMessage(raw, Counter([INBOX]), may_move_by_itself=topic == "garden"))

    @rule(act=st.sampled_from(["move", "move", "move", "copy", "delete", "read"]), which=ANY, at=ANY, to=ANY)
    def handle_by_hand(self, act, which, at, to):
        mail, target = pick(self.mail, which), pick(self.names, to)
        if not mail.places:
            return
        source = pick(mail.places, at)
        if act == "delete":
            self.program.delete(mail.raw, self.names[source])
            mail.places -= Counter([source])
        elif act == "read" and mail.places.total() == 1:
            self.program.flag(mail.raw, self.names[source], "S")
            mail.flags = "S"
        elif act == "copy":
            self.program.copy(mail.raw, self.names[source], self.names[target])
            mail.places[target] += 1
        elif source != target:
            self.program.move(mail.raw, self.names[source], self.names[target])
            mail.shift(source, target)

    @rule(which=ANY, to=ANY)
    def rename_folder(self, which, to):
        if free := [name for name in NAMES if name not in {*self.names.values(), *self.names_last_seen}]:
            folder, name = pick(self.topics(), which), pick(free, to)
            self.program.rename_folder(self.names[folder], name)
            self.names[folder] = name

    @rule(which=ANY)
    def delete_folder(self, which):
        if len(self.topics()) > 2:
            self.program.delete_folder(self.names.pop(folder := pick(self.topics(), which)))
            for mail in self.mail + self.history:
                del mail.places[folder]

    @rule(which=ANY)
    def resync(self, which):
        name = self.names[pick(self.names, which)]
        if isinstance(self.program, ImapProgram):
            self.program.renumber(name, next(self.validities))
            self.program.close()
            self.program.connect()
        else:
            for file in list(self.program.path(name).glob("[cn]*/*")):
                file.rename(file.with_name(uuid.uuid4().hex + "".join(file.name.partition(":")[1:])))

    @rule(which=ANY, to=ANY, crash=CRASHES)
    def accept(self, which, to, crash):
        mail = pick([mail for mail in self.mail if mail.places[INBOX]] or self.mail, which)
        target = pick(self.topics(), to)
        command = "accept", message_id(mail.raw), "--folder", self.names[target]
        if self.ask(command, mail, INBOX, target, crash):
            mail.filings.append(target)

    @rule(which=ANY, crash=CRASHES)
    def undo(self, which, crash):
        if filed := [mail for mail in self.mail if mail.filings]:
            mail = pick(filed, which)
            if self.ask(("undo", message_id(mail.raw)), mail, mail.filings[-1], INBOX, crash):
                mail.filings.pop()

    @rule(crash=CRASHES)
    def catch_up(self, crash=None):
        self.poll()
        if crash:
            run_until_killed(self.gnusmail, ("run", "--once"), *crash)
        self.restart(crash)
        from_user_rule = next((folder for folder, name in self.names.items() if name == "Travel"), None)
        found = self.found()
        for mail in self.mail:
            if (
                mail.may_move_by_itself
                and from_user_rule is not None
                and found[mail.raw][from_user_rule] > mail.places[from_user_rule]
            ):
                mail.shift(INBOX, from_user_rule)
                mail.filings.append(from_user_rule)
                mail.unconfirmed, mail.may_move_by_itself = (from_user_rule, mail.flags), False
        self.check()

    def ask(self, command, mail, source, target, crash):
        """Whether the message moved, as it must unless there is a crash."""
        if crash:
            self.catch_up()
        if not mail.places[source]:
            return False
        self.poll()
        if crash:
            run_until_killed(self.gnusmail, command, *crash)
            self.restart(crash)
        else:
            self.gnusmail(*command)
        if has_moved := not crash or self.found()[mail.raw] != mail.places:
            mail.shift(source, target)
            mail.unconfirmed, mail.may_move_by_itself = None, False
        self.check()
        return has_moved

    def restart(self, crash):
        self.gnusmail.catch_up()
        if crash:
            with mock.patch.object(moving, "_INTENT_TIMEOUT", 0):  # an hour later
                self.gnusmail.catch_up()

    def poll(self):
        self.names_last_seen = set(self.names.values())
        for mail in self.mail + self.history:
            mail.poll()
            mail.may_move_by_itself &= not mail.taught

    def check(self):
        self.poll()
        everything = self.mail + self.history
        assert self.found() == {mail.raw: mail.places for mail in everything}
        lessons = Counter(folder for mail in everything for folder in mail.taught)
        assert self.gnusmail.learned() == {self.names[folder]: lessons[folder] for folder in self.topics()}

    def found(self):
        """Where each message really is. Its flags must be those that the user gave it."""
        flags = {mail.raw: mail.flags for mail in self.mail + self.history}
        places = {raw: Counter() for raw in flags}
        for folder, name in self.names.items():
            for kept in self.program.messages(name):
                assert kept.flags == flags[kept.raw]
                places[kept.raw][folder] += 1
        return places

    def topics(self):
        return [folder for folder in self.names if folder not in (INBOX, TRASH)]


@dataclass
class TrackedThread:
    """The oracle for replies: where a message lies, and where each reply to it has followed."""

    question: bytes
    place: str = "INBOX"
    lesson: str | None = None
    replies: dict = field(default_factory=dict)  # None stands for Sent alone
    undone: set = field(default_factory=set)


class ReplyMachine(RuleBasedStateMachine):
    TOPICS = ("Travel", "Bills", "Projects/Alpha")
    CRASHES = st.sampled_from([(WRITING_REPLIES, 150), (WRITING_REPLIES, 420), (MOVING, 9000), None])

    def __init__(self, kind, server, setting):
        super().__init__()
        self.stack = ExitStack()
        scratch = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        if kind == "gmail":
            self.program = GmailProgram(self.stack.enter_context(Gmail(scratch)))
        elif server:
            self.program = self.stack.enter_context(closing(ImapProgram(server)))
        else:
            self.program = MaildirProgram(scratch / "Maildir")
        self.stays_in_sent = setting == "copy" or kind == "gmail"
        self.is_paused = False
        fill_folders(self.program, 1)
        self.program.create_folder("Trash")
        self.gnusmail = Gnusmail(scratch / "home").add(self.program)
        self.gnusmail.configure(f'replies = "{setting}"')
        self.threads = [TrackedThread(self.program.deliver(message_about("choir", n))) for n in range(2)]
        for which in range(2):
            self.send(which)
        self.catch_up()

    def teardown(self):
        with self.stack:
            self.catch_up()

    @rule(which=ANY)
    def send(self, which):
        thread = pick(self.threads, which)
        if len(thread.replies) < MOST_MESSAGES:
            answered = [thread.question, *thread.replies][-1]
            thread.replies[self.program.deliver(reply_to(answered), "Sent", "S")] = None

    @rule(which=ANY, to=st.sampled_from([*TOPICS, "INBOX", "Trash"]), crash=CRASHES)
    def move_by_hand(self, which, to, crash):
        if (thread := pick(self.threads, which)).place != to:
            self.program.move(thread.question, thread.place, to)
            thread.place = to
            self.catch_up(crash)

    @rule(which=ANY, to=st.sampled_from(TOPICS), is_undone=st.booleans())
    def accept(self, which, to, is_undone):
        if (thread := pick(self.threads, which)).place not in (to, "Trash"):
            source = thread.place
            self.gnusmail("accept", message_id(thread.question), "--folder", to)
            thread.place = to
            self.check()
            if is_undone:
                self.gnusmail("undo")
                thread.place = source
                self.check()

    @rule(which=ANY)
    def undo_reply(self, which):
        followed = [
            (thread, raw) for thread in self.threads for raw, place in thread.replies.items() if place
        ]
        if followed and not self.is_paused:
            thread, raw = pick(followed, which)
            self.gnusmail("undo", message_id(raw))
            thread.replies[raw] = None
            thread.undone.add(raw)
            self.check()

    @rule()
    def pause_or_resume(self):
        self.is_paused = not self.is_paused
        self.gnusmail("pause" if self.is_paused else "resume")
        self.catch_up()

    @rule(crash=CRASHES)
    def catch_up(self, crash=None):
        if crash:
            run_until_killed(self.gnusmail, ("run", "--once"), *crash)
        self.gnusmail.catch_up()
        self.check()

    def check(self):
        for thread in self.threads:
            if thread.place != "Trash":
                thread.lesson = None if thread.place == "INBOX" else thread.place
                if not self.is_paused:
                    thread.replies |= dict.fromkeys(thread.replies.keys() - thread.undone, thread.lesson)
            assert self.program.where(thread.question) == [thread.place]
            for raw, place in thread.replies.items():
                expected = {place or "Sent", "Sent" if self.stays_in_sent else place or "Sent"}
                assert self.program.where(raw) == sorted(expected)
        lessons = Counter(thread.lesson for thread in self.threads)
        assert self.gnusmail.learned() == {folder: 1 + lessons[folder] for folder in self.TOPICS}


@pytest.mark.parametrize("kind", ["imap", "maildir"])
def test_05_08_10_11_12_13_hold_after_any_sequence(dovecots, kind):
    server = dovecots(hide=("MOVE",)) if kind == "imap" else None
    run_sequences(lambda: MailboxMachine(server), 6)


@pytest.mark.parametrize(
    ("kind", "setting"),
    [("imap", "move"), ("maildir", "copy"), ("gmail", "move")],
)
def test_28_holds_after_any_sequence(dovecots, kind, setting):
    server = dovecots(hide=("MOVE",)) if kind == "imap" else None
    run_sequences(lambda: ReplyMachine(kind, server, setting), 2)


def run_sequences(machine, how_many):
    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=how_many,
            stateful_step_count=25,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
