"""Kills gnusmail and cuts its connection at random points of moving and learning, and counts the harm.

python -m tests.benchmarks.faults [SEED [FAULTS [REPLIES]]]

With REPLIES, which is "copy" or "move", the faults meet sent replies as they follow their threads.
"""

import os
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from tests.support.dovecot import Dovecot
from tests.support.faults import HARMS, CuttingRelay, FaultInjector, ReplyFaultInjector
from tests.support.mail_programs import GmailProgram, ImapProgram, MaildirProgram
from tests.support.providers import Gmail

SERVERS = {"MOVE": (), "no MOVE": ("MOVE",), "no MOVE or UIDPLUS": ("MOVE", "UIDPLUS", "CONDSTORE")}
PLAN = {  # in percent of the faults
    "kill -9": {"Maildir": 14, "MOVE": 12, "no MOVE": 12, "no MOVE or UIDPLUS": 12},
    "cut": {"MOVE": 12, "no MOVE": 19, "no MOVE or UIDPLUS": 19},
}
REPLIES_PLAN = {
    "kill -9": {"Maildir": 20, "MOVE": 10, "no MOVE": 10, "no MOVE or UIDPLUS": 10, "Gmail": 10},
    "cut": {"MOVE": 10, "no MOVE": 10, "no MOVE or UIDPLUS": 10, "Gmail": 10},
}
COLUMNS = ("faults", "while learning", "inside a move", "two copies meanwhile", "twins", *HARMS)
FAULTS_A_MAILBOX = 20  # every check reads all the mail, so a mailbox is not left to grow


def run_faults(injector, fault, mailbox, server, count, rng, lengths):
    with ExitStack() as stack:
        scratch, relay = Path(stack.enter_context(tempfile.TemporaryDirectory())), None
        if server:
            program = stack.enter_context(closing(ImapProgram(server)))
            if fault == "cut":
                relay = stack.enter_context(CuttingRelay(server.tls_port))
                program.account = server.account(program.user, port=relay.port)
        elif mailbox == "Gmail":
            program = GmailProgram(gmail := stack.enter_context(Gmail(scratch)))
            if fault == "cut":
                relay = stack.enter_context(CuttingRelay(gmail.server_address[1]))
                program.account = replace(gmail.account, imap=f"127.0.0.1:{relay.port}")
        else:
            program = MaildirProgram(scratch / "Maildir")
        return injector(program, scratch / "home", rng, relay, lengths).run_faults(count)


def main(seed="1", faults="1000", replies=None):
    injector = partial(ReplyFaultInjector, setting=replies) if replies else FaultInjector
    rng, harm, began = random.Random(seed), 0, time.monotonic()
    print("| fault | mailbox |", " | ".join(COLUMNS), "|")
    for fault, shares in (REPLIES_PLAN if replies else PLAN).items():
        for mailbox, share in shares.items():
            count, tally, lengths = int(faults) * share // 100, Counter(), {}
            with Dovecot(hide=SERVERS[mailbox]) if mailbox in SERVERS else nullcontext() as server:
                while left := count - tally["faults"]:
                    tally += run_faults(
                        injector, fault, mailbox, server, min(left, FAULTS_A_MAILBOX), rng, lengths
                    )
            print(
                f"| {fault} | {mailbox} |", " | ".join(str(tally[each]) for each in COLUMNS), "|", flush=True
            )
            harm += sum(tally[each] for each in HARMS)
    print(f"{time.monotonic() - began:.0f} s, of which {sum(os.times()[:4]):.0f} s of CPU without Dovecot's")
    return bool(harm)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
