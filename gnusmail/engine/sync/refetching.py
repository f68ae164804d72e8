"""Refetches mail whose example has another feature version."""

import time
from collections import deque
from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property

from gnusmail.core.errors import ThrottledError
from gnusmail.engine.model.suggesting import invalidate_suggestions
from gnusmail.engine.sync.fetching import Fetcher
from gnusmail.storage.state import State

_BATCH = 100
_SHORTEST_PAUSE = 600


class RefetchPriority(Enum):
    """Which outdated mail is meant, the most urgent first."""

    ARRIVALS = auto()  # waiting mail that could be filed automatically
    BACKLOG = auto()  # the other waiting mail
    REST = auto()


class Refetcher:
    """Fetches mail whose example is outdated, the most urgent first.

    Each example records its version, so the work goes on after a restart from where it stopped.
    """

    def __init__(self, state: State, fetcher: Fetcher, version: Callable[[], int]) -> None:
        self._state = state
        self._fetcher = fetcher
        self._version = version
        self._throttled_until = 0.0

    @cached_property
    def _queues(self) -> dict[RefetchPriority, deque[int]]:
        """Made once, since a message that turns up later gets a new example as it is found."""
        queues: dict[RefetchPriority, deque[int]] = {priority: deque() for priority in RefetchPriority}
        for number, waiting, arrived in self._state.examples.outdated(self._version()):
            in_inbox = RefetchPriority.ARRIVALS if arrived else RefetchPriority.BACKLOG
            queues[in_inbox if waiting else RefetchPriority.REST].append(number)
        return queues

    @property
    def remaining(self) -> int:
        return sum(map(len, self._queues.values()))

    def fetch_next(self, priority: RefetchPriority) -> bool:
        """Reads one batch. What the mailbox does not give is left until the next start."""
        state, queue = self._state, self._queues[priority]
        batch = [queue[place] for place in range(min(_BATCH, len(queue)))]
        is_urgent = priority is RefetchPriority.ARRIVALS
        if not batch or (not is_urgent and time.time() < self._throttled_until):
            return False
        try:
            self._fetcher.refetch(self._still_outdated(batch), bulk=not is_urgent)
        except ThrottledError as error:
            if is_urgent:
                raise
            self._throttled_until = max(error.until, time.time() + _SHORTEST_PAUSE)
            return False
        with state.db:
            if is_urgent:
                for number in self._still_outdated(batch):  # whatever might hold it back is unknown
                    state.messages.update(number, arrived=None)
            if priority is not RefetchPriority.REST and len(batch) == len(queue):
                invalidate_suggestions(state)
        for _ in batch:
            queue.popleft()
        return True

    def _still_outdated(self, numbers: list[int]) -> list[int]:
        return [number for number in numbers if self._state.examples.is_outdated(number, self._version())]
