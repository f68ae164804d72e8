"""Runs the filter plugins over a message, and hashes what they say into an example."""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from importlib.metadata import EntryPoint, entry_points
from itertools import chain, islice
from typing import TypeAlias, TypeVar
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from gnusmail.core import Feature, Field, Filter, Message
from gnusmail.core.example import PLACE_SHIFT, Example, field_code, term_code
from gnusmail.core.folder_spelling import last_level
from gnusmail.core.text import Stems, content_stem, stem_features

BATCH = 64
FEATURE_LIMIT = 5000  # from one filter, for one message

_CACHED_FEATURES = 1 << 13  # of all accounts together
_CACHED_WORDS = 30_000  # of all languages together
_SPELLED_WORDS = 60_000  # about 8 MB; a first sync reads all its mail before it ranks any keyword

log = logging.getLogger(__name__)
T = TypeVar("T")
# What one filter found: each feature's field and term as one number, which is this prefix with a code.
FeatureCodes: TypeAlias = tuple[int, list[int]]


def installed_filters() -> list[EntryPoint]:
    return sorted(entry_points(group="gnusmail.filters"), key=lambda entry: entry.name)


class FeatureExtractor:
    """Turns messages into examples, with the installed filters.

    A filter that fails is logged once, listed in `problems`, and adds nothing to that message.
    """

    def __init__(self, disabled: Collection[str] = ()) -> None:
        self.filters: dict[str, Filter] = {}
        self.problems: dict[str, str] = {}  # by the filter's name: what went wrong first
        self._codes = _Codes()
        _extractors.add(self)
        for entry in installed_filters():
            if entry.name not in disabled:
                try:
                    self.filters[entry.name] = _load(entry)
                except (Exception, SystemExit) as error:
                    self._report(entry.name, "could not be loaded", error)

    def example(self, message: Message, key: int, time: float) -> Example:
        return self.examples([(message, key, time)])[0]

    def examples(
        self, batch: Sequence[tuple[Message, int, float]], without: Collection[str] = ()
    ) -> list[Example]:
        """Quicker for `BATCH` messages than one by one, as each filter stays in the processor's cache."""
        self._codes.trim()
        found = self._run_filters([message for message, _, _ in batch], self._codes.of, without)
        runs = [
            (place << PLACE_SHIFT | field, codes) for place, its in enumerate(found) for field, codes in its
        ]
        prefixes, lists = zip(*runs, strict=True) if runs else ((), ())
        features = np.array(prefixes, np.int64).repeat([*map(len, lists)])
        features |= np.fromiter(chain.from_iterable(lists), np.int64, len(features))
        return Example.counting_all([(key, time) for _, key, time in batch], features)

    def name_terms(self, folder_name: str) -> NDArray[np.uint32]:
        """The stems of a folder's own name, without its parents'."""
        features = stem_features("name", last_level(folder_name))
        return np.array(sorted({term_code(feature.value) for feature in features}), np.uint32)

    def spellings(self, message: Message) -> dict[int, str]:
        """The text behind each term of one message."""
        (spelled,) = self._run_filters(
            [message], lambda found: [*map(_spelled, islice(found, FEATURE_LIMIT))]
        )
        return dict(chain.from_iterable(spelled))

    def spell(self, term: int) -> str | None:
        """The word behind a keyword's term, if it is among those met last."""
        return self._codes.words.get(term)

    def forget(self, terms: Collection[int]) -> None:
        """Drops these terms' spellings, until a message holds them again."""
        self._codes.clear()
        for term in terms:
            self._codes.words.pop(term, None)

    def _run_filters(
        self,
        messages: list[Message],
        convert: Callable[[Iterable[Feature]], T],
        without: Collection[str] = (),
    ) -> list[list[T]]:
        """For each message, what each filter found."""
        findings: list[list[T]] = [[] for _ in messages]
        for name, plugin in self.filters.items():
            if name in without:
                continue
            for message, found in zip(messages, findings, strict=True):
                try:
                    found.append(convert(plugin.extract(message)))
                except (Exception, SystemExit) as error:
                    self._report(name, "failed on a message", error)
        return findings

    def _report(self, name: str, failure: str, error: BaseException) -> None:
        if name not in self.problems:
            self.problems[name] = f"{failure} ({type(error).__name__}: {error})"
            # The error's own text may quote the message, which logs must not hold.
            log.warning("The filter %s %s (%s), and was skipped.", name, failure, type(error).__name__)


class _Codes(dict[Feature, int]):
    """Remembers each feature's field and term as one number, since most features recur."""

    def __init__(self) -> None:
        self.words: dict[int, str] = {}

    def of(self, features: Iterable[Feature]) -> FeatureCodes:
        if not isinstance(features, Stems):
            return 0, list(map(self.__getitem__, islice(features, FEATURE_LIMIT)))
        # Most features are words, which go straight to their codes without becoming objects.
        language = features.language
        known = _stem_codes.get(language) or _stem_codes.setdefault(language, _StemCodes(language))
        terms = list(filter(None, map(known.__getitem__, features.words)))
        return field_code(features.field) << 32, terms[:FEATURE_LIMIT]

    def __missing__(self, feature: Feature) -> int:
        term, spelling = _spelled(feature)
        if feature.field == Field.OWN_WORDS:
            self.words[term] = self.words.pop(term, spelling)  # which moves it to the end
        code = self[feature] = field_code(feature.field) << 32 | term
        return code

    def trim(self) -> None:
        if sum(map(len, list(_stem_codes.values()))) > _CACHED_WORDS:
            for known in list(_stem_codes.values()):
                known.drop_later_half()
        if len(self) * len(_extractors) > _CACHED_FEATURES:
            self.clear()
        if len(self.words) > _SPELLED_WORDS:
            self.clear()  # or a forgotten word would not be noticed when it returns
            self.words = dict(islice(self.words.items(), len(self.words) // 4 + 1, None))


class _StemCodes(dict[str, int]):
    """By word: the code of its stem, or 0 for a word that is no feature."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, word: str) -> int:
        stem = content_stem(word, self._language)
        code = self[word] = term_code(stem) if stem else 0
        return code

    def drop_later_half(self) -> None:
        """The words that were met first are mostly the common ones."""
        earlier = list(self.items())[: len(self) // 2]
        self.clear()
        self.update(earlier)


_extractors: WeakSet[FeatureExtractor] = WeakSet()
_stem_codes: dict[str, _StemCodes] = {}  # by language, for all accounts together


def _load(entry: EntryPoint) -> Filter:
    plugin: Filter = entry.load()()
    if not callable(getattr(plugin, "extract", None)):
        raise TypeError(f"{entry.value} has no extract method")
    return plugin


def _spelled(feature: object) -> tuple[int, str]:
    if isinstance(feature, Feature):
        field, value, spelling = feature
        if isinstance(field, str) and isinstance(value, str) and isinstance(spelling, str):
            return term_code(value), spelling or value
    raise TypeError("a filter must yield Features made of strings")
