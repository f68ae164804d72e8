"""What reading and watching a mailbox costs, on made-up mail: python -m tests.benchmarks.mailboxes"""

import statistics
import threading
import time
from contextlib import closing, contextmanager

from gnusmail.core.account import Account
from gnusmail.mail.mailboxes import open_mailbox
from tests.support.dovecot import Dovecot
from tests.support.mail_programs import ImapProgram, MaildirProgram
from tests.support.messages import make_message

LARGE_FOLDER = 250_000
FOLDERS = 200
FETCHED = 20_000
IDLE_SECONDS = 60


@contextmanager
def timed(what):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"  {what}: {time.perf_counter() - wall:.3f} s ({time.process_time() - cpu:.3f} s of CPU)")


def fill(disk):
    for number in range(FOLDERS):
        disk.deliver(make_message(), f"Folder {number}", "S")
    originals = [disk.path("INBOX") / "tmp" / str(number) for number in range(100)]
    for original in originals:
        original.write_bytes(make_message(body="Some words on a line.\n" * 150))
    disk.create_folder("Large")
    size = originals[0].stat().st_size
    for number in range(LARGE_FOLDER):
        name = f"{1_600_000_000 + number}.M1P1.example,S={size},W={size}:2,{'S' * (number % 2)}"
        (disk.path("Large") / "cur" / name).hardlink_to(originals[number % 100])


def measure(mailbox, disk):
    with timed(f"first listing of {LARGE_FOLDER:,} messages"):
        large = mailbox.changes("Large", None)
    disk.deliver(make_message(), "Large")
    with timed("listing them again after one more"):
        assert len(mailbox.changes("Large", large.stamp).keys) == len(large.keys) + 1 > LARGE_FOLDER
    with timed(f"fetching {FETCHED:,}"):
        assert sum(1 for _ in mailbox.fetch("Large", large.keys[:FETCHED])) == FETCHED
    stamps = {name: mailbox.changes(name, None).stamp for name, _ in mailbox.folders()}
    with timed(f"a look at {len(stamps)} quiet folders"):
        mailbox.folders()
        assert mailbox.changed(stamps) == []

    mailbox.wait()
    looked = threading.Event()

    def watch():
        while True:
            mailbox.wait()
            if is_over.is_set():
                return
            mailbox.folders()
            for name in mailbox.changed(stamps):
                stamps[name] = mailbox.changes(name, stamps[name]).stamp
                looked.set()

    is_over = threading.Event()
    threading.Thread(target=watch, daemon=True).start()
    with timed(f"idling for {IDLE_SECONDS} s"):
        time.sleep(IDLE_SECONDS)
    print(f"  from delivery to its listing: {statistics.median(delay(disk, looked) for _ in range(9)):.3f} s")
    is_over.set()


def delay(disk, looked):
    time.sleep(1)
    looked.clear()
    start = time.perf_counter()
    disk.deliver(make_message())
    looked.wait()
    return time.perf_counter() - start


def main():
    with Dovecot() as server, closing(ImapProgram(server)) as user:
        disk = MaildirProgram(server.maildir(user.user))
        fill(disk)
        server.hand_over(disk.root)
        for name, account in [("Maildir", Account("disk", maildir=str(disk.root))), ("IMAP", user.account)]:
            print(name)
            with closing(open_mailbox(account)) as mailbox:
                measure(mailbox, disk)
        print(f"  longest command: {max(map(len, user.commands())):,} bytes")
        print(f"  longest reply line: {max(map(len, server.replies(user.user))):,} bytes")


if __name__ == "__main__":
    main()
