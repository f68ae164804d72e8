"""One account's engine: its state, mailbox and model, and the order in which work is done."""

import time
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from gnusmail.core.account import Account
from gnusmail.core.cancellation import WorkCancelledError
from gnusmail.core.errors import PostponedError
from gnusmail.core.mailbox import Mailbox
from gnusmail.engine.filing.automatic import AutomaticFiler
from gnusmail.engine.filing.moving import Mover
from gnusmail.engine.model.feature_version import feature_version
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.model import Model
from gnusmail.engine.model.suggesting import Rules, Suggester, SuggestionRefresher
from gnusmail.engine.policy.eligibility import Eligibility
from gnusmail.engine.policy.lessons import update_stale_lessons
from gnusmail.engine.sync.erasing import Eraser
from gnusmail.engine.sync.exclusions import Exclusions
from gnusmail.engine.sync.fetching import Fetcher
from gnusmail.engine.sync.first_sync import needs_late_backfill, next_stage
from gnusmail.engine.sync.folders import recognise_renames
from gnusmail.engine.sync.overflow import OverflowSearch
from gnusmail.engine.sync.provenance import Provenance
from gnusmail.engine.sync.refetching import Refetcher, RefetchPriority
from gnusmail.engine.sync.scanning import Scanner
from gnusmail.storage.auto_file import active_policies
from gnusmail.storage.copies import Urgency
from gnusmail.storage.journal import MoveKind
from gnusmail.storage.settings import UserSettings
from gnusmail.storage.state import State

Progress: TypeAlias = tuple[str, int, int]  # what is under way, how much is done, and of how much

_LONG_WAIT = 3600


