"""Gives each waiting message its suggestion, and keeps it up to date."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from gnusmail.core.dates import DAY
from gnusmail.core.example import Example
from gnusmail.core.folder_spelling import find_name
from gnusmail.core.learner import Prediction
from gnusmail.core.rule import Rule, RuleInput
from gnusmail.core.rule_matching import Rules
from gnusmail.engine.failures import is_item_failure, record_failure
from gnusmail.engine.model.model import Model
from gnusmail.engine.model.prequential import predict_all
from gnusmail.engine.policy.ceilings import Ceilings
from gnusmail.engine.policy.eligibility import stored_calibration
from gnusmail.engine.policy.routing import Router
from gnusmail.engine.policy.screener import Screener
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.predictions import Suggestion
from gnusmail.storage.state import State
from gnusmail.views.suggestions import WAITING_PERIOD

_BATCH = 64  # a command may have to wait for one
_WAITING_PER_LESSON_OF_LAG = 200
_NOTICEABLE = 0.01
_LONGEST_BACKLOG_GAP = DAY  # chosen on enron-tuning


def rule_input(message: KnownMessage) -> RuleInput:
    return RuleInput(
        message.sender_address, message.receivers.split("\n"), message.mailing_list, message.subject
    )


def apply_rules(prediction: Prediction, rule: Rule | None, offered: dict[str, KnownFolder]) -> Suggestion:
    """A rule wins. If its folder is missing, the message stays rather than go where the learner thinks."""
    if rule:
        folder = offered.get(find_name(rule.folder or "", offered) or "")
        return Suggestion(folder.label if folder else None, True, prediction)
    return Suggestion(prediction.first, False, prediction)


class Suggester:
    """Predicts a message's folder, applies the user's rules and routes, and stores the suggestion."""

    def __init__(self, state: State, model: Callable[[], Model], rules: Rules) -> None:
        self._state = state
        self._model = model
        self._rules = rules
        self._router = lru_cache(1)(lambda revision: Router(state))
        self._ceilings = lru_cache(1)(lambda revision: Ceilings(state))
        self._newest_filed_time = lru_cache(1)(lambda revision: state.lessons.newest_filed_time())
        self.screener = Screener(state)
        with state.db:
            if state.metadata.get("rules") != str(rules):
                state.metadata.set("rules", str(rules))
                invalidate_suggestions(state)

    def router(self) -> Router:
        return self._router(self._state.metadata.get("revision", 0))

    def suggest(self, numbers: Sequence[int]) -> bool:
        if not numbers:
            return False
        state, calibration = self._state, stored_calibration(self._state)
        predictions = self.predict(numbers)
        offered, router, suggested = state.folders.offered(), self.router(), {}
        with state.db:
            ceilings = self._ceilings(state.metadata.get("revision", 0))
            for number, prediction in zip(numbers, predictions, strict=True):
                message = state.messages.get(number)
                rule = self._rules.first_match(rule_input(message))
                new = apply_rules(ceilings.apply(message, calibration.apply(prediction)), rule, offered)
                if router.routes and not rule and (source := state.kinds.source_of(number)):
                    new = router.apply(new, source, message.arrived)
                suggested[number] = new.folder
                if _differs(state.predictions.of(number), new):
                    state.predictions.put(number, new)
            self.screener.update(suggested)
        return True

    def predict(self, numbers: Sequence[int]) -> list[Prediction]:
        """The learner's own predictions, with an empty one for a message that makes it fail."""
        state, model = self._state, self._model()
        model.learn_next()
        examples = [self._dated(model.example(number), state.messages.get(number)) for number in numbers]
        try:
            predictions = list(predict_all(model.learner, examples))
        except Exception as error:
            if not is_item_failure(error):
                raise
            if len(numbers) > 1:
                return [self.predict([number])[0] for number in numbers]
            with state.db:
                for copy in state.copies.of(numbers[0])[:1]:
                    record_failure(state, state.folders.get(copy.folder), copy.key, error)
            return [Prediction()]
        with state.db:
            for number in numbers:
                state.failures.clear_message(number)
        return predictions

    def suggest_arrivals(self) -> bool:
        arrivals = self._state.messages.arrivals(unpredicted=True)
        return self.suggest([message.number for message in arrivals[-_BATCH:]])

    def _dated(self, example: Example, message: KnownMessage) -> Example:
        """A backlog is predicted as if it had come soon after the newest filed mail.

        The learner takes a long gap for a sign that the folders are out of date. Here filing merely stopped.
        """
        if message.arrived:
            return example
        newest = self._newest_filed_time(self._state.metadata.get("revision", 0)) or example.time
        return replace(example, time=min(example.time, newest + _LONGEST_BACKLOG_GAP))


def invalidate_suggestions(state: State) -> None:
    state.metadata.bump_revision()
    state.metadata.set("older suggestions revision", None)


class SuggestionRefresher:
    """Renews outdated suggestions, of recent mail or of the backlog, newest first."""

    def __init__(self, state: State, suggester: Suggester, part: Literal["waiting", "backlog"]) -> None:
        self._state = state
        self._suggester = suggester
        self._is_backlog = part == "backlog"
        self._revision_key: Literal["older suggestions revision", "recent suggestions revision"] = (
            "older suggestions revision" if self._is_backlog else "recent suggestions revision"
        )
        self._queue: list[int] = []
        self._revision: int | None = None  # that the queue was made for
        self._idle_at: int | None = None  # nothing written since then means nothing to do

    def refresh_next(self, *, exactly: bool = False) -> bool:
        """Unless `exactly`, a large backlog may lag by some lessons, since it takes seconds."""
        state = self._state
        if state.db.total_changes == self._idle_at and not exactly:
            return False
        tolerance = (
            state.messages.count_waiting() // _WAITING_PER_LESSON_OF_LAG
            if self._is_backlog and not exactly
            else 0
        )
        revision, done_at = state.metadata.get("revision", 0), state.metadata.get(self._revision_key)
        if done_at is not None and revision - done_at <= tolerance:
            self._idle_at = state.db.total_changes
            return self._suggester.suggest(self._messages(unpredicted=True)[-_BATCH:])
        if self._revision is None or revision - self._revision > tolerance:
            self._queue, self._revision = self._messages(unpredicted=False), revision
        self._suggester.suggest(self._queue[-_BATCH:])
        del self._queue[-_BATCH:]
        if not self._queue:
            with state.db:
                state.metadata.set(self._revision_key, self._revision)
            self._revision = None
        return True

    def _messages(self, *, unpredicted: bool) -> list[int]:
        edge = time.time() - WAITING_PERIOD
        period = (float("-inf"), edge) if self._is_backlog else (edge, float("inf"))
        return self._state.messages.waiting(*period, unpredicted=unpredicted)


def _differs(old: Suggestion | None, new: Suggestion) -> bool:
    """Most lessons barely touch most suggestions, and rewriting them all would wear the disk."""
    if old is None or old[:2] != new[:2] or abs(old.prediction.filed - new.prediction.filed) > _NOTICEABLE:
        return True
    before, after = old.prediction.ranking[:3], new.prediction.ranking[:3]
    return len(before) != len(after) or any(
        label != other or abs(chance - now) > _NOTICEABLE
        for (label, chance), (other, now) in zip(before, after, strict=True)
    )
