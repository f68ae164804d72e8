"""The first sync: a sample of each folder to start suggesting with, then a backfill of the rest."""

import time
from collections.abc import Callable

from gnusmail.core.errors import PostponedError
from gnusmail.engine.model.model import relearn_everything
from gnusmail.engine.model.suggesting import invalidate_suggestions
from gnusmail.engine.policy.track_record import FEW_LESSONS, is_backtest_outgrown
from gnusmail.engine.sync.fetching import Fetcher
from gnusmail.engine.sync.old_mail import defer_old_folder
from gnusmail.storage.copies import Urgency
from gnusmail.storage.state import State

_LONG_WAIT = 3600
_LONG_READ = 10_000  # messages; fewer are read in less time than an early preview takes


class FirstSync:
    """Fetches the mail that was there before gnusmail, and ends each stage once its mail is in."""

    def __init__(self, state: State, fetcher: Fetcher, drop_model: Callable[[], None]) -> None:
        self._state = state
        self._fetcher = fetcher
        self._drop_model = drop_model
        self._postponed_until = 0.0

    @property
    def is_done(self) -> bool:
        return self._state.metadata.is_first_sync_done

    @property
    def has_caught_up(self) -> bool:
        """As far as the provider's limits allow, since the backfill may take days."""
        return self.is_done or bool(self._state.metadata.get("postponed"))

    @property
    def is_reading_oldest(self) -> bool:
        """Whether all the recent mail is in, and a preview of it is wanted while the rest is read."""
        return bool(self._state.metadata.get("first sync stage") == "oldest")

    def fetch_sample(self) -> bool:
        if self._fetcher.fetch_next(Urgency.SAMPLE):
            return True
        return self._state.metadata.get("first sync stage") is None and self._end_sample()

    def fetch_backfill(self) -> bool:
        """After the first sync, that is mail which failed before, or which has only now come into view."""
        if time.time() < self._postponed_until:
            return False
        try:
            has_fetched = (
                self._fetcher.fetch_next(Urgency.BACKFILL)
                or defer_old_folder(self._state)
                or self._fetcher.fetch_next(Urgency.OLD_BACKFILL)
                or self._preview_before_oldest()
                or self._fetcher.fetch_next(Urgency.OLDEST)
            )
        except PostponedError as error:
            return self._postpone_backfill(error)
        with self._state.db:
            self._state.metadata.set("postponed", None)
        return has_fetched or (not self.is_done and self._learn_afresh())

    def _preview_before_oldest(self) -> bool:
        state = self._state
        if (
            state.metadata.get("first sync stage") != "backfill"
            or state.copies.count_unfetched() < _LONG_READ
        ):
            return False
        with state.db:
            state.metadata.set("first sync stage", "oldest")
            return self._learn_afresh()

    def _postpone_backfill(self, error: PostponedError) -> bool:
        """Before a long wait, the first sync learns what it has read so far."""
        self._postponed_until = error.until
        is_new = not self._state.metadata.get("postponed")
        with self._state.db:
            self._state.metadata.set("postponed", error.one_line)
        return is_new and not self.is_done and error.until > time.time() + _LONG_WAIT and self._learn_afresh()

    def _end_sample(self) -> bool:
        """Has the sample learned, so that suggestions can start, unless it is all there is."""
        state = self._state
        with state.db:
            state.metadata.set("first sync stage", "backfill")
            if not state.copies.count_unfetched():
                return self._learn_afresh()
            relearn_everything(state)
            invalidate_suggestions(state)
        self._drop_model()
        return True

    def _learn_afresh(self) -> bool:
        """The rebuild that this asks for ends the first sync, if nothing is left to fetch by then."""
        with self._state.db:
            self._state.metadata.set("backtest due", True)
        self._drop_model()
        return True


def has_outgrown_backtest(state: State) -> bool:
    """Whether folders that were all but empty at the last backtest have since been filled."""
    backtested: int = state.metadata.get("backtested lessons", FEW_LESSONS)
    return is_backtest_outgrown(backtested, state.folders.count_learned())
