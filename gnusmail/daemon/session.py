"""Runs an account's engine for the lock's holder, which is the service or else a command."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError, WorkCancelledError
from gnusmail.core.mailbox import Mailbox
from gnusmail.daemon.activity_log import log_moves
from gnusmail.daemon.auto_off import AutoOffRequests
from gnusmail.engine.engine import Engine
from gnusmail.engine.operations import OPERATIONS, Operations
from gnusmail.mail.mailboxes import open_mailbox
from gnusmail.storage.database import set_aside
from gnusmail.storage.errors import DamagedStateError, to_user_error
from gnusmail.storage.home import Home
from gnusmail.storage.settings import UserSettings, settings_in_force
from gnusmail.storage.state import State, state_file
from gnusmail.views.history import PastMove, history

log = logging.getLogger(__name__)


def _never() -> bool:
    return False


class AccountSession:
    """Opens an account's mailbox and state when they are first needed, and contains their failures."""

    def __init__(
        self,
        home: Home,
        account: Account,
        settings: UserSettings,
        announce: Callable[[str, list[str]], None] = lambda event, ids: None,
    ) -> None:
        self._home = home
        self._account = account
        self._settings = settings
        self._announce = announce
        self._auto_off = AutoOffRequests(home, account.name)
        self._mailbox: Mailbox | None = None
        self._engine: Engine | None = None
        self._moves: list[PastMove] = []
        self._is_cancelled: Callable[[], bool] = _never
        self._was_checked = False

    def matches_settings(self, settings: UserSettings) -> bool:
        """Whether these settings are the same as its own, in all that concerns it."""
        own = self._settings
        same_for_all = replace(settings, accounts=own.accounts, notifications=own.notifications) == own
        return same_for_all and self._account in settings.accounts

    def perform(
        self, operation: str, arguments: Mapping[str, object], is_cancelled: Callable[[], bool] = _never
    ) -> object:
        """Runs an operation. Once it `is_cancelled`, raises `WorkCancelledError` before the next move."""
        self._is_cancelled = is_cancelled
        try:
            with self.engine() as engine:
                if is_cancelled():
                    raise WorkCancelledError
                return OPERATIONS[operation](Operations(engine), **arguments)
        finally:
            self._is_cancelled = _never

    def take_moves(self) -> list[PastMove]:
        """The moves made or undone since the last call, if there is an `after_move` to tell."""
        moves, self._moves = self._moves, []
        return moves

    def record_error(self, error: GnusmailError | None) -> float | None:
        """Saves why the account is failing, and gives since when it had been. It needs no mailbox."""
        with ExitStack() as opened:
            engine = self._engine
            state = (
                engine.state if engine else opened.enter_context(State.own(self._home, self._account.name))
            )
            with state.db:
                state.metadata.set("error", error and error.one_line)
                since: float | None = state.metadata.get("failing since")
                state.metadata.set("failing since", error and (since or time.time()))
            return since

    def wait_for_change(self) -> None:
        """Blocks until the mailbox may have changed. Call it only once the engine has worked."""
        assert self._mailbox
        self._mailbox.wait()

    def disconnect(self) -> None:
        """Closes the mailbox, from any thread. That breaks off a step that waits on the network."""
        if self._mailbox:
            self._mailbox.close()

    @contextmanager
    def engine(self) -> Iterator[Engine]:
        """Gives the engine. Any failure comes out as a `GnusmailError`, and leaves the session usable."""
        try:
            engine = self._engine = self._engine or self._open()
            self._auto_off.apply(engine.state)
            try:
                yield engine
            finally:
                if engine.mover.finished:
                    log_moves(moves := history(engine.state, numbers=engine.mover.finished))
                    self._moves += moves if self._settings.after_move else []
                engine.mover.finished.clear()
        except WorkCancelledError:
            raise
        except GnusmailError as error:
            raise self._recover(error) from None
        except Exception as error:
            log.info("What went wrong with %s:", self._account.name, exc_info=error)
            self.close_state()  # the model may now be ahead of the state
            raise self._recover(self._diagnose(error)) from error

    def close_state(self) -> None:
        """Closes the state, from the thread that used it."""
        if self._engine:
            self._engine.state.db.close()
            self._engine.model.drop()  # which is large, and would wait for the garbage collector
            self._engine = None

    def _is_paused(self) -> bool:
        """Whether automatic moves must wait. It goes by files alone, so no request needs to get through."""
        if self._home.pause_file.exists() or self._auto_off.pending():
            return True
        in_force = settings_in_force(self._home)
        return not in_force.is_current or not self.matches_settings(in_force.settings)

    def _open(self) -> Engine:
        account = self._account
        self._mailbox = self._mailbox or open_mailbox(
            account, account_dir=self._home.account_dir(account.name)
        )
        state = State.own(self._home, account.name)
        try:
            return Engine(
                state,
                self._mailbox,
                account,
                self._settings,
                is_paused=self._is_paused,
                is_cancelled=lambda: self._is_cancelled(),
                announce=self._announce,
            )
        except BaseException:
            state.db.close()
            raise

    def _diagnose(self, error: Exception) -> GnusmailError:
        """The error to report. It checks the state once, as damage can show as any kind of fault."""
        if not self._was_checked:
            self._was_checked = True
            try:
                with State.read(self._home, self._account.name) as state:
                    state.check(thoroughly=True)
            except Exception as finding:
                if isinstance(damage := to_user_error(finding), DamagedStateError):
                    return damage
        return to_user_error(error)

    def _recover(self, error: GnusmailError) -> GnusmailError:
        """Sets a damaged state aside, and gives the error to report."""
        try:
            if isinstance(error, DamagedStateError):
                self._start_afresh()
        except (OSError, sqlite3.Error) as obstacle:
            return to_user_error(obstacle)
        return error

    def _start_afresh(self) -> None:
        self.close_state()
        aside = set_aside(state_file(self._home, self._account.name))
        notice = (
            f"The state file was damaged, and was set aside as {aside}. Your folders are learned again "
            "from the mailbox, and automatic filing is off until you turn it on: gnusmail auto on"
        )
        log.warning("%s: %s", self._account.name, notice)
        with State.own(self._home, self._account.name) as state, state.db:
            state.metadata.set("notice", notice)
