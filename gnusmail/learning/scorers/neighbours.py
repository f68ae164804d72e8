"""Nearest neighbours and term votes: where earlier mail went that shares terms with this message."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.dates import HOUR
from gnusmail.learning.scorers.lesson_index import DEPTH, LessonIndex, TermMatches
from gnusmail.learning.scorers.weighted_terms import (
    CHANNELS,
    GAINS,
    HEAVIEST,
    Floats,
    Indices,
    TermTable,
    WeightedTerms,
    filled,
    padded,
    per_channel,
)

NEIGHBOURS = 24

_SHARES = GAINS**2 / 2.5  # a message has few of the channels, and its similarity to itself is then about 1
_VOTES = 0.85 ** np.arange(DEPTH)  # of a term's latest lesson, the one before, and so on
_ABSTAINING = 0.7  # votes, so that a term met once is not unanimous
_COUNTING = np.arange(HEAVIEST * DEPTH)
_ROW_STARTS = np.array(range(CHANNELS, (NEIGHBOURS + 1) * CHANNELS, CHANNELS), np.uint8)


class Neighbours(NamedTuple):
    """The earlier lessons that are most similar to each message of a batch, padded to `NEIGHBOURS`."""

    present: NDArray[np.bool_]
    places: Indices  # into the lesson index
    similarity: Floats
    inputs: Floats  # messages by `SIMILARITY_INPUTS` by neighbours


SIMILARITY_INPUTS = (
    *per_channel("cosine"),
    "similarity",
    "relative similarity",
    "log similarity",
    "log lessons since",
    "log hours since",
)


def nearest(
    index: LessonIndex, lengths: Indices, batch: Sequence[WeightedTerms], matches: Sequence[TermMatches]
) -> Neighbours:
    """The most similar lessons, with their cosine in each channel and their age.

    `lengths` are those that the index had when each message's matches were found.
    """
    found = list(map(_most_similar, batch, matches))
    present = filled([len(places) for places, _ in found], NEIGHBOURS)
    places, cosines = (padded(rows, present) for rows in zip(*found, strict=True))
    similarity = (cosines @ _SHARES).astype(np.float32)
    times = np.array([[weighted.merged.time] for weighted in batch])
    inputs = np.empty((len(batch), len(SIMILARITY_INPUTS), NEIGHBOURS), np.float32)
    inputs[:, :CHANNELS] = cosines.mT
    inputs[:, -5] = similarity
    inputs[:, -4] = similarity / similarity.max(axis=1, keepdims=True, initial=1e-9)
    inputs[:, -3] = similarity + 0.01
    inputs[:, -2] = np.maximum(lengths[:, None] - places, 1)
    inputs[:, -1] = np.abs(index.at("time", places) - times) / HOUR + 0.02
    inputs[:, -3:] = np.log(inputs[:, -3:])
    return Neighbours(present, places, similarity, inputs)


def _most_similar(weighted: WeightedTerms, matches: TermMatches) -> tuple[Indices, NDArray[Any]]:
    """Their places, and a row of cosines for each."""
    channels = weighted.channels.take(matches.terms)
    every = np.bincount(matches.places, matches.products * _SHARES.take(channels))
    (places,) = (every > 0).nonzero()
    if len(places) > NEIGHBOURS:
        newer_first = every[places] + 1e-10 * places
        places = places[newer_first.argpartition(-NEIGHBOURS)[-NEIGHBOURS:]]
    rows = np.zeros(len(every), np.uint8)  # all other lessons share row 0
    rows[places] = _ROW_STARTS[: len(places)]
    channels += rows.take(matches.places)
    cosines = np.bincount(channels, matches.products, (len(places) + 1) * CHANNELS)
    return places, cosines.reshape(-1, CHANNELS)[1:]


VOTE_INPUTS = per_channel("vote share", "decided vote share", "known terms")


def votes(
    terms: TermTable, matches: Sequence[TermMatches], slots: Sequence[Indices], candidates: int
) -> Floats:
    """Each term's latest lessons vote for their folder's slot, which is `candidates` for any other folder.

    For each message and channel this gives a candidate's share of the votes, its share of the most decided
    terms' votes, and how much of the channel has been met before.
    """
    width = candidates + 1
    tally = np.empty((len(matches), HEAVIEST, width), np.float32)
    for row, found, chosen in zip(tally.reshape(len(matches), -1), matches, slots, strict=True):
        recency = _COUNTING[: len(chosen)] - found.terms.searchsorted(_COUNTING[:HEAVIEST]).take(found.terms)
        row[:] = np.bincount(found.terms * width + chosen, _VOTES.take(recency), len(row))
    cast = tally @ np.ones((width, 1), np.float32)
    tally /= cast + _ABSTAINING
    weighed = terms.members * np.square(terms.weights)[:, None]
    shares = weighed @ tally
    for _ in range(2):
        np.square(tally, out=tally)
    decided = np.sqrt(np.sqrt(terms.members @ tally))
    known = (weighed @ np.sign(cast)).repeat(width, axis=2)
    return np.concatenate([shares, decided, known], axis=1)[..., :-1]
