"""NNge, nearest neighbour with non-nested generalised exemplars (Martin 1995), for binary features.

An exemplar is a box around messages of one folder. In each dimension it spans 0, 1 or both:
it *allows* what any of its members holds, and *requires* what all of them hold.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.example import Example, field_code
from gnusmail.core.fields import Field
from gnusmail.core.learner import Label, Prediction
from gnusmail.lab.learners.replay_only import RANKED, ReplayOnly, prediction_from
from gnusmail.learning.lessons import features_of

DIMENSIONS = 16381  # that features are hashed into; a prime, so that a feature's field affects its place
MOST_BOXES = 1024  # beyond that, the one with the fewest members makes way
ALLOWED, REQUIRED = 1, 2
ATTEMPTS = 5  # at growing a box, before a new one is opened
# With the words of the body, a large folder's box allows nearly every message.
IGNORED_FIELDS = (Field.BODY, Field.OPENING, Field.OWN_WORDS)

Point: TypeAlias = NDArray[np.intp]  # the dimensions in which a message is 1, ascending


@dataclass
class _Box:
    members: list[Point]
    required: Point


class NNge(ReplayOnly):
    """The nearest of the boxes that it draws around each folder's messages."""

    def __init__(self) -> None:
        self._boxes: list[_Box] = []
        self._spans = np.zeros((DIMENSIONS, MOST_BOXES), np.uint8)  # dimensions by boxes
        self._labels = np.zeros(MOST_BOXES, np.intp)
        self._records = np.zeros((MOST_BOXES, 2), np.float32)  # how often each box was right, and wrong
        self._required_weights = np.zeros(MOST_BOXES, np.float32)
        self._gain_ratios = _GainRatios()

    def ignores(self, filter_name: str) -> bool:
        return filter_name in IGNORED_FIELDS

    def predict(self, example: Example) -> Prediction:
        votes: dict[Label, float] = {}
        for label in self._labels[self._distances(_point(example)).argsort(kind="stable")].tolist():
            votes.setdefault(label, 0 if votes else 1)
            if len(votes) > RANKED:
                break
        return prediction_from(votes)

    def learn(self, example: Example, label: Label) -> None:
        point = _point(example)
        if self._gain_ratios.add(point, label):
            for place, box in enumerate(self._boxes):
                self._required_weights[place] = self._gain_ratios.weights[box.required].sum()
        if not self._boxes:
            self._open(point, label)
            return
        distances = self._distances(point)
        nearest = int(distances.argmin())
        rival = int(self._labels[nearest])
        self._records[nearest, int(rival != label)] += 1
        ejected = self._prune(nearest, point, label) if rival != label and self._holds(nearest, point) else []
        self._generalise(point, label, distances)
        for member in ejected:
            self._generalise(member, rival, self._distances(member))

    def _distances(self, point: Point) -> NDArray[np.float32]:
        """Each box's distance from the point, which is greater for a box that often errs.

        It sums the weights of what the point has and the box does not allow, and of what the box requires
        and the point lacks. REQUIRED is 2, so one product subtracts a match from both sums.
        """
        count = len(self._boxes)
        weights = self._gain_ratios.weights[point]
        met = weights @ self._spans[point, :count].astype(np.float32)
        right, wrong = self._records[:count].T
        apart = np.maximum(weights.sum() + self._required_weights[:count] - met, 0)
        distances: NDArray[np.float32] = np.sqrt(apart) * (1 + wrong / right)
        return distances

    def _holds(self, place: int, point: Point) -> bool:
        spans = self._spans[point, place]
        return bool(spans.all() and np.count_nonzero(spans == REQUIRED) == len(self._boxes[place].required))

    def _generalise(self, point: Point, label: Label, distances: NDArray[np.float32]) -> None:
        """Grows one of the folder's nearest boxes around the point, or else opens a new one."""
        order = distances.argsort(kind="stable")
        for place in order[self._labels[order] == label][:ATTEMPTS].tolist():
            box = self._boxes[place]
            required = point[self._spans[point, place] == REQUIRED]
            if not self._would_overlap(place, point, required):
                box.members.append(point)
                self._spans[box.required, place] = self._spans[point, place] = ALLOWED
                self._require(place, required)
                return
        self._open(point, label)

    def _would_overlap(self, place: int, point: Point, required: Point) -> bool:
        count = len(self._boxes)
        rivals = self._spans[required, :count].all(axis=0) & (self._labels[:count] != self._labels[place])
        if not rivals.any():
            return False
        allowed = self._spans[:, place] > 0
        allowed[point] = True
        return any(allowed[self._boxes[rival].required].all() for rival in np.flatnonzero(rivals))

    def _prune(self, place: int, intruder: Point, label: Label) -> list[Point]:
        """Shrinks a box to leave the intruder out, and returns the few members that it loses."""
        members = self._boxes[place].members
        holders = np.bincount(np.concatenate(members), minlength=DIMENSIONS)
        alike = len(members) - holders
        alike[intruder] = holders[intruder]
        cut = alike.argmin()
        kept = [member for member in members if (cut in member) != (cut in intruder)]
        if not kept:  # the same message, filed elsewhere: the later filing stands
            self._labels[place] = label
            return []
        self._draw(place, kept)
        return [member for member in members if (cut in member) == (cut in intruder)]

    def _open(self, point: Point, label: Label) -> None:
        if (place := len(self._boxes)) < MOST_BOXES:
            self._boxes.append(_Box([], point[:0]))
        else:
            place = min(range(MOST_BOXES), key=lambda place: len(self._boxes[place].members))
        self._labels[place], self._records[place] = label, (1, 0)
        self._draw(place, [point])

    def _draw(self, place: int, members: list[Point]) -> None:
        for member in self._boxes[place].members:
            self._spans[member, place] = 0
        self._boxes[place].members = members
        allowed, holders = np.unique_counts(np.concatenate(members))
        self._spans[allowed, place] = ALLOWED
        self._require(place, allowed[holders == len(members)])

    def _require(self, place: int, required: Point) -> None:
        self._boxes[place].required = required
        self._spans[required, place] = REQUIRED
        self._required_weights[place] = self._gain_ratios.weights[required].sum()


