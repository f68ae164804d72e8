"""Runs a `TidySession` in the background, for the window."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.pile_selection import PileSelection
from gnusmail.daemon.tidy_session import TidyOutcome, TidySession
from gnusmail.desktop.actions import ActionResult
from gnusmail.desktop.background import GuiThreadDispatcher, SerialExecutor
from gnusmail.desktop.wording import desktop_error
from gnusmail.storage.errors import to_user_error
from gnusmail.storage.home import Home
from gnusmail.views.piles import PileView


class TidyState(NamedTuple):
    """The session as it stood after its last step."""

    piles: list[PileView]
    inbox: int
    inbox_before: int
    summary: tuple[str, str]
    keep_offer: str


class TidyModel(QObject):
    """Runs the session without blocking. While `is_busy` it ignores decisions, whose pile is unseen."""

    changed = Signal()
    progressed = Signal(int, int)
    reported = Signal(object)

    def __init__(self, home: Home, parent: QObject) -> None:
        super().__init__(parent)
        self.state: TidyState | None = None
        self.is_busy = False
        self._home = home
        self._executor, self._dispatcher = SerialExecutor(), GuiThreadDispatcher()
        self._session: TidySession | None = None
        self._wanted: str | None = None

    def start_over(self) -> None:
        """Ends the session, so that skipped piles are offered again."""
        if not self.is_busy:
            self._session = self.state = None

    def refresh(self) -> None:
        self.decide(lambda _: TidyOutcome(""))

    def decide(
        self, act: Callable[[TidySession], TidyOutcome], *, can_undo: bool = True, changes_piles: bool = True
    ) -> None:
        def work() -> tuple[TidyState, TidyOutcome]:
            session = self._session = self._session or TidySession(self._home)
            try:
                outcome = act(session)
            except GnusmailError as error:
                outcome = TidyOutcome("", error)
            failure = outcome.failure
            try:
                if changes_piles:
                    session.refresh()
            except Exception as error:  # what was done must still be told
                failure = failure or to_user_error(error)
            state = TidyState(
                session.piles, session.inbox, session.inbox_before, session.summary(), session.keep_offer()
            )
            return state, outcome._replace(failure=failure or next(iter(session.failures.values()), None))

        if not self.is_busy:
            self.is_busy = True
            self._executor.add(work, partial(self._conclude, can_undo))
            self.changed.emit()

    def on_progress(self, done: int, total: int) -> None:
        """Reports progress, from any thread."""
        self._dispatcher.call(partial(self.progressed.emit, done, total))

    def select(self, pile: PileView, then: Callable[[PileSelection, list[str]], object]) -> None:
        """Gives the pile's members and its account's folders, unless another pile is asked for first."""
        self._wanted = pile["id"]

        def read() -> tuple[PileSelection, list[str]] | None:
            session = self._session if self._wanted == pile["id"] else None
            return (session.select(pile), session.folders(pile)) if session else None

        def conclude(answer: tuple[PileSelection, list[str]] | GnusmailError | None) -> None:
            if isinstance(answer, GnusmailError):
                self.reported.emit(ActionResult("", answer))
            elif answer and self._wanted == pile["id"]:
                then(*answer)

        self._executor.add(read, conclude)

    def finish(self) -> None:
        self._executor.finish()

    def _conclude(self, can_undo: bool, answer: tuple[TidyState, TidyOutcome] | GnusmailError) -> None:
        self.is_busy = False
        if isinstance(answer, GnusmailError):
            self.reported.emit(ActionResult("", answer))
        else:
            self.state, outcome = answer
            if any(outcome):
                told = outcome.failure and desktop_error(outcome.failure, [])
                self.reported.emit(ActionResult(outcome.text, told, can_undo and bool(outcome.text)))
        self.changed.emit()
