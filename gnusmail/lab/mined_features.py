"""Adds a selector's phrases or substrings to a stream's examples."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from gnusmail.core import Message
from gnusmail.core.example import Example, field_code, term_code
from gnusmail.core.fields import Field
from gnusmail.core.learner import Label
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.lab.selectors import make_selector
from gnusmail.learning.lessons import features_of
from gnusmail.replay.stream import Stream

FIELDS = (Field.OPENING, Field.BODY)  # what is selected counts as more words, which every learner reads


class MinedFeatures:
    """Adds mined features to examples. The selector sees a message only when its label arrives."""

    def __init__(self, selector: str) -> None:
        self._selector = make_selector(selector)
        self._unlabelled: deque[Message] = deque()

    def lessons(self, stream: Stream, extractor: FeatureExtractor) -> Iterator[tuple[Example, Label]]:
        for key, entry in enumerate(stream.entries):
            message = entry.message()
            self._unlabelled.append(message)
            example = extractor.example(message, key, entry.time)
            yield _with_words(example, self._selector.features(message)), entry.label

    def reveal(self, label: Label) -> None:
        self._selector.learn(self._unlabelled.popleft(), label)


def mined_features(selector: str) -> Callable[[], MinedFeatures]:
    """A replay's `added_features` for the selector of that name. A wrong name fails here, before any work."""
    make_selector(selector)
    return partial(MinedFeatures, selector)


def _with_words(example: Example, selected: list[str]) -> Example:
    extra = [field_code(field) << 32 | term_code(f"<{text}>") for field in FIELDS for text in selected]
    own = np.repeat(features_of(example).astype(np.int64), example.counts)
    return Example.counting(example.key, example.time, np.concatenate([own, np.array(extra, np.int64)]))