class Engine:
    """`poll`, then `step` until it says False. Steps are short, so commands and new mail fit between them."""

    def __init__(
        self,
        state: State,
        mailbox: Mailbox,
        account: Account,
        settings: UserSettings,
        is_paused: Callable[[], bool] = lambda: False,
        is_cancelled: Callable[[], bool] = lambda: False,
        announce: Callable[[str, list[str]], None] = lambda event, ids: None,
    ) -> None:
        self.state = state
        self.mailbox = mailbox
        self.account = account
        self.rules = Rules(settings.rules, account.name)
        # Both are slow to load, and a catch-up that finds nothing needs neither.
        self.extractor = cache(lambda: FeatureExtractor(settings.disabled_filters))
        self.model = cache(lambda: Model(state, self.extractor))
        self.eligibility = Eligibility(state)
        self.suggester = Suggester(state, self.model, self.rules)
        self.mover = Mover(state, mailbox, self.catch_up, self._may_move)
        exclusions = Exclusions(state.directory, account)
        self.provenance = Provenance(state, mailbox, account)
        self.scanner = Scanner(state, mailbox, exclusions, self.provenance)
        self.eraser = Eraser(state, mailbox, exclusions, self._forget_spellings)
        version = cache(lambda: feature_version(settings.disabled_filters))
        self._fetcher = Fetcher(state, mailbox, self.extractor, self.provenance, version)
        self._refetcher = Refetcher(state, self._fetcher, self.extractor, version)
        self._overflow = OverflowSearch(state)
        self._recent_refresher = SuggestionRefresher(state, self.suggester, "waiting")
        self._backlog_refresher = SuggestionRefresher(state, self.suggester, "backlog")
        self._filer = AutomaticFiler(state, self.suggester, self.eligibility, self.mover)
        self._is_paused = is_paused
        self._is_cancelled = is_cancelled
        self._announce = announce
        self._announced_until: float | None = None  # mail from before the first full catch-up is not news
        self._filed_at: int | None = None
        self._is_notified = False
        self._postponed_until = 0.0

    def poll(self) -> None:
        self._is_notified = False
        self.scanner.poll()
        self._filed_at = None

    def notify(self) -> None:
        """Asks for a look, as soon as the news from the last one is in."""
        self._is_notified = True

    def step(self, *, may_file: bool = True, may_upgrade: bool = True) -> bool:
        """Does a little of the most urgent work."""
        return (
            self._sync_changes()
            or self.suggester.suggest_arrivals()
            or self._poll_if_notified()
            or self._learn()
            or self._refetcher.fetch_next(RefetchPriority.ARRIVALS)
            or (may_file and self._file_automatically())
            or self._announce_arrivals()
            or self.eraser.erase_next()
            or self._fetch_sample()
            or self._recent_refresher.refresh_next()
            or self._fetch_backfill()
            or self.eligibility.update_preview()
            or self.eligibility.refresh()
            or self._refetcher.fetch_next(RefetchPriority.BACKLOG)
            or self._backlog_refresher.refresh_next()
            or (may_upgrade and self._upgrade_model())
        )

    def catch_up(self) -> None:
        """Brings who is where up to date, which is all that a move needs."""
        try:
            self.poll()
            while not self._is_cancelled() and self._sync_changes():
                pass
        finally:
            if self._is_cancelled():  # also after a failure, which some commands would go on from
                raise WorkCancelledError

    def catch_up_fully(self) -> None:
        """Also learns, and brings every suggestion up to date. It files nothing."""
        self.poll()
        while self.step_to_full_catch_up(may_file=False):
            pass

    def step_to_full_catch_up(self, *, may_file: bool) -> bool:
        """Does a little of what `catch_up_fully` would, and returns False once nothing is left of it."""
        return self.step(may_file=may_file, may_upgrade=False) or self._backlog_refresher.refresh_next(
            exactly=True
        )

    def refresh_suggestions(self) -> None:
        """Lets a command's lessons show in the newest suggestions before it answers."""
        if self._is_synced:
            self._learn()
            self._recent_refresher.refresh_next()
            if active_policies(self.state):
                self.eligibility.refresh()

    def progress(self) -> Progress | None:
        state = self.state
        if unfetched := state.copies.count_unfetched():
            known = state.messages.count()
            return None if self._is_synced and unfetched < 100 else ("Reading", known, known + unfetched)
        if self._is_learning and (unapplied := self.model().unapplied_lessons) > 100:
            total = max(unapplied, state.messages.count())
            return "Learning", total - unapplied, total
        if (outdated := self._refetcher.remaining) > 100:
            total = state.messages.count()
            return "Reading", total - outdated, total
        return None

    @property
    def _is_synced(self) -> bool:
        return bool(self.state.metadata.get("first sync stage") == "synced")

    @property
    def _has_caught_up(self) -> bool:
        """As far as the provider's limits allow, since history may take days."""
        return self._is_synced or bool(self.state.metadata.get("postponed"))

    @property
    def _is_learning(self) -> bool:
        return bool(self.state.metadata.get("learned revision") != self.state.metadata.get("revision"))

    def _sync_changes(self) -> bool:
        if self.scanner.scan_next() or self._fetcher.fetch_next(Urgency.NEW):
            return True
        if self._overflow.widen():
            return True
        recognise_renames(self.state)
        self.provenance.conclude()
        if self.mover.conclude():
            self.scanner.poll()
            return True
        return update_stale_lessons(self.state)

    def _poll_if_notified(self) -> bool:
        if not self._is_notified:
            return False
        self.poll()
        return True

    def _learn(self) -> bool:
        if not self._is_learning:
            return False
        if needs_late_backfill(self.state):
            return self._end_stage()
        model = self.model()
        if not model.learn_next() or not model.unapplied_lessons:
            with self.state.db:
                model.publish_keywords(self._spell)
                self.state.metadata.set("learned revision", self.state.metadata.get("revision"))
        return True

    def _spell(self, term: int) -> str | None:
        """Only filters that have read mail know any words."""
        return self.extractor().spell(term) if self.extractor.cache_info().currsize else None

    def _forget_spellings(self, terms: set[int]) -> None:
        if self.extractor.cache_info().currsize:
            self.extractor().forget(terms)

    def _upgrade_model(self) -> bool:
        return self._refetcher.fetch_next(RefetchPriority.REST) or self._refetcher.rebuild_next(
            self.model.cache_clear
        )

    def _fetch_sample(self) -> bool:
        if self._fetcher.fetch_next(Urgency.SAMPLE):
            return True
        return self.state.metadata.get("first sync stage") is None and self._end_stage()

    def _fetch_backfill(self) -> bool:
        """After the first sync, that is mail which failed before, or which has only now come into view."""
        if time.time() < self._postponed_until:
            return False
        try:
            has_fetched = any(map(self._fetcher.fetch_next, (Urgency.BACKFILL, Urgency.OLD_BACKFILL)))
        except PostponedError as error:
            return self._postpone_backfill(error)
        with self.state.db:
            self.state.metadata.set("postponed", None)
        return has_fetched or (not self._is_synced and self._end_stage())

    def _postpone_backfill(self, error: PostponedError) -> bool:
        """Before a long wait, the first sync learns what it has read so far."""
        self._postponed_until = error.until
        is_new = not self.state.metadata.get("postponed")
        with self.state.db:
            self.state.metadata.set("postponed", f"{error.cause} {error.remedy}")
        return is_new and not self._is_synced and error.until > time.time() + _LONG_WAIT and self._end_stage()

    def _end_stage(self) -> bool:
        next_stage(self.state)
        self.model.cache_clear()
        return True

    def _may_move(self, kind: MoveKind) -> bool:
        return not (self._is_paused() if kind is MoveKind.AUTOMATIC else self._is_cancelled())

    def _file_automatically(self) -> bool:
        """Runs after each look, and again once the suggestions have been refreshed."""
        refreshed_at = self.state.metadata.get("recent suggestions revision", 0)
        if self._filed_at == refreshed_at or not self._has_caught_up or self._is_paused():
            return False
        try:
            moved = self._filer.file()
        except WorkCancelledError:
            self.poll()  # which records the chunks that did move
            return True
        self._filed_at = refreshed_at
        if moved and self._announced_until is not None:
            self._announce("filed", [message.id for message in moved])
        return bool(moved)

    def _announce_arrivals(self) -> bool:
        if self._announced_until is not None and (
            arrivals := self.state.messages.arrivals(self._announced_until)
        ):
            self._announce("arrived", [message.id for message in arrivals])
        if self._has_caught_up:
            self._announced_until = time.time()
        return False
