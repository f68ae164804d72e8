"""The scorers that answer "where would this go, if it were filed?". They never see unfiled mail."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.arrays import nest, part
from gnusmail.core.example import Example
from gnusmail.core.learner import Arrays, Label
from gnusmail.learning.abc_dynf import AbcDynF
from gnusmail.learning.mixer import InputNames, MixerInput
from gnusmail.learning.scorers.folder_names import FolderNameScorer
from gnusmail.learning.scorers.lesson_index import LessonIndex, TermMatches
from gnusmail.learning.scorers.neighbours import (
    HOUR,
    SIMILARITY_INPUTS,
    VOTE_INPUTS,
    Neighbours,
    by_channel,
    nearest,
    votes,
)
from gnusmail.learning.scorers.recency import Recency
from gnusmail.learning.scorers.regression import INDEX_COLUMNS, MOVED, SoftmaxRegression, softmax
from gnusmail.learning.scorers.weighted_terms import Floats, Indices, WeightedTerms, per_channel, weigh_terms
from gnusmail.learning.selection import ChiSquared
from gnusmail.sketches.frequencies import DocumentFrequencies

CANDIDATES = 16  # folders that the mixer weighs, so that its work does not grow with their number

# What `FolderScorers.score` gives the "where" mixer, in order.
SCORER_INPUTS = {
    "bayes": ("likelihood over all mail's", "likelihood under the best"),
    "regression": (*per_channel("score"), "score", "chance", "log chance"),
    "votes": VOTE_INPUTS,
    "recency": Recency.INPUTS,
    "name": FolderNameScorer.INPUTS,
    "context": ("log lessons", "log folders", "log idle hours", "is late", "mean expected", "repeat rate"),
}
WHERE_INPUTS = InputNames(
    candidates=tuple(f"{scorer}: {name}" for scorer, names in SCORER_INPUTS.items() for name in names),
    neighbours=(*SIMILARITY_INPUTS, "expected chance", "log lessons of its folder"),
)


class Scores(NamedTuple):
    """The scorers' output for one message."""

    candidates: Indices
    by_scorer: dict[str, Floats]  # a row for each of `SCORER_INPUTS`, and a column for each candidate
    mixer_input: MixerInput
    matches: TermMatches
    neighbours: Neighbours


