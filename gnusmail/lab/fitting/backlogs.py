"""Makes old inboxes, in which some mail belongs in a folder and most belongs nowhere."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.example import Example, field_code
from gnusmail.core.fields import Field
from gnusmail.core.learner import UNFILED
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.lab.fitting.augmentation import LARGE, LabelledExamples, modernised, synthetic_mailbox
from gnusmail.lab.fitting.streams import Step, TrainingMailbox, TrainingStream, backlog_steps, sample_queries

SYNTHETIC_BACKLOGS, LARGE_SYNTHETIC_BACKLOGS = 120, 40
LARGEST = 5000  # messages in an inbox
QUERIES = 600  # about each inbox

_TO = field_code(Field.TO)


def overlooked_streams(mailboxes: Sequence[TrainingMailbox]) -> Iterator[TrainingStream]:
    """Streams for the mixer that finds overlooked mail in an old inbox.

    The mail that belongs nowhere is the owner's own unfiled mail, other people's mail, or both.
    """
    rng, extractor = Random(3), FeatureExtractor(disabled=[Field.OWN_WORDS])
    for owner in mailboxes:
        others = [other for other in mailboxes if other is not owner]
        filed = [lesson for lesson in owner.lessons if lesson[1] != UNFILED]
        synthetic, _ = synthetic_mailbox(extractor, rng, unfiled=False, size=LARGE)
        yield TrainingStream(owner.names, _backlog_steps(owner.lessons, rng))
        for lessons in owner.lessons, filed, filed, small_folders(filed, rng), synthetic:
            people = rng.sample(others, min(len(others), rng.randint(3, 12)))
            pool = [example for person in people for example, _ in person.lessons]
            strangers = rng.sample(pool, min(len(pool), rng.randint(LARGEST // 5, LARGEST)))
            mixed = add_unfiled(lessons, strangers, rng)
            if rng.random() < 0.2:
                mixed = modernised(mixed, pool, rng)
            yield TrainingStream({} if lessons is synthetic else owner.names, _backlog_steps(mixed, rng))
    for _ in range(SYNTHETIC_BACKLOGS):
        past, _ = synthetic_mailbox(extractor, rng, unfiled=True)
        yield TrainingStream({}, sample_queries(backlog_steps(past, rng.uniform(0.1, 0.75), rng), 60, rng))
    yield from _large_synthetic_streams(extractor, Random(4))


def _large_synthetic_streams(extractor: FeatureExtractor, rng: Random) -> Iterator[TrainingStream]:
    """Small folders, much of whose mail lies in a large inbox of mail from the same generator."""
    for _ in range(LARGE_SYNTHETIC_BACKLOGS):
        past, _ = synthetic_mailbox(extractor, rng, unfiled=True, size=rng.choice([2, 6]) * LARGE)
        kept = {one.key for one, _ in small_folders([pair for pair in past if pair[1] != UNFILED], rng)}
        lessons = [(one, label) for one, label in past if label == UNFILED or one.key in kept]
        yield TrainingStream(
            {}, sample_queries(backlog_steps(lessons, rng.uniform(0.1, 0.7), rng), QUERIES // 2, rng)
        )


def small_folders(filed: LabelledExamples, rng: Random) -> LabelledExamples:
    """Up to 100 messages from each of the five largest folders."""
    labels = np.array([label for _, label in filed])
    folders = (np.flatnonzero(labels == label).tolist() for label in np.bincount(labels).argsort()[-5:])
    kept = (rng.sample(places, min(len(places), rng.randint(40, 100))) for places in folders)
    return [filed[place] for place in sorted(place for places in kept for place in places)]


def add_unfiled(lessons: LabelledExamples, strangers: Sequence[Example], rng: Random) -> LabelledExamples:
    """Adds strangers' mail as unfiled, with the owner's dates and recipients lest those give it away."""
    templates = sorted(rng.choices([one for one, _ in lessons], k=len(strangers)), key=lambda one: one.time)
    pairs = zip(sorted(strangers, key=lambda one: one.time), templates, strict=True)
    added = [(_disguised(stranger, template, rng), UNFILED) for stranger, template in pairs]
    mixed = sorted(lessons + added, key=lambda lesson: lesson[0].time)
    return [(replace(example, key=key), label) for key, (example, label) in enumerate(mixed)]


def _disguised(stranger: Example, template: Example, rng: Random) -> Example:
    time = template.time + rng.uniform(-1, 1) * 10 ** rng.uniform(2, 6)
    if rng.random() < 0.3:  # as a list's mail, which is not addressed to its reader
        return replace(stranger, time=time)
    start, stop = stranger.fields.searchsorted([_TO, _TO + 1])

    def readdressed(own: NDArray[Any], templates: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([own[:start], templates[template.fields == _TO], own[stop:]])

    fields, terms = readdressed(stranger.fields, template.fields), readdressed(stranger.terms, template.terms)
    return Example(stranger.key, time, fields, terms, readdressed(stranger.counts, template.counts))


def _backlog_steps(lessons: LabelledExamples, rng: Random) -> list[Step]:
    """Between 2% and 20% of the inbox belongs in folders, but no more than half of their mail."""
    left = sum(label == UNFILED for _, label in lessons)
    share = min(0.5, rng.uniform(0.02, 0.25) * left / max(1, len(lessons) - left))
    steps = backlog_steps(lessons, share, rng)
    if rng.random() < 0.15:  # the folders are learned first, and then the inbox
        steps.sort(key=lambda step: (not step.is_lesson, step.label == UNFILED))
    return sample_queries(steps, QUERIES, rng)
