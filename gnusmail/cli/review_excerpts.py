"""Fetches the start of the message that `gnusmail review` shows, while the keys go on working."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread

from gnusmail.storage.errors import to_user_error
from gnusmail.views.excerpts import Excerpt


class ExcerptFetcher:
    """Fetches one excerpt at a time, and passes over those that the user has already gone past.

    Its thread is a daemon, unlike an executor's, so that a silent server does not hold up quitting.
    """

    def __init__(self, fetch: Callable[[str, str], Excerpt]) -> None:
        self._fetch = fetch
        self._wanted: tuple[str, str] | None = None
        self._answer: Future[Excerpt] = Future()
        self._queue: SimpleQueue[tuple[tuple[str, str], Future[Excerpt]]] = SimpleQueue()
        Thread(target=self._work, daemon=True).start()

    def request(self, account: str, message: str) -> Future[Excerpt]:
        """A failure is a `GnusmailError`."""
        if self._wanted != (account, message):
            self._answer.cancel()
            self._wanted, self._answer = (account, message), Future()
            self._queue.put((self._wanted, self._answer))
        return self._answer

    def _work(self) -> None:
        while True:
            wanted, answer = self._queue.get()
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(self._fetch(*wanted))
                except Exception as error:
                    answer.set_exception(to_user_error(error))
