"""Keeps a message on which the learner fails from stopping the lessons after it."""

import logging
from collections.abc import Callable
from contextlib import suppress

from gnusmail.core.example import Example
from gnusmail.core.learner import Arrays, Label, Learner, Prediction
from gnusmail.engine.failures import is_item_failure
from gnusmail.engine.model.prequential import predict_later
from gnusmail.sketches.keywords import FolderKeywords
from gnusmail.storage.state import State

log = logging.getLogger(__name__)


class ConfinedLearner:
    """Teaches a learner and the keyword sketches. A lesson that fails is left out, and named by `status`."""

    def __init__(self, state: State, learner: Learner, keywords: FolderKeywords) -> None:
        self._state = state
        self._learner = learner
        self._keywords = keywords
        self._unlearned = state.failures.unlearned()

    def predict(self, example: Example) -> Prediction:
        try:
            return self._learner.predict(example)
        except Exception as error:
            self._note(example, error)
            return Prediction()

    def predict_later(self, example: Example) -> Callable[[], Prediction]:
        """If a batch fails, its messages are predicted one by one, so call for them before any lesson."""
        try:
            answer = predict_later(self._learner, example)
        except Exception as error:
            self._note(example, error)
            return Prediction

        def confined() -> Prediction:
            with suppress(Exception):
                return answer()
            return self.predict(example)

        return confined

    def learn(self, example: Example, label: Label) -> None:
        try:
            self._learner.learn(example, label)
            self._keywords.learn(example, label)
        except Exception as error:
            self._note(example, error)
        else:
            self._clear(example)

    def unlearn(self, example: Example, label: Label) -> None:
        if example.key in self._unlearned:
            return self._clear(example)
        try:
            self._learner.unlearn(example, label)
            self._keywords.unlearn(example, label)
        except Exception as error:
            self._note(example, error)

    def dump(self) -> Arrays:
        return self._learner.dump()

    def restore(self, arrays: Arrays) -> None:
        self._learner.restore(arrays)

    def _note(self, example: Example, error: Exception) -> None:
        if not is_item_failure(error):
            raise error
        log.info("The learner failed on a message, which is left out.", exc_info=error)
        self._unlearned.add(example.key)
        with self._state.db:
            cause = f"gnusmail could not learn from it ({type(error).__name__})."
            self._state.failures.add_unlearned(example.key, cause)

    def _clear(self, example: Example) -> None:
        if example.key in self._unlearned:
            self._unlearned.remove(example.key)
            with self._state.db:
                self._state.failures.clear_message(example.key, unlearned=True)
