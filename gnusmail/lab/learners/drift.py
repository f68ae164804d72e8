"""Drift detectors from river, around any learner."""

from collections import deque
from collections.abc import Callable
from typing import Any

from gnusmail.core.example import Example
from gnusmail.core.learner import UNFILED, Label, Learner, Prediction
from gnusmail.lab.learners.replay_only import ReplayOnly, river

LONGEST_WARNING = 1000  # messages
RECENT = 30  # messages from before the warning, or before the drift if there is none, that are kept too


class RestartOnDrift(ReplayOnly):
    """On a drift, replaces its learner with a new one, taught the messages since the warning."""

    def __init__(self, make: Callable[[], Learner], detector: Any) -> None:
        self.drifts = 0
        self._make = make
        self._learner = make()
        self._detector = detector
        self._recent: deque[tuple[Example, Label]] = deque(maxlen=LONGEST_WARNING)

    def predict(self, example: Example) -> Prediction:
        return self._learner.predict(example)

    def learn(self, example: Example, label: Label) -> None:
        self._recent.append((example, label))
        if self._has_drifted(_best_guess(self.predict(example)) != label):
            self.drifts += 1
            self._learner = self._make()
            while self._recent:
                self._learner.learn(*self._recent.popleft())
            return
        self._learner.learn(example, label)
        if not getattr(self._detector, "warning_detected", False):
            while len(self._recent) > RECENT:
                self._recent.popleft()

    def _has_drifted(self, is_error: bool) -> bool:
        # ADWIN also signals when the error falls, which is no reason to start again.
        before = getattr(self._detector, "estimation", None)
        self._detector.update(is_error)
        return bool(self._detector.drift_detected and (before is None or self._detector.estimation > before))


def ddm(make: Callable[[], Learner]) -> Learner:
    """Starts again when the error rate rises (river)."""
    return RestartOnDrift(make, river("drift.binary").DDM())


def eddm(make: Callable[[], Learner]) -> Learner:
    """Starts again when errors come closer together (river)."""
    return RestartOnDrift(make, river("drift.binary").EDDM())


def adwin(make: Callable[[], Learner]) -> Learner:
    """Starts again when an adaptive window of errors splits (river)."""
    return RestartOnDrift(make, river("drift").ADWIN())


def page_hinkley(make: Callable[[], Learner]) -> Learner:
    """Starts again when errors above the mean add up (river)."""
    return RestartOnDrift(make, river("drift").PageHinkley(mode="up"))


def _best_guess(prediction: Prediction) -> Label:
    return (prediction.first or UNFILED) if prediction.filed >= 0.5 else UNFILED
