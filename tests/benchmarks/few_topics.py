"""The chances that the real service shows to someone who starts with no folders and files a few topics.

python -m tests.benchmarks.few_topics MAILBOXES..., such as DATA/enron-tuning
"""

import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest import mock

from gnusmail.core.learner import UNFILED
from gnusmail.mail.archives import find_archives
from gnusmail.replay.simulation import Habit
from gnusmail.replay.stream import load_stream
from tests.support.product import message_id
from tests.support.reliance import RelyingUser

BACKLOG, ARRIVALS = 100, 150
HABIT = Habit(files=0.7, corrects=1)


def trial(stream, topics, scratch):
    """Counts the right and the wrong, of the automatic moves and of the suggestions that wait at the end."""
    entries = stream.entries[-BACKLOG - ARRIVALS :]
    filed = dict(Counter(entry.label for entry in entries[BACKLOG:]).most_common(topics))
    labels = [entry.label if entry.label in filed else UNFILED for entry in entries]
    entries = [
        entry._replace(label=labels[key] if key >= BACKLOG else UNFILED) for key, entry in enumerate(entries)
    ]
    user = RelyingUser(replace(stream, entries=entries), scratch, HABIT)
    moves = user.live(BACKLOG, len(entries), "--when", "arrival")
    counts = Counter(
        ("moved", move == label) for move, label in zip(moves, labels[BACKLOG:], strict=True) if move
    )
    with mock.patch.object(time, "time", return_value=user.now):
        waiting = user.gnusmail.client.overview().suggestions(backlog=True)
    label_of = {message_id(e.stored.raw): label for e, label in zip(entries, labels, strict=True)}
    for each in waiting:
        label = label_of[each["message_id"]]
        counts["belongs"] += label != UNFILED
        for folder in each["folders"][:1]:
            is_right = folder["name"] == user.names[label]
            counts.update((least, is_right) for least in (0.9, 0.7) if folder["probability"] >= least)
    return counts


def report(title, counts):
    shares = (
        f"{kind}: {counts[kind, True]} of {counts[kind, True] + counts[kind, False]}"
        for kind in (0.9, 0.7, "moved")
    )
    print(f"{title}: {counts['belongs']} waiting belong in a folder. Right at", ", ".join(shares), flush=True)


def main(*roots):
    total = Counter()
    for place, archive in enumerate(find_archives(roots)):
        with tempfile.TemporaryDirectory() as scratch:
            counts = trial(load_stream(archive), 1 + place % 3, Path(scratch))
        report(archive.name, counts)
        total += counts
    report("all", total)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
