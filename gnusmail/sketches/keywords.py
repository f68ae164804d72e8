"""The keywords of each folder and of single messages, from sketches."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.arrays import nest, part
from gnusmail.core.example import Example, field_code
from gnusmail.core.fields import Field
from gnusmail.core.learner import UNFILED, Arrays, Label
from gnusmail.sketches.count_min import CountMin
from gnusmail.sketches.frequencies import DocumentFrequencies
from gnusmail.sketches.stfsidf import Stfsidf

IN_SUBJECT = 2  # what a word of the subject counts in `Field.OWN_WORDS`; any other word counts 1

_MEGABYTE = 1 << 20
_SHORTLIST_LENGTH = 320


class FolderKeywords:
    """Ranks the words of subjects and of what senders wrote themselves, knowing only their hashes."""

    def __init__(self) -> None:
        self._messages = DocumentFrequencies(CountMin.for_memory(_MEGABYTE))
        self._subjects = DocumentFrequencies(CountMin.for_memory(_MEGABYTE // 2))
        # A bound method would make a reference cycle, which delays freeing the sketches.
        term_factor = partial(_term_factor, self._messages, self._subjects)
        self._folders = Stfsidf(3 * _MEGABYTE, _SHORTLIST_LENGTH, term_factor)

    def learn(self, example: Example, label: Label) -> None:
        terms, counts = _words(example)
        if not len(terms):
            return
        self._messages.add(terms)
        self._subjects.add(terms.compress(counts >= IN_SUBJECT))
        if label != UNFILED:
            self._folders.learn(terms, counts, label)

    def unlearn(self, example: Example, label: Label) -> None:
        terms, counts = _words(example)
        if not len(terms):
            return
        self._messages.remove(terms)
        self._subjects.remove(terms.compress(counts >= IN_SUBJECT))
        if label != UNFILED:
            self._folders.unlearn(terms, counts, label)

    def top(self, label: Label, n: int) -> list[tuple[int, float]]:
        """A folder's term codes and weights, best first. A word of just one message's body is left out."""
        shortlist = self._folders.shortlist(label)
        repeated = shortlist.certain_counts >= IN_SUBJECT
        return _best(shortlist.terms, self._folders.weights(label) * repeated, n)

    def of_message(self, example: Example, n: int) -> list[tuple[int, float]]:
        terms, counts = _words(example)
        topicality = _topicality(self._subjects.of(terms), self._messages.of(terms))
        return _best(terms, self._messages.tf_sidf(terms, counts) * topicality, n)

    def dump(self) -> Arrays:
        return nest(
            folders=self._folders.dump(), messages=self._messages.dump(), subjects=self._subjects.dump()
        )

    def restore(self, arrays: Arrays) -> None:
        self._folders.restore(part(arrays, "folders"))
        self._messages.restore(part(arrays, "messages"))
        self._subjects.restore(part(arrays, "subjects"))


def _term_factor(
    messages: DocumentFrequencies, subjects: DocumentFrequencies, terms: NDArray[np.uint32]
) -> NDArray[np.float32]:
    """Lowers the weight of words that many messages have, which a few folders alone cannot show."""
    return np.sqrt(messages.idf(terms)) * _topicality(subjects.of(terms), messages.of(terms))


def _topicality(in_subjects: NDArray[np.float32], in_messages: NDArray[np.float32]) -> NDArray[np.float32]:
    """Favours words that occur in subjects, as topics do and signatures, footers and greetings do not."""
    return np.sqrt(np.minimum((in_subjects + 0.3) / (in_messages + 1), 0.5))


def _words(example: Example) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    chosen = example.fields == field_code(Field.OWN_WORDS)
    return example.terms.compress(chosen), example.counts.compress(chosen)


def _best(terms: NDArray[np.uint32], weights: NDArray[np.floating], n: int) -> list[tuple[int, float]]:
    """The `n` heaviest terms, with their weights scaled so that the first is 1."""
    best = np.argsort(-weights, kind="stable")[: min(n, np.count_nonzero(weights))]
    return [(int(terms[place]), float(weights[place] / weights[best[0]])) for place in best]
