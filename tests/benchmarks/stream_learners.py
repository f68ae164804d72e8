"""The experiment behind Table 5.3 of Carmona-Cejudo (2013), with the default learner beside it.

python -m tests.benchmarks.stream_learners DATA [LEARNER ...]
"""

import sys
from pathlib import Path
from statistics import fmean

from gnusmail.cli.output import print_table
from gnusmail.lab.comparison import compare
from gnusmail.mail.archives import find_archives
from gnusmail.replay.run import ReplayPlan, replay_archive

LEARNERS = ("ddm:oza-bag:nnge", "oza-bag:nnge", "nnge", "hoeffding-tree", "majority", "default")
TABLE_5_3 = {
    "beck-s": 55.18,
    "farmer-d": 76.41,
    "kaminski-v": 66.62,
    "kitchen-l": 59.47,
    "lokay-m": 78.78,
    "sanders-r": 73.49,
    "williams-w3": 95.5,
}


def main(data, learners):
    archives = find_archives(data / "enron-ten" / name for name in TABLE_5_3)
    grid = [replay_archive(archive, ReplayPlan(learners)) for archive in archives]
    columns = list(zip(*grid, strict=True))
    rows = [
        [name, f"{theirs:.1f}", *(f"{100 * result.accuracy():.1f}" for result in results)]
        for (name, theirs), results in zip(TABLE_5_3.items(), grid, strict=True)
    ]
    means = (f"{100 * fmean(result.accuracy() for result in column):.1f}" for column in columns)
    rows.append(["Mean", f"{fmean(TABLE_5_3.values()):.1f}", *means])
    rows.append(["Drifts", "", *(sum(len(result.drifts) for result in column) for column in columns)])
    rows.append(["CPU seconds", "", *(round(sum(result.seconds for result in column)) for column in columns)])
    print_table(["Top 1 in %", "Thesis", *learners], rows, right=range(1, len(learners) + 2))
    if len(learners) > 1:
        comparison = compare(grid)
        print()
        print_table(*comparison.table())
        print(*comparison.conclusion(), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuple(sys.argv[2:]) or LEARNERS)
