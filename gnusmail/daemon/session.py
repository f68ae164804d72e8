"""An account's engine in the hands of whoever holds the lock: the service, or a command without one."""

import logging
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError
from gnusmail.engine.engine import Engine
from gnusmail.engine.operations import Operations
from gnusmail.mail.mailboxes import open_mailbox
from gnusmail.storage.database import set_aside
from gnusmail.storage.home import Home
from gnusmail.storage.settings import Settings
from gnusmail.storage.state import State, state_file
from gnusmail.storage.trouble import DamagedStateError, in_plain_words

_AFTER_MOVE_PATIENCE = 120

log = logging.getLogger(__name__)


class Session:
    def __init__(
        self,
        home: Home,
        account: Account,
        settings: Settings,
        announce: Callable[[str, list[str]], None] = lambda event, ids: None,
    ) -> None:
        self.mailbox = open_mailbox(account, account_dir=home.account_dir(account.name))
        self._home = home
        self._account = account
        self._settings = settings
        self._announce = announce
        self._engine: Engine | None = None
        self._was_checked = False

    def perform(self, operation: str, arguments: dict[str, Any]) -> Any:
        with self.engine() as engine:
            return getattr(Operations(engine), operation)(**arguments)

    @contextmanager
    def engine(self) -> Iterator[Engine]:
        """Whatever fails inside comes out as a `GnusmailError`, and leaves the session fit to try again."""
        try:
            self._engine = self._engine or self._open()
            try:
                yield self._engine
            finally:
                if self._engine.mover.finished:
                    self._engine.mover.finished.clear()
                    self._run_after_move()
        except GnusmailError as error:
            raise self._recover(error) from None
        except Exception as error:
            log.info("What went wrong with %s:", self._account.name, exc_info=error)
            self.rest()  # the model may now be ahead of the state
            raise self._recover(self._diagnose(error)) from error

    def rest(self) -> None:
        """Closes the state, from the thread that used it."""
        if self._engine:
            self._engine.state.db.close()
            self._engine.model.cache_clear()  # which is large, and would wait for the garbage collector
            self._engine = None

    def _open(self) -> Engine:
        state = State.own(self._home, self._account.name)
        try:
            is_paused = self._home.pause_file.exists
            return Engine(state, self.mailbox, self._account, self._settings, is_paused, self._announce)
        except BaseException:
            state.db.close()
            raise

    def _diagnose(self, error: Exception) -> GnusmailError:
        """Damage can show as any kind of fault. A full check is slow, so a lasting fault gets only one."""
        if not self._was_checked:
            self._was_checked = True
            try:
                with State.read(self._home, self._account.name) as state:
                    state.check(thoroughly=True)
            except Exception as finding:
                if isinstance(damage := in_plain_words(finding), DamagedStateError):
                    return damage
        return in_plain_words(error)

    def _recover(self, error: GnusmailError) -> GnusmailError:
        """Gives what to report."""
        try:
            if isinstance(error, DamagedStateError):
                self._start_afresh()
        except (OSError, sqlite3.Error) as obstacle:
            return in_plain_words(obstacle)
        return error

    def _start_afresh(self) -> None:
        self.rest()
        aside = set_aside(state_file(self._home, self._account.name))
        notice = (
            f"The state file was damaged, and was set aside as {aside}. Your folders are learned again "
            "from the mailbox, and automatic filing is off until you turn it on: gnusmail auto on"
        )
        log.warning("%s: %s", self._account.name, notice)
        with State.own(self._home, self._account.name) as state, state.db:
            state.facts.set("notice", notice)

    def _run_after_move(self) -> None:
        if not self._settings.after_move:
            return
        quiet = subprocess.DEVNULL
        try:
            subprocess.run(
                self._settings.after_move,
                shell=True,
                stdin=quiet,
                stdout=quiet,
                stderr=quiet,
                timeout=_AFTER_MOVE_PATIENCE,
                check=True,
            )
        except subprocess.SubprocessError as error:
            log.warning("The mail was moved, but after_move failed. %s Try that command by hand.", error)
