"""A folder's candidate keywords, which are kept because a sketch cannot list what it has counted."""

import numpy as np
from numpy.typing import NDArray

_NO_CEILING = np.float32(np.inf).view(np.uint32)
_CEILING_STEP = 0.1


class Shortlist:
    """A table with a column for each candidate, sorted by term.

    Its rows are the term, its count since it was listed, an estimate of its count before that, and its
    ceiling. The ceiling is a float stored in the bits of an integer, so that one array holds everything.
    """

    def __init__(self, table: NDArray[np.uint32] | None = None) -> None:
        self.table = np.empty((4, 0), np.uint32) if table is None else table

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def terms(self) -> NDArray[np.uint32]:
        return self.table[0, :]

    @property
    def certain_counts(self) -> NDArray[np.uint32]:
        """The counts since each term was listed. Unlike a sketch's estimates, they are never too high."""
        return self.table[1, :]

    @property
    def counts(self) -> NDArray[np.uint32]:
        return self.table[1, :] + self.table[2, :]

    @property
    def ceilings(self) -> NDArray[np.float32]:
        """The most that one occurrence of each term may weigh. It rises whenever the term is met."""
        return self.table[3, :].view(np.float32)

    def add(self, terms: NDArray[np.uint32], amounts: NDArray[np.uint8], earlier: NDArray[np.uint16]) -> None:
        """Counts one message. `earlier` estimates how often each term occurred before it."""
        places, listed = self._find(terms)
        self.certain_counts[places] += amounts[listed]
        self.ceilings[places] += _CEILING_STEP
        # An unlisted term was rare, so a high estimate comes from collisions. Cap it at half the mean.
        credible = int(self.counts.sum()) // (2 * len(self) + 1)
        newcomers = np.full((4, len(terms)), _NO_CEILING)
        newcomers[0], newcomers[1], newcomers[2] = terms, amounts, np.minimum(earlier, credible)
        table = np.concatenate((self.table, newcomers.compress(~listed, axis=1)), axis=1)
        self.table = table.take(table[0].argsort(kind="stable"), axis=1)

    def remove(self, terms: NDArray[np.uint32], amounts: NDArray[np.uint8]) -> None:
        places, listed = self._find(terms)
        self.certain_counts[places] -= np.minimum(amounts[listed], self.certain_counts[places])
        self.table = self.table.compress(self.certain_counts > 0, axis=1)

    def keep(self, places: NDArray[np.intp]) -> None:
        self.table = self.table.take(np.sort(places), axis=1)

    def halve(self) -> None:
        self.table[1:3] >>= 1

    def _find(self, terms: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """The columns of those terms that are listed, and for each term whether it is."""
        places = self.terms.searchsorted(terms)
        listed = self.terms.searchsorted(terms, "right") > places
        return places[listed], listed
