"""The scorer that answers "would this be filed at all?", by setting filed mail against unfiled."""

import math

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.arrays import nest, part
from gnusmail.core.learner import Arrays
from gnusmail.learning.mixer import InputNames, MixerInput
from gnusmail.learning.scorers.folder_scorers import SCORER_INPUTS, Scores
from gnusmail.learning.scorers.hashed_linear import HashedLinearModel
from gnusmail.learning.scorers.lesson_index import LessonIndex, TermMatches
from gnusmail.learning.scorers.neighbours import (
    HOUR,
    SIMILARITY_INPUTS,
    VOTE_INPUTS,
    by_channel,
    nearest,
    votes,
)
from gnusmail.learning.scorers.weighted_terms import Floats, Indices, WeightedTerms, per_channel

LEARNING_RATE = 4
STEPS_KEPT = 12_000

_ONLY_CLASS = np.zeros(1, np.intp)
_FILED, _KEPT = 0, 1  # the mixer's slots: its one candidate is "filed"
_SPAN_DAYS = (1, 14, 180)
_SPANS = np.array(_SPAN_DAYS)[:, None] * 24 * HOUR
_ERROR_THRESHOLDS = np.array([[0.1], [0.3], [0.5], [0.8]])  # errors of the regression, from slight to gross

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
            for threshold in _ERROR_THRESHOLDS.ravel()
        ),
        *("log filed lessons", "log kept lessons", "own error", "share still indexed"),
        *_USUAL_INPUTS,
    )
)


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
        for place in [] if filed else self._places_of(weighted)[-1:]:
            self.index.remove(place, place + 1)
        if len(found := self._steps_of(weighted, filed)):
            self._linear.step(weighted.vector, _ONLY_CLASS, -self._steps[found])
            self._keys, self._steps = np.delete(self._keys, found), np.delete(self._steps, found)

    def holds(self, weighted: WeightedTerms) -> bool:
        """Whether this very message was learned as unfiled."""
        return bool(self._places_of(weighted))

    def mixer_input(
        self, weighted: WeightedTerms, filed: LessonIndex, scores: Scores, chances: Floats
    ) -> MixerInput:
        """The values of `WHETHER_INPUTS`. A message learned as unfiled is not its own neighbour."""
        own = self._places_of(weighted)
        matches = self.index.matches(weighted)
        for place in own:
            others = matches.places != place
            matches = TermMatches(*(column[others] for column in matches))
        kept = nearest(self.index, weighted, matches)

        first = int(chances.argmax())
        label, chance = scores.candidates[first], float(chances[first])
        parts = self._parts(weighted)
        score = parts.sum() - self._steps[self._steps_of(weighted, filed=False)].sum()
        is_first = filed["label"].take(scores.neighbours.places) == label
        best = [
            similarity.max(initial=0)
            for similarity in (scores.neighbours.similarity[is_first], kept.similarity)
        ]
        # What is usually kept says little about what was kept by oversight.
        lately = np.concatenate(
            [[score], parts, self._rates(filed, weighted), self._rates(self.index, weighted)]
        )
        elsewhere = filed["label"].take(scores.matches.places) != label
        inputs = np.concatenate([
            [bool(own), score, math.log(chance / (1.0001 - chance) + 1e-4), chance],
            [*best, math.log((best[0] + 0.02) / (best[1] + 0.02))],
            lately * (not own),
            votes(weighted, scores.matches, elsewhere.astype(np.intp), 2).reshape(-1),
            votes(weighted, matches, np.zeros(len(matches.terms), np.intp), 1)[:, 0],
            *(scores.by_scorer[name][:, first] for name in ("recency", "name")),
            scores.by_scorer["context"][-2:, first],
        ])  # fmt: skip
        slots = np.repeat([_FILED, _KEPT], [len(is_first), len(kept.places)])
        sides = slots, np.concatenate([is_first, np.zeros(len(kept.places))])
        neighbours = np.concatenate([scores.neighbours.inputs, kept.inputs], axis=1)
        return MixerInput.of([inputs[:, None]], [neighbours, sides], slots)

    def overlooked_input(
        self, weighted: WeightedTerms, filed: LessonIndex, scores: Scores, chances: Floats
    ) -> MixerInput:
        """The values of `OVERLOOKED_INPUTS`, for a message that it `holds`."""
        is_first = filed["label"] == scores.candidates[chances.argmax()]
        matches = self.index.matches(weighted)
        is_own = np.isin(matches.places, self._places_of(weighted))
        own_step = self._steps[self._steps_of(weighted, filed=False)].sum()
        still_indexed = matches.products[is_own].sum() / (weighted.weights @ weighted.weights)
        inputs = np.concatenate([
            self._shares(weighted, scores.matches, is_first, kept=matches.terms[~is_own]),
            self._confusion(is_first),
            [-own_step / LEARNING_RATE, still_indexed],
            self._parts(weighted),
            self._rates(filed, weighted),
            self._rates(self.index, weighted),
        ], dtype=np.float32)  # fmt: skip
        mixer_input = self.mixer_input(weighted, filed, scores, chances)
        return mixer_input._replace(candidates=np.hstack([mixer_input.candidates, inputs[None]]))

    def dump(self) -> Arrays:
        latest: Arrays = {"keys": self._keys, "steps": self._steps}
        return nest(history=self.index.dump(), margin=self._linear.dump(), latest=latest)

    def restore(self, arrays: Arrays) -> None:
        self.index.restore(part(arrays, "history"))
        self._linear.restore(part(arrays, "margin"))
        self._keys, self._steps = arrays["latest.keys"], arrays["latest.steps"]

    def _parts(self, weighted: WeightedTerms) -> Floats:
        """The regression's score, by channel."""
        return by_channel(weighted) @ (weighted.joint * self._linear.weights(weighted.vector, 1)[:, 0])

    def _confusion(self, is_first: NDArray[np.bool_]) -> Floats:
        """How often the regression was wrong: on filed mail, on kept mail, and on the first folder's.

        Where it seldom was, a kept message that looks like filed mail was probably overlooked.
        """
        errors = self._steps / LEARNING_RATE
        filed, kept = errors[errors > 0], -errors[errors <= 0]
        both = min(len(filed), len(is_first))  # each ends with the latest lesson
        first = filed[len(filed) - both :][is_first[len(is_first) - both :]]
        shares = [
            ((kind > _ERROR_THRESHOLDS).sum(axis=1) + 0.5) / (len(kind) + 1) for kind in (filed, kept, first)
        ]
        kept_per_filed = ((kept > _ERROR_THRESHOLDS).sum(axis=1) + 1) / (len(is_first) + 1)
        sizes = [len(is_first) + 1, len(self.index) + 1]
        confusion: Floats = np.log(np.concatenate([*shares, kept_per_filed, sizes]))
        return confusion

    def _steps_of(self, weighted: WeightedTerms, filed: bool) -> Indices:
        return np.flatnonzero((self._keys == weighted.merged.key) & ((self._steps > 0) == filed))[-1:]

    def _places_of(self, weighted: WeightedTerms) -> list[int]:
        places: list[int] = np.flatnonzero(self.index["key"] == weighted.merged.key).tolist()
        return places

    @staticmethod
    def _shares(
        weighted: WeightedTerms, filed: TermMatches, is_first: NDArray[np.bool_], kept: Indices
    ) -> Floats:
        """Of the mail with each term, how much went to the first folder and how much was kept, by channel."""
        terms, members = len(weighted.codes), by_channel(weighted)
        here, stayed = np.bincount(filed.terms, is_first[filed.places], terms), np.bincount(kept, None, terms)
        shares = np.array([here, stayed]) / (np.bincount(filed.terms, None, terms) + stayed + 1)
        means = (members * weighted.weights**2) @ shares.T
        return np.concatenate([means.ravel(), (members * shares[0]).max(axis=1), shares @ weighted.joint**2])

    @staticmethod
    def _rates(index: LessonIndex, weighted: WeightedTerms) -> Floats:
        """How many lessons date from the day, the fortnight and the half year around the message."""
        distances = np.abs(index["time"][-5000:] - weighted.merged.time)
        rates: Floats = np.log1p((distances < _SPANS).sum(axis=1))
        return rates
