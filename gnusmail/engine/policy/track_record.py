"""Decides what may be filed automatically, from how earlier suggestions turned out."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from gnusmail.core.learner import Label, Prediction
from gnusmail.core.outcome import Outcome

SHARED_TRIALS = 1500
OWN_TRIALS = 200
MAXIMUM_RISK = 0.5  # a risk that no precision would allow
TRUSTED = 2  # times the share of mistakes allowed: a stated risk that is safe unless the record says not
FEWEST_RIGHT = 4  # first suggestions, before a folder can earn anything
STREAK = 10  # two mistakes within so many moves suspend a folder
RUN = 3  # and so do so many wrong suggestions in a row, at any risk


class Trial(NamedTuple):
    """A first suggestion that automatic filing might have acted on."""

    risk: float  # of being wrong, as the learner stated it
    is_wrong: bool
    folder: Label


class TrackRecord:
    """All folders together set how high a stated risk may be. Each then needs its own record at that risk.

    A folder that a server's rule fills is easy and busy, so it stands apart, on its own record alone.
    """

    def __init__(self, precision: float) -> None:
        self._precision = precision
        self._shared: deque[Trial] = deque(maxlen=SHARED_TRIALS)
        self._own: defaultdict[Label, deque[Trial]] = defaultdict(lambda: deque(maxlen=OWN_TRIALS))
        self._by_rule: set[Label] = set()
        self._shared_limits: dict[float, float] = {}  # by the share of mistakes allowed

    def add(self, outcome: Outcome) -> None:
        """Takes outcomes oldest first."""
        if outcome.filled_by_server:
            self._by_rule.add(outcome.label)
        if (risk := _risk(outcome.prediction)) < MAXIMUM_RISK:
            folder = outcome.prediction.ranking[0][0]
            trial = Trial(risk, folder != outcome.label, folder)
            if not (
                outcome.filled_by_server and trial.is_wrong
            ):  # the rule would have got to that message first
                self._own[folder].append(trial)
                if folder not in self._by_rule:
                    self._shared.append(trial)
                    self._shared_limits.clear()

    def destination(
        self, prediction: Prediction, filled_by_server: bool = False, precision: float | None = None
    ) -> Label | None:
        """Where to move the message, if anywhere. `filled_by_server` is about its first folder."""
        risk, allowed = _risk(prediction), 1 - (precision or self._precision)
        if risk >= _highest_allowed_risk(allowed):
            return None
        folder = prediction.ranking[0][0]
        limit = self._limit(folder, allowed, filled_by_server)
        return folder if risk <= limit and self._is_trusted(folder, allowed, limit) else None

    def has_earned(self, label: Label, precision: float | None = None) -> bool:
        allowed = 1 - (precision or self._precision)
        return self._is_trusted(label, allowed, self._limit(label, allowed))

    def _limit(self, folder: Label, allowed: float, filled_by_server: bool = False) -> float:
        if filled_by_server or folder in self._by_rule:
            return _highest_safe_risk(self._own[folder], allowed)
        if allowed not in self._shared_limits:
            self._shared_limits[allowed] = _highest_safe_risk(self._shared, allowed)
        return self._shared_limits[allowed]

    def _is_trusted(self, folder: Label, allowed: float, limit: float) -> bool:
        trials = self._own[folder]
        mistakes = [trial.is_wrong for trial in trials if trial.risk <= limit]
        # Corrections lower the limit, and must not hide behind it.
        watched = [trial.is_wrong for trial in trials if trial.risk <= max(limit, TRUSTED * allowed)]
        latest = [trial.is_wrong for trial in trials][-RUN:]
        return (
            sum(not trial.is_wrong for trial in trials) >= FEWEST_RIGHT
            and not all(mistakes)
            and _is_tolerable(mistakes, allowed)
            and sum(watched[-STREAK:]) < 2
            and not all(latest)
        )


def _risk(prediction: Prediction) -> float:
    return 1 - prediction.ranking[0][1] * prediction.filed if prediction.ranking else 1


def _highest_allowed_risk(allowed: float) -> float:
    """However good the rest, no one move may run more risk: 30% at precision 0.95, and 6% at 0.98."""
    return min(allowed * (1 + 100 * allowed), MAXIMUM_RISK)


def _highest_safe_risk(trials: Iterable[Trial], allowed: float) -> float:
    """Up to which stated risk these trials met the precision."""
    limit, wrong, highest = 0.0, 0, _highest_allowed_risk(allowed)
    # Of trials at one risk the wrong ones come first, so that they count against all the others.
    ordered = sorted((risk, not is_wrong) for risk, is_wrong, _ in trials if risk < highest)
    for moves, (risk, is_right) in enumerate(ordered, 1):
        wrong += not is_right
        if is_right and wrong <= allowed * moves:
            limit = risk
    trusted = TRUSTED * allowed
    mistakes = [not is_right for risk, is_right in ordered if risk <= trusted]
    return max(limit, trusted) if _is_tolerable(mistakes, allowed) else limit


def _is_tolerable(mistakes: list[bool], allowed: float) -> bool:
    """One mistake more than the share, since a short record cannot hold a fraction of one."""
    return sum(mistakes) <= allowed * len(mistakes) + 1
