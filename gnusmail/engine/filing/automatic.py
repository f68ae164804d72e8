"""Automatic filing: which waiting mail may move by itself, and when."""

import time

from gnusmail.core.learner import Label, Prediction
from gnusmail.core.mailbox import Flag, Role
from gnusmail.engine.filing.moving import Mover, MoveRequest
from gnusmail.engine.model.suggesting import Suggester
from gnusmail.engine.policy.eligibility import Eligibility
from gnusmail.storage.auto_file import AutoFilePolicy, active_policies
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.journal import MoveKind
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

_RETRY_AFTER = 600
_CLOCK_SLACK = 2  # servers give the received time in whole seconds


class AutomaticFiler:
    """Moves the waiting mail that is due, where a rule or the track record allows it."""

    def __init__(self, state: State, suggester: Suggester, eligibility: Eligibility, mover: Mover) -> None:
        self._state = state
        self._suggester = suggester
        self._eligibility = eligibility
        self._mover = mover
        self._refused_at: dict[int, float] = {}

    def file(self) -> list[KnownMessage]:
        """Returns what it moved. The state must have just caught up."""
        state, now = self._state, time.time()
        self._refused_at = {number: at for number, at in self._refused_at.items() if now - at < _RETRY_AFTER}
        requests = self._due_moves()
        if self._suggester.suggest([request.message.number for request in requests]):
            requests = self._due_moves()  # the latest lessons may have changed its mind
        stayed = self._mover.move(requests, MoveKind.AUTOMATIC)
        refusals = {number: error for number, error in stayed.items() if state.messages.get(number).waiting}
        self._refused_at |= dict.fromkeys(refusals, now)
        with state.db:
            if refusals or not self._refused_at:
                state.metadata.set(
                    "auto-file error", next((f"{e.cause} {e.remedy}" for e in refusals.values()), None)
                )
        return [request.message for request in requests if request.message.number not in stayed]

    def _due_moves(self) -> list[MoveRequest]:
        state = self._state
        on, inbox = active_policies(state), state.folders.inbox()
        if not on or not inbox:
            return []
        folders = state.folders.all()
        requests = []
        for message in state.messages.arrivals(min(policy.since for policy in on.values())):
            suggestion = state.predictions.of(message.number)
            if (
                message.hold
                or not suggestion
                or not suggestion.folder
                or not (policy := on.get(suggestion.folder))
            ):
                continue
            if not (_has_waited(message, policy) and self._is_untouched(message, inbox.label)):
                continue
            if suggestion.from_user_rule or self._has_earned(
                folders[suggestion.folder], suggestion.prediction, policy
            ):
                needs = Flag.SEEN if policy.when == "read" else Flag(0)
                requests.append(MoveRequest(message, inbox.label, suggestion.folder, needs, Flag.FLAGGED))
        return requests

    def _is_untouched(self, message: KnownMessage, inbox: Label) -> bool:
        copies = self._state.copies.of(message.number)
        return (
            message.number not in self._refused_at
            and all(copy.folder == inbox and not copy.flags & Flag.FLAGGED for copy in copies)
            and not self._state.journal.of(message.number)
        )

    def _has_earned(self, folder: KnownFolder, prediction: Prediction, policy: AutoFilePolicy) -> bool:
        destination = self._eligibility.record.destination(
            prediction, folder.filled_by_server, policy.precision
        )
        return folder.role is Role.TOPIC and destination == folder.label


def _has_waited(message: KnownMessage, policy: AutoFilePolicy) -> bool:
    if (message.arrived or 0) <= policy.since or message.received < policy.since - _CLOCK_SLACK:
        return False
    start = message.read_since if policy.when == "read" else message.arrived
    return start is not None and time.time() >= start + policy.after
