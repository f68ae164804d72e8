"""A message as learners see it, and as it is stored: hashes, with no text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import mmh3
import numpy as np
from numpy.typing import NDArray

PLACE_SHIFT = 48  # bits that a field and a term take together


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
        return cls.counting_all([(key, time)], features)[0]

    @classmethod
    def counting_all(cls, messages: Sequence[tuple[int, float]], features: NDArray[np.int64]) -> list[Self]:
        """Takes each message's key and time. A feature also holds its message's place, at `PLACE_SHIFT`."""
        features = np.sort(features)
        bounds = run_bounds(features)
        codes, counts = features[bounds[:-1]], np.minimum(bounds[1:] - bounds[:-1], 255).astype(np.uint8)
        fields, terms = (codes >> 32).astype(np.uint16), codes.astype(np.uint32)
        ends = codes.searchsorted(np.arange(len(messages) + 1) << PLACE_SHIFT).tolist()
        return [
            cls(key, time, fields[start:stop], terms[start:stop], counts[start:stop])
            for (key, time), (start, stop) in zip(messages, pairwise(ends), strict=True)
        ]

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
