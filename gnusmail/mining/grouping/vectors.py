"""Messages as sparse TF-IDF vectors of their words and their people."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count

import numpy as np

from gnusmail.core import Message
from gnusmail.core.mailing_lists import mailing_list
from gnusmail.core.text import stem_features
from gnusmail.mining.arrays import Floats, Matrix, Numbers

PEOPLE_SHARE = 0.2  # of a similarity; the rest is the words'
SUBJECT_REPEATS = 3

_TEXT_LIMIT = 3000
_DENSE = 30  # a term that more than one message in 30 has is quicker in a dense matrix product


def words_of(message: Message) -> list[str]:
    features = stem_features("text", f"{message.subject} " * SUBJECT_REPEATS + message.body[:_TEXT_LIMIT])
    return [feature.value for feature in features if not feature.value.isdigit()]


def people_of(message: Message) -> list[str]:
    people = [person.address for person in (message.sender, *message.to, *message.cc) if person]
    return [*people, *filter(None, [mailing_list(message).id])]


class Vectors:
    """A sparse TF-IDF matrix with a row for each message. The product of two rows lies between 0 and 1."""

    def __init__(self, words: Iterable[Sequence[Hashable]], people: Iterable[Sequence[Hashable]]) -> None:
        rows, terms, weights, self.size = _weigh(words, 1 - PEOPLE_SHARE)
        more_rows, more_terms, more_weights, _ = _weigh(people, PEOPLE_SHARE)
        self._rows = np.concatenate([rows, more_rows])
        self._terms = np.concatenate([2 * terms, 2 * more_terms + 1])
        self._weights = np.concatenate([weights, more_weights])

    def similarities(self, first: int) -> Matrix:
        """The similarities among the `first` rows, with 0 on the diagonal."""
        entries = np.flatnonzero(self._rows < first)
        entries = entries[np.argsort(self._terms[entries], kind="stable")]
        products = np.zeros((first, first), np.float32)
        common = []
        for of_term in np.split(entries, np.flatnonzero(np.diff(self._terms[entries])) + 1):
            rows, weights = self._rows[of_term], self._weights[of_term].astype(np.float32)
            if len(rows) * _DENSE > first:
                common.append(np.bincount(rows, weights, first).astype(np.float32))
            elif len(rows) > 1:
                products[rows[:, None], rows] += weights[:, None] * weights
        columns = np.reshape(common, (-1, first))
        products += columns.T @ columns
        np.fill_diagonal(products, 0)
        return products

    def similarity_to(self, group: Numbers) -> Floats:
        """Each row's mean similarity to the group's rows, itself aside."""
        member = np.bincount(group, minlength=self.size)
        own = self._weights * member[self._rows]
        others = np.bincount(self._terms, own)[self._terms] - own
        return np.bincount(self._rows, self._weights * others, self.size) / np.maximum(len(group) - member, 1)


def _weigh(documents: Iterable[Sequence[Hashable]], share: float) -> tuple[Numbers, Numbers, Floats, int]:
    """Rows, terms and weights, whose squares sum to `share` or less in each row; and the number of rows."""
    numbers: defaultdict[Hashable, int] = defaultdict(count().__next__)
    sizes: list[int] = []
    found: list[int] = []
    repeats: list[int] = []
    for document in map(Counter, documents):
        sizes.append(len(document))
        found += map(numbers.__getitem__, document)
        repeats += document.values()
    rows, terms = np.repeat(np.arange(len(sizes)), sizes), np.array(found, np.int64)
    frequencies = np.bincount(terms)[terms]
    weights = (1 + np.log(repeats)) * np.log((len(sizes) + 1) / frequencies)
    weights *= np.sqrt(share / np.bincount(rows, weights**2)[rows])
    shared = frequencies > 1
    return rows[shared], terms[shared], weights[shared], len(sizes)
