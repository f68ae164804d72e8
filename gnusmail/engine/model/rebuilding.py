"""Rebuilds the model from the examples that were read again, while the present one goes on working."""

from collections import deque
from collections.abc import Callable

from gnusmail.core.example import Example
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.model import publish_keywords, save_model
from gnusmail.engine.model.suggesting import invalidate_suggestions
from gnusmail.learning.ensemble import Ensemble
from gnusmail.sketches.keywords import FolderKeywords
from gnusmail.storage.state import State

_BATCH = 100  # a command may have to wait for one


class ModelRebuild:
    """A second model, of the lessons as they stood when it was begun. No example may change meanwhile."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._lessons = state.lessons.in_date_order()
        self._to_learn = deque(self._lessons)
        self._learner, self._keywords = Ensemble(), FolderKeywords()

    def learn_next(self) -> bool:
        """Learns one batch, and says False once there is none."""
        batch = [self._to_learn.popleft() for _ in range(min(_BATCH, len(self._to_learn)))]
        for message, label in batch:
            example = Example.unpack(*self._state.examples.latest(message))
            self._learner.learn(example, label)
            self._keywords.learn(example, label)
        return bool(batch)

    def install(self, extractor: Callable[[], FeatureExtractor]) -> None:
        """Replaces the checkpoint and the examples together. Whoever holds a `Model` must make a new one."""
        state = self._state
        offered = state.folders.offered().values()
        with state.db:
            state.examples.adopt_replacements()
            save_model(state, self._learner, self._keywords)
            state.lessons.log_changes_since(self._lessons)
            publish_keywords(state, self._keywords, {folder.label for folder in offered}, extractor().spell)
            for folder in offered:  # the stemmer may have changed
                state.folders.update(folder.label, name_terms=None)
            invalidate_suggestions(state)
