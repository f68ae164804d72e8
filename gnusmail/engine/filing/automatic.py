"""Automatic filing: which waiting mail may move by itself, and when."""

import time

from gnusmail.core.batches import new_batch
from gnusmail.core.dates import DAY
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Flag, Role
from gnusmail.core.message_state import MessageState
from gnusmail.engine.filing.moving import Mover, MoveRequest
from gnusmail.engine.model.suggesting import Suggester
from gnusmail.engine.policy.calibration import expected_filing
from gnusmail.engine.policy.eligibility import Eligibility, stored_calibration
from gnusmail.storage.assessments import Assessment
from gnusmail.storage.auto_file import AutoFilePolicy, active_policies
from gnusmail.storage.journal import MoveKind
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.predictions import Suggestion
from gnusmail.storage.state import State

_ASSESSED_AT_ONCE = 100
_MOST_FILED_UNSEEN, _LATELY = 300, 30 * DAY
_RETRY_AFTER = 600
_CLOCK_SLACK = 2  # servers give the received time in whole seconds


class AutomaticFiler:
    """Assesses each message once, as it arrives, and moves it when it has waited its time.

    A lesson can hold a waiting message back, but never releases one. So one slip draws no mail after it.
    """

    def __init__(self, state: State, suggester: Suggester, eligibility: Eligibility, mover: Mover) -> None:
        self._state = state
        self._suggester = suggester
        self._eligibility = eligibility
        self._mover = mover
        self._refused_at: dict[int, float] = {}

    def assess_arrivals(self) -> bool:
        """Assesses one batch. The model and the track record must be up to date."""
        return self._assess(self._state.assessments.missing(_ASSESSED_AT_ONCE))

    def assess_before_learning(self) -> bool:
        """Assesses mail that was filed before gnusmail saw it, and the mail that waited beside it.

        The first then leaves a mark in the track record, and its lessons do not release the second.
        """
        assessments = self._state.assessments
        filed = assessments.filed_unseen(time.time() - _LATELY, _MOST_FILED_UNSEEN + 1)
        if not 0 < len(filed) <= _MOST_FILED_UNSEEN:  # more is a bulk change, which gets a backtest
            return False
        return self._assess(assessments.missing(_ASSESSED_AT_ONCE, undecided=True) or filed)

    def _assess(self, numbers: list[int]) -> bool:
        state = self._state
        if not numbers:
            return False
        self._eligibility.refresh()
        calibration, silence = stored_calibration(state), self._eligibility.silence()
        on, folders = active_policies(state), state.folders.all()
        predictions = self._suggester.predict(numbers)
        with state.db:
            for number, own in zip(numbers, predictions, strict=True):
                prediction = calibration.apply(own)
                risk, destination = 1 - prediction.chance, None
                folder = folders.get(prediction.first or 0)
                policy = on.get(folder.label) if folder and folder.role is Role.TOPIC else None
                if policy and _is_covered(state.messages.get(number), policy):
                    record = self._eligibility.record  # which is read only now
                    destination = record.destination(prediction, policy.precision, time.time(), silence)
                if destination:
                    silence = silence._replace(risk=silence.risk + risk)
                state.assessments.put(number, Assessment(own, expected_filing(prediction), risk, destination))
        return True

    def file(self) -> list[KnownMessage]:
        """Returns what it moved. The state must have just caught up."""
        state, now = self._state, time.time()
        self._refused_at = {number: at for number, at in self._refused_at.items() if now - at < _RETRY_AFTER}
        requests = self._due_moves()
        if self._suggester.suggest([request.message.number for request in requests]):
            requests = self._due_moves()  # the latest lessons may have changed its mind
        stayed = self._mover.move(requests, MoveKind.AUTOMATIC, new_batch() if len(requests) > 1 else None)
        refusals = {number: error for number, error in stayed.items() if state.messages.get(number).waiting}
        self._refused_at |= dict.fromkeys(refusals, now)
        with state.db:
            if refusals or not self._refused_at:
                state.metadata.set("auto-file error", next((e.one_line for e in refusals.values()), None))
        self._eligibility.note_caution()
        return [request.message for request in requests if request.message.number not in stayed]

    def _due_moves(self) -> list[MoveRequest]:
        state = self._state
        on, inbox = active_policies(state), state.folders.inbox()
        if not on or not inbox:
            return []
        requests = []
        for message in state.messages.filing_candidates(min(policy.since for policy in on.values())):
            suggestion = state.predictions.of(message.number)
            if not suggestion or not suggestion.folder or not (policy := on.get(suggestion.folder)):
                continue
            if (
                _has_waited(message, policy)
                and self._is_untouched(message, inbox.label)
                and (suggestion.from_user_rule or self._is_cleared(message, suggestion, policy))
            ):
                needs = Flag.SEEN if policy.when == "read" or message.time_sensitive else Flag(0)
                requests.append(MoveRequest(message, inbox.label, suggestion.folder, needs, Flag.FLAGGED))
        return requests

    def _is_untouched(self, message: KnownMessage, inbox: Label) -> bool:
        copies = self._state.copies.of(message.number)
        return (
            not message.hold
            and message.number not in self._refused_at
            and all(copy.folder == inbox and not copy.flags & Flag.FLAGGED for copy in copies)
            and not self._state.journal.of(message.number)
        )

    def _is_cleared(self, message: KnownMessage, suggestion: Suggestion, policy: AutoFilePolicy) -> bool:
        assessment = self._state.assessments.of(message.number)
        if (
            not assessment
            or not (folder := assessment.destination)
            or message.state is not MessageState.WAITING
        ):
            return False
        return self._state.folders.get(folder).role is Role.TOPIC and self._eligibility.record.still_allows(
            folder, suggestion.prediction, policy.precision, time.time()
        )


def _is_covered(message: KnownMessage, policy: AutoFilePolicy) -> bool:
    """Whether it arrived after automatic filing was turned on."""
    return (message.arrived or 0) > policy.since and message.received >= policy.since - _CLOCK_SLACK


def _has_waited(message: KnownMessage, policy: AutoFilePolicy) -> bool:
    if message.time_sensitive and message.read_since is None:
        return False
    start = message.read_since if policy.when == "read" else message.arrived
    return _is_covered(message, policy) and start is not None and time.time() >= start + policy.after
