"""Turns a few mailboxes into many streams of lessons and queries, as varied as the service will meet."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.dates import DAY
from gnusmail.core.example import Example
from gnusmail.core.fields import Field
from gnusmail.core.learner import UNFILED, Label
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.lab.fitting.augmentation import LabelledExamples, modernised, synthetic_mailbox
from gnusmail.mail.archives import find_archives
from gnusmail.replay.stream import load_stream

SYNTHETIC_MAILBOXES = 300
LAPSED_SHARES = (0, 0), (0.1, 0.02), (0.5, 0.1), (0.5, 0.3)  # from an absent user to a relaxed one

FolderNames: TypeAlias = dict[Label, NDArray[np.uint32]]


class TrainingMailbox(NamedTuple):
    """A mailbox's folder names, and its labelled mail in order."""

    names: FolderNames
    lessons: LabelledExamples


class Step(NamedTuple):
    """One message of a stream, to be learned or predicted."""

    example: Example
    label: Label
    is_lesson: bool  # or else a query


class TrainingStream(NamedTuple):
    """The steps that one new learner is taken through."""

    names: FolderNames
    steps: list[Step]


def read_mailboxes(path: Path, with_unfiled: bool = True) -> list[TrainingMailbox]:
    extractor = FeatureExtractor(disabled=[Field.OWN_WORDS])
    mailboxes = []
    for archive in find_archives([path]):
        stream = load_stream(archive, with_unfiled=with_unfiled)
        names = {label: extractor.name_terms(name) for label, name in stream.folders.items()}
        mailboxes.append(TrainingMailbox(names, list(stream.lessons(extractor))))
    return mailboxes


def where_streams(mailboxes: Sequence[TrainingMailbox]) -> Iterator[TrainingStream]:
    """Streams of filed mail, for the mixer that chooses the folder."""
    rng = Random(1)
    strangers = [example for mailbox in mailboxes for example, _ in mailbox.lessons]
    for names, lessons in mailboxes:
        filed = [lesson for lesson in lessons if lesson[1] != UNFILED]
        yield TrainingStream(names, in_turn(filed))
        yield TrainingStream(names, by_day(filed))
        yield TrainingStream(names, in_turn(_thinned(_backwards(filed), rng)))
        yield TrainingStream(names, by_day(modernised(_thinned(_backwards(filed), rng), strangers, rng)))
        yield TrainingStream(names, _late(modernised(_thinned(filed, rng), strangers, rng), rng))
    extractor = FeatureExtractor(disabled=[Field.OWN_WORDS])
    for _ in range(SYNTHETIC_MAILBOXES):
        past, later = synthetic_mailbox(extractor, rng, unfiled=False)
        steps = in_turn(past, rng.choice([1, 1, 5, 20]))
        yield TrainingStream({}, sample_queries(steps, 15, rng) + _queries(later))


def whether_streams(mailboxes: Sequence[TrainingMailbox]) -> Iterator[TrainingStream]:
    """Streams for the mixer that tells filed mail from kept mail.

    The kept mail is the owner's own unfiled mail, or the mail of a few of their folders.
    """
    rng = Random(2)
    strangers = [example for mailbox in mailboxes for example, _ in mailbox.lessons]
    for names, lessons in mailboxes:
        yield TrainingStream(names, sample_queries(by_day(lessons), 1500, rng))
        varied = modernised(_thinned(_backwards(lessons), rng), strangers, rng)
        yield TrainingStream(names, sample_queries(by_day(varied), 600, rng))
        filed = [lesson for lesson in lessons if lesson[1] != UNFILED]
        for mail in filed, _backwards(filed):
            for kept in _keeping_folders(mail, rng), modernised(_keeping_folders(mail, rng), strangers, rng):
                yield TrainingStream(names, sample_queries(by_day(kept), 500, rng))
            for filed_share, kept_share in LAPSED_SHARES:
                steps = _lapsing(_keeping_folders(mail, rng), filed_share, kept_share, rng)
                yield TrainingStream(names, sample_queries(steps, 300, rng))
    extractor = FeatureExtractor(disabled=[Field.OWN_WORDS])
    for _ in range(SYNTHETIC_MAILBOXES):
        past, later = synthetic_mailbox(extractor, rng, unfiled=True)
        steps = in_turn(past, rng.choice([1, 5, 20]))
        yield TrainingStream({}, sample_queries(steps, 25, rng) + _queries(later))


