"""The scorer that answers "would this be filed at all?", by setting filed mail against unfiled."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.arrays import nest, part
from gnusmail.core.dates import HOUR
from gnusmail.core.learner import Arrays
from gnusmail.learning.mixer import NO_SLOT, InputNames, MixerInput
from gnusmail.learning.scorers.folder_scorers import SCORER_INPUTS, Scores
from gnusmail.learning.scorers.hashed_linear import HashedLinearModel
from gnusmail.learning.scorers.lesson_index import LessonIndex, TermMatches
from gnusmail.learning.scorers.neighbours import (
    SIMILARITY_INPUTS,
    VOTE_INPUTS,
    nearest,
    votes,
)
from gnusmail.learning.scorers.weighted_terms import (
    CHANNELS,
    HEAVIEST,
    Floats,
    Indices,
    WeightedTerms,
    by_channel,
    per_channel,
)

LEARNING_RATE = 4
STEPS_KEPT = 12_000

_ONLY_CLASS = np.zeros(1, np.intp)
_FILED, _KEPT = 0, 1  # the mixer's slots: its one candidate is "filed"
_SPAN_DAYS = (1, 14, 180)
_SPANS = np.array(_SPAN_DAYS) * 24 * HOUR
_ERROR_THRESHOLDS = (0.1, 0.3, 0.5, 0.8)  # errors of the regression, from slight to gross

# The inputs' names, in the order of `mixer_input` and `overlooked_input`. "First" is the likeliest folder.
_SIDES = ("first", "kept")
_USUAL_INPUTS = (
    *per_channel("score"),
    *(f"log {side} within {days} days" for side in ("filed", "kept") for days in _SPAN_DAYS),
)
WHETHER_INPUTS = InputNames(
    candidates=(
        *("was learned as kept", "score", "log odds of first", "chance of first"),
        *("best similarity in first", "best similarity in kept", "log ratio of best similarities"),
        *(f"if not learned: {name}" for name in ("score", *_USUAL_INPUTS)),
        *(f"{side}: {name}" for name in VOTE_INPUTS for side in ("first", "other folders")),
        *(f"kept: {name}" for name in VOTE_INPUTS),
        *(f"first: {name}" for name in (*SCORER_INPUTS["recency"], *SCORER_INPUTS["name"])),
        *SCORER_INPUTS["context"][-2:],
    ),
    neighbours=(*SIMILARITY_INPUTS, "is kept", "is in first"),
)
OVERLOOKED_INPUTS = WHETHER_INPUTS._replace(
    candidates=(
        *WHETHER_INPUTS.candidates,
        *(f"{side}: {name}" for name in per_channel("mean term share") for side in _SIDES),
        *per_channel("first: largest term share"),
        *(f"{side}: mean term share" for side in _SIDES),
        *(
            f"{side}: log errors over {threshold}"
            for side in ("filed", "kept", "first", "kept per filed")
            for threshold in _ERROR_THRESHOLDS
        ),
        *("log filed lessons", "log kept lessons", "own error", "share still indexed"),
        *_USUAL_INPUTS,
    )
)


class _KeptLookup(NamedTuple):
    """What `FiledOrKept` holds about each message of a batch."""

    matches: list[TermMatches]  # among the other kept mail
    usual: Floats  # the values of `_USUAL_INPUTS`
    is_held: Floats
    own_step: Floats
    still_indexed: Floats  # the product of its terms with those that the index still has of it


class FiledOrKept:
    """An index of the mail kept in the inbox, and a logistic regression of filed against kept."""

    def __init__(self) -> None:
        self.index = LessonIndex(index_bits=14, blank={})
        self._linear = HashedLinearModel(bits=18)
        self._keys = np.zeros(0, np.int64)  # of the latest lessons of either kind
        self._steps = np.zeros(0, np.float32)  # that the regression took for them: above 0 for filed mail

    def learn(self, weighted: WeightedTerms, filed: bool) -> None:
        if not filed:
            self.index.add(weighted)
        if len(self.index):
            score = float(weighted.joint @ self._linear.weights(weighted.vector, 1)[:, 0])
            step = np.array([LEARNING_RATE * (filed - 0.5 - 0.5 * math.tanh(score / 2))], np.float32)
            self._linear.step(weighted.vector, _ONLY_CLASS, step)
            self._keys = np.concatenate([self._keys[-STEPS_KEPT:], [weighted.merged.key]])
            self._steps = np.concatenate([self._steps[-STEPS_KEPT:], step])

    def unlearn(self, weighted: WeightedTerms, filed: bool) -> None:
        for place in [] if filed else self._places_of(weighted.merged.key)[-1:]:
            self.index.remove(place, place + 1)
        if len(found := self._steps_of(weighted, filed)):
            self._linear.step(weighted.vector, _ONLY_CLASS, -self._steps[found])
            self._keys, self._steps = np.delete(self._keys, found), np.delete(self._steps, found)

    def holds(self, key: int) -> bool:
        """Whether this very message was learned as unfiled."""
        return bool(self._places_of(key))

    def mixer_input(self, filed: LessonIndex, scores: Scores, chances: Floats) -> MixerInput:
        """The values of `WHETHER_INPUTS`. A message learned as unfiled is not its own neighbour."""
        return self._whether(filed, scores, chances, self._look_up(filed, scores.weighted))

    def overlooked_input(self, filed: LessonIndex, scores: Scores, chances: Floats) -> MixerInput:
        """The values of `OVERLOOKED_INPUTS`, for messages that it `holds`."""
        found, terms = self._look_up(filed, scores.weighted), scores.terms
        labels = scores.candidates[np.arange(len(chances)), chances.argmax(axis=1)].tolist()
        # Of the mail with each term, how much went to the first folder and how much was kept.
        counts = np.array([
            (
                np.bincount(matches.terms, filed.at("label", matches.places) == label, HEAVIEST),
                np.bincount(kept.terms, None, HEAVIEST),
                np.bincount(matches.terms, None, HEAVIEST),
            )
            for label, matches, kept in zip(labels, scores.matches, found.matches, strict=True)
        ], np.float32)  # fmt: skip
        shares = counts[:, :2] / (counts[:, 1:].sum(axis=1, keepdims=True) + 1)
        squares = np.square(terms.weights)
        inputs = np.hstack([
            ((terms.members * squares[:, None]) @ shares.mT).reshape(len(labels), -1),
            (terms.members * shares[:, :1]).max(axis=2),
            (shares * np.square(terms.joint)[:, None]).sum(axis=2),
            self._confusion(filed, labels),
            np.column_stack([-found.own_step / LEARNING_RATE, found.still_indexed / squares.sum(axis=1)]),
            found.usual,
        ], dtype=np.float32)  # fmt: skip
        mixer_input = self._whether(filed, scores, chances, found)
        return mixer_input._replace(candidates=np.dstack([mixer_input.candidates, inputs[:, None]]))

    def dump(self) -> Arrays:
        latest: Arrays = {"keys": self._keys, "steps": self._steps}
        return nest(history=self.index.dump(), margin=self._linear.dump(), latest=latest)

    def restore(self, arrays: Arrays) -> None:
        self.index.restore(part(arrays, "history"))
        self._linear.restore(part(arrays, "margin"))
        self._keys, self._steps = arrays["latest.keys"], arrays["latest.steps"]

    def _look_up(self, filed: LessonIndex, batch: Sequence[WeightedTerms]) -> _KeptLookup:
        others, owns, parts = [], [], []
        for weighted in batch:
            matches, own = self.index.matches(weighted), self._places_of(weighted.merged.key)
            still_indexed = 0.0
            for place in own:
                is_own = matches.places == place
                still_indexed += matches.products[is_own].sum()
                (rest,) = (~is_own).nonzero()
                matches = TermMatches(*(column[rest] for column in matches))
            others.append(matches)
            owns.append((bool(own), self._steps[self._steps_of(weighted, filed=False)].sum(), still_indexed))
            pulls = weighted.joint * self._linear.weights(weighted.vector, 1)[:, 0]
            parts.append(by_channel(weighted).dot(pulls))
        times = np.array([weighted.merged.time for weighted in batch], float)
        usual = np.hstack([np.array(parts), _rates(filed, times), _rates(self.index, times)])
        return _KeptLookup(others, usual, *np.array(owns, float).T)

    def _whether(self, filed: LessonIndex, scores: Scores, chances: Floats, found: _KeptLookup) -> MixerInput:
        count, terms, similar = len(chances), scores.terms, scores.neighbours
        each, first = np.arange(count), chances.argmax(axis=1)
        labels, chance = scores.candidates[each, first], chances[each, first].astype(float)
        kept = nearest(self.index, np.full(count, len(self.index)), scores.weighted, found.matches)
        score = found.usual[:, :CHANNELS].sum(axis=1) - found.own_step
        is_first = filed.at("label", similar.places) == labels[:, None]
        best = (similar.similarity * is_first).max(axis=1), kept.similarity.max(axis=1)
        elsewhere = [
            (filed.at("label", matches.places) != label).astype(np.intp)
            for matches, label in zip(scores.matches, labels.tolist(), strict=True)
        ]
        all_kept = [np.zeros(len(matches.terms), np.intp) for matches in found.matches]
        inputs = np.column_stack([
            *(found.is_held, score, np.log(chance / (1.0001 - chance) + 1e-4), chance),
            *(*best, np.log((best[0] + 0.02) / (best[1] + 0.02))),
            # What is usually kept says little about what was kept by oversight.
            np.column_stack([score, found.usual]) * (1 - found.is_held[:, None]),
            votes(terms, scores.matches, elsewhere, 2).reshape(count, -1),
            votes(terms, found.matches, all_kept, 1)[..., 0],
            *(scores.by_scorer[name][each, :, first] for name in ("recency", "name")),
            scores.by_scorer["context"][:, -2:, 0],
        ])  # fmt: skip
        slots = np.hstack(
            [np.where(similar.present, _FILED, NO_SLOT), np.where(kept.present, _KEPT, NO_SLOT)]
        )
        sides = np.stack([slots, np.hstack([is_first, np.zeros_like(is_first)])], axis=1)
        return MixerInput.of([inputs[..., None]], [np.dstack([similar.inputs, kept.inputs]), sides], slots)

    def _confusion(self, index: LessonIndex, labels: list[int]) -> Floats:
        """How often the regression was wrong: on filed mail, on kept mail, and on each of these folders'.

        Where it seldom was, a kept message that looks like filed mail was probably overlooked.
        """
        errors = self._steps / LEARNING_RATE
        filed, kept = errors.compress(errors > 0), -errors.compress(errors <= 0)
        both = min(len(filed), len(index))  # each ends with the latest lesson
        latest, theirs = filed[len(filed) - both :], index["label"][len(index) - both :]
        kept_per_filed = (_count_errors(kept) + 1) / (len(index) + 1)
        before = np.concatenate([_error_shares(filed), _error_shares(kept)])
        after = [*kept_per_filed, len(index) + 1, len(self.index) + 1]
        own = {label: _error_shares(latest.compress(theirs == label)) for label in set(labels)}
        confusion: Floats = np.log([np.concatenate([before, own[label], after]) for label in labels])
        return confusion

    def _steps_of(self, weighted: WeightedTerms, filed: bool) -> Indices:
        (places,) = (self._keys == weighted.merged.key).nonzero()
        steps: Indices = places.compress((self._steps[places] > 0) == filed)
        return steps[-1:]

    def _places_of(self, key: int) -> list[int]:
        places: list[int] = (self.index["key"] == key).nonzero()[0].tolist()
        return places


def _count_errors(errors: Floats) -> Indices:
    return np.array([np.count_nonzero(errors > threshold) for threshold in _ERROR_THRESHOLDS])


def _error_shares(errors: Floats) -> NDArray[np.float64]:
    return (_count_errors(errors) + 0.5) / (len(errors) + 1)


def _rates(index: LessonIndex, times: NDArray[np.float64]) -> Floats:
    """How many lessons date from the day, the fortnight and the half year around each time."""
    lessons, times = np.sort(index["time"][-5000:]), times[:, None]
    rates: Floats = np.log1p(
        lessons.searchsorted(times + _SPANS) - lessons.searchsorted(times - _SPANS, "right")
    )
    return rates
