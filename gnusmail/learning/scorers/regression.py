"""Softmax regression over the folders, which can take a lesson back."""

from collections import deque
from typing import Any

import numpy as np

from gnusmail.core.arrays import nest, part
from gnusmail.core.learner import Arrays, Label
from gnusmail.learning.scorers.hashed_linear import HashedLinearModel
from gnusmail.learning.scorers.lesson_index import LessonIndex
from gnusmail.learning.scorers.weighted_terms import Floats, TermVector

LEARNING_RATE = 12
MOVED = 8  # folders whose weights a lesson changes: its own and its nearest rivals
REDONE = 256  # lessons, at most, that are learned again when one before them is taken back

INDEX_COLUMNS = {
    "label": np.int32(0),
    "guess": np.int32(0),
    "expected": np.float32(0),  # the chance that the label had before the lesson
    "moved": np.zeros(MOVED, np.int32),
    "steps": np.zeros(MOVED, np.float32),
}


def softmax(scores: Floats, lessons: Floats) -> Floats:
    """Over the folders that have had lessons, and a new one whose score is 0."""
    odds: Floats = np.exp(np.minimum(scores, 60))
    odds *= lessons > 0
    odds /= odds.sum(axis=-1, keepdims=True) + 1
    return odds


class SoftmaxRegression:
    """Online softmax regression on hashed terms. `lessons` is always how many each folder has had."""

    def __init__(self) -> None:
        self.linear = HashedLinearModel(bits=22)
        self._latest: deque[TermVector] = deque(maxlen=REDONE)

    def learn(self, vector: TermVector, label: Label, lessons: Floats) -> dict[str, Any]:
        """Gives the `INDEX_COLUMNS` for the lesson index."""
        chances = softmax(vector.joint.dot(self.linear.weights(vector, len(lessons))), lessons)
        expected, guess = chances[label], chances.argmax()
        chances[label] -= 1
        moved = np.abs(chances).argpartition(-MOVED)[-MOVED:]
        steps = -LEARNING_RATE * chances[moved]
        self.linear.step(vector, moved, steps)
        self._latest.append(vector)
        return {"label": label, "guess": guess, "expected": expected, "moved": moved, "steps": steps}

    def unlearn(self, vector: TermVector, index: LessonIndex, place: int, lessons: Floats) -> None:
        """Later lessons made up for the mistake, so if they are few they are undone too, and done again."""
        places = range(place, len(index))
        if len(places) > len(self._latest):
            self.linear.step(vector, index["moved"][place], -index["steps"][place])
            return
        vectors = {undone: self._latest.pop() for undone in reversed(places)}
        for undone in reversed(places):
            self.linear.step(vectors[undone], index["moved"][undone], -index["steps"][undone])
        lessons = lessons - np.bincount(index["label"][place:], minlength=len(lessons))
        for redone in places[1:]:
            label = index["label"][redone]
            for name, value in self.learn(vectors[redone], label, lessons).items():
                index[name][redone] = value
            lessons[label] += 1

    def dump(self) -> Arrays:
        latest: Arrays = {
            "ends": np.cumsum([len(vector.codes) for vector in self._latest], dtype=np.int64),
            "codes": np.concatenate([np.empty(0, np.uint32), *(vector.codes for vector in self._latest)]),
            "joint": np.concatenate([np.empty(0, np.float32), *(vector.joint for vector in self._latest)]),
        }
        return nest(margin=self.linear.dump(), latest=latest)

    def restore(self, arrays: Arrays) -> None:
        self.linear.restore(part(arrays, "margin"))
        codes, joint = (
            np.split(arrays[f"latest.{name}"], arrays["latest.ends"])[:-1] for name in TermVector._fields
        )
        self._latest = deque(map(TermVector, codes, joint), REDONE)
