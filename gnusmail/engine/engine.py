"""One account's engine: its state, mailbox and model, and the order in which work is done."""

import time
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from gnusmail.core.account import Account
from gnusmail.core.cancellation import WorkCancelledError
from gnusmail.core.errors import PostponedError
from gnusmail.core.mailbox import Mailbox
from gnusmail.engine.automatic import AutomaticFiler
from gnusmail.engine.erasing import Eraser
from gnusmail.engine.exclusions import Exclusions
from gnusmail.engine.feature_version import feature_version
from gnusmail.engine.features import Extractor
from gnusmail.engine.first_sync import has_history_come_late, next_stage
from gnusmail.engine.folders import recognise_renames
from gnusmail.engine.judging import Judge
from gnusmail.engine.model import Model
from gnusmail.engine.moving import Mover
from gnusmail.engine.overflow import OverflowSearch
from gnusmail.engine.provenance import Provenance
from gnusmail.engine.reading import Reader
from gnusmail.engine.rereading import Priority, Rereader
from gnusmail.engine.scanning import Scanner
from gnusmail.engine.settling import settle_next
from gnusmail.engine.suggesting import Refresher, Rules, Suggester
from gnusmail.engine.switches import switches
from gnusmail.storage.copies import Urgency
from gnusmail.storage.journal import Kind
from gnusmail.storage.settings import Settings
from gnusmail.storage.state import State

Progress: TypeAlias = tuple[str, int, int]  # what is under way, how much is done, and of how much

_LONG_WAIT = 3600


