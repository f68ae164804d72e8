"""Keeps the memory of a process with many accounts near that of one: their models take turns in it."""

import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from gnusmail.engine.model.model import Model

_MOMENT = 0.05  # seconds that background work waits, before commands get their chance
_LEASE = 10  # seconds after which an unused turn lapses, so that a stalled account holds up no other


class _ModelInUseError(Exception):
    """Ends a step of background work that must wait for another account's."""


class Turn:
    """A lock between threads that lapses unless its holder lives and keeps taking it."""

    def __init__(self, lease: float = _LEASE) -> None:
        self._lease = lease
        self._freed = threading.Condition()
        self._holder: threading.Thread | None = None
        self._lapses_at = 0.0

    def take(self, patience: float = _MOMENT) -> bool:
        """False if it is still another thread's after so many seconds."""
        thread = threading.current_thread()
        with self._freed:
            if not self._freed.wait_for(lambda: self._holder is thread or self._is_free(), patience):
                return False
            self._holder, self._lapses_at = thread, time.monotonic() + self._lease
            return True

    def end(self) -> None:
        with self._freed:
            if self._holder is threading.current_thread():
                self._holder = None
                self._freed.notify()

    def _is_free(self) -> bool:
        return not self._holder or not self._holder.is_alive() or time.monotonic() > self._lapses_at


REBUILDING = Turn()

_LOADED = Turn()
_last_idle: deque[Model] = deque(maxlen=1)  # which keeps it in memory until another is needed


class ModelCache:
    """Gives an account's model when called. One that was idle may be loaded again, with its log unapplied."""

    def __init__(self, load: Callable[[], Model]) -> None:
        self._load = load
        self._model: Model | None = None
        self._idle: Callable[[], Model | None] = lambda: None
        self._was_used = self._is_background = False

    def __call__(self) -> Model:
        self._model = self._model or self._idle()
        must_wait = self._is_background and not self._model
        if not _LOADED.take(_MOMENT * must_wait) and must_wait:
            raise _ModelInUseError
        if not self._model:
            _last_idle.clear()
            self._model = self._load()
        self._was_used = True
        return self._model

    @property
    def loaded(self) -> Model | None:
        return self._model

    @contextmanager
    def in_turn(self) -> Iterator[None]:
        """Breaks off the block if it needs to load the model while another is in use. Commands never wait."""
        self._is_background = True
        try:
            with suppress(_ModelInUseError):
                yield
        finally:
            self._is_background = False

    def release_if_unused(self) -> None:
        """Makes way for other accounts, unless the model was called for since the last time."""
        if not self._was_used:
            self.release()
        self._was_used = False

    def release(self) -> None:
        if self._model:
            _last_idle.append(self._model)
            self._idle, self._model = weakref.ref(self._model), None
        _LOADED.end()

    def drop(self) -> None:
        """The next call loads it from the checkpoint."""
        if self._idle():
            _last_idle.clear()
        self._model, self._idle = None, lambda: None
        _LOADED.end()
