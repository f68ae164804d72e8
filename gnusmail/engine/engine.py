"""The order in which work is done for one account."""

import time
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from gnusmail.core.account import Account
from gnusmail.core.errors import WorkCancelledError
from gnusmail.core.mailbox import Mailbox
from gnusmail.core.rule_matching import Rules
from gnusmail.engine.filing.automatic import AutomaticFiler
from gnusmail.engine.filing.moving import Mover
from gnusmail.engine.filing.replies import ReplyFiler
from gnusmail.engine.model.feature_version import feature_version
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.model import Model
from gnusmail.engine.model.model_cache import REBUILDING, ModelCache
from gnusmail.engine.model.rebuilding import ModelRebuilder, adopt_learner
from gnusmail.engine.model.spelling import KeywordSpeller
from gnusmail.engine.model.suggesting import Suggester, SuggestionRefresher
from gnusmail.engine.policy.eligibility import Eligibility
from gnusmail.engine.policy.lessons import review_recent_mail, update_stale_lessons
from gnusmail.engine.sync.erasing import Eraser
from gnusmail.engine.sync.exclusions import Exclusions
from gnusmail.engine.sync.fetching import Fetcher
from gnusmail.engine.sync.first_sync import FirstSync, has_outgrown_backtest
from gnusmail.engine.sync.folders import recognise_renames
from gnusmail.engine.sync.overflow import OverflowSearch
from gnusmail.engine.sync.provenance import Provenance
from gnusmail.engine.sync.recognition import Recogniser
from gnusmail.engine.sync.recording import Recorder
from gnusmail.engine.sync.refetching import Refetcher, RefetchPriority
from gnusmail.engine.sync.scanning import Scanner
from gnusmail.storage.copies import Urgency
from gnusmail.storage.journal import MoveKind
from gnusmail.storage.settings import UserSettings
from gnusmail.storage.state import State

Progress: TypeAlias = tuple[str, int, int]  # what is under way, how much is done, and of how much

_SHORT_BACKTEST = 3_000  # lessons


