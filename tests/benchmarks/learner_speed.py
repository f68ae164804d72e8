"""The whole `replay` beside the pipelines that one would otherwise write, each as a process of its own.

python -m tests.benchmarks.learner_speed DATA [GNUSMAIL...], after `pip install river vowpalwabbit`.
Each GNUSMAIL is the command of another install. A pipeline whose library is missing is named and left out.
"""

import email
import email.utils
import json
import re
import resource
import subprocess
import sys
import time
from collections import Counter
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

from gnusmail.core.snowball import stemmer
from gnusmail.mail.archives import find_archives

WORD = re.compile(r"[a-z0-9]{2,}")
ADDRESS = re.compile(r"[\w.'-]+@[\w.-]+")
REPLY = re.compile(r"^(?:\s*(?:re|fwd?):)+")


def peer_stream(archive, stem):
    """Five fields of each filed message, parsed by `email`, in order of date."""
    filed = list(archive.mail(with_unfiled=False))
    sizes = Counter(stored.folder for stored in filed)
    stream = []
    for stored in filed:
        if sizes[stored.folder] >= 3:
            message = email.message_from_bytes(stored.raw)
            subject = REPLY.sub("", str(message.get("Subject", "")).lower()).strip()
            body = (message.get_payload(decode=True) or b"").decode("latin-1")[:4000].lower()
            sender, *receivers = (
                ADDRESS.findall(str(message.get(name, ""))) for name in ("From", "To", "Cc")
            )
            fields = {
                "body": [*map(stem, WORD.findall(body))],
                "subject": [*map(stem, WORD.findall(subject))],
                "from": sender + [address.partition("@")[2] for address in sender],
                "people": sum(receivers, sender),
                "thread": ["_".join(WORD.findall(subject))],
            }
            date = email.utils.parsedate_tz(message["Date"])
            stream.append((email.utils.mktime_tz(date) if date else 0, stored.sha1(), fields, stored.folder))
    return [(fields, folder) for *_, fields, folder in sorted(stream, key=lambda entry: entry[:2])]


def river_hits(stream):
    from river.naive_bayes import MultinomialNB

    model = MultinomialNB(alpha=0.01)
    for fields, folder in stream:
        features = Counter(f"{field} {term}" for field, terms in fields.items() for term in terms)
        yield model.predict_one(features) == folder
        model.learn_one(features, folder)


def vowpal_wabbit_hits(stream):
    from vowpalwabbit import Workspace

    labels = {folder: label for label, folder in enumerate(dict.fromkeys(folder for _, folder in stream), 1)}
    model = Workspace(f"--oaa {len(labels)} -b 24 --loss_function hinge --adaptive --invariant --quiet")
    known = set()
    for fields, folder in stream:
        spaces = {field: dict.fromkeys(terms) for field, terms in fields.items() if terms}
        line = " ".join(
            f"|{field}:{len(terms) ** -0.5:.3f} {' '.join(terms)}" for field, terms in spaces.items()
        )
        yield model.predict(line) == labels[folder] and folder in known
        model.learn(f"{labels[folder]} {line}")
        known.add(folder)


PEERS = {"vowpalwabbit": vowpal_wabbit_hits, "river": river_hits}


def run_peer(mailboxes, name):
    stem = cache(stemmer("english"))
    top1 = fmean(fmean(PEERS[name](peer_stream(archive, stem))) for archive in find_archives([mailboxes]))
    print(json.dumps({"mean": {"top1": top1}}))


def timed(name, *command):
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    top1 = json.loads(subprocess.check_output(command))["mean"]["top1"]
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(
        f"{name:14} top-1 {top1:.1%}  {wall:5.1f} s on the clock  {processor:5.1f} s of processor", flush=True
    )


def main(data, others):
    timed("gnusmail", Path(sys.executable).with_name("gnusmail"), "replay", data / "enron-ten", "--json")
    for command in others:
        timed(command, command, "replay", data / "enron-ten", "--json")
    for name in PEERS:
        if find_spec(name):
            timed(name, sys.executable, "-m", __spec__.name, data, name)
        else:
            print(f"{name} is not installed")


if __name__ == "__main__":
    data, *others = sys.argv[1:]
    if others and others[0] in PEERS:
        run_peer(Path(data) / "enron-ten", others[0])
    else:
        main(Path(data), others)
