"""Proposes new folders for tight groups of unfiled mail that fit no existing folder."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from gnusmail.core.mailbox import Folder, ReadableMailbox, Role
from gnusmail.core.progress import Progress
from gnusmail.mining.arrays import Floats, Numbers
from gnusmail.mining.grouping.clustering import UNASSIGNED, affinities, groups_after, merges, reassign
from gnusmail.mining.grouping.naming import Namer
from gnusmail.mining.grouping.vectors import Vectors, people_of, words_of
from gnusmail.mining.reading import FolderMessage, read_newest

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


class Proposal(NamedTuple):
    """A new folder, and the inbox mail that would go into it."""

    name: str
    members: list[FolderMessage]  # the most typical first


def read_mail(
    mailbox: ReadableMailbox, folders: Sequence[Folder], progress: Progress
) -> tuple[list[FolderMessage], list[FolderMessage]]:
    """The newest unfiled mail, and filed mail to compare it with."""
    unfiled = read_newest(
        mailbox, [name for name, role in folders if role is Role.INBOX], UNFILED_LIMIT, progress
    )
    if len(unfiled) < SMALLEST[0]:
        return unfiled, []
    filed = read_newest(mailbox, [name for name, role in folders if role.takes_mail], FILED_LIMIT, progress)
    # Inbox mail that also has a Gmail label, or a copy in a folder, is filed already.
    placed = {item.fingerprint for item in filed}
    return list({one.fingerprint: one for one in unfiled if one.fingerprint not in placed}.values()), filed


def propose(
    unfiled: Sequence[FolderMessage], filed: Sequence[FolderMessage], folders: Iterable[str]
) -> list[Proposal]:
    """Proposals, the large and tight first. No message is in two, and none has a name in `folders`."""
    groups = new_groups(documents(unfiled), documents(filed))
    if not groups:
        return []
    namer = Namer([item.message for item in unfiled], folders)
    return [Proposal(namer.name(group), [unfiled[member] for member in group]) for group in groups]


def documents(mail: Iterable[FolderMessage]) -> list[Document]:
    return [
        Document(
            words_of(message), people_of(message), message.date.timestamp() if message.date else None, folder
        )
        for message, _, _, folder in mail
    ]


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
