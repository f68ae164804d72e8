"""Where synchronisers keep their settings, state and marks."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs.unix import Unix

XDG = Unix()  # synchronisers use the XDG directories on macOS too

_STATE_DIRECTORY = re.compile(r"sync|state|offlineimap|meta", re.IGNORECASE)


def expanded(path: str) -> Path:
    """A path from a synchroniser's settings, which cron runs from the home folder."""
    return Path.home() / os.path.expandvars(os.path.expanduser(path.replace("\0", "")))  # noqa: PTH111


def directories_beside(root: Path) -> list[Path]:
    """Where the state is commonly put, for a synchroniser whose settings are not in their usual place."""
    near = [root, root.parent]
    return near + [each for place in near for each in entries_of(place) if _STATE_DIRECTORY.search(each.name)]


def entries_of(directory: Path) -> list[Path]:
    """The directory's entries, or none if it cannot be listed."""
    try:
        return list(directory.iterdir())
    except OSError:
        return []


def modified_at(path: Path) -> float:
    """The modification time, or zero if there is no such file."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def file_names(folder: Path) -> Iterator[str]:
    """A folder's files, as `cur/NAME` or `new/NAME`. The names carry the synchroniser's marks."""
    for directory in ("cur", "new"):
        with suppress(OSError), os.scandir(folder / directory) as entries:
            yield from (f"{directory}/{entry.name}" for entry in entries)
