"""The scorer that looks for folder names in a message."""

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.example import Example, field_code
from gnusmail.core.fields import Field
from gnusmail.core.learner import Arrays, Label
from gnusmail.learning.scorers.weighted_terms import Floats, word_codes
from gnusmail.sketches.frequencies import DocumentFrequencies

FIELDS = (Field.SUBJECT, Field.OPENING, Field.BODY, Field.SENDER_NAME, Field.RECEIVER_NAME)

_PROBES = np.array([[field_code(field) << 32] for field in FIELDS])


class FolderNameScorer:
    """Scores each folder by how much of its own name the message holds."""

    def __init__(self) -> None:
        self._adopt(np.empty(0, np.uint32), np.empty(0, np.int64))

    def name(self, label: Label, terms: NDArray[np.uint32]) -> None:
        others = self._labels != label
        self._adopt(
            np.append(self._terms[others], terms), np.append(self._labels[others], [label] * len(terms))
        )

    def terms_of(self, label: Label) -> NDArray[np.uint32]:
        return self._terms.compress(self._labels == label)

    INPUTS = tuple(f"{kind} in {field}" for kind in ("name share", "log name weight") for field in FIELDS)

    def inputs(self, example: Example, frequencies: DocumentFrequencies, classes: int) -> Floats:
        """For each of `FIELDS`, the share of the name that it holds, and the weight of those words."""
        keys = example.fields.astype(np.int64) << 32 | example.terms
        places = keys.searchsorted(self._probes)
        rows, words = (np.append(keys, -1).take(places) == self._probes).nonzero()
        size = len(FIELDS) * classes
        if not len(rows):
            return np.zeros((2 * len(FIELDS), classes), np.float32)
        cells = rows * classes + self._labels.take(words)
        often = 1 + np.log(example.counts.take(places[rows, words]), dtype=np.float32)
        weights = often * frequencies.idf(self._codes.take(words)) * self._distinctness.take(words)
        inputs = (
            np.bincount(cells, self._shares.take(words), size),
            np.log1p(np.bincount(cells, weights, size)),
        )
        return np.array(inputs, np.float32).reshape(-1, classes)

    def dump(self) -> Arrays:
        return {"terms": self._terms, "labels": self._labels}

    def restore(self, arrays: Arrays) -> None:
        self._adopt(arrays["terms"], arrays["labels"])

    def _adopt(self, terms: NDArray[np.uint32], labels: NDArray[np.int64]) -> None:
        self._terms, self._labels = terms, labels.astype(np.int64)
        self._probes, self._codes = _PROBES | terms, word_codes(terms)
        self._shares = 1 / np.bincount(self._labels)[self._labels]
        _, word, folders = np.unique(terms, return_inverse=True, return_counts=True)
        self._distinctness = np.sqrt(self._shares / folders[word])
