"""Weeks of mail through the real service, under a moved clock, for a user who has one of replay's habits."""

import os
import time
from itertools import groupby
from unittest import mock

from gnusmail.core.learner import UNFILED
from gnusmail.engine.policy.attention import STAND_GRACE
from tests.support.mail_programs import MaildirProgram
from tests.support.product import DAY, Gnusmail


class RelyingUser:
    """Takes a `Stream` through a Maildir. It tracks each file by its name, as the mailbox may be large."""

    def __init__(self, stream, scratch, habit):
        self.stream, self.habit, self.now = stream, habit, 0.0
        self.maildir = MaildirProgram(scratch / "Maildir")
        self.gnusmail = Gnusmail(scratch / "home").add(self.maildir)
        # A dot would start a subfolder, and a name such as "junk" would not count as a topic.
        self.names = {label: "Filed/" + name.replace(".", "_") for label, name in stream.folders.items()}
        self.names[UNFILED] = "INBOX"

    def live(self, start, stop, *flags):
        """Files the mail before `start` as its owner did, and turns automatic filing on with these flags.

        Gives where each later message was moved, or None. The user acts at the midnight after its wait.
        """
        entries, moves = self.stream.entries, {}
        wait = 0 if "arrival" in flags else DAY
        with mock.patch.object(time, "time", self._clock):
            for key in range(start):
                self._deliver(key, entries[key].label)
            self._run_at(entries[start].time - 60)
            self.gnusmail("auto", "on", *flags)
            moments = [(entries[key].time, "arrive", key) for key in range(start, stop)]
            # The wait runs from when the service saw the message, so all of a day's are over by its end.
            moments += [
                ((at + wait) // DAY * DAY + DAY - 0.001, "move", key) for at, _, key in moments if wait
            ]
            moments += [
                ((entries[key].time + wait) // DAY * DAY + DAY, "act", key) for key in range(start, stop)
            ]
            # One run serves all that happens within a part of the day.
            for (*_, is_act), together in groupby(sorted(moments), self._part_of_day):
                for self.now, what, key in together:
                    if what == "arrive":
                        self._deliver(key, UNFILED)
                    elif is_act:
                        moves[key] = self._act_on(key)
                self._run_at(self.now)
        return [moves[key] for key in range(start, stop)]

    @staticmethod
    def _part_of_day(moment):
        at, what, _ = moment
        return at // DAY, at % DAY > DAY - STAND_GRACE, what == "act"

    def _clock(self):
        return self.now

    def _run_at(self, moment):
        self.now = moment
        self.gnusmail.catch_up()

    def _file(self, key, label):
        return self.maildir.path(self.names[label]) / "cur" / f"{key}.example:2,S"

    def _deliver(self, key, label):
        entry = self.stream.entries[key]
        self.maildir.create_folder(self.names[label])
        (file := self._file(key, label)).write_bytes(entry.stored.raw)
        os.utime(file, (entry.time, entry.time))

    def _act_on(self, key):
        entry, moved_to, file = self.stream.entries[key], None, self._file(key, UNFILED)
        if not file.exists():  # gnusmail gives a file a new name as it moves it
            moved_to, file = next(
                (label, file)
                for label, name in self.names.items()
                for file in (self.maildir.path(name) / "cur").glob("*")
                if ".example:" not in file.name and file.read_bytes() == entry.stored.raw
            )
        chosen = self.habit.reaction(key, entry.label, moved_to)
        if chosen is not None:
            self.maildir.create_folder(self.names[chosen])
            file.rename(self._file(key, chosen))
        return moved_to
