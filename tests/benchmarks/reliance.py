"""Five weeks of one mailbox through the real service for each habit, beside `replay` on the same mail.

python -m tests.benchmarks.reliance DATA/enron-ten/MAILBOX [WEEKS [HABIT ...]]

The service runs once with `--when arrival`, as `replay` does, and once with its default settings.
"""

import sys
import tempfile
from pathlib import Path

from gnusmail.core.learner import UNFILED
from gnusmail.engine.model.learners import make_learner
from gnusmail.mail.archives import find_archives
from gnusmail.replay.run import ReplayPlan, replay_stream
from gnusmail.replay.simulation import HABITS
from gnusmail.replay.stream import load_stream
from tests.support.product import DAY
from tests.support.reliance import RelyingUser


def figures(moves, labels):
    right = sum(move == label for move, label in zip(moves, labels, strict=True))
    made, filed = sum(move is not None for move in moves), sum(label != UNFILED for label in labels)
    return f"{right} of {made}, {right / filed:.1%}"


def main(mailbox, weeks="5", *habits):
    (archive,) = find_archives([Path(mailbox)])
    stream = load_stream(archive).keeping_one_folder()
    start = len(stream.entries) // 2
    stop = sum(entry.time < stream.entries[start].time + int(weeks) * 7 * DAY for entry in stream.entries)
    labels = [entry.label for entry in stream.entries[start:stop]]
    print(f"{stop - start} messages. Each figure is right moves of all moves, and coverage.")
    print("| habit | replay | service, on arrival | same decision | service, by default |")
    for habit in habits or HABITS:
        plan = ReplayPlan(delay="day", precision=0.95, habit=habit, keeps_one_folder=True)
        replayed = [move for _, move in replay_stream(stream, make_learner(), plan)][: stop - start]
        runs = []
        for flags in (("--when", "arrival"), ()):
            with tempfile.TemporaryDirectory() as scratch:
                runs.append(RelyingUser(stream, Path(scratch), HABITS[habit]).live(start, stop, *flags))
        same = sum(one == other for one, other in zip(replayed, runs[0], strict=True)) / len(labels)
        cells = figures(replayed, labels), figures(runs[0], labels), f"{same:.1%}", figures(runs[1], labels)
        print(f"| {habit} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
