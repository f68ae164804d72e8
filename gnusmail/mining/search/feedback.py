"""Pseudo-relevance feedback: lifts results like the best ones, even if they use few of the query's words."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from zlib import crc32

from gnusmail.core import Message
from gnusmail.core.text import STOP_WORDS, words

SUMMARY_SIZE = 64
FEEDBACK_RESULTS = 10  # the results that the others are compared with
SHARPNESS = 4  # each one's weight is its share of the best score, to this power

_STEM = 6  # a word's first letters stand for its stem, in any language and with no stemmer to load
_TEXT_LIMIT = 4000


def term_summary(message: Message) -> bytes:
    """A message's commonest words, each as 24 bits of hash and 8 of count."""
    found = words(f"{message.subject} {message.subject} {message.body[:_TEXT_LIMIT]}")
    counts = Counter([word[:_STEM] for word in found if word not in STOP_WORDS and not word.isdigit()])
    entries = [
        crc32(stem.encode()) & ~0xFF | min(count, 0xFF) for stem, count in counts.most_common(SUMMARY_SIZE)
    ]
    return array("I", entries).tobytes()


def codes(summary: bytes) -> Iterator[int]:
    return (entry >> 8 for entry in array("I", summary))


def similarities(
    summaries: Sequence[bytes], scores: Sequence[float], idf: Mapping[int, float]
) -> list[float]:
    """For results that come best first, how similar each is to the first few, from 0 to 1."""
    vectors = [_vector(summary, idf) for summary in summaries]
    centroid: defaultdict[int, float] = defaultdict(float)
    for vector, score in zip(vectors[:FEEDBACK_RESULTS], scores, strict=False):
        for code, weight in vector.items():
            centroid[code] += weight * (score / scores[0]) ** SHARPNESS
    similarity = [sum(weight * centroid[code] for code, weight in vector.items()) for vector in vectors]
    highest = max(similarity) or 1
    return [value / highest for value in similarity]


def _vector(summary: bytes, idf: Mapping[int, float]) -> dict[int, float]:
    weights = {entry >> 8: (1 + math.log(entry & 0xFF)) * idf[entry >> 8] for entry in array("I", summary)}
    length = math.hypot(*weights.values()) or 1
    return {code: weight / length for code, weight in weights.items()}