class Engine:
    """Wires up one account's parts, and schedules their work.

    Call `poll`, then `step` until it returns False. Steps are short, so commands and new mail fit between.
    """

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
        adopt_learner(state, account.learner)
        self.state = state
        self.mailbox = mailbox
        self.account = account
        self.rules = Rules(settings.rules, account.name)
        # Both are slow to load, and a catch-up that finds nothing needs neither.
        self.extractor = cache(lambda: FeatureExtractor(settings.disabled_filters))
        self.model = ModelCache(lambda: Model(state, self.extractor))
        self.eligibility = Eligibility(state)
        self.suggester = Suggester(state, self.model, self.rules)
        self.mover = Mover(state, mailbox, self.catch_up, self._may_move)
        self.replies = ReplyFiler(state, mailbox, self.mover, settings.replies)
        exclusions = Exclusions(state.directory, account)
        self.provenance = Provenance(state, mailbox, account)
        self.scanner = Scanner(state, mailbox, exclusions, self.provenance)
        self.eraser = Eraser(state, mailbox, exclusions, self._forget_spellings)
        version = cache(lambda: feature_version(settings.disabled_filters))
        self._speller = KeywordSpeller(state, mailbox, self.extractor)
        self._recorder = Recorder(
            state, Recogniser(state, mailbox), self.extractor, self._speller, self.provenance, version
        )
        self._fetcher = Fetcher(state, mailbox, self._recorder)
        self._refetcher = Refetcher(state, self._fetcher, version)
        self._rebuilder = ModelRebuilder(
            state, self.extractor, self._speller, lambda: self._recorder.refetched, self.model.drop
        )
        self._first_sync = FirstSync(state, self._fetcher, self.model.drop)
        self._overflow = OverflowSearch(state)
        self._recent_refresher = SuggestionRefresher(state, self.suggester, "waiting")
        self._backlog_refresher = SuggestionRefresher(state, self.suggester, "backlog")
        self._filer = AutomaticFiler(state, self.suggester, self.eligibility, self.mover)
        self._is_paused = is_paused
        self._is_cancelled = is_cancelled
        self._announce = announce
        self._announced_until: float | None = None  # nothing is announced before the first catch-up
        self._filed_at: int | None = None
        self._is_notified = False

    def poll(self) -> None:
        self._is_notified = False
        self.replies.apply_setting()
        self.scanner.poll()
        self._filed_at = None

    def notify(self) -> None:
        """Asks for a poll, as soon as the changes found by the last one are recorded."""
        self._is_notified = True

    def step(self, *, may_file: bool = True, may_upgrade: bool = True) -> bool:
        """Does one batch of the first kind of work that has any to do. Returns False if none has."""
        has_worked = True  # which waiting for another account counts as
        with self.model.in_turn():
            has_worked = self._step(may_file, may_upgrade)
        if not has_worked:
            self.model.release()
        elif not self._is_learning:
            self.model.release_if_unused()
        return has_worked

    def _step(self, may_file: bool, may_upgrade: bool) -> bool:
        return (
            # What has just happened: new mail, and the user's own moves.
            self._sync_changes()
            or self.suggester.suggest_arrivals()
            or self._poll_if_notified()
            or review_recent_mail(self.state, self.eligibility.is_suspended)
            or self._learn()
            or self._refetcher.fetch_next(RefetchPriority.ARRIVALS)
            or self._assess_arrivals()
            or (may_file and self._file_automatically())
            or self._announce_arrivals()
            or (may_file and self.file_replies())
            # What the user is soon to see.
            or self.eraser.erase_next()
            or (self._rebuilder.is_backtest_due and self._rebuild(self._rebuilder.backtest_next))
            or self._first_sync.fetch_sample()
            or self._preview_early()
            or self._update_track_record()
            or self._recent_refresher.refresh_next()
            # What can wait: old mail, and a model for a new feature version.
            or self._first_sync.fetch_backfill()
            or self._refetcher.fetch_next(RefetchPriority.BACKLOG)
            or self._backlog_refresher.refresh_next()
            or (may_upgrade and self._refetcher.fetch_next(RefetchPriority.REST))
            or (may_upgrade and self._is_upgrade_due and self._rebuild(self._rebuilder.upgrade_next))
        )

    def catch_up(self) -> None:
        """Records where every message now lies, which is all that a move needs."""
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

    def file_replies(self) -> bool:
        """Has one batch of sent replies follow their threads. Returns False if there is none to look at."""
        try:
            return not self._is_paused() and not self._is_cancelled() and self.replies.file_next()
        except WorkCancelledError:
            self.poll()  # which records the chunks that did move
            return True

    def finish_backfill(self) -> None:
        """Reads the older mail of folders that have come into view since the first sync."""
        while self._first_sync.is_done and not self._is_cancelled() and self._first_sync.fetch_backfill():
            pass

    def refetch_waiting_mail(self) -> None:
        """Reads again, at once, the waiting mail that was stored with another feature version."""
        for priority in (RefetchPriority.ARRIVALS, RefetchPriority.BACKLOG):
            while not self._is_cancelled() and self._refetcher.fetch_next(priority):
                pass

    def refetch_if_blank(self, number: int) -> None:
        """Gives an old message the example that the first sync left out."""
        if self.state.examples.is_blank(number):
            self._fetcher.refetch([number], bulk=False)

    def refresh_suggestions(self) -> None:
        """Lets a command's lessons show in the newest suggestions before it answers."""
        if self._first_sync.is_done:
            self._learn()
            if self._has_track_record:
                self.eligibility.refresh()
            self._recent_refresher.refresh_next()

    def finish_short_backtest(self) -> None:
        """Works the track record out afresh before a command answers, if that is due and takes seconds."""
        if self._first_sync.is_done and self.state.folders.count_learned() <= _SHORT_BACKTEST:
            while self._rebuilder.backtest_next() or self._update_track_record():
                pass

    def progress(self) -> Progress | None:
        state = self.state
        if unfetched := state.copies.count_unfetched():
            known = state.messages.count()
            is_brief = self._first_sync.is_done and unfetched < 100
            return None if is_brief else ("Reading", known, known + unfetched)
        if self._rebuilder.progress:
            return "Learning", *self._rebuilder.progress
        if (
            self._is_learning
            and (model := self.model.loaded)
            and (unapplied := model.unapplied_lessons) > 100
        ):
            total = max(unapplied, state.messages.count())
            return "Learning", total - unapplied, total
        if (outdated := self._refetcher.remaining) > 100:
            total = state.messages.count()
            return "Reading", total - outdated, total
        return None

    @property
    def _is_learning(self) -> bool:
        return bool(self.state.metadata.get("learned revision") != self.state.metadata.get("revision"))

    @property
    def _is_upgrade_due(self) -> bool:
        return not self._refetcher.remaining and self.state.examples.has_replacements()

    def _rebuild(self, rebuild_next: Callable[[], bool]) -> bool:
        """One account rebuilds at a time, since each holds a second model. Waiting counts as work."""
        if REBUILDING.take():
            rebuild_next()
            if not self._rebuilder.progress:
                REBUILDING.end()
        return True

    def _sync_changes(self) -> bool:
        """Records what changed in the mailbox, then draws the conclusions that need the whole picture."""
        if self.scanner.scan_next() or self._fetcher.fetch_next(Urgency.NEW):
            return True
        if self._overflow.widen():
            return True
        recognise_renames(self.state)
        self.provenance.conclude()
        if self.mover.conclude():
            self.scanner.poll()
            return True
        if self._has_track_record and self._filer.assess_before_learning():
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
        model = self.model()
        if not model.learn_next() or not model.unapplied_lessons:
            with self.state.db:
                model.publish_keywords(self._speller)
                if has_outgrown_backtest(self.state) and not self._rebuilder.is_backtest_due:
                    self.state.metadata.set("backtest due", True)
                self.state.metadata.set("learned revision", self.state.metadata.get("revision"))
        return True

    @property
    def _has_track_record(self) -> bool:
        return self._first_sync.has_caught_up and not self._rebuilder.is_backtest_due

    def _preview_early(self) -> bool:
        """It is only shown. No folder earns automatic filing by it."""
        is_due = self._first_sync.is_reading_oldest and not self._rebuilder.is_backtest_due
        if not (is_due and self.eligibility.update_preview()):
            return False
        self._announce("previewed", [])
        return True

    def _update_track_record(self) -> bool:
        return self._has_track_record and (self.eligibility.update_preview() or self.eligibility.refresh())

    def _assess_arrivals(self) -> bool:
        if not (self._has_track_record and self._filer.assess_arrivals()):
            return False
        self._filed_at = None
        return True

    def _forget_spellings(self, terms: set[int]) -> None:
        if self.extractor.cache_info().currsize:
            self.extractor().forget(terms)

    def _may_move(self, kind: MoveKind) -> bool:
        return not (
            self._is_paused() if kind in (MoveKind.AUTOMATIC, MoveKind.REPLY) else self._is_cancelled()
        )

    def _file_automatically(self) -> bool:
        """Runs after each poll, and again once the suggestions have been refreshed."""
        refreshed_at = self.state.metadata.get("recent suggestions revision", 0)
        if self._filed_at == refreshed_at or not self._has_track_record or self._is_paused():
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
        if self._first_sync.has_caught_up:
            self._announced_until = time.time()
        return False
