"""Automatic filing: which waiting mail may move by itself, and when."""

import time

from gnusmail.core.learner import Label, Prediction
from gnusmail.core.mailbox import Flag, Role
from gnusmail.engine.judging import Judge
from gnusmail.engine.moving import Mover, Request
from gnusmail.engine.suggesting import Suggester
from gnusmail.engine.switches import Switch, switches
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.journal import Kind
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

_RETRY_AFTER = 600
_CLOCK_SLACK = 2  # servers give the received time in whole seconds


class AutomaticFiler:
    def __init__(self, state: State, suggester: Suggester, judge: Judge, mover: Mover) -> None:
        self._state = state
        self._suggester = suggester
        self._judge = judge
        self._mover = mover
        self._refused_at: dict[int, float] = {}

    def file(self) -> list[KnownMessage]:
        """Returns what it moved. The state must have just caught up."""
        state, now = self._state, time.time()
        self._refused_at = {number: at for number, at in self._refused_at.items() if now - at < _RETRY_AFTER}
        requests = self._ripe()
        if self._suggester.suggest([request.message.number for request in requests]):
            requests = self._ripe()  # the latest lessons may have changed its mind
        stayed = self._mover.move(requests, Kind.AUTOMATIC)
        refusals = {number: error for number, error in stayed.items() if state.messages.get(number).waiting}
        self._refused_at |= dict.fromkeys(refusals, now)
        with state.db:
            if refusals or not self._refused_at:
                state.facts.set("refusal", next((f"{e.cause} {e.remedy}" for e in refusals.values()), None))
        return [request.message for request in requests if request.message.number not in stayed]

    def _ripe(self) -> list[Request]:
        state = self._state
        on, inbox = switches(state), state.folders.inbox()
        if not on or not inbox:
            return []
        folders = state.folders.all()
        requests = []
        for message in state.messages.arrivals(min(switch.since for switch in on.values())):
            verdict = state.predictions.of(message.number)
            if message.hold or not verdict or not verdict.folder or not (switch := on.get(verdict.folder)):
                continue
            if not (_has_waited(message, switch) and self._is_untouched(message, inbox.label)):
                continue
            if verdict.ruled or self._has_earned(folders[verdict.folder], verdict.prediction, switch):
                needs = Flag.SEEN if switch.when == "read" else Flag(0)
                requests.append(Request(message, inbox.label, verdict.folder, needs, Flag.FLAGGED))
        return requests

    def _is_untouched(self, message: KnownMessage, inbox: Label) -> bool:
        copies = self._state.copies.of(message.number)
        return (
            message.number not in self._refused_at
            and all(copy.folder == inbox and not copy.flags & Flag.FLAGGED for copy in copies)
            and not self._state.journal.of(message.number)
        )

    def _has_earned(self, folder: KnownFolder, prediction: Prediction, switch: Switch) -> bool:
        destination = self._judge.record.destination(prediction, folder.by_rule, switch.precision)
        return folder.role is Role.TOPIC and destination == folder.label


def _has_waited(message: KnownMessage, switch: Switch) -> bool:
    if (message.arrived or 0) <= switch.since or message.received < switch.since - _CLOCK_SLACK:
        return False
    start = message.read_since if switch.when == "read" else message.arrived
    return start is not None and time.time() >= start + switch.after
