"""Smoothing for the leaves of river's Hoeffding trees. Importing it needs river."""

from collections import Counter

from river.tree.splitter.nominal_splitter_classif import NominalSplitterClassif

from gnusmail.core.learner import Label


class SmoothedSplitter(NominalSplitterClassif):  # type: ignore[misc]
    """A splitter with smoothed counts. river's skips a value that a folder never had, and so favours it."""

    def __init__(self) -> None:
        super().__init__()
        self._totals: Counter[Label] = Counter()

    def update(self, term: int, label: Label, weight: int) -> None:
        super().update(term, label, weight)
        self._totals[label] += weight

    def cond_proba(self, term: int, label: Label) -> float:
        count: float = self._att_dist_per_class[label].get(term, 0)
        return (count + 1 / (len(self._att_values) + 1)) / (self._totals[label] + 1)
