"""Sets several learners' results on the same mailboxes against each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from gnusmail.core.errors import MissingExtraError
from gnusmail.lab.significance import finner, friedman, mcnemar_p, running_mcnemar, wilcoxon_p
from gnusmail.replay.measures import hits
from gnusmail.replay.results import Grid, ReplayResult


@dataclass(frozen=True)
class LearnerRank:
    """A learner's rank, and its tests against the best. All but McNemar's need several mailboxes."""

    learner: str
    top1: float
    mean_rank: float | None = None
    mcnemar_p: float | None = None  # over all messages
    wilcoxon_p: float | None = None
    finner_p: float | None = None  # of the difference in mean ranks


@dataclass(frozen=True)
class Comparison:
    """Several learners in order of accuracy, with the tests of their differences."""

    standings: list[LearnerRank]  # the best first
    friedman_p: float | None = None  # by Iman and Davenport's statistic
    note: str | None = None  # why tests are missing

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Headings and rows for people, without the columns that are empty."""
        columns = {
            "Learner": [one.learner for one in self.standings],
            "Top 1": [f"{one.top1:.1%}" for one in self.standings],
            "Mean rank": [f"{one.mean_rank:.2f}" if one.mean_rank else "" for one in self.standings],
            "McNemar p": [_shown(one.mcnemar_p) for one in self.standings],
            "Wilcoxon p": [_shown(one.wilcoxon_p) for one in self.standings],
            "Finner p": [_shown(one.finner_p) for one in self.standings],
        }
        filled = {heading: cells for heading, cells in columns.items() if any(cells)}
        return list(filled), [list(row) for row in zip(*filled.values(), strict=True)]

    def conclusion(self) -> list[str]:
        lines = [
            f"Each p sets a learner against {self.standings[0].learner}; under 0.05 is unlikely by chance."
        ]
        if self.friedman_p is not None:
            lines.append(
                f"Friedman's test of all together (Iman-Davenport) gives p: {_shown(self.friedman_p)}"
            )
        return lines + (self.note or "").splitlines()


def compare(grid: Grid) -> Comparison:
    columns = sorted(zip(*grid, strict=True), key=_mean_accuracy, reverse=True)
    best, *rivals = (np.concatenate([hits(result.filed) for result in column]) for column in columns)
    p_values = [None, *(mcnemar_p(running_mcnemar(best, rival)[-1]) for rival in rivals)]
    standings = [
        LearnerRank(column[0].learner, _mean_accuracy(column), mcnemar_p=p)
        for column, p in zip(columns, p_values, strict=True)
    ]
    if len(grid) == 1:
        return Comparison(standings)
    try:
        return _across_mailboxes(standings, [[result.accuracy() for result in column] for column in columns])
    except MissingExtraError as error:
        return Comparison(standings, note=str(error))


def _across_mailboxes(standings: list[LearnerRank], accuracies: list[list[float]]) -> Comparison:
    test = friedman(np.transpose(accuracies))
    ranked = [replace(one, mean_rank=rank) for one, rank in zip(standings, test.ranks, strict=True)]
    rivals = range(1, len(ranked))
    for rival, p in zip(rivals, finner([test.p_between(0, rival) for rival in rivals]), strict=True):
        ranked[rival] = replace(
            ranked[rival], wilcoxon_p=wilcoxon_p(accuracies[0], accuracies[rival]), finner_p=p
        )
    return Comparison(ranked, test.p)


def _mean_accuracy(column: Sequence[ReplayResult]) -> float:
    return fmean(result.accuracy() for result in column)


def _shown(p: float | None) -> str:
    if p is None:
        return ""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
