"""Decides which events are worth a notification, and takes back those that have gone stale."""

import time
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtCore import QObject, QSettings, QTimer

from gnusmail.core.errors import GnusmailError
from gnusmail.desktop.notices import Notices
from gnusmail.desktop.notifier import Notice, Notifier, SilentNotifier
from gnusmail.desktop.snapshot import MessageRef, message_ref
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.wording import bidi_isolate
from gnusmail.views.history import PastMove, stands, timestamp
from gnusmail.views.suggestions import SuggestionView

T = TypeVar("T")

# Times are in seconds.
BATCH_WINDOW = 0.4  # for mail that arrives together
BURST_SIZE = 4
BURST_SPAN = 30
BURST_GAP = 1.5
ERROR_DELAY = 20  # a connection that comes back sooner is not announced
DIGEST_HOUR = 9
_DIGEST_CHECK = 15 * 60  # a timer set for the hour itself would run late by as long as the machine slept


class _Shown(NamedTuple):
    notice: Notice
    keys: list[MessageRef]
    at: float


class _NoticeBatcher(Generic[T]):
    """Batches one kind of event about messages: a notice for each, or one for a whole burst."""

    def __init__(
        self,
        parent: QObject,
        notifier: Notifier | SilentNotifier,
        current: Callable[[], Mapping[MessageRef, T]],
        word: Callable[[Sequence[T]], Notice],
    ) -> None:
        self._notifier, self._current, self._word = notifier, current, word
        self._new: dict[MessageRef, None] = {}
        self._gathering_since = 0.0
        self._shown: list[_Shown] = []
        self._timer = QTimer(parent, singleShot=True)
        self._timer.timeout.connect(self._announce)

    def add(self, keys: list[MessageRef]) -> None:
        if not keys:
            return
        self._new |= dict.fromkeys(keys)
        if not self._timer.isActive():
            self._gathering_since = time.monotonic()
            self._timer.start(int(BATCH_WINDOW * 1000))
        if self._is_burst() and time.monotonic() < self._gathering_since + BURST_SPAN:
            self._timer.start(int(BURST_GAP * 1000))

    def withdraw_stale(self) -> None:
        if self._shown:
            current = self._current()
            self._withdraw([shown for shown in self._shown if not any(map(current.get, shown.keys))])

    def _announce(self) -> None:
        current = self._current()
        self._new = dict.fromkeys(filter(current.get, self._new))
        groups = [[each] for each in self._new]
        if groups and self._is_burst():
            recent = self._recent()
            self._withdraw(recent)
            earlier = dict.fromkeys(each for shown in recent for each in shown.keys if each in current)
            groups = [list(earlier | self._new)]
        self._new = {}
        for keys in groups:
            self._notifier.show(notice := self._word([current[each] for each in keys]))
            self._shown.append(_Shown(notice, keys, time.monotonic()))

    def _is_burst(self) -> bool:
        return len(self._new) + sum(len(shown.keys) for shown in self._recent()) >= BURST_SIZE

    def _recent(self) -> list[_Shown]:
        return [shown for shown in self._shown if shown.at > time.monotonic() - BURST_SPAN]

    def _withdraw(self, stale: list[_Shown]) -> None:
        for shown in stale:
            self._shown.remove(shown)
            self._notifier.withdraw(shown.notice)


class Announcer:
    """Turns the service's events into notifications.

    `memory` is a file that keeps a restart from repeating a digest or an account's error.
    """

    def __init__(
        self, view_model: ViewModel, notifier: Notifier | SilentNotifier, notices: Notices, memory: Path
    ) -> None:
        self._view_model, self._notifier, self._notices = view_model, notifier, notices
        self._memory = QSettings(str(memory), QSettings.Format.IniFormat, view_model)
        self._arrivals = _NoticeBatcher(view_model, notifier, self._waiting, notices.arrived)
        self._moves = _NoticeBatcher(view_model, notifier, self._undoable_moves, notices.filed)
        self._failing_since: dict[str, float] = {}
        self._single: dict[str, Notice] = {}  # by topic, of which each has one notice at most
        self._timer = QTimer(view_model, singleShot=True)
        self._timer.timeout.connect(self._reconsider)
        view_model.changed.connect(self._reconsider)
        view_model.arrived.connect(self._on_arrival)
        view_model.filed.connect(self._moves.add)

    def tell_failure(self, failure: GnusmailError) -> None:
        """Shows why an action of the user's failed, whatever the settings."""
        self._replace("failure", self._notices.error("That did not work", failure.one_line))

    def _on_arrival(self, keys: list[MessageRef]) -> None:
        waiting = self._waiting()
        self._arrivals.add([each for each in keys if each in waiting and self._is_likely(waiting[each])])

    def _is_likely(self, message: SuggestionView) -> bool:
        return message["folders"][0]["probability"] >= self._view_model.snapshot.notifications.floor

    def _mode(self) -> str:
        return "off" if self._view_model.snapshot.is_paused else self._view_model.snapshot.notifications.mode

    def _waiting(self) -> dict[MessageRef, SuggestionView]:
        return {
            message_ref(each): each for each in self._view_model.snapshot.waiting if self._mode() == "each"
        }

    def _undoable_moves(self) -> dict[MessageRef, PastMove]:
        moves = self._view_model.snapshot.history if self._mode() == "each" else []
        return {message_ref(move): move for move in moves if move["automatic"] and stands(move)}

    def _reconsider(self) -> None:
        self._arrivals.withdraw_stale()
        self._moves.withdraw_stale()
        waits = self._consider_errors() if self._view_model.snapshot.is_running else []
        if self._mode() == "digest":
            self._consider_digest()
            waits.append(_DIGEST_CHECK)
        if waits:
            self._timer.start(int(min(waits) * 1000))

    def _consider_errors(self) -> list[float]:
        """Gives how long each error has still to last before it is announced."""
        errors, now, waits = self._view_model.snapshot.errors, time.monotonic(), []
        self._failing_since = {name: self._failing_since.get(name, now) for name in errors}
        for name in (account["name"] for account in self._view_model.snapshot.accounts):
            topic = f"trouble/{name}"
            if name not in errors:
                self._replace(topic, None)
                if self._memory.contains(topic):
                    self._memory.remove(topic)
            elif (wait := self._failing_since[name] + ERROR_DELAY - now) > 0:
                waits.append(wait)
            elif not self._memory.contains(topic) and self._mode() != "off":
                self._memory.setValue(topic, True)
                self._replace(topic, self._notices.error(f"Trouble with {bidi_isolate(name)}", errors[name]))
        return waits

    def _consider_digest(self) -> None:
        snapshot, now = self._view_model.snapshot, datetime.now(UTC).astimezone()
        day, last = str((now - timedelta(hours=DIGEST_HOUR)).date()), self._memory.value("digest")
        if day == last:
            return
        self._memory.setValue("digest", day)
        yesterday = timestamp((now - timedelta(days=1)).timestamp())
        filed = sum(move["automatic"] and move["at"] > yesterday for move in snapshot.history)
        waiting = list(filter(self._is_likely, snapshot.waiting))
        if last and (waiting or filed):
            self._replace("digest", self._notices.digest(waiting, filed))

    def _replace(self, topic: str, notice: Notice | None) -> None:
        if old := self._single.pop(topic, None):
            self._notifier.withdraw(old)
        if notice:
            self._single[topic] = notice
            self._notifier.show(notice)
