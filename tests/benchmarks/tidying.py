"""Tidying on the real service: an inbox with no folders, a backlog, and a very large inbox.

python -m tests.benchmarks.tidying no-folders DATA, with mailing-lists, newsletters and enron-tuning
python -m tests.benchmarks.tidying backlog MAILBOXES..., such as DATA/enron-ten
python -m tests.benchmarks.tidying speed
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from email.utils import formatdate
from functools import partial
from pathlib import Path
from statistics import fmean

from gnusmail.daemon.tidying import Tidying
from gnusmail.mail.archives import find_archives
from gnusmail.mail.parsing import parse
from gnusmail.replay.stream import load_stream
from tests.benchmarks.live_run import folder_name
from tests.support.bulk_mail import letter, newsletter, notification, post
from tests.support.dovecot import Dovecot
from tests.support.mail_programs import ImapProgram, MaildirProgram
from tests.support.messages import TOPICS, message_about
from tests.support.product import DAY, Gnusmail, fill_folders

PERSONAL = "personal"
LARGE_INBOX = 20_000


def stamped(raw, number, moment):
    """With this date, and a Message-ID that gives its number."""
    head, gap, body = raw.replace(b"\r\n", b"\n").partition(b"\n\n")
    head = re.sub(rb"(?im)^(date|message-id):.*(\n[ \t].*)*\n?", b"", head).rstrip(b"\n")
    return head + f"\nDate: {formatdate(moment)}\nMessage-ID: <{number}@example.org>".encode() + gap + body


def numbers_in(pile):
    return [int(each[1:].partition("@")[0]) for each in pile["message_ids"]]


def replies(data, count):
    files = sorted(file for file in (data / "enron-tuning").rglob("*") if file.is_file())
    random.Random(0).shuffle(files)
    for raw in map(Path.read_bytes, files):
        message = parse(raw).message
        if message.subject.lower().startswith("re:") and message.sender.address.endswith("@enron.com"):
            yield raw
            if not (count := count - 1):
                return


def no_folders(data, *, scratch):
    mail = [(file.read_bytes(), file.parent.name) for file in sorted(data.glob("mailing-lists/*/*"))]
    mail += [(file.read_bytes(), "newsletters") for file in sorted(data.glob("newsletters/*"))]
    mail += [(raw, PERSONAL) for raw in replies(data, 500)]
    random.Random(0).shuffle(mail)
    program, truth = MaildirProgram(scratch / "mail"), [kind for _, kind in mail]
    for number, (raw, kind) in enumerate(mail):
        moment = time.time() - 365 * DAY * (1 - number / len(mail))
        if number % 10:
            program.deliver(stamped(raw, number, moment), flags="S" * (kind == PERSONAL), received=moment)
    gnusmail, first = (
        Gnusmail(scratch / "home").add(program),
        Counter(k for n, k in enumerate(truth) if n % 10),
    )
    with gnusmail.running():
        piles, piled = gnusmail.json("tidy"), Counter()
        for pile in piles:
            kinds = Counter(truth[number] for number in numbers_in(pile))
            print(f"  {pile['kind']} {pile['folder']}: {dict(kinds)}")
            piled += kinds if pile["kind"] in ("list", "newsletter", "notification") else Counter()
        print(f"in the bulk piles: {shares(piled, first)}")
        gnusmail("tidy", "accept", *(pile["id"] for pile in piles if pile["folder"]))
        gnusmail("auto", "on", "--when", "arrival")
        later = {stamped(mail[n][0], n, time.time()): truth[n] for n in range(0, len(mail), 10)}
        for raw in later:
            program.deliver(raw)
        gnusmail.client.operations("test").catch_up()
    gnusmail.catch_up()
    moved = Counter(
        (later[kept.raw], folder)
        for folder, messages in program.snapshot().items()
        for kept in messages
        if kept.raw in later and folder != "INBOX"
    )
    print(f"  {dict(moved)}")
    print(
        f"filed on arrival: {shares(Counter(kind for kind, _ in moved.elements()), Counter(later.values()))}"
    )


def shares(part, whole):
    bulk = (part.total() - part[PERSONAL]) / (whole.total() - whole[PERSONAL])
    return f"{bulk:.1%} of bulk mail, and {part[PERSONAL]} of {whole[PERSONAL]} personal messages"


def lay_out_backlog(archive, program):
    """Gives each inbox message's folder by its number, or None for the kind that is kept."""
    entries = load_stream(archive).entries[-2400:]
    sizes = Counter(entry.stored.folder for entry in entries)
    kept = min(sizes, key=lambda folder: abs(sizes[folder] - len(entries) / 10))
    split, shift, truth = len(entries) * 7 // 10, time.time() - DAY - entries[-1].time, {}
    known = {entry.stored.folder for entry in entries[:split]}
    for number, entry in enumerate(entries):
        folder = None if entry.stored.folder == kept else folder_name(entry.stored.folder)
        if number < split or entry.stored.folder in known:
            place, moment = (number < split and folder) or "INBOX", entry.time + shift
            program.deliver(stamped(entry.stored.raw, number, moment), place, "S", moment)
            truth[number] = folder
    return truth, {number for number in truth if number >= split}


