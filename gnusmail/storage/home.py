"""Where gnusmail keeps its files."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote

import platformdirs

from gnusmail.core.errors import GnusmailError
from gnusmail.core.files import atomic_write

# What commands leave in an account's folder. They quote mail, so engine/sync/erasing.py must know each.
INDEX_FILE = "search.sqlite"
PHRASES_FILE = "phrases.json"
PROPOSALS_FILE = "proposals.json"  # the piles that were lately listed, and their messages' ids
REPORT_FILE = "report.html"


@dataclass(frozen=True, slots=True)
class Home:
    """The folders for settings, state and logs, and the files in them."""

    config_dir: Path
    state_dir: Path
    log_dir: Path

    @classmethod
    def find(cls) -> Self:
        if chosen := os.environ.get("GNUSMAIL_HOME"):
            return cls.under(Path(chosen).expanduser().absolute())
        folders = platformdirs.PlatformDirs("gnusmail", appauthor=False)
        return cls(folders.user_config_path, folders.user_state_path, folders.user_log_path)

    @classmethod
    def under(cls, root: Path) -> Self:
        return cls(root, root / "state", root / "logs")

    @property
    def settings_file(self) -> Path:
        return self.config_dir / "config.toml"

    @property
    def pause_file(self) -> Path:
        """Exists while gnusmail is paused."""
        return self.state_dir / "paused"

    @property
    def lock_file(self) -> Path:
        return self.state_dir / "lock"

    @property
    def service_file(self) -> Path:
        """Says how to reach the running service."""
        return self.state_dir / "service.json"

    @property
    def log_file(self) -> Path:
        return self.log_dir / "gnusmail.log"

    def account_dir(self, name: str) -> Path:
        """Holds all that was learned from an account. Use `make_private` before writing to it."""
        return self.state_dir / f"account-{quote(name, safe='@')}"

    def check_distinct(self, names: Iterable[str]) -> None:
        """Raises if two accounts of these names would get one folder."""
        seen: dict[str, str] = {}
        for name in names:
            folder = self.account_dir(name).name.lower()
            other = seen.setdefault(folder.rstrip(".") if sys.platform == "win32" else folder, name)
            if other != name and _ignores_case(self.state_dir):
                raise GnusmailError(
                    f'the accounts "{other}" and "{name}" would share a folder, as this disk ignores case.',
                    "Give one of them a name that differs by more.",
                )


def _ignores_case(directory: Path) -> bool:
    """Whether the disk ignores case, as the nearest existing folder with letters in its name shows."""
    for folder in (directory, *directory.parents):
        if folder.name != folder.name.swapcase() and folder.exists():
            twin = folder.with_name(folder.name.swapcase())
            return twin.exists() and twin.samefile(folder)
    return False


def make_private(file: Path) -> Path:
    """Creates the file if need be, and the folders above it, for their owner alone."""
    _make_parents(file)
    if not file.exists():
        file.touch(mode=0o600)
    return file


@contextmanager
def lock_if_free(home: Home, timeout: float = 0) -> Iterator[bool]:
    """Holds the lock that lets a process write states and move mail, or gives False if another has it."""
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(make_private(home.lock_file), mode=0o600).acquire(timeout, poll_interval=0.02)
    except Timeout:
        yield False
    else:
        with lock:
            yield True


def replace_text(file: Path, text: str) -> None:
    """Writes a private file whole or not at all."""
    file = file.resolve()  # a link into someone's dotfiles stays a link
    _make_parents(file)
    with atomic_write(file) as stream:
        stream.write(text.encode())


def _make_parents(file: Path) -> None:
    """Makes each missing folder above the file private. `parents=True` would do that only for the last."""
    for folder in reversed([folder for folder in file.parents if not folder.exists()]):
        folder.mkdir(mode=0o700, exist_ok=True)
