"""The default learner's accuracy, calibration and automatic filing, and what each scorer adds.

python -m tests.benchmarks.learner_accuracy DATA [suggestions|filing|habits|ablations ...]
"""

import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from gnusmail.cli.output import print_table
from gnusmail.lab.fitting.optimiser import chances_of, descend
from gnusmail.lab.fitting.streams import TrainingStream, by_day, in_turn, read_mailboxes
from gnusmail.lab.fitting.training_rows import stack, where_rows
from gnusmail.learning.scorers.folder_scorers import SCORER_INPUTS
from gnusmail.mail.archives import find_archives
from gnusmail.replay.results import summary
from gnusmail.replay.run import ReplayPlan, replay_all
from gnusmail.replay.simulation import HABITS


def replayed(data, **plan):
    return list(replay_all(find_archives([data / "enron-ten"]), ReplayPlan(**plan)))


def report(title, results):
    pooled = replace(results[0], outcomes=[outcome for result in results for outcome in result.outcomes])
    top1, top3 = (fmean(result.accuracy(top) for result in results) for top in (1, 3))
    worst = max(result.calibration_error() for result in results)
    print(f"{title}: top-1 {top1:.2%}, top-3 {top3:.2%}")
    print(f"calibration error {pooled.calibration_error():.4f}, and {worst:.4f} in the worst mailbox")
    print(*(f"{result.mailbox} {result.accuracy():.1%}" for result in results), sep=", ", flush=True)


def suggestions(data):
    report("Labels at once", replayed(data))
    report("Labels the next day", replayed(data, delay="day"))


def report_filing(title, results):
    mean = summary(results, auto=True)["mean"]
    worst = min(result.moved_right / result.moved for result in results if result.moved >= 100)
    print(
        f"{title}: coverage {mean['coverage']:.1%}, precision {mean['precision']:.2%}, "
        f"worst mailbox {worst:.1%}, kept mail moved {mean['unfiled_moved']:.2%}",
        flush=True,
    )


def filing(data):
    for asked in (0.95, 0.98):
        report_filing(f"At {asked}", replayed(data, delay="day", with_unfiled=True, precision=asked))


def habits(data):
    for habit in HABITS:
        report_filing(habit, replayed(data, delay="day", precision=0.95, habit=habit, keeps_one_folder=True))


def ablations(data):
    """Across the people of enron-tuning: a mixer fitted on one half of them is tried on the other."""
    filed = read_mailboxes(data / "enron-tuning", with_unfiled=False)
    asked = [
        [list(where_rows([TrainingStream(names, turn(lessons))])) for turn in (in_turn, by_day)]
        for names, lessons in filed
    ]
    halves = [
        stack(one for person in asked[half::2] for stream in person for one in stream) for half in (0, 1)
    ]
    people = [stack(at_once) for at_once, _ in asked]
    columns = np.array([scorer for scorer, names in SCORER_INPUTS.items() for _ in names])

    def blocks(rows_asked, wanted):
        candidates, neighbours, assignment = rows_asked.mixer_input
        mixer_input = candidates * np.isin(columns, wanted), neighbours, assignment * ("neighbours" in wanted)
        return rows_asked._replace(mixer_input=rows_asked.mixer_input._make(mixer_input))

    def scores(wanted):
        mixers = [descend(blocks(half, wanted), steps=600) for half in halves]
        for person, (rows_asked, (_, lessons)) in enumerate(zip(people, filed, strict=True)):
            chances = chances_of(mixers[1 - person % 2], blocks(rows_asked, wanted))
            right = chances[:, :-1].argmax(axis=1) == rows_asked.answers.argmax(axis=1)
            yield (
                100 * right.sum() / len(lessons),
                -np.log((chances * rows_asked.answers).sum(axis=1) + 1e-6).mean(),
            )

    every = [*SCORER_INPUTS, "neighbours"]
    trials = {"all": every, "bayes alone": ["bayes"]} | {f"no {one}": [*set(every) - {one}] for one in every}
    rows = [
        [name, *(f"{mean:.3f}" for mean in np.mean(list(scores(wanted)), axis=0))]
        for name, wanted in trials.items()
    ]
    print_table(["Scorers", "Top-1 in %", "Log loss"], rows, right=[1, 2])


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (suggestions, filing, habits, ablations)}
    for name in sys.argv[2:] or measures:
        measures[name](Path(sys.argv[1]))
