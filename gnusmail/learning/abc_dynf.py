"""ABC-DynF, the Adaptive Bayes Classifier with Dynamic Feature space (Carmona-Cejudo 2013, chapter 6)."""

import math
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.arrays import nest, part
from gnusmail.core.example import Example
from gnusmail.core.fields import Field
from gnusmail.core.learner import UNFILED, Arrays, Label, Prediction
from gnusmail.learning.bernoulli_bayes import BernoulliBayes
from gnusmail.learning.lessons import (
    BayesLesson,
    Features,
    LessonWeights,
    dump_lessons,
    features_of,
    restore_lessons,
)
from gnusmail.learning.p_chart import ChartState, PChart
from gnusmail.learning.reasons import IndicativeWords, Reason
from gnusmail.learning.selection import ChiSquared, Selector
from gnusmail.learning.sufficient_statistics import CELLS, SufficientStatistics

BATCH = 50
SHORT_TERM_MEMORY = 10 * BATCH
RANKED = 5
CITED = 5  # words, in a reason


class Schedule(Enum):
    """The states after which features are chosen anew (Table 6.9)."""

    ALWAYS = frozenset(ChartState)
    WHEN_STALLED = frozenset(ChartState) - {ChartState.IMPROVING}
    WHEN_REBUILT = frozenset({ChartState.SHIFT})
    NEVER = frozenset[ChartState]()


@dataclass(frozen=True)
class Settings:
    """ABC-DynF's parameters. The defaults are the thesis's, with its best strategy, Adapt11."""

    fields: tuple[str, ...] | None = (Field.SUBJECT, Field.OPENING)  # one bag of words; None for all, apart
    monitor: bool = True  # whether to act on drifts, shifts and plateaus
    schedule: Schedule = Schedule.ALWAYS
    at_once: bool = False  # every lesson counts straight away, rather than at the end of its batch
    kept_after_shift: float = 0  # of the weight of older mail
    smoothing: float = 8
    iterations: int = 6  # of Iterative Bayes, on each batch
    cells: int = CELLS  # of the table of counts


THESIS = Settings()
SERVICE = Settings(
    fields=None, at_once=True, kept_after_shift=0.75, smoothing=1, iterations=1, cells=CELLS // 4
)


class _Match(NamedTuple):
    """A message set against the selected features."""

    example: Example
    features: Features
    places: NDArray[np.intp]
    log_likelihoods: NDArray[np.float32]


