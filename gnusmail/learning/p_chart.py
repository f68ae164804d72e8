"""The Shewhart P-chart with which ABC-DynF watches its own error, batch by batch."""

import math
from enum import Enum, auto

import numpy as np

from gnusmail.core.learner import Arrays

ALERT_DEVIATIONS = 2
SHIFT_DEVIATIONS = 3
DESIRED_GAIN = 0.001  # the fall in model error over a batch that counts as improving
PLATEAU_BATCHES = 7
PLATEAU_RANGE = 0.001


class ChartState(Enum):
    """What the chart makes of the latest batch's error."""

    IMPROVING = auto()
    STALLED = auto()
    ALERT = auto()
    DRIFT = auto()
    SHIFT = auto()
    PLATEAU = auto()


class PChart:
    """A control chart of batch errors. Its centre line is the lowest model error since the last shift."""

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self._errors = self._seen = 0.0
        self._centre = 1.0
        self._alerted = False
        self._model_errors: list[float] = []  # after each of the latest batches

    def observe(self, errors: int, size: int) -> ChartState:
        deviations = self._deviations(errors / size, size)
        if deviations > SHIFT_DEVIATIONS:
            self._reset()
            return ChartState.SHIFT
        self._errors += errors
        self._seen += size
        # Laplace's rule keeps a faultless start from making the first mistake a shift.
        model_error = (self._errors + 1) / (self._seen + 2)
        self._centre = min(self._centre, model_error)
        self._model_errors = [*self._model_errors, model_error][-PLATEAU_BATCHES:]

        alerted_before, self._alerted = self._alerted, deviations > ALERT_DEVIATIONS
        if self._alerted:
            return ChartState.DRIFT if alerted_before else ChartState.ALERT
        return self._trend()

    def _deviations(self, batch_error: float, size: int) -> float:
        if not self._seen:
            return 0
        return (batch_error - self._centre) / math.sqrt(self._centre * (1 - self._centre) / size)

    def _trend(self) -> ChartState:
        curve = self._model_errors
        if len(curve) < 2 or curve[-2] - curve[-1] > DESIRED_GAIN:
            return ChartState.IMPROVING
        if len(curve) == PLATEAU_BATCHES and max(curve) - min(curve) < PLATEAU_RANGE:
            return ChartState.PLATEAU
        return ChartState.STALLED

    def dump(self) -> Arrays:
        return {
            "chart": np.array([self._errors, self._seen, self._centre, self._alerted, *self._model_errors])
        }

    def restore(self, arrays: Arrays) -> None:
        self._errors, self._seen, self._centre, alerted, *self._model_errors = arrays["chart"].tolist()
        self._alerted = bool(alerted)
