"""What a first sync costs: of much mail, over a slow link, of many folders, and in bytes. Needs Linux.

python -m tests.benchmarks.first_sync DATA [large[=SIZE] | slow | folders | bytes ...]
This install is measured, and then the one whose interpreter GNUSMAIL_PYTHON names, on the same mailbox.
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from gnusmail.daemon.accounts import add_account
from gnusmail.storage.state import state_file
from tests.benchmarks.large_mailbox import fill, reissued, sources
from tests.benchmarks.service_scale import memory
from tests.support.dovecot import COMPRESSING, Dovecot
from tests.support.mail_programs import MaildirProgram
from tests.support.product import DAY, Gnusmail
from tests.support.relay import Relay

INSTALLS = {"this": sys.executable, "other": os.environ.get("GNUSMAIL_PYTHON")}


def first_syncs(account):
    """Syncs the account afresh with each install, and yields a line of figures for each."""
    for name, python in INSTALLS.items():
        with tempfile.TemporaryDirectory() as home:
            if python:
                yield f"{name}: {first_sync(python, Path(home), account)}"


def first_sync(python, home, account):
    gnusmail = Gnusmail(home)
    add_account(gnusmail.home, account)
    start, before, peak = time.perf_counter(), os.times(), 0
    command = [python, "-m", "gnusmail", "run", "--once"]
    # Started from a clone, any interpreter would import the clone's code.
    with subprocess.Popen(command, env=gnusmail.environment, cwd=home, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, memory(process))
            time.sleep(0.05)
    assert process.returncode == 0
    seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    with closing(sqlite3.connect(state_file(gnusmail.home, account.name))) as db:
        (learned,) = db.execute("SELECT sum(learned) FROM folders WHERE role = 'topic'").fetchone()
    return f"{seconds:.1f} s, {cpu:.1f} s of CPU, {peak:.0f} MB, {learned:,} learned"


def spread(program, mail, folders, size=2_000):
    """Files the same messages, whatever the number of folders."""
    some = islice((raw for raws in mail.values() for raw in raws[:30]), size)
    for number, raw in enumerate(some):
        date = time.time() - (size - number) * DAY / 2
        program.deliver(reissued(raw, number, date), f"F{number * folders // size}", flags="S", received=date)


@contextmanager
def served(deliver, *, delay=0, extra=""):
    with Dovecot(extra=extra) as server, Relay(server.tls_port, delay=delay) as relay:
        deliver(program := MaildirProgram(server.maildir("ann")))
        server.hand_over(program.root.parent)
        server.doveadm("fetch", "-u", "ann", "size.virtual date.received", "all")
        yield server, relay, server.account("ann", port=relay.port)


def large(mail, size=100_000):
    with tempfile.TemporaryDirectory() as root:
        fill(program := MaildirProgram(Path(root)), mail, int(size))
        for figures in first_syncs(program.account):
            print(f"{int(size):,} in a Maildir, {figures}", flush=True)


def slow(mail):
    with served(lambda program: spread(program, mail, 100), delay=0.05) as (server, _, account):
        before = 0
        for figures in first_syncs(account):
            sent = len(server.commands("ann")) - before
            print(f"100 folders, each reply 50 ms late, {figures}, {sent:,} commands", flush=True)
            before += sent


def folders(mail):
    for count in (100, 1_000, 2_000):
        with tempfile.TemporaryDirectory() as root:
            spread(program := MaildirProgram(Path(root)), mail, count)
            for figures in first_syncs(program.account):
                print(f"2,000 messages in {count:,} folders, {figures}", flush=True)


def downloaded(mail):
    """No message is repeated, which would flatter compression."""

    def deliver(program):
        for name, raws in islice(mail.items(), 40):
            for raw in raws[:100]:
                program.deliver(raw, name, flags="S")

    with served(deliver, extra=COMPRESSING) as (_, relay, account):
        for figures in first_syncs(account):
            print(f"Dovecot with COMPRESS, {figures}, {relay.bytes / 1e6:.1f} MB on the wire", flush=True)
            relay.bytes = 0


if __name__ == "__main__":
    parts = {"large": large, "slow": slow, "folders": folders, "bytes": downloaded}
    all_mail = sources(Path(sys.argv[1]))
    for part, *sizes in (argument.split("=") for argument in sys.argv[2:] or parts):
        parts[part](all_mail, *sizes)
