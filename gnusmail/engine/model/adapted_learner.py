"""Lets the service rely on a learner that knows nothing of kept mail, deleted folders or reasons."""

import math

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.example import Example
from gnusmail.core.learner import UNFILED, Arrays, FolderAware, Label, Learner, Prediction
from gnusmail.learning.abc_dynf import AbcDynF
from gnusmail.learning.reasons import Reason


class AdaptedLearner:
    """Wraps a learner so that it ranks only folders that are offered, by chances that sum to 1 or less."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._offered: set[Label] = set()

    def name_folder(self, label: Label, terms: NDArray[np.uint32]) -> None:
        if isinstance(self._learner, FolderAware):
            self._learner.name_folder(label, terms)

    def offer_folder(self, label: Label, offered: bool) -> None:
        (self._offered.add if offered else self._offered.discard)(label)
        if isinstance(self._learner, FolderAware):
            self._learner.offer_folder(label, offered)

    def predict(self, example: Example) -> Prediction:
        """A chance given to `UNFILED`, as if it were a folder, becomes that of staying in the inbox.

        That of a folder which is gone is not shared out, since it says that the others are wrong.
        """
        prediction = self._learner.predict(example)
        chances = {int(label): float(chance) for label, chance in prediction.ranking}
        if not all(0 <= chance < math.inf for chance in (*chances.values(), prediction.filed)):
            raise ValueError("The learner gave a chance that is negative or not a number.")
        total = max(1, sum(chances.values()))
        in_folders = total - chances.pop(UNFILED, 0)
        ranked = (label for label in chances if label in self._offered and in_folders)
        best = sorted(ranked, key=chances.__getitem__, reverse=True)
        return Prediction(
            tuple((label, min(1.0, chances[label] / in_folders)) for label in best),
            filed=min(1.0, float(prediction.filed)) * in_folders / total,
        )

    def reasons(self, example: Example, label: Label) -> list[Reason] | None:
        """None if the learner cannot give any."""
        return self._learner.reasons(example, label) if isinstance(self._learner, AbcDynF) else None

    def learn(self, example: Example, label: Label) -> None:
        self._learner.learn(example, label)

    def unlearn(self, example: Example, label: Label) -> None:
        self._learner.unlearn(example, label)

    def dump(self) -> Arrays:
        return self._learner.dump()

    def restore(self, arrays: Arrays) -> None:
        self._learner.restore(arrays)
