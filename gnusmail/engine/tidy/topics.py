"""Finds the topics that deserve a new folder, by clustering the stored examples."""

import numpy as np

from gnusmail.core.example import Example
from gnusmail.core.fields import Field
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.message import Address, Message
from gnusmail.engine.tidy.grouping import Pile
from gnusmail.mining.grouping.groups import FILED_LIMIT, SMALLEST, UNFILED_LIMIT, Document, new_groups
from gnusmail.mining.grouping.vectors import SUBJECT_REPEATS
from gnusmail.storage.kinds import InboxMessage
from gnusmail.storage.listed_piles import ListedPiles
from gnusmail.storage.state import State

_QUICK_LIMIT = 1_000  # of inbox mail and of filed mail, so that a person need not wait
_INSTANT = 200  # so few messages are clustered again after any change
_TOLERATED = 0.25  # the share of the others that may be new since they were clustered
_COHESION = 0.2  # as much as shared people can give, so the words must agree too
_PEOPLE = (Field.SENDER, Field.TO, Field.CC, Field.MAILING_LIST)


def topic_piles(
    state: State, mail: list[InboxMessage], listed: ListedPiles, *, thoroughly: bool
) -> list[Pile]:
    """The topics among `mail`, which is newest first. Those in `listed` serve until much has changed.

    `thoroughly` looks further back, and also gives the loose groups, such as the mail of one colleague.
    """
    newest = mail[:_QUICK_LIMIT]
    unseen = len({each.id for each in newest}.difference(listed.clustered))
    if thoroughly:
        topics = _find(state, mail[:UNFILED_LIMIT], FILED_LIMIT, cohesion=0)
    elif unseen > (len(newest) > _INSTANT) * _TOLERATED * len(newest):
        topics = listed.topics = _find(state, newest, _QUICK_LIMIT, _COHESION)
        listed.clustered = [each.id for each in newest]
    else:
        topics = listed.topics
    by_id = {each.id: each for each in mail}
    remaining = {name: [by_id[id_] for id_ in ids if id_ in by_id] for name, ids in topics.items()}
    return [
        Pile("topic", name, name, members)
        for name, members in remaining.items()
        if len(members) >= SMALLEST[0]
    ]


def _find(state: State, mail: list[InboxMessage], filed_limit: int, cohesion: float) -> dict[str, list[str]]:
    if len(mail) < SMALLEST[0]:
        return {}
    filed = [_document(state, number, label) for number, label in state.kinds.newest_filed(filed_limit)]
    groups = new_groups([_document(state, each.number, UNFILED) for each in mail], filed, cohesion)
    if not groups:
        return {}
    from gnusmail.mining.grouping.naming import Namer  # which is slow to load

    headings = [
        Message(subject=each.subject, sender=Address(each.sender_name, each.sender_address)) for each in mail
    ]
    namer = Namer(headings, [folder.name for folder in state.folders.present()])
    return {namer.name(group): [mail[member].id for member in group] for group in groups}


def _document(state: State, number: int, folder: Label) -> Document:
    example = Example.unpack(*state.examples.latest(number))
    subject = np.repeat(example.terms_of(Field.SUBJECT), SUBJECT_REPEATS)
    words = np.concatenate([subject, example.terms_of(Field.BODY)])
    people = np.concatenate([example.terms_of(field) for field in _PEOPLE])
    return Document(words.tolist(), people.tolist(), example.time, folder)
