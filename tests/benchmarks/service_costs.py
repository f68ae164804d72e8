"""The memory of a service with ten accounts. Needs Linux's /proc.

python -m tests.benchmarks.service_costs DATA [SIZE]
This install is measured, and then the one whose interpreter GNUSMAIL_PYTHON names, on the same mail.
"""

import re
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.installs import OTHER_PYTHON, Install
from tests.benchmarks.large_mailbox import fill, reissued, sources
from tests.benchmarks.service_scale import memory
from tests.support.mail_programs import MaildirProgram

ACCOUNTS = 10


def accounts(mail, scratch, size=2_000):
    programs = [MaildirProgram(scratch / f"mail{number}") for number in range(ACCOUNTS)]
    for program in programs:
        fill(program, mail, size)
    for number, python in enumerate(filter(None, (sys.executable, OTHER_PYTHON))):
        print(python, flush=True)
        gnusmail = Install(python, scratch / f"home{number}")
        for place, program in enumerate(programs):
            program.account = replace(program.account, name=f"account{place}")
            gnusmail.add(program)
        for occasion in "first sync", "restart":
            with gnusmail.running() as service:
                for folder, program in zip(mail, programs, strict=False):
                    program.deliver(reissued(mail[folder][0], time.time_ns(), time.time()))
                time.sleep(15)
                now = int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{service.pid}/status").read_text())[1])
                peak = memory(service)
                print(f"  {occasion}, new mail: {now / 1024:.0f} MB, at most {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        accounts(sources(Path(sys.argv[1])), Path(scratch), *map(int, sys.argv[2:]))