class AbcDynF:
    """The thesis's ABC-DynF: naive Bayes over a changing set of top features."""

    def __init__(self, settings: Settings = THESIS, selector: Selector | None = None) -> None:
        self._settings = settings
        self._selector = selector or ChiSquared()
        self._statistics = SufficientStatistics(settings.cells)
        self._bayes = BernoulliBayes(settings.smoothing)
        self._chart = PChart()
        self._lesson_weights = LessonWeights()
        self._batch: list[BayesLesson] = []
        self._short_term_memory: list[BayesLesson] = []
        self._last_match: _Match | None = None
        self._errors = 0  # in this batch
        self._lessons = 0
        self.drifts = 0  # how many shifts it has acted on

    @classmethod
    def for_service(cls) -> "AbcDynF":
        """Reads every field, counts a lesson at once, and after a shift weighs older mail down."""
        return cls(SERVICE, ChiSquared(k=500, whole_vocabulary=False))

    @property
    def messages(self) -> NDArray[np.float32]:
        """The weight of the lessons behind each label, indexed by label."""
        return self._bayes.messages

    def ignores(self, filter_name: str) -> bool:
        return self._settings.fields is not None and filter_name not in self._settings.fields

    def log_likelihoods(self, example: Example) -> NDArray[np.float32]:
        """log P(message | label), indexed by label. A label without lessons gets that of mail at large."""
        return self._match(example).log_likelihoods

    def predict(self, example: Example) -> Prediction:
        scores = self._match(example).log_likelihoods + self._bayes.log_priors
        if not (known := np.count_nonzero(self.messages[UNFILED + 1 :])):
            return Prediction()
        unfiled, scores[UNFILED] = float(scores[UNFILED]), -np.inf
        best = (-scores).argsort(kind="stable")[: min(known, RANKED)]
        top = float(scores[best[0]])
        odds = np.exp(scores - top, dtype=np.float64)
        total = float(odds.sum())
        ranking = tuple(zip(best.tolist(), (odds[best] / total).tolist(), strict=True))
        return Prediction(ranking, filed=total / (total + math.exp(min(unfiled - top, 50))))

    def reasons(self, example: Example, label: Label) -> list[Reason]:
        """The selected words of the message that speak most for the folder."""
        if label >= len(self.messages):
            return []
        places = self._match(example).places
        evidence = self._bayes.evidence(places, label)
        strongest = places[np.argsort(-evidence)[: min(CITED, np.count_nonzero(evidence > 0))]]
        terms = self._bayes.features[strongest].astype(np.uint32)
        return [IndicativeWords(tuple(terms.tolist()))] if len(terms) else []

    def learn(self, example: Example, label: Label) -> None:
        _, features, places, log_likelihoods = self._match(example)
        self._last_match = None
        self._selector.learn(self._read(example), label)
        lesson = BayesLesson(example.key, label, features)
        if self._lessons >= BATCH:
            self._errors += int((log_likelihoods + self._bayes.log_priors).argmax()) != label
        if self._settings.at_once:
            self._bayes.count(places, label, 1)
            self._bayes.estimate(label)
        self._batch.append(lesson)
        self._lessons += 1
        # A model that counts lessons at once cannot wait a whole batch for its first features.
        young = self._settings.at_once and self._lessons < BATCH
        if young or self._lessons % BATCH == 0:
            self._adapt()

    def unlearn(self, example: Example, label: Label) -> None:
        example, self._last_match = self._read(example), None
        self._selector.unlearn(example, label)
        lesson = BayesLesson.of(example, label)
        if _remove(lesson, self._batch):
            weight = float(self._settings.at_once)
        else:
            _remove(lesson, self._short_term_memory)
            weight = -self._lesson_weights.reweigh(lesson, 0)
            self._statistics.subtract(lesson, weight)
        if weight:
            self._bayes.count(self._bayes.locate(lesson.features), label, -weight)
            self._bayes.estimate(label)

    def _match(self, example: Example) -> _Match:
        """A message is often learned straight after it was predicted, so the last result is kept."""
        if not self._last_match or self._last_match.example is not example:
            features = features_of(self._read(example))
            places = self._bayes.locate(features)
            self._last_match = _Match(example, features, places, self._bayes.log_likelihoods(places))
        return self._last_match

    def _read(self, example: Example) -> Example:
        return example if self._settings.fields is None else _bag_of_words(example, self._settings.fields)

    def _adapt(self) -> None:
        batch, self._batch = self._batch, []
        errors, self._errors = self._errors, 0
        is_first = self._lessons <= BATCH
        state = ChartState.IMPROVING if is_first else self._chart.observe(errors, BATCH)
        response = state if self._settings.monitor else ChartState.IMPROVING

        # In a drift the batch is held back, so that the error goes on rising if this is a shift.
        held_back = response in (ChartState.DRIFT, ChartState.PLATEAU) and not self._settings.at_once
        self._lesson_weights.record(batch, weight=0 if held_back else 1)
        if not held_back:
            self._count(batch, [1] * len(batch), in_bayes=not self._settings.at_once)

        if response in (ChartState.ALERT, ChartState.DRIFT, ChartState.SHIFT):
            self._short_term_memory = [*self._short_term_memory, *batch][-SHORT_TERM_MEMORY:]
        else:
            self._short_term_memory = []
        if response is ChartState.SHIFT:
            self._rebuild()
        if held_back:
            return

        features = self._bayes.features
        if is_first or state in self._settings.schedule.value:
            features = self._selector.select(self._statistics, features)
        self._bayes.adopt(features, self._statistics)
        self._bayes.estimate()
        if self._lessons >= BATCH:
            self._bayes.iterate(batch, self._settings.iterations)

    def _count(self, lessons: list[BayesLesson], weights: list[float], in_bayes: bool) -> None:
        self._statistics.add(lessons, weights, keep=self._bayes.features)
        if in_bayes:
            for lesson, weight in zip(lessons, weights, strict=True):
                self._bayes.count(self._bayes.locate(lesson.features), lesson.label, weight)

    def _rebuild(self) -> None:
        """Weighs everything down, or discards it, and brings the short-term memory back to full weight."""
        self.drifts += 1
        for counts in self._statistics, self._bayes, self._lesson_weights:
            counts.fade(self._settings.kept_after_shift)
        lessons, self._short_term_memory = self._short_term_memory, []
        self._count(lessons, [self._lesson_weights.reweigh(lesson, 1) for lesson in lessons], in_bayes=True)

    def dump(self) -> Arrays:
        return nest(
            selector=self._selector.dump(),
            statistics=self._statistics.dump(),
            bayes=self._bayes.dump(),
            monitor=self._chart.dump(),
            ledger=self._lesson_weights.dump(),
            batch=dump_lessons(self._batch),
            memory=dump_lessons(self._short_term_memory),
            progress={"counts": np.array([self._errors, self._lessons, self.drifts])},
        )

    def restore(self, arrays: Arrays) -> None:
        self._last_match = None
        self._selector.restore(part(arrays, "selector"))
        self._statistics.restore(part(arrays, "statistics"))
        self._bayes.restore(part(arrays, "bayes"))
        self._chart.restore(part(arrays, "monitor"))
        self._lesson_weights.restore(part(arrays, "ledger"))
        self._batch = restore_lessons(part(arrays, "batch"))
        self._short_term_memory = restore_lessons(part(arrays, "memory"))
        self._errors, self._lessons, self.drifts = arrays["progress.counts"].tolist()


@lru_cache(maxsize=BATCH)  # a message is read to be predicted, and again to be learned
def _bag_of_words(example: Example, fields: tuple[str, ...]) -> Example:
    """The distinct terms of these fields, as one field."""
    terms = np.concatenate([example.terms_of(field) for field in fields])
    terms.sort()
    terms = np.concatenate([terms[:1], terms[1:][terms[1:] != terms[:-1]]])  # np.unique is much slower
    return Example(
        example.key, example.time, np.zeros(len(terms), np.uint16), terms, np.ones(len(terms), np.uint8)
    )


def _remove(lesson: BayesLesson, lessons: list[BayesLesson]) -> bool:
    """Whether it was there."""
    for place, other in enumerate(lessons):
        if (other.key, other.label) == (lesson.key, lesson.label):
            del lessons[place]
            return True
    return False


def adapt00() -> AbcDynF:
    """ABC-DynF with the first batch's features, and no drift monitor."""
    return AbcDynF(Settings(monitor=False, schedule=Schedule.NEVER))


def adapt01() -> AbcDynF:
    """ABC-DynF with updated features, and no drift monitor."""
    return AbcDynF(Settings(monitor=False))


def adapt10() -> AbcDynF:
    """ABC-DynF with the first batch's features, and the drift monitor."""
    return AbcDynF(Settings(schedule=Schedule.NEVER))


def adapt11() -> AbcDynF:
    """ABC-DynF with updated features, and the drift monitor: abc-dynf."""
    return AbcDynF()
