"""Erases what can be read of excluded and deleted mail, from every file that we keep. Lessons stay."""

import math
import time
from collections.abc import Callable, Collection

from gnusmail.core.dates import DAY
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mailbox import Mailbox
from gnusmail.engine.model.spelling import own_words
from gnusmail.engine.sync.exclusions import Exclusions
from gnusmail.mail.excluding import ExcludingMailbox
from gnusmail.storage.database import compact
from gnusmail.storage.home import INDEX_FILE, PHRASES_FILE, PROPOSALS_FILE, REPORT_FILE
from gnusmail.storage.state import State

# A file written on a message's last day in the state goes within two sweeps: 28 days after the message went.
_TEXT_KEPT = 14 * DAY
_SWEEP_EVERY = 7 * DAY

_BATCH = 1_000
_RETRY_AFTER = 60
_SLOW_SWEEP = 2  # seconds, past which sweeps are spaced out
_PAUSE_PER_SECOND = 100


class Eraser:
    """Erases the stored text of mail that is excluded or gone.

    Excluded folders are not read, so when one changes, any message that has gone may have gone there.
    """

    def __init__(
        self, state: State, mailbox: Mailbox, exclusions: Exclusions, forget: Callable[[set[int]], None]
    ) -> None:
        """`forget` is told the terms whose spellings must not be published again."""
        self._state = state
        self._mailbox = mailbox
        self._exclusions = exclusions
        self._forget = forget
        self._paused_until = 0.0
        self._sent_checked_at: object = None

    def erase_next(self) -> bool:
        """Does one batch or one sweep. Call when all changes are in, or a move would look like a deletion."""
        excluded = self._state.folders.excluded()
        return (
            self._erase_departed(at_once=self._may_hold_departed(excluded))
            or self._erase_sent(excluded)
            or self._sweep_if_due(excluded)
        )

    def _erase_sent(self, excluded: list[Label]) -> bool:
        """A reply quotes its thread's subject, and a thread out of view may be in an excluded folder."""
        state = self._state
        if not (excluded and state.metadata.get("replies")):
            return False
        stage = (
            excluded,
            state.messages.count(),
            state.metadata.get("erased at"),
            state.metadata.get("swept at"),
        )
        if stage == self._sent_checked_at:
            return False
        with state.db:
            if has_erased := state.departures.erase_sent_only_threads():
                state.metadata.set("erased at", time.time())
        self._sent_checked_at = stage
        return has_erased

    def _may_hold_departed(self, excluded: list[Label]) -> bool:
        """Whether one is newly excluded, or has changed: since the last sweep, or within a day before now."""
        metadata = self._state.metadata
        since = min(metadata.get("swept at", 0), time.time() - DAY)
        is_new = not set(excluded) <= set(metadata.get("swept exclusions", []))
        return is_new or bool(excluded and self._exclusions.changed_at > since)

    def _erase_departed(self, *, at_once: bool) -> bool:
        state, now = self._state, time.time()
        with state.db:
            # Dated by the last sweep, since gnusmail may have been stopped for long when they went.
            state.departures.date_new(state.metadata.get("swept at", now))
            messages = state.departures.before(math.inf if at_once else now - _TEXT_KEPT, _BATCH)
            if not messages:
                return False
            for message in messages:
                state.departures.erase(message)
            for label in set().union(*map(state.lessons.of, messages)) - {UNFILED}:
                self._drop_keywords_of_erased_mail(label)
            state.metadata.set("erased at", now)
        self._forget({term for message in messages for term in own_words(state, message)})
        return True

    def _drop_keywords_of_erased_mail(self, label: Label) -> None:
        state = self._state
        unattested = state.keywords.terms(label)
        for message in state.departures.unerased(label):
            if not unattested:
                break
            unattested -= own_words(state, message)
        state.keywords.remove(label, unattested)

    def _sweep_if_due(self, excluded: list[Label]) -> bool:
        """A sweep rewrites whole files, so it is weekly unless mail has just been excluded."""
        state, now = self._state, time.time()
        swept_at, erased_at = state.metadata.get("swept at", 0), state.metadata.get("erased at", 0)
        has_erased = erased_at > swept_at
        swept = state.metadata.get("swept exclusions", [])
        # A mail program may copy a message to an excluded folder, and delete the original only later.
        has_moved_in = self._exclusions.changed_at > (erased_at - DAY if has_erased else swept_at)
        is_due = has_moved_in or not 0 <= now - swept_at < _SWEEP_EVERY
        if excluded == swept and (not is_due or now < self._paused_until):
            return False
        is_urgent = not set(excluded) <= set(swept) or bool(excluded and has_erased)
        with state.db:
            for label in excluded:
                state.keywords.replace(label, [])
        old = math.inf if is_urgent else now - _SWEEP_EVERY
        self._remove_files(["damaged-*"], written_before=old)
        if is_urgent or erased_at:
            outdated = old if is_urgent else min(old, erased_at)
            self._remove_files([PHRASES_FILE, PROPOSALS_FILE, REPORT_FILE], written_before=outdated)
        is_done = self._purge_index() & (compact(state.db) if is_urgent or has_erased else True)
        took = time.time() - now
        self._paused_until = now + (took * _PAUSE_PER_SECOND if took > _SLOW_SWEEP else 0)
        with state.db:
            state.metadata.set("swept exclusions", excluded)
            if is_done:
                state.metadata.set("swept at", time.time())
            else:  # another process was reading, so it is all to do again
                state.metadata.set("swept at", now - _SWEEP_EVERY)
                state.metadata.set("erased at", now)
                self._paused_until = now + _RETRY_AFTER
        return True

    def _remove_files(self, patterns: Collection[str], written_before: float) -> None:
        for file in (file for pattern in patterns for file in self._state.directory.glob(pattern)):
            if file.stat().st_mtime < written_before:
                file.unlink(missing_ok=True)

    def _purge_index(self) -> bool:
        file = self._state.directory / INDEX_FILE
        if not file.exists():
            return True
        from gnusmail.mining.search.purging import purge_index  # which most accounts never need

        return purge_index(file, ExcludingMailbox(self._mailbox, self._exclusions.chosen_folders))
