"""The scorer that looks for folder names in a message."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.example import Example, field_code
from gnusmail.core.fields import Field
from gnusmail.core.learner import Arrays, Label
from gnusmail.learning.lessons import find
from gnusmail.learning.scorers.weighted_terms import Floats, word_codes
from gnusmail.sketches.frequencies import DocumentFrequencies

FIELDS = (Field.SUBJECT, Field.OPENING, Field.BODY, Field.SENDER_NAME, Field.RECEIVER_NAME)

_PROBES = np.array([[field_code(field) << 32] for field in FIELDS], np.uint64)


class FolderNameScorer:
    """Scores each folder by how much of its own name the message holds."""

    def __init__(self) -> None:
        self._adopt(np.empty(0, np.uint32), np.empty(0, np.int64))

    def name(self, label: Label, terms: NDArray[np.uint32]) -> None:
        if np.array_equal(terms, self.terms_of(label)):  # as for every folder of a model that was just loaded
            return
        others = self._labels != label
        self._adopt(
            np.append(self._terms[others], terms), np.append(self._labels[others], [label] * len(terms))
        )

    def terms_of(self, label: Label) -> NDArray[np.uint32]:
        return self._terms.compress(self._labels == label)

    INPUTS = tuple(f"{kind} in {field}" for kind in ("name share", "log name weight") for field in FIELDS)

    def rarities(self, frequencies: DocumentFrequencies) -> Floats:
        """Of the words of all names, for `inputs`."""
        return frequencies.idf(self._codes)

    def inputs(self, examples: Sequence[Example], rarities: Floats, classes: int) -> Floats:
        """For each message and each of `FIELDS`: the share of each name that it holds, and its weight."""
        fields, terms, counts = (
            np.concatenate([getattr(example, name) for example in examples])
            for name in ("fields", "terms", "counts")
        )
        owners = np.arange(len(examples)).repeat([len(example.terms) for example in examples])
        (likely,) = self._may_be_named[terms.astype(np.uint16)].nonzero()
        is_held, probes = find(fields[likely].astype(np.uint64) << 32 | terms[likely], self._probes)
        held = likely[is_held]
        table = np.zeros((len(examples), len(self._probes)), np.uint8)
        table[owners[held], probes[is_held]] = counts[held]
        table = table.take(self._probe_of, axis=1)
        messages, rows, words = table.nonzero()
        cells = (messages * len(FIELDS) + rows) * classes + self._labels[words]
        often = 1 + np.log(table[messages, rows, words], dtype=np.float32)
        weights = often * rarities[messages, words] * self._distinctness[words]
        inputs = np.zeros((2, len(examples), len(FIELDS), classes), np.float32)
        shares, sums = inputs.reshape(2, -1)
        np.add.at(shares, cells, self._shares[words].astype(np.float32))
        np.add.at(sums, cells, weights.astype(np.float32))
        sums[cells] = np.log1p(sums[cells])
        return np.concatenate(inputs, axis=1)

    def dump(self) -> Arrays:
        return {"terms": self._terms, "labels": self._labels}

    def restore(self, arrays: Arrays) -> None:
        self._adopt(arrays["terms"], arrays["labels"])

    def _adopt(self, terms: NDArray[np.uint32], labels: NDArray[np.int64]) -> None:
        self._terms, self._labels = terms, labels.astype(np.int64)
        self._codes = word_codes(terms)
        self._probes, probe_of = np.unique(_PROBES | terms, return_inverse=True)
        self._probe_of = probe_of.reshape(len(FIELDS), len(terms))
        self._may_be_named = np.zeros(1 << 16, bool)  # by a term's last bits, which rule out nearly all
        self._may_be_named[terms.astype(np.uint16)] = True
        self._shares = 1 / np.bincount(self._labels)[self._labels]
        _, word, folders = np.unique(terms, return_inverse=True, return_counts=True)
        self._distinctness = np.sqrt(self._shares / folders[word])
