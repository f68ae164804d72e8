"""Listens for changes to a mailbox, on a thread of its own."""

import logging
import time
from collections.abc import Callable
from threading import Event, Thread

from gnusmail.core.errors import SignInError, ThrottledError
from gnusmail.mail.signin.backoff import sign_in_delay

log = logging.getLogger(__name__)


def retry_delay(error: Exception, failures: int) -> float:
    """The seconds until a retry. A refused sign-in waits long, since providers lock accounts out."""
    if isinstance(error, SignInError):
        return sign_in_delay(failures)
    asked = error.until - time.time() if isinstance(error, ThrottledError) else 0
    return max(float(min(2 ** min(failures - 1, 10), 15)), asked)


class ChangeWatcher(Thread):
    """A thread that waits for changes. While the account is not `healthy`, only its worker retries."""

    def __init__(
        self, account: str, wait: Callable[[], None], notify: Callable[[], None], stopping: Event
    ) -> None:
        super().__init__(daemon=True)
        self._account = account
        self.healthy = Event()
        self._wait = wait
        self._notify = notify
        self._stopping = stopping

    def run(self) -> None:
        failures = 0
        while self.healthy.wait() and not self._stopping.is_set():
            try:
                self._wait()
                failures = 0
            except Exception as error:
                failures += 1
                if failures == 1:
                    log.info("%s: Listening for changes failed. %s", self._account, error)
                self._notify()
                self._stopping.wait(min(retry_delay(error, failures + 1), 120))
            else:
                self._notify()
