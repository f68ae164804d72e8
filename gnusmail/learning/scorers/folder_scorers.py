"""The scorers that answer "where would this go, if it were filed?". They never see unfiled mail."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.arrays import nest, part
from gnusmail.core.dates import HOUR
from gnusmail.core.example import Example
from gnusmail.core.learner import Arrays, Label
from gnusmail.learning.abc_dynf import AbcDynF
from gnusmail.learning.mixer import NO_SLOT, InputNames, MixerInput
from gnusmail.learning.scorers.folder_names import FolderNameScorer
from gnusmail.learning.scorers.lesson_index import LessonIndex, TermMatches, latest_places
from gnusmail.learning.scorers.neighbours import (
    SIMILARITY_INPUTS,
    VOTE_INPUTS,
    Neighbours,
    nearest,
    votes,
)
from gnusmail.learning.scorers.recency import Recency
from gnusmail.learning.scorers.regression import INDEX_COLUMNS, MOVED, SoftmaxRegression, softmax
from gnusmail.learning.scorers.weighted_terms import (
    Floats,
    Indices,
    TermTable,
    WeightedTerms,
    by_channel,
    of_candidates,
    per_channel,
    weigh_terms,
)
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


class Lookup(NamedTuple):
    """What the scorers held about one message when it was asked about. Later lessons leave it as it is."""

    example: Example
    weighted: WeightedTerms
    matches: TermMatches
    index_length: int
    regression: Floats  # channels by labels
    likelihoods: Floats
    totals: NDArray[np.float64]
    name_rarities: Floats


class Scores(NamedTuple):
    """The scorers' output for a batch of messages. Everything in it has a row for each."""

    weighted: Sequence[WeightedTerms]
    terms: TermTable
    matches: Sequence[TermMatches]
    neighbours: Neighbours
    lessons: NDArray[np.float64]  # by label
    candidates: Indices
    by_scorer: dict[str, Floats]  # messages by `SCORER_INPUTS` by candidates
    mixer_input: MixerInput


class FolderScorers:
    """All the scorers of folders, which learn together and make the input of the "where" mixer."""

    def __init__(self) -> None:
        self.frequencies = DocumentFrequencies()
        self.index = LessonIndex(index_bits=16, blank=INDEX_COLUMNS)
        self.regression = SoftmaxRegression()
        self.bayes = AbcDynF.for_service()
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

    def look_up(self, example: Example) -> Lookup:
        """The part of scoring that depends on what has been learned so far."""
        weighted = self.weigh(example)
        weights = self.regression.linear.weights(weighted.vector, len(self._offered))
        return Lookup(
            example,
            weighted,
            self.index.matches(weighted),
            len(self.index),
            (by_channel(weighted) * weighted.joint).dot(weights),
            self.bayes.log_likelihoods(weighted.merged),
            self.recency.snapshot(),
            self.folder_names.rarities(self.frequencies),
        )

    def keeps_lookups(self, label: Label) -> bool:
        """Whether a lookup from before a lesson for this folder can still be scored after it."""
        lessons = self.recency.lessons
        return label < len(lessons) and bool(lessons[label]) and not self.index.is_full

    def score(self, lookups: Sequence[Lookup]) -> Scores | None:
        """None while there is no folder to suggest. A message's scores do not depend on the others."""
        (known,) = (self._offered & (self.recency.lessons > 0)).nonzero()
        if not len(known):
            return None
        examples, weighted, matches, *numbers = zip(*lookups, strict=True)
        lengths, parts, likelihoods, totals, rarities = map(np.array, numbers)
        classes, each = len(self._offered), np.arange(len(lookups))[:, None]
        times, lessons = np.array([example.time for example in examples], float), totals[:, 0]

        scores = parts.sum(axis=1)
        chances = softmax(scores, lessons)
        log_chances = np.log(chances + 1e-4)
        names = self.folder_names.inputs(examples, rarities, classes)
        use = self.recency.use(lengths)
        neighbours = nearest(self.index, lengths, weighted, matches)
        theirs = self.index.at("label", neighbours.places)

        neighbour_votes = np.zeros_like(scores)
        np.add.at(neighbour_votes, (each, theirs), np.square(neighbours.similarity))
        candidates = _shortlist(known, log_chances, neighbour_votes, use[:, 1], names)
        count = candidates.shape[1]
        slots = np.full(scores.shape, count)
        slots[each, candidates] = np.arange(count)

        terms = TermTable.of(weighted)
        ballots = [
            own.take(self.index.at("label", found.places)) for own, found in zip(slots, matches, strict=True)
        ]
        overall = np.stack([scores, chances, log_chances], axis=1)
        by_scorer = {
            "bayes": _bayes(likelihoods[each, candidates], likelihoods[:, :1]),
            "regression": np.hstack([of_candidates(parts, candidates), of_candidates(overall, candidates)]),
            "votes": votes(terms, matches, ballots, count),
            "recency": Recency.inputs(use, totals, candidates, times),
            "name": of_candidates(names, candidates),
            "context": self._context(lengths, times, len(known))[..., None].repeat(count, axis=2),
        }
        about_theirs = self.index.at("expected", neighbours.places), np.log1p(lessons[each, theirs])
        mixer_input = MixerInput.of(
            [by_scorer[name] for name in SCORER_INPUTS],
            [neighbours.inputs, np.stack(about_theirs, axis=1)],
            np.where(neighbours.present, slots[each, theirs], NO_SLOT),
        )
        return Scores(weighted, terms, matches, neighbours, lessons, candidates, by_scorer, mixer_input)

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

    def _context(self, lengths: Indices, times: NDArray[np.float64], folders: int) -> Floats:
        """The same for every folder: how much is known, how stale, and how predictable the person is."""
        places = latest_places(lengths, 100)
        present, labels = places >= 0, self.index.at("label", places)
        last = self.index.at("time", lengths - 1) * (lengths > 0)
        count = present.sum(axis=1) + 1
        inputs = (
            np.log1p(np.minimum(lengths, 2000)),
            np.full(len(lengths), np.log(min(folders, 100))),
            np.log(np.abs(times - last) / HOUR + 0.02),
            times < last,
            (self.index.at("expected", places) * present).sum(axis=1) / count,
            ((labels[:, 1:] == labels[:, :-1]) & present[:, :-1]).sum(axis=1) / count,
        )
        return np.array(inputs, np.float32).T


def _shortlist(
    known: Indices, log_chances: Floats, neighbour_votes: Floats, recent_use: Floats, names: Floats
) -> Indices:
    """Each message's candidates, by a rough sum in which any one scorer can make a folder one."""
    if len(known) <= CANDIDATES:
        return np.tile(known, (len(names), 1))
    priority = np.log((neighbour_votes + 0.003) ** 1.4 * (recent_use + 0.01)) + log_chances
    priority += names.sum(axis=1)
    best: Indices = priority.take(known, axis=1).argpartition(-CANDIDATES)
    return known[best[:, -CANDIDATES:]]


def _bayes(own: Floats, at_large: Floats) -> Floats:
    """From the candidates' log-likelihoods, and that of label 0, which has no lessons here."""
    return np.stack([np.arcsinh((own - at_large) / 5), np.arcsinh(own - own.max(axis=1)[:, None])], axis=1)
