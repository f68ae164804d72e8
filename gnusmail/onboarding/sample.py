"""A small made-up mailbox, the same each time but for its dates, which end today."""

import mailbox
import random
import time
import tomllib
from collections.abc import Iterator, Mapping
from email.message import Message
from email.utils import formatdate
from itertools import count
from pathlib import Path
from typing import Any

from gnusmail.core.dates import DAY, HOUR

_THREAD_AGES = (7 * DAY, 180 * DAY)  # how long ago a filed thread began
_BACKLOG_AGES = (40 * DAY, 180 * DAY)


class SampleMailbox:
    """The demo's mailbox, which is written as a Maildir at `root`."""

    def __init__(self, root: Path) -> None:
        self._script = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
        self._random = random.Random(0)
        self._numbers = count(1)
        self._inbox = mailbox.Maildir(root)
        now = time.time()
        for topic in self._script["topics"]:
            folder = self._inbox.add_folder(topic["folder"].replace("/", "."))
            for subject in topic["subjects"] * topic.get("rounds", 1):
                for message, date in self._thread(topic, subject, now - self._random.uniform(*_THREAD_AGES)):
                    _store(folder, message, date, is_read=True)
        for place, spec in enumerate(self._script["inbox"], 1):
            date = now - place * 5 * HOUR
            _store(self._inbox, self._compose(spec, date), date, is_read=place > 4)
        for series in self._script["backlog"]:
            for subject in series["subjects"] * series["rounds"]:
                for message, date in self._thread(
                    series, subject, now - self._random.uniform(*_BACKLOG_AGES)
                ):
                    for name, value in series["headers"].items():
                        message[name] = value
                    _store(self._inbox, message, date, is_read=self._random.random() < 0.4)

    def deliver(self) -> str:
        """Delivers the demo's new message, and gives its Message-ID."""
        message = self._compose(self._script["arrival"], now := time.time())
        _store(self._inbox, message, now, is_read=False)
        return str(message["Message-ID"])

    def _thread(self, topic: Mapping[str, Any], subject: str, date: float) -> Iterator[tuple[Message, float]]:
        subject = subject.format(number=self._random.randrange(1000, 10_000))
        earlier: list[str] = []
        for _ in range(1 + self._random.randint(0, topic.get("replies", 0))):
            spec = {
                "sender": self._random.choice(topic["people"]),
                "subject": f"Re: {subject}" if earlier else subject,
                "body": "\n".join(self._random.sample(topic["lines"], 2)),
                "list": topic.get("list"),
            }
            message = self._compose(spec, date)
            if earlier:
                message["In-Reply-To"], message["References"] = earlier[-1], " ".join(earlier)
            earlier.append(str(message["Message-ID"]))
            yield message, date
            date += self._random.uniform(HOUR, DAY)

    def _compose(self, spec: Mapping[str, Any], date: float) -> Message:
        people = self._script["people"]
        message = Message()
        message["From"] = people[spec["sender"]]
        message["To"] = spec["list"].replace(".", "@", 1) if spec.get("list") else people["owner"]
        message["Subject"] = spec["subject"]
        message["Date"] = formatdate(date, localtime=True)
        message["Message-ID"] = f"<{next(self._numbers)}@sample.example>"
        if spec.get("list"):
            message["List-Id"] = f"<{spec['list']}>"
        message.set_payload(f"{spec['body']}\n")
        return message


def _store(folder: mailbox.Maildir, message: Message, date: float, *, is_read: bool) -> None:
    stored = mailbox.MaildirMessage(message)
    stored.set_date(date)
    if is_read:
        stored.set_subdir("cur")
        stored.set_flags("S")
    folder.add(stored)
