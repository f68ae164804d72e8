"""A message as the scorers read it: its fields gathered into a few channels, and its terms weighed."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.example import Example, field_code, run_bounds
from gnusmail.core.fields import Channel, Field
from gnusmail.sketches.frequencies import DocumentFrequencies

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.intp]


GAINS = np.array([0.65, 1, 0.35, 0.45, 0.6, 0.35, 0.6, 0.6, 0.35, 0.6], np.float32)  # by channel
CHANNELS = len(Channel)
HEAVIEST = 128  # terms that the scorers use

_ONE_HOT = np.eye(CHANNELS, dtype=np.float32)
_OFTEN = 1 + np.log(np.maximum(np.arange(256), 1), dtype=np.float32)  # by a term's count
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_SENDER = field_code(Field.SENDER)
_CHANNEL_SHIFT = 40  # a term is sorted as one number: its channel, its code and a byte for its count
_PEOPLE = Channel.PEOPLE.value << _CHANNEL_SHIFT


class TermVector(NamedTuple):
    """A sparse vector: the codes of a message's heaviest terms, and their weights."""

    codes: NDArray[np.uint32]
    joint: Floats


class WeightedTerms(NamedTuple):
    """A message's terms by channel, with their TF-IDF weights."""

    merged: Example  # all terms, with channels in place of fields
    all_codes: NDArray[np.uint32]  # a hash of channel and term, for each of those
    # The rest describes the heaviest terms.
    channels: Indices
    terms: NDArray[np.uint32]
    codes: NDArray[np.uint32]
    weights: Floats  # each channel has length 1
    joint: Floats  # all together have length 1

    @property
    def vector(self) -> TermVector:
        return TermVector(self.codes, self.joint)


class TermTable(NamedTuple):
    """The heaviest terms of a batch of messages: a row for each message, padded with weights of 0."""

    members: Floats  # messages by channels by terms: multiplying by it sums over each channel's terms
    weights: Floats
    joint: Floats

    @classmethod
    def of(cls, batch: Sequence[WeightedTerms]) -> Self:
        is_term = filled([len(weighted.codes) for weighted in batch], HEAVIEST)
        channels = padded([weighted.channels for weighted in batch], is_term)
        members = (channels[:, None] == np.arange(CHANNELS)[:, None]) & is_term[:, None]
        return cls(
            members.astype(np.float32),
            padded([weighted.weights for weighted in batch], is_term),
            padded([weighted.joint for weighted in batch], is_term),
        )


def filled(lengths: Sequence[int], width: int) -> NDArray[np.bool_]:
    """Which cells of a table these rows fill."""
    return np.arange(width) < np.array(lengths)[:, None]


def padded(rows: Sequence[NDArray[Any]], is_filled: NDArray[np.bool_]) -> NDArray[Any]:
    """Rows of different lengths as one table, with 0 in the cells that they do not fill."""
    cells = np.concatenate(rows)
    table = np.zeros((*is_filled.shape, *cells.shape[1:]), cells.dtype)
    table[is_filled] = cells
    return table


def of_candidates(table: NDArray[Any], candidates: Indices) -> NDArray[Any]:
    """From messages by inputs by labels, the columns of each message's own candidates."""
    return table[np.arange(len(table))[:, None], :, candidates].mT


def by_channel(weighted: WeightedTerms) -> Floats:
    """Channels by terms: multiplying by it sums over each channel's terms."""
    return _ONE_HOT.take(weighted.channels, axis=1)


def weigh_terms(example: Example, frequencies: DocumentFrequencies) -> WeightedTerms:
    merged, codes = merge(example)
    channels = merged.fields.astype(np.intp)
    weights = _OFTEN.take(merged.counts) * frequencies.idf(codes) ** 0.75
    weights /= np.sqrt(np.bincount(channels, weights * weights).astype(np.float32)).take(channels)
    joint = weights * GAINS.take(channels)
    heaviest = channels, merged.terms, codes, weights, joint
    if len(joint) > HEAVIEST:
        kept = joint.argpartition(-HEAVIEST)[-HEAVIEST:]
        heaviest = channels[kept], merged.terms[kept], codes[kept], weights[kept], joint[kept]
    joint = heaviest[-1]
    joint /= np.sqrt(joint.dot(joint))
    return WeightedTerms(merged, codes, *heaviest)


def merge(example: Example) -> tuple[Example, NDArray[np.uint32]]:
    """One entry for each term of each channel, and its code. The sender is also one of the people."""
    numbers = example.terms.astype(np.int64) << 8 | example.counts
    senders = numbers[example.fields == _SENDER] | _PEOPLE
    numbers ^= _channel_masks().take(example.fields)
    numbers = np.concatenate([numbers[numbers >= 0], senders])
    numbers.sort()
    keys = numbers >> 8
    starts = run_bounds(keys)[:-1]
    counts = np.minimum(np.add.reduceat(numbers & 255, starts), 255).astype(np.uint8)
    keys = keys[starts]
    merged = Example(
        example.key, example.time, (keys >> 32).astype(np.uint16), keys.astype(np.uint32), counts
    )
    return merged, _codes(keys)


def per_channel(*kinds: str) -> tuple[str, ...]:
    """The names of mixer inputs that come once for each channel."""
    return tuple(f"{kind} in {channel.name.lower()}" for kind in kinds for channel in Channel)


def channels_of(example: Example) -> NDArray[np.int64]:
    return _channel_masks().take(example.fields) >> _CHANNEL_SHIFT


def word_codes(terms: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The codes that these terms have in a body."""
    return _codes(terms.astype(np.int64) | Channel.WORDS.value << 32)


def _codes(keys: NDArray[np.int64]) -> NDArray[np.uint32]:
    return (keys.view(np.uint64) * _SPREAD >> 32).astype(np.uint32)


@cache
def _channel_masks() -> NDArray[np.int64]:
    """By field: its channel, and a salt where two fields may use one word for different things."""
    salts = np.arange(1 << 16) << 8
    masks = Channel.OTHER.value << _CHANNEL_SHIFT | salts
    for field in Field:
        code = field_code(field)
        salt = salts[code] if field.channel is Channel.FORM else 0
        masks[code] = -1 if field.channel is None else field.channel << _CHANNEL_SHIFT | salt
    return masks
