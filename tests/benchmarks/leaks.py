"""Checks on real mail that a replay reads the right messages, and that nothing gives the folder away.

python -m tests.benchmarks.leaks DATA, where DATA holds enron-ten.
"""

import random
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from gnusmail.engine.model.learners import make_learner
from gnusmail.mail.archives import find_archives
from gnusmail.replay.run import ReplayPlan, replay_stream
from gnusmail.replay.stream import load_stream

# Messages and folders, counted apart from this code.
EXPECTED = {
    "beck-s": (1971, 101),
    "farmer-d": (3672, 25),
    "germany-c": (1470, 46),
    "kaminski-v": (4477, 41),
    "kitchen-l": (4022, 48),
    "lokay-m": (2493, 11),
    "rogers-b": (1395, 14),
    "sanders-r": (1203, 31),
    "shapiro-r": (1970, 75),
    "williams-w3": (2769, 18),
}


def outcomes_of(stream):
    return [outcome for outcome, *_ in replay_stream(stream, make_learner(), ReplayPlan())]


def accuracy(outcomes):
    return fmean(outcome.label in dict(outcome.prediction.ranking[:1]) for outcome in outcomes)


def main(data):
    archives = {archive.name: archive for archive in find_archives([data / "enron-ten"])}
    streams = map(load_stream, archives.values())
    counts = {stream.name: (len(stream.entries), len(stream.folders)) for stream in streams}
    assert counts == EXPECTED, counts
    print("The counts of all ten mailboxes are as expected.")

    stream = load_stream(archives["sanders-r"], min_folder_size=1)
    whole, half = outcomes_of(stream), stream.entries[: len(stream.entries) // 2]
    folders = {entry.label: stream.folders[entry.label] for entry in half}
    assert outcomes_of(replace(stream, entries=half, folders=folders)) == whole[: len(half)]
    print(f"sanders-r: cutting off the end changes none of the first {len(half)} predictions.")

    labels = random.Random(0).sample([entry.label for entry in stream.entries], len(stream.entries))
    entries = [entry._replace(label=label) for entry, label in zip(stream.entries, labels, strict=True)]
    shuffled = accuracy(outcomes_of(replace(stream, entries=entries)))
    chance = max(Counter(labels).values()) / len(labels)  # always naming the largest folder
    print(f"sanders-r: {accuracy(whole):.1%} as filed, {shuffled:.1%} shuffled, {chance:.1%} by chance.")
    assert shuffled <= chance + 0.01


if __name__ == "__main__":
    main(Path(sys.argv[1]))
