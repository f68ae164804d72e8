"""Fetches the copies that scanning found, in batches, and confines a failure to the copy that caused it."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby, islice

from gnusmail.core.errors import BusyError, GnusmailError, RefusedError
from gnusmail.core.fields import Field
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Fetched, Mailbox, Role
from gnusmail.engine.failures import is_item_failure, record_failure, savepoint
from gnusmail.engine.model.features import BATCH
from gnusmail.engine.sync.old_mail import OldMail
from gnusmail.engine.sync.recording import FetchBatch, Recorder
from gnusmail.sketches.frequencies import HORIZON
from gnusmail.storage.copies import UnfetchedCopy, Urgency
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.state import State

_FETCHED_AT_ONCE = 500
_FETCHED_NEAR_OLD_MAIL = 200
_STEP_SECONDS = 0.2  # after which no further folder is begun, since a command may be waiting

log = logging.getLogger(__name__)


@contextmanager
def _skipping_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not (is_item_failure(error) or isinstance(error, BusyError)):
            raise
        log.info("Some mail could not be read again (%s), and keeps its features.", type(error).__name__)


class Fetcher:
    """Downloads unfetched copies, and hands them to the recorder."""

    def __init__(self, state: State, mailbox: Mailbox, recorder: Recorder) -> None:
        self._state = state
        self._mailbox = mailbox
        self._recorder = recorder

    def fetch_next(self, urgency: Urgency) -> bool:
        """Reads one batch: from one folder, or from several small ones while that is quick."""
        most = _FETCHED_AT_ONCE
        if urgency is Urgency.OLD_BACKFILL:  # so that it stops soon after old mail begins
            most = min(most, _FETCHED_NEAR_OLD_MAIL)
        unfetched = self._state.copies.unfetched(urgency, most)
        if not unfetched:
            return False
        batches = [(label, list(copies)) for label, copies in groupby(unfetched, lambda copy: copy.folder)]
        if len(unfetched) == most and len(batches) > 1:
            batches.pop()  # which may be cut short, so that its folder would be opened twice
        if urgency is Urgency.OLD_BACKFILL:
            del batches[1:]  # the next folder may have reached old mail
        deadline = time.monotonic() + _STEP_SECONDS
        interruption = None
        with self._state.db:
            for label, batch in batches:
                interruption = self._fetch_batch(self._state.folders.get(label), batch, urgency)
                if interruption or time.monotonic() > deadline:
                    break
        if interruption:
            raise interruption
        return True

    def _fetch_batch(
        self, folder: KnownFolder, copies: list[UnfetchedCopy], urgency: Urgency
    ) -> GnusmailError | None:
        is_late = urgency >= Urgency.OLD_BACKFILL
        # Keywords follow the newest mail, and would add a quarter to the first sync of a large mailbox.
        is_stale = urgency is Urgency.OLDEST or (is_late and self._state.messages.count() >= HORIZON)
        batch = FetchBatch(
            folder,
            is_new_mail=urgency is Urgency.NEW,
            old_mail=None
            if folder.role is Role.INBOX
            else OldMail(self._state, folder.label, is_late=is_late),
            skipped_filters=[Field.OWN_WORDS] if is_stale else [],
        )
        wanted = [copy.key for copy in copies if not self._recorder.record_by_server_id(batch, copy)]
        return self._fetch(batch, wanted, bulk=urgency >= Urgency.BACKFILL)

    def refetch(self, numbers: Iterable[int], *, bulk: bool) -> None:
        """Reads known messages afresh. It passes over those that cannot be read."""
        by_folder: defaultdict[Label, dict[str, int]] = defaultdict(dict)
        for number in numbers:
            for copy in self._state.copies.of(number)[-1:]:
                by_folder[copy.folder][copy.key] = number
        for label, by_key in by_folder.items():
            folder = self._state.folders.get(label)
            with self._state.db, _skipping_failure():
                for fetched in self._mailbox.fetch(folder.name, list(by_key), bulk=bulk):
                    with _skipping_failure(), savepoint(self._state.db):
                        self._recorder.record_again(folder, fetched, by_key[fetched.key])

    def _fetch(self, batch: FetchBatch, keys: list[str], *, bulk: bool) -> GnusmailError | None:
        """Gives the error that cut the download short, so that what came before it can be kept."""
        folder, missing = batch.folder, dict.fromkeys(keys)
        failure: Exception = RefusedError("The mailbox did not give its text.", "")
        try:
            downloads = iter(self._mailbox.fetch(folder.name, keys, bulk=bulk))
            while some := list(islice(downloads, BATCH)):
                self._record(batch, some)
                for fetched in some:
                    missing.pop(fetched.key, None)
        except BusyError as error:  # so none was given
            self._mailbox.folders()  # fails too if the fault is the whole mailbox's
            failure = error
        except GnusmailError as error:
            if not is_item_failure(error) or folder.role is Role.INBOX:
                return error
            failure = error
        except Exception as error:
            if not is_item_failure(error):
                raise
            if len(keys) > 1:  # asking for each alone finds the one that is at fault
                return next(filter(None, (self._fetch(batch, [key], bulk=bulk) for key in missing)), None)
            failure = error
        for key in missing:  # if it has merely gone, the next poll will tell
            record_failure(
                self._state, folder, key, self._mailbox.why_unreadable(folder.name, key) or failure
            )
        return None

    def _record(self, batch: FetchBatch, some: list[Fetched]) -> None:
        try:
            with savepoint(self._state.db):
                self._recorder.record(batch, some)
        except Exception as error:
            if not is_item_failure(error):
                raise
            if len(some) == 1:
                record_failure(self._state, batch.folder, some[0].key, error)
            else:
                for fetched in some:
                    self._record(batch, [fetched])
