"""Decides whether a folder may be filed to automatically, and how sure a message must be."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from gnusmail.core.dates import DAY
from gnusmail.core.learner import UNFILED, Label, Prediction
from gnusmail.core.message_state import MessageState
from gnusmail.core.outcome import Outcome
from gnusmail.engine.policy.calibration import Calibration

MAXIMUM_RISK = 0.5  # which no precision would allow
FEWEST_RIGHT = 3  # first suggestions that the user bore out, before a folder can earn anything
STREAK = 8  # two mistakes within so many moves suspend a folder
RUN = 3  # and so do so many wrong suggestions in a row, at any risk
SUSPENSION = 14 * DAY  # at most, since a user who files nothing by hand could never lift it
PUT_BACK_RUN, PUT_BACK_STREAK = 3, 8  # so many put back of so many moves, from several folders, suspend all
UNSURE_RUN = 25  # suggestions in a row, none of them sure enough
SHARED_TRIALS, OWN_TRIALS = 1000, 200
MARGIN = 0.9  # the share of the allowed mistakes that is planned for
PRIOR_MISTAKES = 3  # the weight of the stated risks, against the mistakes that were counted
FADING = 0.995  # of that count, with each trial
OBSERVED_TRIALS, SPARE_MISTAKES = 150, 1.5  # beyond the allowed share, which chance alone may bring
HYSTERESIS = 1.5  # times a limit, within which a risk that met it is taken to meet it still
FEW_LESSONS, SMALLEST_BACKTEST = 100, 20  # below the first, the backtest is run again as the lessons double

# With nobody looking, the risk limit falls toward this share of itself. It is halfway there once the
# unreviewed moves are expected to hold so many mistakes, or after so long.
LEAST_LEEWAY, UNSEEN_MISTAKES, UNSEEN_TIME = 0.3, 8, 90 * DAY


class Trial(NamedTuple):
    """A first suggestion that automatic filing might have acted on."""

    risk: float  # of being wrong, as the user was shown it
    is_wrong: bool
    weight: float
    time: float
    is_users_word: bool  # and not inferred from mail that was passed over


class Obstacle(Enum):
    """Why a folder's record does not allow automatic filing."""

    UNTRIED = auto()
    SUSPENDED = auto()
    UNRELIABLE = auto()
    UNSURE = auto()


class Silence(NamedTuple):
    """What has happened since the user last filed, corrected or confirmed anything."""

    seconds: float = 0.0
    risk: float = 0.0  # of the automatic moves since, summed

    @property
    def leeway(self) -> float:
        """The share of the risk limit that may still be used."""
        doubt = (self.risk / UNSEEN_MISTAKES) ** 2 + (self.seconds / UNSEEN_TIME) ** 2
        return LEAST_LEEWAY + (1 - LEAST_LEEWAY) / (1 + doubt)


