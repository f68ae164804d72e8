"""Finds the tight groups of unfiled mail that fit no existing folder."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from gnusmail.mining.arrays import Floats, Numbers
from gnusmail.mining.grouping.clustering import UNASSIGNED, affinities, groups_after, merges, reassign
from gnusmail.mining.grouping.vectors import Vectors

UNFILED_LIMIT = 5000
FILED_LIMIT = 5000
SMALLEST = range(5, 11)  # a group's least size, which rises by one for each MESSAGES_A_STEP in the inbox
MESSAGES_A_STEP = 100
BASELINE_SIZE = 200  # with this many filed messages, they show what ordinary mail is like, not the inbox
LINK = 0.025  # two groups merge at this mean affinity, or at that of the whole inbox if it is higher
MEMBERSHIP = 1.25  # a message needs this many times LINK to stay in a group
FRINGE = 0.2  # a member is dropped below this share of the similarity of the group's upper quartile
CONTRAST = 1.5  # a group's members must be this many times more like each other than like the rest
CHANCE = 0.45  # a further margin, divided by the group's size, since a few messages can be alike by chance
FOLDER_FIT = 0.5  # a folder fits if its mail that is like the group comes to this share of the smaller
SMALL_FOLDER = 20  # a smaller folder counts as this large, so that it cannot claim a large group


class Document(NamedTuple):
    """A message as clustering sees it. Its terms may be text or hashes."""

    words: Sequence[Hashable]
    people: Sequence[Hashable]
    time: float | None
    folder: Hashable


def new_groups(
    unfiled: Sequence[Document], filed: Sequence[Document], cohesion: float = 0
) -> list[list[int]]:
    """Groups of places in `unfiled`, the large and tight first, each with its most typical member first.

    A group's members have a mean similarity of `cohesion` at least.
    """
    smallest = SMALLEST[min(len(unfiled) // MESSAGES_A_STEP, len(SMALLEST) - 1)]
    if len(unfiled) < smallest:
        return []
    messages = [*unfiled, *filed]
    vectors = Vectors((each.words for each in messages), (each.people for each in messages))
    hubness = None
    if len(filed) >= BASELINE_SIZE:
        hubness = vectors.similarity_to(np.arange(len(unfiled), len(messages)))[: len(unfiled)]
    affinity = affinities(vectors.similarities(len(unfiled)), [each.time for each in unfiled], hubness)
    background = min(vectors.similarity_to(np.arange(len(unfiled))).mean(), affinity.mean())
    link = max(LINK, float(background))
    close = [merge for merge in merges(affinity) if merge.similarity >= link]
    groups = reassign(affinity, groups_after(close, len(unfiled)), smallest, max(MEMBERSHIP * LINK, link))
    found = []
    for name in np.setdiff1d(groups, [UNASSIGNED]):
        group = np.flatnonzero(groups == name)
        similarity = vectors.similarity_to(group)
        group = group[similarity[group] >= FRINGE * np.quantile(similarity[group], 0.75)]
        if len(group) < smallest or similarity[group].mean() < cohesion:
            continue
        if _is_tight(group, similarity) and not _fits(group, similarity, filed):
            members = group[np.argsort(-similarity[group], kind="stable")].tolist()
            found.append((similarity[group].sum(), members))
    return [members for _, members in sorted(found, reverse=True)]


def _is_tight(group: Numbers, similarity: Floats) -> bool:
    rest = np.delete(similarity, group)
    background = max(LINK, rest.mean() if len(rest) else 0)
    return bool(similarity[group].mean() >= CONTRAST * background + CHANCE / len(group))


def _fits(group: Numbers, similarity: Floats, filed: Sequence[Document]) -> bool:
    """Whether a folder already holds mail that is as typical of the group as most of the group's own."""
    typical = similarity[len(similarity) - len(filed) :] >= np.quantile(similarity[group], 0.4)
    sizes = Counter(item.folder for item in filed)
    return any(
        count >= max(3, FOLDER_FIT * min(len(group), max(sizes[folder], SMALL_FOLDER)))
        for folder, count in Counter(item.folder for item in compress(filed, typical)).items()
    )
