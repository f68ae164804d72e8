"""Average-linkage clustering, and a few rounds in which messages move to the group that suits them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gnusmail.core import Message
from gnusmail.mining.forest import Floats
from gnusmail.mining.grouping.vectors import Matrix
from gnusmail.mining.sequences import Numbers

UNASSIGNED = -1  # in no group

FADING = 120 * 24 * 60 * 60  # seconds: most topics have their season
LASTING = 0.15  # the part of a similarity that never fades
ROUNDS = 3


class Merge(NamedTuple):
    similarity: float
    one: int  # a message of each of the two groups
    other: int


def affinities(similarities: Matrix, messages: Sequence[Message], reach: Floats | None = None) -> Matrix:
    """Lowers, in place, the similarities of mail sent far apart, and of mail that is a little like all.

    `reach` is how like other mail each message is. Without it, the messages are measured against each other.
    """
    times = np.array([message.date.timestamp() / FADING if message.date else np.nan for message in messages])
    for row, time in zip(similarities, times, strict=True):
        row *= LASTING + (1 - LASTING) * np.exp(-np.nan_to_num(np.abs(times - time)))
    reach = similarities.mean(axis=1, dtype=float) if reach is None else reach
    if reach.any():
        reach = reach + 0.2 * reach.mean()
        scale = np.sqrt(reach.mean() / reach)
        similarities *= scale
        similarities *= scale[:, None]
    return similarities


def merges(affinity: Matrix) -> list[Merge]:
    """The whole hierarchy, closest first, by following chains of nearest neighbours."""
    table = affinity.copy()
    np.fill_diagonal(table, -np.inf)
    sizes = np.ones(len(table), np.float32)
    found: list[Merge] = []
    chain: list[int] = []
    while len(found) < len(table) - 1:
        chain = chain or [int(sizes.argmax())]
        last = chain[-1]
        nearest = int(table[last].argmax())
        if len(chain) < 2 or table[last, chain[-2]] < table[last, nearest]:
            chain.append(nearest)
            continue
        *chain, kept, _ = chain
        found.append(Merge(float(table[last, kept]), kept, last))
        size = sizes[kept] + sizes[last]
        table[kept] = table[:, kept] = (sizes[kept] * table[kept] + sizes[last] * table[last]) / size
        table[:, last] = -np.inf
        sizes[kept], sizes[last] = size, 0
    return sorted(found, reverse=True)


def groups_after(merged: Sequence[Merge], size: int) -> Numbers:
    groups = np.arange(size)
    for _, one, other in merged:
        groups[groups == groups[other]] = groups[one]
    return groups


def reassign(affinity: Matrix, groups: Numbers, smallest: int, floor: float) -> Numbers:
    """Gives each message to the group, of `smallest` or more, to which its mean affinity is highest.

    Below the floor, it stays loose.
    """
    for _ in range(ROUNDS):
        names, sizes = np.unique(groups[groups != UNASSIGNED], return_counts=True)
        members = (groups[:, None] == names[sizes >= smallest]).astype(np.float32)
        if not members.size:
            return np.full(len(groups), UNASSIGNED)
        pull = affinity @ members / np.maximum(members.sum(axis=0) - members, 1)
        groups = np.where(pull.max(axis=1) >= floor, pull.argmax(axis=1), UNASSIGNED)
    return groups
