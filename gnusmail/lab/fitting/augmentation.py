"""Makes up what Enron's mail lacks: today's headers, other filters' fields, and cleanly filed mailboxes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from random import Random
from typing import TypeAlias

import numpy as np

from gnusmail.core import Address, Message
from gnusmail.core.example import Example, field_code, term_code
from gnusmail.core.fields import Field
from gnusmail.core.learner import UNFILED, Label
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.learning.lessons import features_of

LabelledExamples: TypeAlias = list[tuple[Example, Label]]

LARGE = 600  # messages in a large synthetic mailbox

_NOISE_FOLDER, _ONCE_FOLDER, _NEW_FOLDER = 18, 19, 20
_LATER = 20  # messages that follow a synthetic mailbox's past
_MARKS = (Field.MAILING_LIST, Field.PLUS_ADDRESS, "third-party")
_CLUES = (Field.SUBJECT, Field.BODY, Field.SENDER, Field.TO, *_MARKS)


def modernised(lessons: LabelledExamples, strangers: Sequence[Example], rng: Random) -> LabelledExamples:
    """Adds references, lists and a third party's fields. Some decide the folder, and some are noise."""
    labels = sorted({label for _, label in lessons})
    marked = {field: set(rng.sample(labels, int(len(labels) * rng.random() ** 3))) for field in _MARKS}
    noise, echoes, threaded = (
        rng.choice([0, 0, 2, 20]),
        rng.choice([0, 0, 0, 10]),
        rng.random() < 0.85,
    )
    threads: dict[bytes, list[str]] = {}
    chains: dict[Label, list[list[str]]] = {label: [] for label in labels}
    changed = []
    for example, label in lessons:
        subject, sender = example.terms_of(Field.THREAD).tobytes(), int(example.terms_of(Field.SENDER).sum())
        chain = threads.get(subject, []) if subject and threaded and rng.random() < 0.7 else []
        if threaded and chains[label] and rng.random() < 0.05:
            # A reply from somebody new on a new subject, which only its references give away.
            chain = rng.choice(chains[label][-30:])
            other = rng.choice(strangers) if rng.random() < 0.7 else rng.choice(lessons)[0]
            example, subject = replace(other, key=example.key, time=example.time), b""
        threads[subject] = chain = [*chain[-5:], f"message {example.key}"]
        chains[label].append(chain)
        fields = {
            field: [f"{field} {label}"] * (label in marked[field] and rng.random() < 0.8) for field in _MARKS
        }
        fields[Field.REFERENCES] = chain
        fields[Field.MAILING_LIST] = fields[Field.MAILING_LIST] or [f"list {sender % 40}"] * (sender % 40 < 4)
        fields["noise"] = [str(rng.randrange(noise))] if noise else []
        fields["echo"] = [str(term) for term in example.terms_of(Field.BODY)[:echoes]]
        changed.append((_with_fields(example, fields), label))
    return changed


def synthetic_mailbox(
    extractor: FeatureExtractor, rng: Random, unfiled: bool, size: int = 0
) -> tuple[LabelledExamples, LabelledExamples]:
    """The past mail of a few folders that some clue tells apart, and then some later mail.

    The past has up to `size` messages, or any number if that is 0.
    """
    folders = rng.choice([1, 1, 2, 3, 3, 4, 4, 5, 6, 12])
    kinds = [kind for kind in range(-rng.choice([0, 1, 3, 5, 10]) * unfiled, folders + 1) if kind]
    order = _arrivals(kinds, rng, size or LARGE * (unfiled and rng.random() < 0.15))
    gap = rng.choice([0, 1, 60, 3600, 3600, 30_000, 86_400])
    times = [1e9 + gap * place for place in range(len(order))]
    times += [times[-1] + rng.choice([1, 1, 1, -1]) * 4e7 ** rng.random() for _ in range(_LATER)]
    if rng.random() < 0.15:  # taught in another order than that of its dates
        rng.shuffle(times)
    known = len(order)
    order += rng.choices(kinds, k=_LATER)

    generator, left = _MessageGenerator(rng), rng.choice([0, 0.01, 0.03]) * unfiled
    noise_rate = rng.choice([0, 0, 0, 0, 0, 0.2, 0.5])  # how often the first kind goes to another folder
    lessons = []
    for key, (kind, time) in enumerate(zip(order, times, strict=True)):
        is_stranger = rng.random() < (0.01 if key < known else 0.15) or kind < -6
        message, marks = generator.write(f"stranger{key}" if is_stranger else f"kind{kind + 10}", time)
        label = UNFILED if kind < 0 or (key < known and rng.random() < left) else kind
        if label == 1 and rng.random() < noise_rate:
            label = _NOISE_FOLDER
        if is_stranger and key >= known and rng.random() < 0.6:
            label = UNFILED if unfiled else _NEW_FOLDER
        lessons.append((_with_fields(extractor.example(message, key, time), marks), label))
    return lessons[:known], lessons[known:]


