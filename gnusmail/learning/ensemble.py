"""The default learner: ABC-DynF as one scorer among several, and mixers that weigh them."""

from collections.abc import Callable, Sequence
from itertools import compress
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
from gnusmail.learning.scorers.folder_scorers import WHERE_INPUTS, FolderScorers, Lookup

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
        self._asked: list[Lookup] = []
        self._answers: list[Prediction] = []  # for those, once `_answer` has run

    @property
    def drifts(self) -> int:
        return self._scorers.bayes.drifts

    def ignores(self, filter_name: str) -> bool:
        return filter_name == Field.OWN_WORDS

    def name_folder(self, label: Label, terms: NDArray[np.uint32]) -> None:
        self._answer()
        self._scorers.name_folder(label, terms)

    def offer_folder(self, label: Label, offered: bool) -> None:
        self._answer()
        self._scorers.offer_folder(label, offered)

    def predict(self, example: Example) -> Prediction:
        """For a message that was itself learned as unfiled, `filed` is the chance that it was overlooked."""
        return self.predict_later(example)()

    def predict_later(self, example: Example) -> Callable[[], Prediction]:
        answers, place = self._answers, len(self._asked)
        self._asked.append(self._scorers.look_up(example))

        def answer() -> Prediction:
            if answers is self._answers:
                self._answer()
            return answers[place]

        return answer

    def reasons(self, example: Example, label: Label) -> list[Reason]:
        """What speaks for the folder, strongest first."""
        return reasons_for(self._scorers, self._where, example, label)

    def learn(self, example: Example, label: Label) -> None:
        if label == UNFILED or len(self._filed_or_kept.index) or not self._scorers.keeps_lookups(label):
            self._answer()
        weighted = self._scorers.weigh(example)
        self._filed_or_kept.learn(weighted, filed=label != UNFILED)
        if label != UNFILED:
            self._scorers.learn(weighted, label)

    def unlearn(self, example: Example, label: Label) -> None:
        self._answer()
        if label != UNFILED:
            self._scorers.unlearn(example, label)
        self._filed_or_kept.unlearn(self._scorers.weigh(example), filed=label != UNFILED)

    def dump(self) -> Arrays:
        return nest(where=self._scorers.dump(), whether=self._filed_or_kept.dump())

    def restore(self, arrays: Arrays) -> None:
        self._answer()
        self._scorers.restore(part(arrays, "where"))
        self._filed_or_kept.restore(part(arrays, "whether"))

    def _answer(self) -> None:
        """Makes the predictions that were put off. Mail that was learned as kept has its own mixer."""
        if not self._asked:
            return
        asked, answers = self._asked, self._answers
        self._asked, self._answers = [], []
        is_held = [self._filed_or_kept.holds(lookup.example.key) for lookup in asked]
        found = {
            held: iter(self._predict([*compress(asked, [each == held for each in is_held])], held))
            for held in set(is_held)
        }
        answers += [next(found[held]) for held in is_held]

    def _predict(self, lookups: Sequence[Lookup], are_held: bool) -> list[Prediction]:
        if not (scores := self._scorers.score(lookups)):
            return [Prediction()] * len(lookups)
        chances = self._where.chances(scores.mixer_input)
        kept, index = self._filed_or_kept, self._scorers.index
        filed = [1.0] * len(lookups)
        if are_held:
            filed = self._overlooked.chances(kept.overlooked_input(index, scores, chances))[:, 0].tolist()
        elif len(kept.index):
            filed = self._whether.chances(kept.mixer_input(index, scores, chances))[:, 0].tolist()
        # However alike the first few messages are, they say little: of a mailbox, or of a folder.
        each = np.arange(len(lookups))[:, None]
        ceilings = 1 - 0.1 / np.square(scores.lessons[each, scores.candidates])
        held_back = np.minimum(
            chances * (1 - 0.5 * 0.8 ** scores.lessons.sum(axis=1, keepdims=True)), ceilings
        )
        best = each, (-held_back).argsort(kind="stable")[:, :RANKED]
        rankings = map(zip, scores.candidates[best].tolist(), held_back[best].tolist())
        return [Prediction(tuple(ranking), chance) for ranking, chance in zip(rankings, filed, strict=True)]
