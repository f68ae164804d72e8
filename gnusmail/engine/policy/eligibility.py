"""Keeps each folder's standing current: who fills it, its track record, and its right to automatic filing."""

from collections import Counter
from collections.abc import Sequence

from gnusmail.core.learner import UNFILED
from gnusmail.core.mailbox import Role
from gnusmail.core.outcome import Outcome
from gnusmail.engine.policy.preview import make_preview
from gnusmail.engine.policy.track_record import TrackRecord
from gnusmail.storage.auto_file import DEFAULT_PRECISION, account_policy, active_policies
from gnusmail.storage.folders import FolderStats
from gnusmail.storage.state import State

_PREVIEW_EVERY = 50
_NEARLY_ALL = 0.9


def mark_server_filled(state: State) -> None:
    all_stats = state.folders.stats()
    unseen_folders = sum(stats.unseen >= _NEARLY_ALL * stats.messages for stats in all_stats.values())
    for label, stats in all_stats.items():
        state.folders.update(
            label, filled_by_server=_is_server_filled(stats, 2 * unseen_folders < len(all_stats))
        )


def _is_server_filled(stats: FolderStats, unseen_is_unusual: bool) -> bool:
    """What was seen to happen decides. History does not say how mail came to be there, so it is a guess."""
    if stats.direct + stats.through_inbox >= 10:
        return stats.direct > stats.through_inbox
    signs = (stats.from_one_source, stats.from_lists, stats.unseen if unseen_is_unusual else 0)
    return stats.messages >= 20 and max(signs) >= _NEARLY_ALL * stats.messages


class Eligibility:
    """Keeps the track record, the preview, and which folders have earned automatic filing up to date."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._record: TrackRecord | None = None

    @property
    def record(self) -> TrackRecord:
        self.refresh()
        if self._record is None:
            self._record = _track_record(self._state.outcomes.newest())
        return self._record

    def refresh(self) -> bool:
        state = self._state
        if not state.metadata.get("eligibility stale"):
            return False
        with state.db:
            outcomes = state.outcomes.newest()
            self._record = record = _track_record(outcomes)
            firsts = [
                (outcome.prediction.ranking[0][0], outcome.label)
                for outcome in outcomes
                if outcome.prediction.ranking and outcome.label != UNFILED
            ]
            suggested = Counter(first for first, _ in firsts)
            correct = Counter(first for first, label in firsts if first == label)
            on = active_policies(state)
            for label, folder in state.folders.all().items():
                earned = (
                    label in on
                    and folder.role is Role.TOPIC
                    and record.has_earned(label, on[label].precision)
                )
                state.folders.update(
                    label, automatic=earned, suggested=suggested[label], correct=correct[label]
                )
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
                "preview", make_preview(state.outcomes.newest(), state.folders.all(), precision)
            )
            state.metadata.set("preview position", position)
            state.metadata.set("eligibility stale", True)
        return True


def _track_record(outcomes: Sequence[Outcome]) -> TrackRecord:
    record = TrackRecord(DEFAULT_PRECISION)
    for outcome in outcomes:
        record.add(outcome)
    return record
