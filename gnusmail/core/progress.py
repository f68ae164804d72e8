"""How a long job reports its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeAlias

Progress: TypeAlias = Callable[[int, int], None]  # is called with how much is done, and of how much
ProgressBar: TypeAlias = Callable[[], AbstractContextManager[Progress]]  # is shown only when there is work


def no_progress(done: int, total: int) -> None:
    """The `Progress` of a job that nobody watches."""
