"""Ten years of mail with real bodies, for timing."""

import re
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from email.utils import formatdate
from itertools import cycle

from gnusmail.mail.archives import find_archives
from tests.support.dovecot import Dovecot
from tests.support.mail_programs import ImapProgram, MaildirProgram
from tests.support.product import DAY

_REPLACED = re.compile(rb"^(?:message-id|date):.*\n(?:[ \t].*\n)*", re.IGNORECASE | re.MULTILINE)


def sources(data):
    """The mail of the largest folders of enron-tuning and mailing-lists, largest first."""
    folders = defaultdict(list)
    for archive in find_archives([data / "enron-tuning"]):
        for stored in archive:
            if stored.folder:
                folders[f"{archive.name}/{stored.folder}".replace(".", "_")].append(stored.raw)
    for source in (data / "mailing-lists").iterdir():
        folders[f"Lists/{source.name}"] = [file.read_bytes() for file in sorted(source.iterdir())]
    return dict(sorted(folders.items(), key=lambda item: -len(item[1])))


def reissued(raw, number, date):
    """The same text as a message of its own."""
    head, _, body = raw.replace(b"\r\n", b"\n").partition(b"\n\n")
    own = f"Message-ID: <{number}@example.org>\nDate: {formatdate(date)}\n".encode()
    return own + _REPLACED.sub(b"", head + b"\n") + b"\n" + body


def fill(program, mail, size):
    """Files `size` messages in up to 100 folders, of which the newest 2% stay in the inbox."""
    names = list(mail)[: min(100, size // 25)]
    supplies = {name: cycle(mail[name]) for name in names}
    now, step = time.time(), 10 * 365 * DAY / size
    for number, name in zip(range(size), cycle(names)):
        date = now - (size - number) * step
        folder = "INBOX" if number >= size * 0.98 else name
        program.deliver(reissued(next(supplies[name]), number, date), folder, flags="S", received=date)


@contextmanager
def mailbox(kind, root, mail, size):
    """Gives a program that delivers to the mailbox, and whose `account` reaches it as `kind` says."""
    if kind == "Maildir":
        fill(program := MaildirProgram(root), mail, size)
        yield program
        return
    with Dovecot() as server, closing(ImapProgram(server)) as program:
        fill(disk := MaildirProgram(server.maildir(program.user)), mail, size)
        server.hand_over(disk.root)
        server.doveadm("index", "-u", program.user, "*")  # a server that has had the mail for years knows it
        server.doveadm("fetch", "-u", program.user, "size.virtual date.received", "all")
        yield program
