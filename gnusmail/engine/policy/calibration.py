"""Corrects the learner's chances for one person, from how its earlier predictions turned out."""

import math
from dataclasses import dataclass, field

from gnusmail.core.learner import UNFILED, Label, Prediction
from gnusmail.core.outcome import Outcome

# Steps of gradient descent on the log loss, chosen on enron-tuning.
SHIFT_RATE, SLOPE_RATE, FILED_RATE, FOLDER_RATE = 0.03, 0.005, 0.3, 0.15
FILED_FADING, FOLDER_FADING = 0.02, 0.03

_FOLDERS_KEPT = 5
_EDGE = 0.001
_FLATTEST = 0.1  # of the slope, so that a surer prediction always stays the surer


@dataclass(slots=True)
class Calibration:
    """Online Platt scaling of the first folder's chance, and of the chance of being filed at all.

    Each has a shift for the person and one for the folder suggested. The order of folders never changes.
    """

    shift: float = 0.0
    slope: float = 1.0
    filed_shift: float = 0.0
    folder_shifts: dict[Label, tuple[float, float]] = field(default_factory=dict)

    def apply(self, prediction: Prediction) -> Prediction:
        if not prediction.ranking:
            return prediction
        (first, stated), *others = prediction.ranking[:_FOLDERS_KEPT]
        chance, filed = self.chances(prediction)
        scale = (1 - chance) / max(1 - stated, _EDGE)
        rest = ((label, min(other * scale, chance)) for label, other in others)
        return Prediction(((first, chance), *rest), filed)

    def chances(self, prediction: Prediction) -> tuple[float, float]:
        """Of the first folder if the message is filed, and of its being filed."""
        first, stated = prediction.ranking[0]
        own_shift, own_filed_shift = self.folder_shifts.get(first, (0.0, 0.0))
        chance = _logistic(1 + self.slope * (_logit(stated) - 1) + self.shift + own_shift)
        if prediction.filed == 1:  # nothing is known to be kept
            return chance, 1.0
        return chance, _logistic(_logit(prediction.filed) + self.filed_shift + own_filed_shift)

    def learn(self, outcome: Outcome, *, is_typical: bool = True) -> float:
        """Gives the chance that the suggestion had. One that is not typical corrects only its own folder."""
        if not outcome.prediction.ranking:
            return 0.0
        first, stated = outcome.prediction.ranking[0]
        chance, filed = self.chances(outcome.prediction)
        weight = outcome.folder_weight * (outcome.label != UNFILED)
        error = weight * ((first == outcome.label) - chance)
        # Whether mail is filed matters as far as its folder is known.
        filed_error = outcome.weight * ((outcome.label != UNFILED) - filed) * chance
        own_shift, own_filed_shift = self.folder_shifts.get(first, (0.0, 0.0))
        self.folder_shifts[first] = (
            own_shift * (1 - FOLDER_FADING * weight) + FOLDER_RATE * error,
            own_filed_shift * (1 - FOLDER_FADING * outcome.weight) + FOLDER_RATE * filed_error,
        )
        if is_typical:
            self.shift += SHIFT_RATE * error
            self.slope = max(self.slope + SLOPE_RATE * error * (_logit(stated) - 1), _FLATTEST)
            self.filed_shift += FILED_RATE * filed_error - FILED_FADING * outcome.weight * self.filed_shift
        return chance * filed


def expected_filing(prediction: Prediction) -> float | None:
    """The chance that a message is filed at all, or None while the learner knows of no kept mail."""
    return None if prediction.filed == 1 else prediction.filed


def _logit(chance: float) -> float:
    if not _EDGE <= chance <= 1 - _EDGE:
        chance = _EDGE if chance < _EDGE else 1 - _EDGE
    return math.log(chance / (1 - chance))


def _logistic(odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(odds / 2)
