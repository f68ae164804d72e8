"""Asks each working account for its digest when one is due."""

import logging
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from gnusmail.core.errors import UnreachableError
from gnusmail.daemon.overview import Overview
from gnusmail.daemon.worker import Job, Worker
from gnusmail.engine.operations import Operations
from gnusmail.storage.digest_log import DigestLog, digest_day
from gnusmail.storage.home import Home
from gnusmail.storage.settings import UserSettings
from gnusmail.views.digest import failing_accounts

_WAIT_FOR_OTHERS = 120  # seconds for which it waits to hear whether the other accounts work
_RETRY_SOON, _RETRY_LATER = 60, 3600

log = logging.getLogger(__name__)


@dataclass
class _Attempt:
    """The latest look at whether an account needs a digest."""

    day: date | None = None  # None after a failure
    job: Job | None = None
    retry_at: float = 0


class DigestScheduler:
    """Checks once a day whether each account's digest is due. It never waits, so none holds up another."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._attempts: dict[Worker, _Attempt] = {}
        self._wait_until = time.monotonic() + _WAIT_FOR_OTHERS

    @property
    def is_busy(self) -> bool:
        return any(attempt.job for attempt in self._attempts.values())

    def tick(self, settings: UserSettings, workers: Collection[Worker]) -> None:
        self._attempts = {worker: self._attempts.get(worker) or _Attempt() for worker in workers}
        today = digest_day(time.time())
        may_ask = all(each.caught_up.is_set() for each in workers) or time.monotonic() > self._wait_until
        for worker, attempt in self._attempts.items():
            if attempt.job:
                _conclude(worker, attempt, attempt.job)
            elif (
                settings.digest.deliver != "off"
                and attempt.day != today
                and attempt.retry_at <= time.monotonic()
                and may_ask
                and worker.is_up_to_date
                and not self._home.pause_file.exists()
            ):
                attempt.day, attempt.job = today, self._ask(worker, settings)

    def _ask(self, worker: Worker, settings: UserSettings) -> Job | None:
        days = settings.digest.days
        with suppress(OSError):  # which the worker will meet too, and explain
            if not DigestLog.load(self._home.account_dir(worker.account.name)).is_due(days):
                return None
        failing = failing_accounts(Overview(self._home, settings).status()["accounts"])
        job = Job(Operations.deliver_due_digest.__name__, {"days": days, "failing": failing}, lambda: False)
        worker.submit(job)
        return job


def _conclude(worker: Worker, attempt: _Attempt, job: Job) -> None:
    if not job.answer.done():
        return
    attempt.job = None
    if error := job.answer.exception():
        log.warning("%s: The digest was not delivered this time. %s", worker.account.name, error)
        delay = _RETRY_SOON if isinstance(error, UnreachableError) else _RETRY_LATER
        attempt.day, attempt.retry_at = None, time.monotonic() + delay
    elif job.answer.result():
        log.info("%s: Put the digest in the inbox.", worker.account.name)