def _keeping_folders(filed: LabelledExamples, rng: Random) -> LabelledExamples:
    """Up to three folders of middling size become kinds of mail that the owner keeps in the inbox."""
    sizes = Counter(label for _, label in filed)
    middling = [label for label, size in sizes.items() if 0.02 <= size / len(filed) <= 0.35]
    kept = rng.sample(middling, min(len(middling), rng.choice([1, 1, 2, 3])))
    return [(example, UNFILED if label in kept else label) for example, label in filed]


def _lapsing(lessons: LabelledExamples, filed: float, kept: float, rng: Random) -> list[Step]:
    """From some point on, only these shares of the filed and of the kept mail still become lessons."""
    point = int(len(lessons) * rng.uniform(0.3, 0.7))
    later = by_day(lessons[point : point + 1200])
    return [Step(example, label, True) for example, label in lessons[:point]] + [
        step
        for step in later
        if not step.is_lesson or rng.random() < (kept if step.label == UNFILED else filed)
    ]


def in_turn(lessons: LabelledExamples, batch: int = 1) -> list[Step]:
    """Asks about each batch of messages, and then teaches it."""
    starts = range(0, len(lessons), batch)
    return [step for start in starts for step in _queries_then_lessons(lessons[start : start + batch])]


def by_day(lessons: LabelledExamples) -> list[Step]:
    days = groupby(lessons, lambda lesson: lesson[0].time // DAY)
    return [step for _, day in days for step in _queries_then_lessons(list(day))]


def _late(lessons: LabelledExamples, rng: Random) -> list[Step]:
    """Each message waits in the inbox while up to 300 later ones arrive, and is asked about meanwhile."""
    timed = []
    for place, (example, label) in enumerate(lessons):
        wait = 300 ** rng.random()
        timed += [(place + wait * rng.random() ** 0.5 * rng.randrange(2), Step(example, label, False))]
        timed += [(place + wait, Step(example, label, True))]
    return [step for _, step in sorted(timed, key=lambda pair: pair[0])]


def backlog_steps(lessons: LabelledExamples, overlooked: float, rng: Random) -> list[Step]:
    """Asks about an inbox where some mail belongs in a folder: from all along, early on, or lately."""
    turns = list(range(len(lessons)))
    shuffled = rng.sample(turns, len(turns))
    turns = rng.choice([shuffled, shuffled, turns, turns[::-1]])
    steps, inbox = [], []
    for turn, (example, label) in zip(turns, lessons, strict=True):
        is_left = label == UNFILED or turn < overlooked * len(turns)
        steps.append(Step(example, UNFILED if is_left else label, True))
        inbox += [(example, label)] * is_left
    return steps + _queries(inbox)


def _queries_then_lessons(lessons: LabelledExamples) -> list[Step]:
    return _queries(lessons) + [Step(example, label, True) for example, label in lessons]


def _queries(lessons: LabelledExamples) -> list[Step]:
    return [Step(example, label, False) for example, label in lessons]


def sample_queries(steps: list[Step], queries: int, rng: Random) -> list[Step]:
    """Keeps every lesson, and a random sample of about `queries` of the queries."""
    share = queries / max(1, sum(not step.is_lesson for step in steps))
    return [step for step in steps if step.is_lesson or rng.random() < share]


def _backwards(lessons: LabelledExamples) -> LabelledExamples:
    return [(replace(example, time=-example.time), label) for example, label in reversed(lessons)]


def _thinned(lessons: LabelledExamples, rng: Random) -> LabelledExamples:
    """Each folder keeps a share of its own, which changes which folders are the busy ones."""
    shares = {label: rng.uniform(0.15, 1) for label in sorted({label for _, label in lessons})}
    return [lesson for lesson in lessons if rng.random() < shares[lesson[1]]]