def actions_to_empty(gnusmail, truth, backlog):
    """The user takes the first pile, and takes out and files one by one what belongs elsewhere."""
    tidying, actions, remaining = Tidying(gnusmail.home), 0, set(backlog)
    while remaining and (piles := [pile for pile in tidying.piles()[0] if remaining & set(numbers_in(pile))]):
        pile = piles[0]
        places = {id_: truth[number] for id_, number in zip(pile["ids"], numbers_in(pile), strict=True)}
        folder = Counter(places.values()).most_common(1)[0][0] if pile["is_new"] else pile["folder"]
        others = {id_: place for id_, place in places.items() if place != folder}
        actions += 1 + len(others)
        remaining -= set(numbers_in(pile))
        if pile["kind"] == "people":
            break
        if folder:
            tidying.accept([pile["id"]], without=others, folder=folder)
        else:
            others = places
        for place in set(others.values()):
            ids = [id_ for id_ in others if others[id_] == place]
            gnusmail.client.accept(ids, folder=place) if place else gnusmail.client.dismiss(ids)
    return 100 * (actions + len(remaining)) / len(backlog)


def backlog(*roots, scratch):
    found, costs, right, moves = [], [], 0, 0
    for archive in find_archives(roots):
        program = MaildirProgram(scratch / archive.name / "mail")
        truth, waiting = lay_out_backlog(archive, program)
        gnusmail = Gnusmail(scratch / archive.name / "home").add(program)
        with gnusmail.running():
            plan = gnusmail.client.plan_backlog(0.9)[0]["test"]  # what `accept --above` then files
            listed = gnusmail.client.overview().suggestions(backlog=True)
            number_of = {each["id"]: numbers_in({"message_ids": [each["message_id"]]})[0] for each in listed}
            hits = [number_of[id_] for id_, folder in plan.items() if truth[number_of[id_]] == folder]
            found.append(len(waiting.intersection(hits)) / max(1, sum(bool(truth[n]) for n in waiting)))
            right, moves = right + len(hits), moves + len(plan)
            costs.append(actions_to_empty(gnusmail, truth, waiting))
        print(
            f"{archive.name}: {found[-1]:.1%}, {len(hits)} of {len(plan)} right; {costs[-1]:.1f} actions",
            flush=True,
        )
    print(f"finds {fmean(found):.1%}, {right / max(1, moves):.1%} right; {fmean(costs):.1f} actions per 100")


def large_inbox(program):
    fill_folders(program, 100, {topic.title(): topic for topic in TOPICS})
    makers = (
        lambda n: post("growers", n),
        lambda n: newsletter(f"paper{n % 50}", n) if n % 8 == 1 else notification(f"firm{n % 50}", n),
        lambda n: message_about(TOPICS[n % len(TOPICS)], n),
        letter,
    )
    for number in range(LARGE_INBOX):
        program.deliver(makers[number % 4](number), flags="S", received=time.time() - 6 * DAY + number)


def time_tidying(name, gnusmail):
    def cpu():
        """Of the service, on Linux."""
        return sum(map(int, Path(f"/proc/{service.pid}/stat").read_text().split()[13:15])) / os.sysconf(
            "SC_CLK_TCK"
        )

    def timed(what, do):
        wall, before = time.perf_counter(), cpu() + time.process_time()
        result = do()
        used = cpu() + time.process_time() - before
        print(f"{name}, {what}: {time.perf_counter() - wall:.2f} s ({used:.2f} s of CPU)", flush=True)
        return result

    tidying, steps = Tidying(gnusmail.home), []
    accept = partial(tidying.accept, on_progress=lambda *step: steps.append(step))
    with gnusmail.running() as service:
        piles, _ = timed("the first piles", tidying.piles)
        for _ in range(3):
            steps.clear()
            timed(f"filing {len(piles[0]['ids']):,}", partial(accept, [piles[0]["id"]]))
            piles, _ = timed(f"the next piles, after {len(steps)} reports of progress", tidying.piles)
        timed(
            "the command `tidy --json`",
            lambda: gnusmail.start("tidy", "--json", stdout=subprocess.DEVNULL).wait(),
        )


def speed(*, scratch):
    large_inbox(program := MaildirProgram(scratch / "mail"))
    time_tidying("Maildir", Gnusmail(scratch / "maildir").add(program))
    with Dovecot() as server, closing(ImapProgram(server)) as user:
        large_inbox(disk := MaildirProgram(server.maildir(user.user)))
        server.hand_over(disk.root)
        time_tidying("Dovecot", Gnusmail(scratch / "dovecot").add(user))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        benchmark = {"no-folders": no_folders, "backlog": backlog, "speed": speed}[sys.argv[1]]
        benchmark(*map(Path, sys.argv[2:]), scratch=Path(directory))
