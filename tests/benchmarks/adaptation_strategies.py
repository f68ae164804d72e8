"""ABC-DynF's strategies and feature schedules, beside Tables 6.7 and 6.9 of Carmona-Cejudo (2013).

python -m tests.benchmarks.adaptation_strategies DATA
"""

import sys
from pathlib import Path
from statistics import fmean

from gnusmail.cli.output import print_table
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.prequential import prequential
from gnusmail.lab.significance import friedman
from gnusmail.learning.abc_dynf import BATCH, AbcDynF, Schedule, Settings, adapt00, adapt01, adapt10, adapt11
from gnusmail.mail.archives import find_archives
from gnusmail.replay.stream import load_stream

STRATEGIES = {"Adapt00": adapt00, "Adapt10": adapt10, "Adapt01": adapt01, "Adapt11": adapt11}
VARIANTS = {
    "When stalled": lambda: AbcDynF(Settings(schedule=Schedule.WHEN_STALLED)),
    "When rebuilt": lambda: AbcDynF(Settings(schedule=Schedule.WHEN_REBUILT)),
    "No Iterative Bayes": lambda: AbcDynF(Settings(iterations=0)),
}
TABLE_6_7 = {
    "beck-s": (55.68, 52.18, 52.04, 49.32),
    "farmer-d": (54.6, 54.333, 53.973, 52.773),
    "germany-c": (43.091, 39.182, 41.727, 38.545),
    "kaminski-v": (52.763, 49.195, 47.763, 43.186),
    "kitchen-l": (71.333, 62.024, 71.333, 62.024),
    "lokay-m": (51.947, 48.187, 51.92, 48.187),
    "rogers-b": (44.831, 43.477, 44.769, 43.446),
    "sanders-r": (60.057, 52.343, 51.029, 42.971),
    "shapiro-r": (65.138, 60.966, 64.828, 59.897),
    "williams-w3": (14.852, 13.148, 14.852, 13.148),
}


def error(learner, lessons):
    run = prequential(learner, lessons, delay=BATCH)
    return 100 * fmean(label not in dict(prediction.ranking[:1]) for _, label, prediction in run)


def beside(ours, theirs, digits=1):
    return [f"{one:.{digits}f} ({other:.{digits}f})" for one, other in zip(ours, theirs, strict=True)]


def means(rows):
    return [fmean(column) for column in zip(*rows, strict=True)]


def main(data):
    extractor = FeatureExtractor()
    strategies, variants = {}, []
    for archive in find_archives([data / "enron-ten"]):
        lessons = list(load_stream(archive, min_folder_size=10).lessons(extractor))
        strategies[archive.name] = [error(make(), lessons) for make in STRATEGIES.values()]
        variants.append([error(make(), lessons) for make in VARIANTS.values()])

    tests = [friedman([[-one for one in row] for row in table.values()]) for table in (strategies, TABLE_6_7)]
    rows = [[name, *beside(errors, TABLE_6_7[name])] for name, errors in strategies.items()]
    rows.append(["Mean", *beside(means(strategies.values()), means(TABLE_6_7.values()))])
    rows.append(["Mean rank", *beside(tests[0].ranks, tests[1].ranks, digits=2)])
    print("Error in %, with the thesis's in brackets")
    print_table(["Mailbox", *STRATEGIES], rows, right=range(1, 5))
    print(f"Friedman with Iman-Davenport: p = {tests[0].p:.2g} ({tests[1].p:.2g})\n")
    print_table(
        ["Variant of Adapt11", "Mean error"],
        zip(VARIANTS, (f"{m:.1f}" for m in means(variants)), strict=True),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
