"""Keeps the memory of a process with many accounts near that of one: their models take turns in it."""

import threading
import time
import weakref
from collections import deque
from collections.abc import Callable

from gnusmail.engine.model.model import Model

_MOMENT = 0.05  # seconds that background work waits, before commands get their chance
_PATIENCE = 2  # seconds that a command or new mail waits, before its model is loaded regardless
_LEASE = 2  # seconds after which a turn that is not used lapses, so that a stalled account holds up no other


class Turn:
    """A lock between threads that lapses unless its holder keeps taking it."""

    def __init__(self, lease: float = _LEASE) -> None:
        self._lease = lease
        self._freed = threading.Condition()
        self._holder: int | None = None
        self._lapses_at = 0.0

    def take(self, patience: float = _MOMENT) -> bool:
        """False if it is still another thread's after so many seconds."""
        thread = threading.get_ident()
        with self._freed:
            if not self._freed.wait_for(
                lambda: self._holder in (None, thread) or time.monotonic() > self._lapses_at, patience
            ):
                return False
            self._holder, self._lapses_at = thread, time.monotonic() + self._lease
            return True

    def end(self) -> None:
        with self._freed:
            if self._holder == threading.get_ident():
                self._holder = None
                self._freed.notify()


REBUILDING = Turn()

_LOADED = Turn()
_last_idle: deque[Model] = deque(maxlen=1)  # which keeps it in memory until another is needed


class ModelCache:
    """Gives an account's model when called. One that was idle may be loaded again, with its log unapplied."""

    def __init__(self, load: Callable[[], Model]) -> None:
        self._load = load
        self._model: Model | None = None
        self._idle: Callable[[], Model | None] = lambda: None
        self._was_used = False

    def __call__(self) -> Model:
        self._model = self._model or self._idle()
        _LOADED.take(0 if self._model else _PATIENCE)
        if not self._model:
            _last_idle.clear()
            self._model = self._load()
        self._was_used = True
        return self._model

    def is_available(self) -> bool:
        """Whether it can be had without a second model coming into use. Waits a moment for that."""
        self._model = self._model or self._idle()
        return bool(self._model) or _LOADED.take()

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
