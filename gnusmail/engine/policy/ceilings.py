"""Keeps a folder from drawing in the inbox, pile after pile.

A pile that is filed as listed holds only what the learner chose, so its lessons make that folder look like
the place for all mail of its time. They are learned, but raise no waiting message's chance for the folder.
That lasts until the folder has a lesson of another origin, or the pile is undone.
"""

from gnusmail.core.learner import Label, Prediction
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State


def note_filed_pile(state: State, folder: Label) -> None:
    """Call once the pile's mail has moved, and before anything is predicted again."""
    with state.db:
        newest = state.lessons.last_decided([folder])
        state.metadata.set("capped folders", [*(_capped(state) | newest).items()])
        state.metadata.bump_revision()


class Ceilings:
    """The folders whose newest lessons came from a pile. Make it within a transaction."""

    def __init__(self, state: State) -> None:
        self._state = state
        capped = _capped(state)
        self._since = dict(capped.items() & state.lessons.last_decided(capped).items())
        if self._since != capped:
            state.metadata.set("capped folders", [*self._since.items()])

    def apply(self, message: KnownMessage, prediction: Prediction) -> Prediction:
        """Lowers those folders' chances to what the message's stored suggestion gave them."""
        capped = {folder for folder, since in self._since.items() if message.received < since}
        stored = self._state.predictions.of(message.number) if capped else None
        if not stored or not prediction.filed:
            return prediction
        earlier, scale = dict(stored.prediction.ranking), stored.prediction.filed / prediction.filed
        ranking = [
            (folder, min(chance, earlier.get(folder, 0) * scale) if folder in capped else chance)
            for folder, chance in prediction.ranking
        ]
        return Prediction(tuple(sorted(ranking, key=lambda each: -each[1])), prediction.filed)


def _capped(state: State) -> dict[Label, float]:
    return dict(state.metadata.get("capped folders", ()))