class _GainRatios:
    """Weighs each dimension by its mutual information with the folder, over its own entropy.

    Mutual information alone would make little of a rare sender who always means one folder.
    """

    def __init__(self) -> None:
        self.weights = np.ones(DIMENSIONS, np.float32)
        self._holders: dict[Label, NDArray[np.float32]] = {}
        self._messages: dict[Label, int] = {}
        self._until_due = 10

    def add(self, point: Point, label: Label) -> bool:
        """Counts a message, and says whether the weights changed, as they do at each growth by an eighth."""
        if label not in self._messages:
            self._holders[label], self._messages[label] = np.zeros(DIMENSIONS, np.float32), 0
        self._holders[label][point] += 1
        self._messages[label] += 1
        self._until_due -= 1
        if self._until_due:
            return False
        total = sum(self._messages.values())
        self._until_due = total // 8 + 10
        holders = np.sum(list(self._holders.values()), axis=0)
        remaining = sum(_bits(self._holders[label], size) for label, size in self._messages.items())
        entropy = _bits(holders, total)
        # The floor keeps distinct messages apart while there is only one folder.
        self.weights = np.maximum((entropy - remaining) / (entropy + 1), 1e-4)
        return True


def _bits(holders: NDArray[np.float32], messages: int) -> NDArray[np.float32]:
    """The entropy of each dimension among the messages, times their number."""
    shares = np.stack([holders, messages - holders]) / messages
    bits: NDArray[np.float32] = -messages * (shares * np.log2(shares + 1e-12)).sum(axis=0)
    return bits


@lru_cache(maxsize=1)  # every member of a bag asks about the same message
def _point(example: Example) -> Point:
    wanted = np.logical_and.reduce([example.fields != field_code(name) for name in IGNORED_FIELDS])
    return np.unique_counts(features_of(example)[wanted] % DIMENSIONS).values.astype(np.intp)