class Engine:
    """`look`, then `step` until it says False. Steps are short, so commands and new mail fit between them."""

    def __init__(
        self,
        state: State,
        mailbox: Mailbox,
        account: Account,
        settings: Settings,
        is_paused: Callable[[], bool] = lambda: False,
        is_cancelled: Callable[[], bool] = lambda: False,
        announce: Callable[[str, list[str]], None] = lambda event, ids: None,
    ) -> None:
        self.state = state
        self.mailbox = mailbox
        self.account = account
        self.rules = Rules(settings.rules, account.name)
        # Both are slow to load, and a catch-up that finds nothing needs neither.
        self.extractor = cache(lambda: Extractor(settings.disabled_filters))
        self.model = cache(lambda: Model(state, self.extractor))
        self.judge = Judge(state)
        self.suggester = Suggester(state, self.model, self.rules)
        self.mover = Mover(state, mailbox, self.catch_up, self._may_move)
        exclusions = Exclusions(state.directory, account)
        self.provenance = Provenance(state, mailbox, account)
        self.scanner = Scanner(state, mailbox, exclusions, self.provenance)
        self.eraser = Eraser(state, mailbox, exclusions, self._forget_spellings)
        version = cache(lambda: feature_version(settings.disabled_filters))
        self._reader = Reader(state, mailbox, self.extractor, self.provenance, version)
        self._rereader = Rereader(state, self._reader, self.extractor, version)
        self._overflow = OverflowSearch(state)
        self._waiting = Refresher(state, self.suggester, "waiting")
        self._backlog = Refresher(state, self.suggester, "backlog")
        self._filer = AutomaticFiler(state, self.suggester, self.judge, self.mover)
        self._is_paused = is_paused
        self._is_cancelled = is_cancelled
        self._announce = announce
        self._announced_until: float | None = None  # mail from before the first full catch-up is not news
        self._filed_at: int | None = None
        self._has_rung = False
        self._postponed_until = 0.0

    def look(self) -> None:
        self._has_rung = False
        self.scanner.look()
        self._filed_at = None

    def ring(self) -> None:
        """Asks for a look, as soon as the news from the last one is in."""
        self._has_rung = True

    def step(self, *, may_file: bool = True, may_upgrade: bool = True) -> bool:
        """Does a little of the most urgent work."""
        return (
            self._take_in_news()
            or self.suggester.suggest_arrivals()
            or self._answer_bell()
            or self._learn()
            or self._rereader.read_next(Priority.ARRIVALS)
            or (may_file and self._file_automatically())
            or self._announce_arrivals()
            or self.eraser.erase_next()
            or self._read_sample()
            or self._waiting.refresh_next()
            or self._read_history()
            or self.judge.update_preview()
            or self.judge.judge()
            or self._rereader.read_next(Priority.BACKLOG)
            or self._backlog.refresh_next()
            or (may_upgrade and self._upgrade_model())
        )

    def catch_up(self) -> None:
        """Brings who is where up to date, which is all that a move needs."""
        try:
            self.look()
            while not self._is_cancelled() and self._take_in_news():
                pass
        finally:
            if self._is_cancelled():  # also after a failure, which some commands would go on from
                raise WorkCancelledError

    def catch_up_fully(self) -> None:
        """Also learns, and brings every suggestion up to date. It files nothing."""
        self.look()
        while self.step_to_full_catch_up(may_file=False):
            pass

    def step_to_full_catch_up(self, *, may_file: bool) -> bool:
        """Does a little of what `catch_up_fully` would, and returns False once nothing is left of it."""
        return self.step(may_file=may_file, may_upgrade=False) or self._backlog.refresh_next(exactly=True)

    def digest(self) -> None:
        """Lets a command's lessons show in the newest suggestions before it answers."""
        if self._is_synced:
            self._learn()
            self._waiting.refresh_next()
            if switches(self.state):
                self.judge.judge()

    def progress(self) -> Progress | None:
        state = self.state
        if unread := state.copies.count_unread():
            known = state.messages.count()
            return None if self._is_synced and unread < 100 else ("Reading", known, known + unread)
        if self._is_learning and (backlog := self.model().backlog) > 100:
            total = max(backlog, state.messages.count())
            return "Learning", total - backlog, total
        if (outdated := self._rereader.remaining) > 100:
            total = state.messages.count()
            return "Reading", total - outdated, total
        return None

    @property
    def _is_synced(self) -> bool:
        return bool(self.state.facts.get("stage") == "synced")

    @property
    def _has_caught_up(self) -> bool:
        """As far as the provider's limits allow, since history may take days."""
        return self._is_synced or bool(self.state.facts.get("postponed"))

    @property
    def _is_learning(self) -> bool:
        return bool(self.state.facts.get("learned revision") != self.state.facts.get("revision"))

    def _take_in_news(self) -> bool:
        if self.scanner.scan_next() or self._reader.read_next(Urgency.NEWS):
            return True
        if self._overflow.widen():
            return True
        recognise_renames(self.state)
        self.provenance.conclude()
        if self.mover.conclude():
            self.scanner.look()
            return True
        return settle_next(self.state)

    def _answer_bell(self) -> bool:
        if not self._has_rung:
            return False
        self.look()
        return True

    def _learn(self) -> bool:
        if not self._is_learning:
            return False
        if has_history_come_late(self.state):
            return self._end_stage()
        model = self.model()
        if not model.learn_next() or not model.backlog:
            with self.state.db:
                model.publish_keywords(self._spell)
                self.state.facts.set("learned revision", self.state.facts.get("revision"))
        return True

    def _spell(self, term: int) -> str | None:
        """Only filters that have read mail know any words."""
        return self.extractor().spell(term) if self.extractor.cache_info().currsize else None

    def _forget_spellings(self, terms: set[int]) -> None:
        if self.extractor.cache_info().currsize:
            self.extractor().forget(terms)

    def _upgrade_model(self) -> bool:
        return self._rereader.read_next(Priority.REST) or self._rereader.rebuild_next(self.model.cache_clear)

    def _read_sample(self) -> bool:
        if self._reader.read_next(Urgency.SAMPLE):
            return True
        return self.state.facts.get("stage") is None and self._end_stage()

    def _read_history(self) -> bool:
        """After the first sync, that is mail which failed before, or which has only now come into view."""
        if time.time() < self._postponed_until:
            return False
        try:
            has_read = any(map(self._reader.read_next, (Urgency.HISTORY, Urgency.OLD_HISTORY)))
        except PostponedError as error:
            return self._postpone_history(error)
        with self.state.db:
            self.state.facts.set("postponed", None)
        return has_read or (not self._is_synced and self._end_stage())

    def _postpone_history(self, error: PostponedError) -> bool:
        """Before a long wait, the first sync learns what it has read so far."""
        self._postponed_until = error.until
        is_new = not self.state.facts.get("postponed")
        with self.state.db:
            self.state.facts.set("postponed", f"{error.cause} {error.remedy}")
        return is_new and not self._is_synced and error.until > time.time() + _LONG_WAIT and self._end_stage()

    def _end_stage(self) -> bool:
        next_stage(self.state)
        self.model.cache_clear()
        return True

    def _may_move(self, kind: Kind) -> bool:
        return not (self._is_paused() if kind is Kind.AUTOMATIC else self._is_cancelled())

    def _file_automatically(self) -> bool:
        """Runs after each look, and again once the suggestions have been refreshed."""
        refreshed_at = self.state.facts.get("waiting revision", 0)
        if self._filed_at == refreshed_at or not self._has_caught_up or self._is_paused():
            return False
        try:
            moved = self._filer.file()
        except WorkCancelledError:
            self.look()  # which records the chunks that did move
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
