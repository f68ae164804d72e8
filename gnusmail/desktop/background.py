"""Keeps whatever may wait on the disk or the network off the thread that draws.

Python's collector runs on those other threads too, and a Qt object destroyed there corrupts Qt's loop.
So every Qt object that is not a widget is given a parent, which then owns it.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Queue
from threading import Thread
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal

from gnusmail.core.errors import GnusmailError
from gnusmail.storage.errors import to_user_error

T = TypeVar("T")


class GuiThreadDispatcher(QObject):
    """Runs functions on the GUI thread, for any other thread."""

    _called = Signal(object)

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self._called.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def call(self, function: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # Qt's objects go before the threads do, as the process ends
            self._called.emit(function)

    def _run(self, function: Callable[[], object]) -> None:
        function()


class SerialExecutor:
    """Does one piece of work after another, in the order given."""

    def __init__(self) -> None:
        self._dispatcher = GuiThreadDispatcher()
        self._queue: Queue[Callable[[], None]] = Queue()
        Thread(target=self._work, daemon=True).start()

    def add(self, work: Callable[[], T], then: Callable[[T | GnusmailError], object]) -> None:
        """`then` gets the result or the failure, on the thread that draws."""

        def attempt() -> None:
            try:
                result: T | GnusmailError = work()
            except Exception as error:
                result = to_user_error(error)
            self._dispatcher.call(partial(then, result))

        self._queue.put(attempt)

    def finish(self) -> None:
        self._queue.join()

    def _work(self) -> None:
        while True:
            self._queue.get()()
            self._queue.task_done()
