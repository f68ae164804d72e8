"""STFSIDF: the terms that set each folder apart, in fixed memory (Carmona-Cejudo, 2013, chapter 8)."""

from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gnusmail.core.arrays import nest, part
from gnusmail.core.learner import Arrays, Label
from gnusmail.sketches.bloom import Bloom
from gnusmail.sketches.count_min import ConservativeCountMin
from gnusmail.sketches.frequencies import HORIZON
from gnusmail.sketches.shortlist import Shortlist

_FOLDER_HORIZON = 2_000  # messages, at which a folder's counts are halved so as to follow its topic
_KEPT_SHARE = 0.6  # of a full shortlist, which leaves room for new terms to gather counts
# Added to the number of folders, so that a term that every folder has keeps some weight.
SPARE_FOLDERS = 0.5


class Stfsidf:
    """Weighs a term in a folder by its count there, and by how few folders have it (equation 8.2).

    The sketches are halved every so many messages, so they never fill up. A shortlist ages only with its
    own folder's mail, so a folder that has been quiet for years keeps its terms.
    """

    def __init__(
        self,
        memory: int,
        shortlist_length: int,
        term_factor: Callable[[NDArray[np.uint32]], ArrayLike] = lambda terms: 1,
    ) -> None:
        """The sketches take `memory` bytes. Each term's weight is multiplied by its `term_factor`."""
        self._term_factor = term_factor
        self._pairs = ConservativeCountMin.for_memory(memory * 3 // 8)  # a folder's messages with a term
        self._spread = ConservativeCountMin.for_memory(memory * 3 // 8)  # folders that have a term
        self._counted_pairs = Bloom(memory // 4, functions=2)  # pairs counted in the spread since its halving
        self._shortlist_length = shortlist_length
        self._shortlists: defaultdict[Label, Shortlist] = defaultdict(Shortlist)
        self.sizes: Counter[Label] = Counter()
        self._active: set[Label] = set()  # the folders that had mail since the last halving
        self._earlier_folders = 0
        self._messages = 0

    def learn(self, terms: NDArray[np.uint32], amounts: NDArray[np.uint8], label: Label) -> None:
        """Counts one message's distinct terms."""
        pairs = _paired(terms, label)
        estimates = self._pairs.estimate(pairs)
        # A Bloom filter cannot forget a message that was taken back, but the sketch can.
        new = ~self._counted_pairs.contains(pairs) | (estimates == 0)
        self._spread.add(terms.compress(new))
        self._counted_pairs.add(pairs)
        self._pairs.add(pairs)
        self._active.add(label)
        shortlist = self._shortlists[label]
        shortlist.add(terms, amounts, earlier=estimates * ~new)
        if len(shortlist) > self._shortlist_length:
            best = np.argsort(-self.weights(label), kind="stable")
            shortlist.keep(best[: int(self._shortlist_length * _KEPT_SHARE)])
        self._age(label)

    def unlearn(self, terms: NDArray[np.uint32], amounts: NDArray[np.uint8], label: Label) -> None:
        pairs = _paired(terms, label)
        self._spread.remove(terms.compress(self._pairs.estimate(pairs) == 1))
        self._pairs.remove(pairs)
        self._shortlists[label].remove(terms, amounts)
        self._messages = max(self._messages - 1, 0)
        self.sizes[label] -= 1
        if self.sizes[label] <= 0:
            del self.sizes[label], self._shortlists[label]
            self._active.discard(label)

    def shortlist(self, label: Label) -> Shortlist:
        return self._shortlists.get(label) or Shortlist()

    def weights(self, label: Label) -> NDArray[np.float64]:
        """The weight of each term in the folder's shortlist."""
        shortlist = self.shortlist(label)
        return np.minimum(self._rarity(shortlist.terms), shortlist.ceilings) * shortlist.counts

    def dump(self) -> Arrays:
        tables = [self._shortlists[label].table for label in self.sizes]
        folders = [
            (label, size, label in self._active, len(self._shortlists[label]))
            for label, size in self.sizes.items()
        ]
        return {
            **nest(pairs=self._pairs.dump(), spread=self._spread.dump(), met=self._counted_pairs.dump()),
            "folders": np.array(folders, np.int64),
            "shortlists": np.concatenate([Shortlist().table, *tables], axis=1),
            "totals": np.array([self._earlier_folders, self._messages]),
        }

    def restore(self, arrays: Arrays) -> None:
        self._pairs.restore(part(arrays, "pairs"))
        self._spread.restore(part(arrays, "spread"))
        self._counted_pairs.restore(part(arrays, "met"))
        labels, sizes, active, lengths = arrays["folders"].reshape(-1, 4).T
        tables = np.split(arrays["shortlists"], lengths.cumsum(), axis=1)
        self._shortlists = defaultdict(Shortlist, zip(labels.tolist(), map(Shortlist, tables), strict=False))
        self.sizes = Counter(dict(zip(labels.tolist(), sizes.tolist(), strict=True)))
        self._active = set(labels[active == 1].tolist())
        self._earlier_folders, self._messages = arrays["totals"].tolist()

    def _rarity(self, terms: NDArray[np.uint32]) -> NDArray[np.float64]:
        folders = max(self._earlier_folders + len(self._active), 1)
        spread = self._spread.estimate(terms).astype(np.float64).clip(1, folders)
        rarity: NDArray[np.float64] = np.log((folders + SPARE_FOLDERS) / spread) * self._term_factor(terms)
        return rarity

    def _age(self, label: Label) -> None:
        self.sizes[label] += 1
        if self.sizes[label] >= _FOLDER_HORIZON:
            self.sizes[label] //= 2
            self._shortlists[label].halve()
        self._messages += 1
        if self._messages >= HORIZON:
            self._halve()

    def _halve(self) -> None:
        # A term that was once common must not pass for rare because it has been forgotten.
        for shortlist in self._shortlists.values():
            np.minimum(shortlist.ceilings, self._rarity(shortlist.terms), out=shortlist.ceilings)
        self._messages //= 2
        self._pairs.halve()
        # A folder that gets more mail is counted anew, both in each term's spread and among the folders.
        self._spread.halve()
        self._earlier_folders = (self._earlier_folders + len(self._active)) // 2
        self._counted_pairs.clear()
        self._active.clear()


def _paired(terms: NDArray[np.uint32], label: Label) -> NDArray[np.uint64]:
    return np.bitwise_or(terms, np.uint64(label << 32))