class FolderScorers:
    """All the scorers of folders, which learn together and make the input of the "where" mixer."""

    def __init__(self) -> None:
        self.frequencies = DocumentFrequencies()
        self.index = LessonIndex(index_bits=16, blank=INDEX_COLUMNS)
        self.regression = SoftmaxRegression()
        self.bayes = AbcDynF.for_service(ChiSquared(k=500, whole_vocabulary=False))
        self.recency = Recency(self.index)
        self.folder_names = FolderNameScorer()
        self._offered = np.ones(1, bool)
        self._last_weighted: tuple[Example, WeightedTerms] | None = None

    def weigh(self, example: Example) -> WeightedTerms:
        """A message is often learned straight after it was predicted, so the last result is kept."""
        if not self._last_weighted or self._last_weighted[0] is not example:
            self._last_weighted = example, weigh_terms(example, self.frequencies)
        return self._last_weighted[1]

    def name_folder(self, label: Label, terms: NDArray[np.uint32]) -> None:
        self._make_room(label)
        self.folder_names.name(label, terms)

    def offer_folder(self, label: Label, offered: bool) -> None:
        self._make_room(label)
        self._offered[label] = offered

    def learn(self, weighted: WeightedTerms, label: Label) -> None:
        self._make_room(label)
        row = self.regression.learn(weighted.vector, label, self.recency.lessons)
        self.index.add(weighted, **row)
        self.recency.count(label, row["expected"], weighted.merged.time)
        self.frequencies.add(weighted.all_codes)
        self._last_weighted = None
        self.bayes.learn(weighted.merged, label)

    def unlearn(self, example: Example, label: Label) -> None:
        """Of a lesson that has left the index, only the regression's step stays."""
        index, weighted = self.index, self.weigh(example)
        self._make_room(label)
        self.frequencies.remove(weighted.all_codes)
        self._last_weighted = None
        self.bayes.unlearn(weighted.merged, label)
        expected, later = self.recency.expected(), len(index)
        if len(places := np.flatnonzero((index["key"] == example.key) & (index["label"] == label))):
            place = int(places[-1])
            self.regression.unlearn(self.weigh(example).vector, index, place, self.recency.lessons)
            index.remove(place, place + 1)
            later = len(index) - place
        self.recency.discount(label, expected - self.recency.expected(), later)

    def score(self, example: Example, weighted: WeightedTerms) -> Scores | None:
        """None while there is no folder to suggest."""
        (known,) = (self._offered & (self.recency.lessons > 0)).nonzero()
        if not len(known):
            return None
        classes, labels = len(self._offered), self.index["label"]
        parts = (by_channel(weighted) * weighted.joint) @ self.regression.linear.weights(
            weighted.vector, classes
        )
        scores = parts.sum(axis=0)
        chances = softmax(scores, self.recency.lessons)
        regression = np.concatenate([parts, [scores, chances, np.log(chances + 1e-4)]])
        names = self.folder_names.inputs(example, self.frequencies, classes)
        matches = self.index.matches(weighted)
        neighbours = nearest(self.index, weighted, matches)
        theirs = labels.take(neighbours.places)

        neighbour_votes = np.bincount(theirs, np.square(neighbours.similarity), classes).astype(np.float32)
        candidates = self._shortlist(known, regression[-1], neighbour_votes, names)
        slots = np.full(classes, len(candidates))
        slots[candidates] = np.arange(len(candidates))

        by_scorer = {
            "bayes": self._bayes(weighted, candidates),
            "regression": regression.take(candidates, axis=1),
            "votes": votes(weighted, matches, slots.take(labels.take(matches.places)), len(candidates)),
            "recency": self.recency.inputs(candidates, example.time),
            "name": names.take(candidates, axis=1),
            "context": self._context(example.time, len(known)).repeat(len(candidates), axis=1),
        }
        lessons = self.index["expected"].take(neighbours.places), np.log1p(self.recency.lessons.take(theirs))
        mixer_input = MixerInput.of(
            [by_scorer[name] for name in SCORER_INPUTS], [neighbours.inputs, lessons], slots.take(theirs)
        )
        return Scores(candidates, by_scorer, mixer_input, matches, neighbours)

    def dump(self) -> Arrays:
        parts = {name: scorer.dump() for name, scorer in self._parts().items()}
        return nest(**parts, folders={"offered": self._offered})

    def restore(self, arrays: Arrays) -> None:
        for name, scorer in self._parts().items():
            scorer.restore(part(arrays, name))
        self._offered = arrays["folders.offered"]
        self._last_weighted = None

    def _parts(
        self,
    ) -> dict[
        str, DocumentFrequencies | LessonIndex | SoftmaxRegression | AbcDynF | Recency | FolderNameScorer
    ]:
        """The scorers, by the names under which checkpoints store them."""
        return {
            "frequencies": self.frequencies,
            "history": self.index,
            "regression": self.regression,
            "bayes": self.bayes,
            "habit": self.recency,
            "naming": self.folder_names,
        }

    def _make_room(self, label: Label) -> None:
        classes = max(label + 1, MOVED)
        if classes > len(self._offered):
            self._offered = np.pad(self._offered, (0, classes - len(self._offered)), constant_values=True)
            self.regression.linear.make_room(classes)
            self.recency.make_room(classes)

    def _shortlist(
        self, known: Indices, log_chances: Floats, neighbour_votes: Floats, names: Floats
    ) -> Indices:
        """A rough sum, in which any one scorer can make a folder a candidate."""
        if len(known) <= CANDIDATES:
            return known
        priority = np.log((neighbour_votes + 0.003) ** 1.4 * (self.recency.recent_use() + 0.01)) + log_chances
        priority += names.sum(axis=0)
        best: Indices = priority[known].argpartition(-CANDIDATES)[-CANDIDATES:]
        return known.take(best)

    def _bayes(self, weighted: WeightedTerms, candidates: Indices) -> Floats:
        likelihoods = self.bayes.log_likelihoods(weighted.merged)
        own = likelihoods.take(candidates)
        # Label 0 has no lessons here, so it stands for mail at large.
        return np.arcsinh([(own - likelihoods[0]) / 5, own - own.max()])

    def _context(self, time: float, folders: int) -> Floats:
        """The same for every folder: how much is known, how stale, and how predictable the person is."""
        labels, expected, times = (self.index[name][-100:] for name in ("label", "expected", "time"))
        last = float(times[-1]) if len(times) else 0
        inputs = (
            math.log1p(min(len(self.index), 2000)),
            math.log(min(folders, 100)),
            math.log(abs(time - last) / HOUR + 0.02),
            time < last,
            expected.sum() / (len(labels) + 1),
            np.count_nonzero(labels[1:] == labels[:-1]) / (len(labels) + 1),
        )
        return np.array(inputs, np.float32)[:, None]
