"""Waits for the service to start or stop."""

import time
from collections.abc import Callable
from typing import TypeVar

from gnusmail.daemon.client import Client
from gnusmail.daemon.overview import Overview
from gnusmail.storage.home import Home
from gnusmail.storage.settings import UserSettings

T = TypeVar("T")


def is_running(home: Home) -> bool:
    return Overview(home, UserSettings()).status()["running"]


def stop_and_wait(home: Home) -> None:
    Client(home).stop_service()
    wait_until(lambda: not is_running(home))


def wait_until(condition: Callable[[], T], timeout: float = 20) -> T:
    """Returns the first true value, or the last false one when time is up."""
    deadline = time.monotonic() + timeout
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return value
