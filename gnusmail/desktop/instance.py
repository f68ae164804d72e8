"""Keeps to one tray at a time, and lets other commands ask things of it."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, TypeAlias

from filelock import FileLock, Timeout

from gnusmail.storage.home import Home, make_private

Request: TypeAlias = Literal["window", "quit"]


def lock_tray(home: Home, timeout: float) -> AbstractContextManager[object] | None:
    """Takes the tray's lock, or gives None if a tray is running."""
    try:
        return FileLock(make_private(_file(home, "lock")), mode=0o600).acquire(timeout=timeout)
    except Timeout:
        return None


def ask_tray(home: Home, request: Request) -> bool:
    """Leaves a request as a file, in a folder that the tray watches. False if no tray is running."""
    if not _file(home, "lock").exists():
        return False
    if lock := lock_tray(home, timeout=0):
        with lock:
            return False
    make_private(_file(home, request))
    return True


def take_request(home: Home, request: Request) -> bool:
    try:
        _file(home, request).unlink()
    except FileNotFoundError:
        return False
    return True


def _file(home: Home, purpose: str) -> Path:
    return home.state_dir / f"tray.{purpose}"
