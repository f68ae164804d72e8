"""Term weights from sketched document frequencies: TF-SIDF and SBM25 (Carmona-Cejudo, 2013, chapter 7)."""

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.learner import Arrays
from gnusmail.sketches.count_min import CountMin
from gnusmail.sketches.hashing import Keys

HORIZON = 20_000  # messages; on reaching it every count is halved, so that the sketch never fills up
_MEMORY = 2 << 20


class DocumentFrequencies:
    """A sketch of how many of the recent messages held each term."""

    def __init__(self, sketch: CountMin | None = None) -> None:
        self._sketch = CountMin.for_memory(_MEMORY) if sketch is None else sketch
        self.documents = 0
        self._total_length = 0

    def add(self, terms: Keys) -> None:
        """Counts one message. A term given twice counts once."""
        self._sketch.add(terms)
        self.documents += 1
        self._total_length += len(terms)
        if self.documents >= HORIZON:
            self._sketch.halve()
            self.documents //= 2
            self._total_length //= 2

    def remove(self, terms: Keys) -> None:
        self._sketch.remove(terms)
        self.documents = max(self.documents - 1, 0)
        self._total_length = max(self._total_length - len(terms), 0)

    def of(self, terms: Keys) -> NDArray[np.float32]:
        frequencies: NDArray[np.float32] = np.minimum(
            self._sketch.estimate(terms), np.float32(self.documents)
        )
        return frequencies

    def idf(self, terms: Keys) -> NDArray[np.float32]:
        """The IDF, smoothed so that it is finite for a new term and above zero for one in every message."""
        return np.log((self.documents + 2) / (self.of(terms) + 1))

    def tf_sidf(self, terms: Keys, counts: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Equation 7.9, for the distinct terms of one message and how often each occurs in it."""
        weights: NDArray[np.float32] = counts * self.idf(terms) / max(int(counts.sum()), 1)
        return weights

    def sbm25(self, terms: Keys, counts: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Equation 7.10, which is BM25 with k1 = 3 and b = 0.75. A message's length is its distinct terms."""
        relative_length = len(terms) * self.documents / self._total_length if self._total_length else 1.0
        frequencies = self.of(terms)
        rarity = np.log((self.documents - frequencies + 0.5) / (frequencies + 0.5))
        weights: NDArray[np.float32] = (
            3 * rarity * counts / (counts + np.float32(0.75 + 2.25 * relative_length))
        )
        return weights

    def dump(self) -> Arrays:
        return {**self._sketch.dump(), "totals": np.array([self.documents, self._total_length])}

    def restore(self, arrays: Arrays) -> None:
        self._sketch.restore(arrays)
        self.documents, self._total_length = arrays["totals"].tolist()
