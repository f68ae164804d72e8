"""What the tray, the notifications and the window share: the newest snapshot, and the means to act."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from threading import Event, Thread
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QFileSystemWatcher, QObject, Signal

from gnusmail.core.errors import GnusmailError
from gnusmail.core.sender_names import sender_address
from gnusmail.daemon.client import Client
from gnusmail.desktop.actions import ActionResult, Actions
from gnusmail.desktop.background import GuiThreadDispatcher, SerialExecutor
from gnusmail.desktop.service_start import start_service
from gnusmail.desktop.snapshot import MessageRef, Snapshot, message_ref
from gnusmail.desktop.tidy_model import TidyModel
from gnusmail.desktop.wording import desktop_error
from gnusmail.storage.home import Home, make_private
from gnusmail.views.excerpts import Excerpt
from gnusmail.views.history import PastMove
from gnusmail.views.suggestions import Explanation, SuggestionView

T = TypeVar("T")


class ViewModel(QObject):
    """Holds the newest snapshot, and runs actions in the background.

    Nothing here blocks. Mail leaves `snapshot.waiting` at once, and comes back if its move is refused.
    """

    changed = Signal()
    arrived = Signal(object)  # keys, once the snapshot holds them
    filed = Signal(object)  # likewise, of automatic moves
    reported = Signal(object)
    refile_wanted = Signal(object)  # a move, for which the user wants to choose another folder
    folder_touched = Signal()  # the folder of gnusmail's state

    def __init__(self, home: Home) -> None:
        super().__init__(QCoreApplication.instance())
        self.snapshot = self._as_read = Snapshot()
        self._home = home
        self._client = Client(home)
        self._actions = Actions(home)
        self.tidying = TidyModel(home, self)
        self.tidying.reported.connect(lambda _: self.refresh())  # without the service, nobody else tells
        self._read_executor = SerialExecutor()
        self._action_executor = SerialExecutor()
        self._fetch_executor = SerialExecutor()
        self._dispatcher = GuiThreadDispatcher()
        self._has_backlog = False
        self._leaving: Counter[MessageRef] = Counter()
        self._after_next_read: list[Callable[[], object]] = []
        self._is_reading = self._is_finished = False
        self._to_fetch: MessageRef | None = None
        self._may_have_started = Event()
        self._watcher = QFileSystemWatcher([str(make_private(home.lock_file).parent)], self)
        self._watcher.directoryChanged.connect(self._on_folder_touched)
        Thread(target=self._listen, daemon=True).start()
        self.refresh()  # a suspended service would leave the listener waiting

    def refresh(self, then: Callable[[], object] = lambda: None) -> None:
        """Reads a new snapshot, and then runs `then`. Calls in quick succession share one read."""
        self._after_next_read.append(then)
        self._dispatcher.call(self._read_if_due)

    def show_backlog(self, is_shown: bool) -> None:
        self._has_backlog = is_shown
        self.refresh()

    def file(self, folders: Mapping[MessageRef, str], *, create: bool = False) -> None:
        self._act(partial(self._actions.file, folders, create=create), leaving=list(folders))

    def file_threads(self, folders: Mapping[MessageRef, str], *, create: bool = False) -> None:
        self._act(partial(self._actions.file_threads, folders, create=create), leaving=list(folders))

    def file_always(self, folders: Mapping[MessageRef, str], *, create: bool = False) -> None:
        """Files the messages, and makes a rule for each one's sender."""
        senders = {message_ref(each): sender_address(each["from"]) for each in self.snapshot.listed}
        self._act(partial(self._actions.file_always, folders, senders, create=create), leaving=list(folders))

    def refile(self, moves: Sequence[PastMove], folder: str, *, create: bool = False) -> None:
        folders = dict.fromkeys(map(message_ref, moves), folder)
        self._act(partial(self._actions.file, folders, create=create, refile=True))

    def leave(self, keys: Sequence[MessageRef]) -> None:
        self._act(partial(self._actions.leave, keys), leaving=keys)

    def undo_last(self) -> None:
        self._act(self._actions.undo_last)

    def undo_moves(self, moves: Sequence[PastMove]) -> None:
        self._act(partial(self._actions.undo, [message_ref(move) for move in moves]))

    def switch(self, on: bool, account: str | None = None, folder: str | None = None) -> None:
        accounts = [each for each in self.snapshot.accounts if account in (None, each["name"])]
        self._act(partial(self._actions.switch, accounts, folder, on=on))

    def pause(self, on: bool) -> None:
        self._act(partial(self._actions.pause, on=on))

    def start_service(self) -> None:
        self._act(partial(start_service, self._home))

    def explain(
        self, message: SuggestionView, then: Callable[[Explanation | GnusmailError | None], None]
    ) -> None:
        self._fetch(
            message_ref(message), lambda account, name: self._client.explain(name, account=account), then
        )

    def excerpt(self, message: MessageRef, then: Callable[[Excerpt | GnusmailError | None], None]) -> None:
        self._fetch(
            message, lambda account, name: self._client.operations(account).excerpt(message=name), then
        )

    def finish(self) -> None:
        """Waits for what the user has asked for."""
        self._is_finished = True
        self._action_executor.finish()
        self.tidying.finish()

    def _fetch(
        self,
        wanted: MessageRef,
        ask: Callable[[str, str], T],
        then: Callable[[T | GnusmailError | None], None],
    ) -> None:
        """Asks about a message in the background. `then` gets None if a later request overtakes it."""
        self._to_fetch = wanted
        self._fetch_executor.add(lambda: ask(*wanted) if self._to_fetch == wanted else None, then)

    def _act(self, work: Callable[[], ActionResult], leaving: Sequence[MessageRef] = ()) -> None:
        asked_of = self.snapshot

        def stop_hiding() -> None:
            self._leaving -= Counter(leaving)
            self._publish()

        def conclude(outcome: ActionResult | GnusmailError) -> None:
            report = outcome if isinstance(outcome, ActionResult) else ActionResult("", outcome)
            if report.failure:
                messages: list[SuggestionView | PastMove] = [*asked_of.listed, *asked_of.history]
                report = report._replace(failure=desktop_error(report.failure, messages))
            self.refresh(stop_hiding)
            if leaving and not report.failure:  # the snapshot already looks as it will
                self.reported.emit(report)
            else:
                self.refresh(
                    partial(self.reported.emit, report._replace(restored=leaving or report.restored))
                )

        self._action_executor.add(work, conclude)
        self._leaving.update(leaving)
        self._publish()

    def _read_if_due(self) -> None:
        if self._after_next_read and not self._is_reading:
            self._is_reading, afterwards, self._after_next_read = True, self._after_next_read, []
            read = partial(Snapshot.read, self._home, backlog=self._has_backlog)
            self._read_executor.add(read, partial(self._take, afterwards))

    def _take(self, afterwards: list[Callable[[], object]], read: Snapshot | GnusmailError) -> None:
        self._as_read = read if isinstance(read, Snapshot) else Snapshot(is_loaded=True, problem=read)
        self._is_reading = False
        self._publish()
        for callback in afterwards:
            callback()
        self._read_if_due()

    def _publish(self) -> None:
        waiting, unsuggested = (
            [each for each in messages if message_ref(each) not in self._leaving]
            for messages in (self._as_read.waiting, self._as_read.unsuggested)
        )
        if (snapshot := replace(self._as_read, waiting=waiting, unsuggested=unsuggested)) != self.snapshot:
            self.snapshot = snapshot
            self.changed.emit()

    def _on_folder_touched(self) -> None:
        self._may_have_started.set()
        self.folder_touched.emit()

    def _listen(self) -> None:
        while True:
            self._may_have_started.clear()
            for event in self._client.events():
                self._dispatcher.call(partial(self._on_event, event))
            if self._is_finished:
                return
            self._dispatcher.call(self.refresh)
            self._may_have_started.wait()

    def _on_event(self, event: dict[str, Any]) -> None:
        if signal := {"arrived": self.arrived, "filed": self.filed}.get(event["event"]):
            self.refresh(partial(signal.emit, [(event["account"], name) for name in event["ids"]]))
        else:
            self.refresh()
