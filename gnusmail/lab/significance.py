"""Whether learners differ by more than chance: on one stream, and across mailboxes (Demšar 2006)."""

import math
from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gnusmail.core.errors import MissingExtraError
from gnusmail.replay.measures import Curve, Hits, faded_sums

MCNEMAR_LIMIT = 6.635  # chi-squared with one degree of freedom, at 99%


def running_mcnemar(first: Hits, second: Hits, fading: float = 1) -> Curve:
    """McNemar's statistic after each message, positive while the first learner is ahead."""
    only_first, only_second = faded_sums(first & ~second, fading), faded_sums(second & ~first, fading)
    lead, disagreements = only_first - only_second, only_first + only_second
    statistic = np.zeros(len(first))
    np.divide(lead * abs(lead), disagreements, out=statistic, where=disagreements > 0)
    return statistic


def mcnemar_p(statistic: float) -> float:
    return _two_sided_p(math.sqrt(abs(statistic)))


class Friedman(NamedTuple):
    """The result of Friedman's test on the learners' ranks across mailboxes."""

    ranks: list[float]  # each learner's mean; 1 is the best
    mailboxes: int
    p: float  # by Iman and Davenport's statistic

    def p_between(self, one: int, other: int) -> float:
        """The p-value of the difference between two learners' mean ranks, before any correction."""
        learners = len(self.ranks)
        error = math.sqrt(learners * (learners + 1) / (6 * self.mailboxes))
        return _two_sided_p((self.ranks[one] - self.ranks[other]) / error)


def friedman(scores: ArrayLike) -> Friedman:
    """Friedman's test on scores with a row for each mailbox and a column for each learner.

    Higher is better, and it needs two of each. scipy's own test refuses two learners, and corrects for
    ties, which Demšar and the thesis do not.
    """
    ranks = _stats().rankdata(-np.array(scores), axis=1)
    mailboxes, learners = ranks.shape
    means = ranks.mean(axis=0)
    chi_squared = float(12 * mailboxes / (learners * (learners + 1)) * np.square(means - means.mean()).sum())
    if math.isclose(chi_squared, mailboxes * (learners - 1)):
        # Iman and Davenport's statistic has no value here, but the chance of such unanimity has.
        unanimity = math.exp((1 - mailboxes) * math.lgamma(learners + 1))
        return Friedman(means.tolist(), mailboxes, unanimity)
    statistic = (mailboxes - 1) * chi_squared / (mailboxes * (learners - 1) - chi_squared)
    p = float(_stats().f.sf(statistic, learners - 1, (learners - 1) * (mailboxes - 1)))
    return Friedman(means.tolist(), mailboxes, p)


def wilcoxon_p(first: Sequence[float], second: Sequence[float]) -> float:
    """The two-sided signed-rank test. Ties are split between the learners, as Demšar advises."""
    # Rounding lets equal differences tie.
    differences = np.subtract(first, second).round(12)
    return float(_stats().wilcoxon(differences, zero_method="zsplit").pvalue) if differences.any() else 1.0


def finner(p_values: Sequence[float]) -> list[float]:
    """Finner's step-down correction for testing several hypotheses, in the order given."""
    order = np.argsort(p_values)
    exponents = len(order) / np.arange(1, len(order) + 1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(1 - (1 - np.array(p_values)[order]) ** exponents)
    return [float(p) for p in adjusted]


def _two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def _stats() -> ModuleType:
    try:
        from scipy import stats
    except ImportError:
        raise MissingExtraError("Comparing learners across mailboxes", "lab") from None
    module: ModuleType = stats
    return module
