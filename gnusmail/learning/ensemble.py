"""The default learner: ABC-DynF as one scorer among several, and mixers that weigh them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.arrays import nest, part
from gnusmail.core.example import Example
from gnusmail.core.fields import Field
from gnusmail.core.learner import UNFILED, Arrays, Label, Prediction
from gnusmail.learning.mixer import WEIGHT_FILE, load_mixer
from gnusmail.learning.reasons import Reason
from gnusmail.learning.scorers.explanations import reasons_for
from gnusmail.learning.scorers.filed_or_kept import OVERLOOKED_INPUTS, WHETHER_INPUTS, FiledOrKept
from gnusmail.learning.scorers.folder_scorers import WHERE_INPUTS, FolderScorers

RANKED = 5
# The mixers say where a message would be filed, whether it would be, and whether kept mail was overlooked.
MIXER_INPUTS = {"where": WHERE_INPUTS, "whether": WHETHER_INPUTS, "overlooked": OVERLOOKED_INPUTS}


class Ensemble:
    """The service's learner: ABC-DynF beside senders, threads, similar mail, recency and folder names.

    Unfiled mail teaches only `FiledOrKept`, so that it never changes a ranking.
    """

    FORMAT = 4  # changes whenever the meaning of a dump does

    def __init__(self, weight_file: Path = WEIGHT_FILE) -> None:
        mixers = (load_mixer(name, inputs, weight_file) for name, inputs in MIXER_INPUTS.items())
        self._where, self._whether, self._overlooked = mixers
        self._scorers, self._filed_or_kept = FolderScorers(), FiledOrKept()

    @property
    def drifts(self) -> int:
        return self._scorers.bayes.drifts

    def ignores(self, filter_name: str) -> bool:
        return filter_name == Field.OWN_WORDS

    def name_folder(self, label: Label, terms: NDArray[np.uint32]) -> None:
        self._scorers.name_folder(label, terms)

    def offer_folder(self, label: Label, offered: bool) -> None:
        self._scorers.offer_folder(label, offered)

    def predict(self, example: Example) -> Prediction:
        """For a message that was itself learned as unfiled, `filed` is the chance that it was overlooked."""
        weighted = self._scorers.weigh(example)
        if not (scores := self._scorers.score(example, weighted)):
            return Prediction()
        chances = self._where.chances(scores.mixer_input)
        filed = 1.0
        if self._filed_or_kept.holds(weighted):
            mixer_input = self._filed_or_kept.overlooked_input(weighted, self._scorers.index, scores, chances)
            filed = float(self._overlooked.chances(mixer_input)[0])
        elif len(self._filed_or_kept.index):
            mixer_input = self._filed_or_kept.mixer_input(weighted, self._scorers.index, scores, chances)
            filed = float(self._whether.chances(mixer_input)[0])
        # However alike the first few messages are, they say little: of a mailbox, or of a folder.
        lessons = self._scorers.recency.lessons
        ceilings = 1 - 0.1 / np.square(lessons.take(scores.candidates))
        chances = np.minimum(chances * (1 - 0.5 * 0.8 ** float(lessons.sum())), ceilings)
        best = (-chances).argsort(kind="stable")[:RANKED]
        ranking = zip(scores.candidates[best].tolist(), chances[best].tolist(), strict=True)
        return Prediction(tuple(ranking), filed)

    def reasons(self, example: Example, label: Label) -> list[Reason]:
        """What speaks for the folder, strongest first."""
        return reasons_for(self._scorers, self._where, example, label)

    def learn(self, example: Example, label: Label) -> None:
        weighted = self._scorers.weigh(example)
        self._filed_or_kept.learn(weighted, filed=label != UNFILED)
        if label != UNFILED:
            self._scorers.learn(weighted, label)

    def unlearn(self, example: Example, label: Label) -> None:
        if label != UNFILED:
            self._scorers.unlearn(example, label)
        self._filed_or_kept.unlearn(self._scorers.weigh(example), filed=label != UNFILED)

    def dump(self) -> Arrays:
        return nest(where=self._scorers.dump(), whether=self._filed_or_kept.dump())

    def restore(self, arrays: Arrays) -> None:
        self._scorers.restore(part(arrays, "where"))
        self._filed_or_kept.restore(part(arrays, "whether"))