class TrackRecord:
    """How earlier suggestions turned out, and so what may be filed automatically.

    All folders together set how high a risk may be, and each needs its own record as well. A folder that
    a server's rule fills is easy and busy, so it stands apart, on its own record alone.
    """

    def __init__(self, outcomes: Iterable[Outcome] = ()) -> None:
        self.calibration = Calibration()
        self.borne_out: Counter[Label] = Counter()
        self._shared: deque[Trial] = deque(maxlen=SHARED_TRIALS)
        self._own: defaultdict[Label, deque[Trial]] = defaultdict(lambda: deque(maxlen=OWN_TRIALS))
        self._risks: defaultdict[Label, deque[float]] = defaultdict(lambda: deque(maxlen=UNSURE_RUN))
        self._latest: deque[Outcome] = deque(maxlen=PUT_BACK_STREAK)  # of the trials that are the user's word
        self._filled_by_server: set[Label] = set()
        self._limits: dict[tuple[Label | None, float], float] = {}  # by folder (None: shared) and precision
        for outcome in outcomes:
            self.add(outcome)

    def add(self, outcome: Outcome) -> None:
        """Takes outcomes oldest first, with the learner's own chances."""
        folder = outcome.prediction.first
        if outcome.filled_by_server:
            self._filled_by_server.add(outcome.label)
        is_overtaken = outcome.filled_by_server and folder != outcome.label  # the server's rule came first
        if folder is None or is_overtaken:
            return
        is_typical = folder not in self._filled_by_server
        risk = 1 - self.calibration.learn(outcome, is_typical=is_typical)
        self._risks[folder].append(risk)
        if risk >= MAXIMUM_RISK:
            return
        is_users_word = outcome.state is not MessageState.PASSED_OVER
        weight = outcome.weight if outcome.label == UNFILED else outcome.folder_weight
        trial = Trial(risk, folder != outcome.label, weight, outcome.time, is_users_word)
        self.borne_out[folder] += not trial.is_wrong and outcome.state is not MessageState.STOOD
        self._own[folder].append(trial)
        if is_typical:
            self._shared.append(trial)
        if is_typical and is_users_word:
            self._latest.append(outcome)
        self._limits.clear()

    def destination(
        self, prediction: Prediction, precision: float, now: float, silence: Silence
    ) -> Label | None:
        """Where a message may go, if anywhere. The prediction has been calibrated."""
        folder, risk = prediction.first, 1 - prediction.chance
        if folder is None or risk > highest_risk(precision):
            return None
        is_sure = risk <= self.risk_limit(folder, precision) * silence.leeway
        return folder if is_sure and not self.obstacle(folder, precision, now) else None

    def still_allows(self, folder: Label, prediction: Prediction, precision: float, now: float) -> bool:
        """Whether a message that was given this destination may go there, after the lessons since."""
        return (
            prediction.first == folder
            and 1 - prediction.chance <= HYSTERESIS * self.risk_limit(folder, precision)
            and not self.obstacle(folder, precision, now)
        )

    def risk_limit(self, folder: Label | None, precision: float) -> float:
        """The highest chance of being wrong that a move may have, while the user is looking."""
        apart = folder if folder in self._filled_by_server else None
        if (apart, precision) not in self._limits:
            trials = self._shared if apart is None else self._own[apart]
            self._limits[apart, precision] = _highest_safe_risk(trials, precision)
        return self._limits[apart, precision]

    def obstacle(self, folder: Label, precision: float, now: float) -> Obstacle | None:
        if self.borne_out[folder] < FEWEST_RIGHT:
            return Obstacle.UNTRIED
        if self.suspended_until(folder, precision) > now:
            return Obstacle.SUSPENDED
        risks = self._risks[folder]
        if len(risks) == UNSURE_RUN and min(risks) > HYSTERESIS * highest_risk(precision):
            return Obstacle.UNSURE
        wrong, moves = self.mistakes(folder, precision)
        return Obstacle.UNRELIABLE if wrong > 2 * (1 - precision) * moves + 2 else None

    def suspended_until(self, folder: Label, precision: float) -> float:
        """0 unless the user has just found its suggestions wrong, or is putting back every folder's."""
        trials = [trial for trial in self._own[folder] if trial.is_users_word]
        # The calibration that follows a first mistake must not hide the second.
        watched = [trial for trial in trials if trial.risk <= HYSTERESIS * highest_risk(precision)]
        mistakes = [trial.time for trial in watched[-STREAK:] if trial.is_wrong]
        times = mistakes[-1:] if len(mistakes) > 1 else []
        if len(trials) >= RUN and all(trial.is_wrong for trial in trials[-RUN:]):
            times.append(trials[-1].time)
        put_back = [outcome for outcome in self._latest if outcome.state is MessageState.PUT_BACK]
        if len(put_back) >= PUT_BACK_RUN and len({outcome.prediction.first for outcome in put_back}) > 1:
            times.append(put_back[-1].time)
        return max(times) + SUSPENSION if times else 0.0

    def mistakes(self, folder: Label, precision: float) -> tuple[float, float]:
        """How many were wrong, and of how many, among the folder's suggestions that were sure enough."""
        limit = self.risk_limit(folder, precision)
        moves = [trial for trial in self._own[folder] if trial.risk <= limit]
        return sum(trial.weight for trial in moves if trial.is_wrong), sum(trial.weight for trial in moves)


def highest_risk(precision: float) -> float:
    """However good the rest, no one move may run more risk: 16% at precision 0.95, and 3.4% at 0.98."""
    allowed = 1 - precision
    return min(allowed * (0.7 + 50 * allowed), MAXIMUM_RISK)


def _highest_safe_risk(trials: Iterable[Trial], precision: float) -> float:
    """Up to which risk mail like this would meet the precision: both as expected, and as it turned out."""
    allowed, highest = 1 - precision, highest_risk(precision)
    sure = [trial for trial in trials if trial.risk <= highest]
    return min(_expected_limit(sure, allowed, highest), _observed_limit(sure[-OBSERVED_TRIALS:], allowed))


def _expected_limit(trials: Iterable[Trial], allowed: float, highest: float) -> float:
    """Believes the stated risks, times the ratio of the mistakes that were made to those expected."""
    made = expected = 0.0
    risks = []
    for risk, is_wrong, weight, _, _ in trials:
        fading = FADING**weight
        made, expected = made * fading + weight * is_wrong, expected * fading + weight * risk
        risks.append(risk)
    ratio = max((made + PRIOR_MISTAKES) / (expected + PRIOR_MISTAKES), 0.5)
    limit, planned = highest / max(ratio, 1), MARGIN * allowed / ratio
    risks = sorted(risk for risk in risks if risk <= limit)
    total = sum(risks)
    while risks and total > planned * len(risks):
        limit = risks.pop()
        total -= limit
    return limit if risks else min(limit, planned)


def _observed_limit(trials: Iterable[Trial], allowed: float) -> float:
    """Believes only the mistakes. They are few, so this matters only where the stated risks are far out."""
    riskiest_last = sorted(trials)
    excess = sum(trial.weight * (trial.is_wrong - allowed) for trial in riskiest_last)
    limit = MAXIMUM_RISK
    while excess > SPARE_MISTAKES:
        trial = riskiest_last.pop()
        excess -= trial.weight * (trial.is_wrong - allowed)
        limit = riskiest_last[-1].risk if riskiest_last else 0.0
    return limit


def is_backtest_outgrown(backtested: int, learned: int) -> bool:
    """Whether folders that had all but no lessons at the last backtest have since been filled."""
    return backtested < FEW_LESSONS and learned >= 2 * backtested + SMALLEST_BACKTEST
