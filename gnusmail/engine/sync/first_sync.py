"""The first sync: a sample of each folder to start suggesting with, then a backfill of the rest."""

import time
from collections.abc import Callable

from gnusmail.core.errors import PostponedError
from gnusmail.core.learner import UNFILED
from gnusmail.engine.model.model import relearn_everything
from gnusmail.engine.model.suggesting import invalidate_suggestions
from gnusmail.engine.policy.eligibility import mark_server_filled
from gnusmail.engine.policy.lessons import update_lessons
from gnusmail.engine.sync.fetching import Fetcher
from gnusmail.storage.copies import Urgency
from gnusmail.storage.state import State

# Everything is learned, but only the newest is predicted first, for the preview and the track record.
BACKTEST_SIZE = 5_000
_BACKTEST_FILED = 1_000
_BACKTEST_SERVER_FILLED = 2_000
_FEW = 100
_SMALLEST_BACKTEST = 20
_HANDFUL = 5
_LONG_WAIT = 3600


class FirstSync:
    """Fetches the mail that was there before gnusmail, and ends each stage once its mail is in."""

    def __init__(self, state: State, fetcher: Fetcher, drop_model: Callable[[], None]) -> None:
        self._state = state
        self._fetcher = fetcher
        self._drop_model = drop_model
        self._postponed_until = 0.0

    @property
    def is_done(self) -> bool:
        return bool(self._state.metadata.get("first sync stage") == "synced")

    @property
    def has_caught_up(self) -> bool:
        """As far as the provider's limits allow, since the backfill may take days."""
        return self.is_done or bool(self._state.metadata.get("postponed"))

    def fetch_sample(self) -> bool:
        if self._fetcher.fetch_next(Urgency.SAMPLE):
            return True
        return self._state.metadata.get("first sync stage") is None and self.end_stage()

    def fetch_backfill(self) -> bool:
        """After the first sync, that is mail which failed before, or which has only now come into view."""
        if time.time() < self._postponed_until:
            return False
        try:
            has_fetched = any(map(self._fetcher.fetch_next, (Urgency.BACKFILL, Urgency.OLD_BACKFILL)))
        except PostponedError as error:
            return self._postpone_backfill(error)
        with self._state.db:
            self._state.metadata.set("postponed", None)
        return has_fetched or (not self.is_done and self.end_stage())

    def _postpone_backfill(self, error: PostponedError) -> bool:
        """Before a long wait, the first sync learns what it has read so far."""
        self._postponed_until = error.until
        is_new = not self._state.metadata.get("postponed")
        with self._state.db:
            self._state.metadata.set("postponed", f"{error.cause} {error.remedy}")
        return is_new and not self.is_done and error.until > time.time() + _LONG_WAIT and self.end_stage()

    def end_stage(self) -> bool:
        """Call when the present stage's mail has been fetched and its lessons are up to date."""
        state = self._state
        with state.db:
            unfetched = state.copies.count_unfetched()
            if not unfetched and not self.is_done:
                _treat_newest_as_arrivals(state)
            relearn_everything(state)
            invalidate_suggestions(state)
            if unfetched:
                state.metadata.set("first sync stage", "backfill")
            else:
                state.metadata.set("first sync stage", "synced")
                _choose_backtest(state)
        self._drop_model()
        return True


def needs_late_backfill(state: State) -> bool:
    """Whether folders that were all but empty at the first sync have since been filled from elsewhere."""
    backtested = state.metadata.get("backtest size", 0)
    if state.metadata.get("first sync stage") != "synced" or backtested >= _FEW:
        return False
    learned = sum(folder.learned for folder in state.folders.offered().values())
    return learned >= 2 * max(backtested, state.outcomes.last_position()) + _SMALLEST_BACKTEST


def _treat_newest_as_arrivals(state: State) -> None:
    """A few messages after the last that was filed have not been passed over, however old their dates."""
    newest = state.messages.waiting_since_last_filed(_HANDFUL + 1)
    if len(newest) <= _HANDFUL:
        for message in newest:
            state.messages.update(message.number, arrived=message.received)
        update_lessons(state, [state.messages.get(message.number) for message in newest])


def _choose_backtest(state: State) -> None:
    """Busy folders that a rule fills get a share of their own, so that they cannot crowd out the rest."""
    mark_server_filled(state)
    folders = state.folders.offered().values()
    filled_by_server = [folder.label for folder in folders if folder.filled_by_server]
    by_hand = [folder.label for folder in folders if not folder.filled_by_server]
    # A large inbox must not crowd the folders out of the backtest, so their newest are always in it.
    state.lessons.mark_for_backtest(by_hand, _BACKTEST_FILED)
    state.lessons.mark_for_backtest([*by_hand, UNFILED], BACKTEST_SIZE)
    for label in filled_by_server:
        state.lessons.mark_for_backtest(
            [label], min(200, 1 + _BACKTEST_SERVER_FILLED // len(filled_by_server))
        )
    state.metadata.set("backtest size", state.lessons.count_backtested())