def _arrivals(kinds: Sequence[int], rng: Random, total: int) -> list[int]:
    """The kind of each arriving message: a folder's label, or below 0 for mail that stays in the inbox."""
    size = total // max(len(kinds), 4) if total else rng.choice([4, 8, 8, 15, 30])
    sizes = [rng.randint(size // 2, size * (1 if total else rng.choice([1, 1, 1, 4]))) for _ in kinds]
    order = [kind for kind, count in zip(kinds, sizes, strict=True) for _ in range(count)]
    if rng.random() < 0.65:  # or else folder after folder, so that the first has long been asleep
        rng.shuffle(order)
    return order + [_ONCE_FOLDER] * (rng.random() < 0.25)  # a folder that is never used again


class _MessageGenerator:
    """Makes up messages, whose fields hold values of their kind, shared values, or ever new ones."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._own: dict[str, float] = rng.choice([  # how often a clue's value is the kind's own
            {Field.SENDER: 1, Field.SUBJECT: rng.choice([1, 0.6, 0]), Field.BODY: rng.choice([1, 0.6, 0])},
            {Field.SENDER: rng.choice([1, 0, 0]), Field.SUBJECT: 1, Field.BODY: rng.choice([1, 0.6])},
            dict.fromkeys(rng.sample(_CLUES, 2), 1),
            {rng.choice(_CLUES): 1},
            {rng.choice(_MARKS): 1},
        ])  # fmt: skip
        self._shared: dict[str, int] = {
            clue: rng.choice([1, 1, 5, 30, 100_000]) for clue in (Field.SENDER, Field.SUBJECT)
        }
        self._shared |= {Field.BODY: rng.choice([10, 50, 500]), Field.TO: 1}
        self._values = {clue: rng.choice([1, 1, 3, 6]) for clue in _CLUES}
        self._values |= {Field.SUBJECT: rng.choice([2, 10, 20]), Field.BODY: rng.choice([5, 10, 20, 60])}
        self._lengths: dict[str, int] = {
            Field.SUBJECT: rng.randint(1, 4),
            Field.BODY: rng.choice([3, 10, 25, 60]),
        }
        self._numbered, self._own_domain = rng.random() < 0.6, rng.random() < 0.6

    def write(self, kind: str, time: float) -> tuple[Message, dict[str, list[str]]]:
        subject, body = (
            [self._value(clue, kind) for _ in range(length)] for clue, length in self._lengths.items()
        )
        domain = kind if self._own_domain and self._own.get(Field.SENDER) else "shared"
        message = Message(
            subject=" ".join(subject + [str(self._rng.randrange(300))] * self._numbered),
            body=" ".join(body),
            sender=Address("", f"{self._value(Field.SENDER, kind)}@{domain}.example"),
            to=(Address("", f"{self._value(Field.TO, kind)}@home.example"),),
            date=datetime.fromtimestamp(time, UTC),
            token=str(self._rng.random()),
        )
        return message, {mark: [self._value(mark, kind)] for mark in _MARKS if mark in self._own}

    def _value(self, clue: str, kind: str) -> str:
        is_own = self._rng.random() < self._own.get(clue, 0)
        word = "word" if clue in self._lengths else clue[0]
        if is_own or (kind.startswith("stranger") and clue != Field.TO):
            return f"{kind}{word}{self._rng.randrange(self._values[clue])}"
        return f"{word}{self._rng.randrange(self._shared[clue])}"


def _with_fields(example: Example, fields: Mapping[str, Iterable[str]]) -> Example:
    """The example with these fields in place of its own."""
    kept = ~np.isin(example.fields, [field_code(field) for field in fields])
    added = {field_code(field) << 32 | term_code(value) for field in fields for value in fields[field]}
    own = np.repeat(features_of(example)[kept].astype(np.int64), example.counts[kept])
    return Example.counting(example.key, example.time, np.append(own, np.fromiter(added, np.int64)))
