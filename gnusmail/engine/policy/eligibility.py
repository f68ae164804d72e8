"""Keeps each folder's right to automatic filing current, with the reason where it has none."""

import time
from collections import Counter
from dataclasses import asdict
from datetime import datetime
from math import inf
from typing import assert_never

from gnusmail.core.dates import DAY
from gnusmail.core.figures import count
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mailbox import Role
from gnusmail.engine.policy.calibration import Calibration
from gnusmail.engine.policy.preview import make_preview
from gnusmail.engine.policy.server_filled import mark_server_filled
from gnusmail.engine.policy.track_record import FEWEST_RIGHT, Obstacle, Silence, TrackRecord
from gnusmail.storage.auto_file import DEFAULT_PRECISION, account_policy, active_policies
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.state import State

_PREVIEW_EVERY = 50
_NOTICEABLE_LEEWAY = 0.8
# How long a move must lie unreviewed to be remarked on: if the leeway has noticeably shrunk, and otherwise.
_TIME_TO_LOOK, _NOTICEABLE_SILENCE = 2 * DAY, 7 * DAY


def stored_calibration(state: State) -> Calibration:
    """As of the last refresh, which spares a command the reading of the whole track record."""
    stored = state.metadata.get("calibration", {})
    shifts = {int(label): (own[0], own[1]) for label, own in stored.pop("folder_shifts", {}).items()}
    return Calibration(**stored, folder_shifts=shifts)


class Eligibility:
    """One account's track record, and what is stored of it for `status` to show."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._record: TrackRecord | None = None

    @property
    def record(self) -> TrackRecord:
        self.refresh()
        if self._record is None:
            self._record = TrackRecord(self._state.outcomes.newest(ranked=1))
        return self._record

    def is_suspended(self, folder: Label) -> bool:
        policy = active_policies(self._state).get(folder)
        precision = policy.precision if policy else DEFAULT_PRECISION
        return self.record.suspended_until(folder, precision) > time.time()

    def silence(self) -> Silence:
        attended_at = self._state.metadata.get("attended at", time.time())
        risk = self._state.assessments.unreviewed(attended_at).risk
        return Silence(max(0, time.time() - attended_at), risk)

    def note_caution(self) -> None:
        """Tells the user, through `status`, when their silence has made automatic filing more careful."""
        state, silence, caution = self._state, self.silence(), None
        moves, _, first_at = state.assessments.unreviewed(time.time() - silence.seconds)
        patience = _TIME_TO_LOOK if silence.leeway < _NOTICEABLE_LEEWAY else _NOTICEABLE_SILENCE
        if first_at and time.time() >= first_at + patience and active_policies(state):
            last, them = (count(moves, "automatic move"), "them") if moves > 1 else ("automatic move", "it")
            caution = (
                f"Nobody seems to have looked at the last {last}. "
                f"So gnusmail learns nothing from {them}, and grows more careful "
                "until you file or correct a message."
            )
        with state.db:
            state.metadata.set("caution", caution)

    def refresh(self) -> bool:
        """Works the track record out again, if outcomes or policies changed or a suspension ended."""
        state, now = self._state, time.time()
        if not state.metadata.get("eligibility stale") and now < state.metadata.get("eligibility ends", inf):
            return False
        with state.db:
            outcomes = state.outcomes.newest(ranked=1)
            self._record = record = TrackRecord(outcomes)
            firsts = [(each.prediction.first, each.label) for each in outcomes if each.label != UNFILED]
            suggested = Counter(first for first, _ in firsts)
            correct = Counter(first for first, label in firsts if first == label)
            on = active_policies(state)
            routed = {route.folder for route in state.routes.current().values()}  # which need no track record
            for label, folder in state.folders.all().items():
                must_earn = label in on and label not in routed
                why = _why_not(record, folder, on[label].precision, now) if must_earn else None
                state.folders.update(
                    label,
                    automatic=label in on and not why,
                    why=why,
                    suggested=suggested[label],
                    correct=correct[label],
                )
            ends = (record.suspended_until(label, policy.precision) for label, policy in on.items())
            state.metadata.set("eligibility ends", min((end for end in ends if end > now), default=None))
            state.metadata.set("calibration", asdict(record.calibration))
            state.metadata.set("eligibility stale", False)
        return True

    def update_preview(self) -> bool:
        """Costly for a long history, so it waits until the outcomes have changed enough to show."""
        state = self._state
        policy = account_policy(state)
        precision = policy.precision if policy else DEFAULT_PRECISION
        position, preview = state.outcomes.last_position(), state.metadata.get("preview")
        new_outcomes = abs(position - state.metadata.get("preview position", 0))
        if preview and preview["asked"] == precision and new_outcomes <= min(_PREVIEW_EVERY, position // 100):
            return False
        with state.db:
            mark_server_filled(state)
            state.outcomes.trim()
            state.metadata.set(
                "preview", make_preview(state.outcomes.newest(ranked=3), state.folders.all(), precision)
            )
            state.metadata.set("preview position", position)
            state.metadata.set("eligibility stale", True)
        return True


def _why_not(record: TrackRecord, folder: KnownFolder, precision: float, now: float) -> str | None:
    """Why a folder that is switched on is not filed to, and what would change that."""
    if folder.role is not Role.TOPIC:
        return "It lies under Archive. Move it out of there, or add a rule for it."
    match obstacle := record.obstacle(folder.label, precision, now):
        case None:
            return None
        case Obstacle.UNTRIED:
            missing = FEWEST_RIGHT - record.borne_out[folder.label]
            return (
                f"It has too short a track record. File {count(missing, 'more message')} "
                "there that gnusmail confidently suggests it for."
            )
        case Obstacle.SUSPENDED:
            until = datetime.fromtimestamp(record.suspended_until(folder.label, precision)).astimezone()
            return (
                f"The latest suggestions were wrong, so it is suspended until {until:%Y-%m-%d}. "
                "That ends sooner if you go on filing mail there as suggested."
            )
        case Obstacle.UNRELIABLE:
            wrong, moves = record.mistakes(folder.label, precision)
            return (
                f"{wrong:.0f} of its last {moves:.0f} sure suggestions were wrong. "
                "File more mail there as suggested, or ask for a lower --precision."
            )
        case Obstacle.UNSURE:
            return (
                "None of its latest suggestions was sure enough, as such mail often goes elsewhere or stays "
                "in the inbox. File what belongs there (gnusmail tidy), or add a rule."
            )
    assert_never(obstacle)
