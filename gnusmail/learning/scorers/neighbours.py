"""Nearest neighbours and term votes: where earlier mail went that shares terms with this message."""

from typing import NamedTuple

import numpy as np

from gnusmail.learning.scorers.lesson_index import DEPTH, LessonIndex, TermMatches
from gnusmail.learning.scorers.weighted_terms import (
    CHANNELS,
    GAINS,
    Floats,
    Indices,
    WeightedTerms,
    per_channel,
)

NEIGHBOURS = 24
HOUR = 3600

_SHARES = GAINS**2 / 2.5  # a message has few of the channels, and its similarity to itself is then about 1
_VOTES = 0.85 ** np.arange(DEPTH)  # of a term's latest lesson, the one before, and so on
_ABSTAINING = 0.7  # votes, so that a term met once is not unanimous
_ONE_HOT = np.eye(CHANNELS, dtype=np.float32)


class Neighbours(NamedTuple):
    """The earlier lessons that are most similar to a message."""

    places: Indices  # into the lesson index
    similarity: Floats
    inputs: Floats  # a row for each of `SIMILARITY_INPUTS`, and a column for each neighbour


SIMILARITY_INPUTS = (
    *per_channel("cosine"),
    "similarity",
    "relative similarity",
    "log similarity",
    "log lessons since",
    "log hours since",
)


def nearest(index: LessonIndex, weighted: WeightedTerms, matches: TermMatches) -> Neighbours:
    """The most similar lessons, with their cosine in each channel and their age."""
    channels = weighted.channels.take(matches.terms)
    every = np.bincount(matches.places, matches.products * _SHARES.take(channels), len(index))
    (places,) = (every > 0).nonzero()
    if len(places) > NEIGHBOURS:
        newer_first = every[places] + 1e-10 * places
        places = places[newer_first.argpartition(-NEIGHBOURS)[-NEIGHBOURS:]]
    count = len(places)
    rows = np.full(len(index), count)
    rows[places] = np.arange(count)
    cells = rows.take(matches.places) * CHANNELS + channels
    cosines = np.bincount(cells, matches.products, (count + 1) * CHANNELS).reshape(-1, CHANNELS)[:count]
    similarity = every[places].astype(np.float32)
    hours = np.abs(index["time"][places] - weighted.merged.time) / HOUR
    inputs = np.empty((len(SIMILARITY_INPUTS), count), np.float32)
    inputs[:CHANNELS] = cosines.T
    inputs[CHANNELS:] = (
        similarity,
        similarity / similarity.max(initial=1e-9),
        similarity + 0.01,
        len(index) - places,
        hours + 0.02,
    )
    np.log(inputs[-3:], out=inputs[-3:])
    return Neighbours(places, similarity, inputs)


VOTE_INPUTS = per_channel("vote share", "decided vote share", "known terms")


def votes(weighted: WeightedTerms, matches: TermMatches, slots: Indices, candidates: int) -> Floats:
    """Each term's latest lessons vote for their folder's slot, which is `candidates` for any other folder.

    For each channel this gives a candidate's share of the votes, its share of the most decided terms'
    votes, and how much of the channel has been met before.
    """
    terms = len(weighted.codes)
    recency = np.arange(len(slots)) - matches.terms.searchsorted(np.arange(terms)).take(matches.terms)
    cells = matches.terms * (candidates + 1) + slots
    ballots = _VOTES.take(recency)
    tally = np.bincount(cells, ballots, terms * (candidates + 1)).reshape(terms, candidates + 1)
    cast = np.bincount(matches.terms, ballots, terms)[:, None]
    shares = (tally[:, :-1] / (cast + _ABSTAINING)).astype(np.float32)
    members = by_channel(weighted)
    weighed = members * (weighted.weights * weighted.weights)
    decided = np.sqrt(np.sqrt(members @ np.square(np.square(shares))))
    return np.concatenate([weighed @ shares, decided, (weighed @ (cast > 0)).repeat(candidates, axis=1)])


def by_channel(weighted: WeightedTerms) -> Floats:
    """Channels by terms: multiplying by it sums over each channel's terms."""
    return _ONE_HOT.take(weighted.channels, axis=1)
