"""Average-linkage clustering, and a few rounds in which messages move to the group that suits them.

It uses numpy alone, because `tidy` runs on the base install, which has no scipy.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gnusmail.core.dates import DAY
from gnusmail.mining.arrays import Floats, Matrix, Numbers

UNASSIGNED = -1  # in no group

DECAY_TIME = 120 * DAY  # mail on one topic tends to come close together in time
DECAY_FLOOR = 0.15  # the part of a similarity that never decays
ROUNDS = 3


class Merge(NamedTuple):
    """One step of the hierarchy, in which two groups become one."""

    similarity: float
    one: int  # a message of each of the two groups
    other: int


def affinities(similarities: Matrix, sent: Sequence[float | None], hubness: Floats | None = None) -> Matrix:
    """Lowers, in place, the similarities of mail sent far apart, and of mail that is a little like all.

    `hubness` is each message's mean similarity to other mail: by default, to the rest of these.
    """
    times = np.array(sent, float) / DECAY_TIME
    for row, time in zip(similarities, times, strict=True):
        row *= DECAY_FLOOR + (1 - DECAY_FLOOR) * np.exp(-np.nan_to_num(np.abs(times - time)))
    hubness = similarities.mean(axis=1, dtype=float) if hubness is None else hubness
    if hubness.any():
        hubness = hubness + 0.2 * hubness.mean()
        scale = np.sqrt(hubness.mean() / hubness)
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
    """Each message's group once these merges are made."""
    groups = np.arange(size)
    for _, one, other in merged:
        groups[groups == groups[other]] = groups[one]
    return groups


def reassign(affinity: Matrix, groups: Numbers, smallest: int, floor: float) -> Numbers:
    """Gives each message to the group, of `smallest` or more, to which its mean affinity is highest.

    Below the floor, it stays unassigned.
    """
    for _ in range(ROUNDS):
        names, sizes = np.unique(groups[groups != UNASSIGNED], return_counts=True)
        members = (groups[:, None] == names[sizes >= smallest]).astype(np.float32)
        if not members.size:
            return np.full(len(groups), UNASSIGNED)
        means = affinity @ members / np.maximum(members.sum(axis=0) - members, 1)
        groups = np.where(means.max(axis=1) >= floor, means.argmax(axis=1), UNASSIGNED)
    return groups
