"""What commands take with no service, and the memory of ten accounts. Needs Linux's /proc.

python -m tests.benchmarks.service_costs DATA commands|accounts [SIZE] [PYTHON...]
Each PYTHON is the interpreter of another install, which is measured after this one on the same mail.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import median

from tests.benchmarks.large_mailbox import fill, reissued, sources
from tests.benchmarks.service_scale import memory
from tests.support.mail_programs import MaildirProgram
from tests.support.product import Gnusmail

ROUNDS = 5
ACCOUNTS = 10


def start(python, gnusmail, *arguments):
    command = python, "-m", "gnusmail", *arguments
    return subprocess.Popen(
        command, env=gnusmail.environment, cwd=gnusmail.root, stdout=subprocess.PIPE, text=True
    )


def run(python, gnusmail, *arguments):
    """Its output, and its seconds on the clock and of processor."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with start(python, gnusmail, *arguments) as process:
        output = process.stdout.read()
    assert process.returncode == 0, arguments
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, (time.perf_counter() - started, sum(after[:2]) - sum(before[:2]))


def time_commands(python, gnusmail, program, mail):
    run(python, gnusmail, "run", "--once")
    times = defaultdict(list)
    for folder in list(mail)[:ROUNDS]:
        program.deliver(reissued(mail[folder][0], time.time_ns(), time.time()), folder, flags="S")
        times["run --once after a lesson"].append(run(python, gnusmail, "run", "--once")[1])
        message = json.loads(run(python, gnusmail, "suggestions", "--json")[0])[0]["id"]
        for command in ("explain", message), ("accept", message, "--folder", folder), ("undo",):
            times[command[0]].append(run(python, gnusmail, *command)[1])
        run(python, gnusmail, "run", "--once")
    for name, seconds in times.items():
        clock, processor = map(median, zip(*seconds, strict=True))
        print(f"  {name:26} {clock:5.2f} s on the clock  {processor:5.2f} s of processor", flush=True)


def commands(pythons, mail, scratch, size=100_000):
    fill(program := MaildirProgram(scratch / "mail"), mail, size)
    for number, python in enumerate(pythons):
        print(python, flush=True)
        time_commands(python, Gnusmail(scratch / f"home{number}").add(program), program, mail)


def accounts(pythons, mail, scratch, size=2_000):
    programs = [MaildirProgram(scratch / f"mail{number}") for number in range(ACCOUNTS)]
    for program in programs:
        fill(program, mail, size)
    for number, python in enumerate(pythons):
        print(python, flush=True)
        gnusmail = Gnusmail(scratch / f"home{number}")
        for place, program in enumerate(programs):
            program.account = replace(program.account, name=f"account{place}")
            gnusmail.add(program)
        for occasion in "first sync", "restart":
            with start(python, gnusmail, "run") as service:
                try:
                    assert any(line.startswith("Watching") for line in service.stdout)
                    for folder, program in zip(mail, programs, strict=False):
                        program.deliver(reissued(mail[folder][0], time.time_ns(), time.time()))
                    time.sleep(15)
                    now = int(
                        re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{service.pid}/status").read_text())[1]
                    )
                    print(
                        f"  {occasion}, new mail: {now / 1024:.0f} MB, at most {memory(service):.0f} MB",
                        flush=True,
                    )
                finally:
                    service.terminate()


if __name__ == "__main__":
    data, trial, *rest = sys.argv[1:]
    sizes = [int(rest.pop(0))] if rest and rest[0].isdigit() else []
    with tempfile.TemporaryDirectory() as scratch:
        {"commands": commands, "accounts": accounts}[trial](
            [sys.executable, *rest], sources(Path(data)), Path(scratch), *sizes
        )
