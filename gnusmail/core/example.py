"""A message as learners see it, and as it is stored: hashes, with no text."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import mmh3
import numpy as np
from numpy.typing import NDArray


@lru_cache(maxsize=1024)
def field_code(field: str) -> int:
    return mmh3.hash(field, signed=False) & 0xFFFF


def term_code(value: str) -> int:
    """The same in every field, so that a word can be followed from a folder's name to a subject."""
    return mmh3.hash(value.encode(errors="replace"), signed=False)


def run_bounds(ordered: NDArray[np.int64]) -> NDArray[np.intp]:
    """Where each run of equal numbers starts, and the last one ends. `np.unique` takes twice as long."""
    is_bound = np.empty(len(ordered) + 1, bool)
    is_bound[0] = is_bound[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=is_bound[1:-1])
    return is_bound.nonzero()[0]


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """A message's hashed features: one entry for each distinct one, sorted by field and then by term."""

    key: int  # tells this message from the mailbox's others, so that it can be unlearned
    time: float  # seconds since 1970
    fields: NDArray[np.uint16]
    terms: NDArray[np.uint32]
    counts: NDArray[np.uint8]

    @classmethod
    def counting(cls, key: int, time: float, features: NDArray[np.int64]) -> Self:
        """Each feature is one number: its field's code, shifted left by 32, with its term's."""
        features = np.sort(features)
        bounds = run_bounds(features)
        codes, counts = features[bounds[:-1]], bounds[1:] - bounds[:-1]
        fields, terms = (codes >> 32).astype(np.uint16), codes.astype(np.uint32)
        return cls(key, time, fields, terms, np.minimum(counts, 255).astype(np.uint8))

    def terms_of(self, field: str) -> NDArray[np.uint32]:
        return self.terms.compress(self.fields == field_code(field))

    def pack(self) -> bytes:
        return (
            self.terms.astype("<u4").tobytes() + self.fields.astype("<u2").tobytes() + self.counts.tobytes()
        )

    @classmethod
    def unpack(cls, key: int, time: float, packed: bytes) -> Self:
        length = len(packed) // 7
        return cls(
            key,
            time,
            fields=np.frombuffer(packed, "<u2", length, offset=4 * length),
            terms=np.frombuffer(packed, "<u4", length),
            counts=np.frombuffer(packed, np.uint8, length, offset=6 * length),
        )
