"""Surveys a Maildir folder: what has come into it, told from the times of its files and directories."""

import heapq
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gnusmail.core.errors import UnreadableMessageError
from gnusmail.core.mailbox import SURVEY_LIMIT, Survey
from gnusmail.mail.maildir.layout import MESSAGE_DIRECTORIES


class _Cursor(NamedTuple):
    """How a folder stood. Times are in nanoseconds."""

    changed: int | None = None  # its directories' last change; None if that came during the survey
    files: int = 0
    newest: int = 0  # when a file last came in or was renamed


def survey_folder(folder: Path, since: str | None, mark: Callable[[str], bytes] | None) -> Survey:
    """A directory that has changed, though none of its files has, held a file meanwhile."""
    old, changed = _Cursor(*json.loads(since or "[]")), _last_change(folder)
    if since and changed == old.changed:
        return Survey(since)
    files = list(_files(folder))
    is_steady = changed == _last_change(folder)
    new = _Cursor(changed if is_steady else None, len(files), max(files, default=(0, ""))[0])
    marks = []
    if mark:
        for _, file in heapq.nlargest(SURVEY_LIMIT, (each for each in files if each[0] >= old.newest)):
            with suppress(OSError, UnreadableMessageError):
                marks.append(mark(file))
    has_passed = old.changed is not None and (old.files, old.newest) == (new.files, new.newest)
    return Survey(json.dumps(new), marks, passed=int(has_passed), passed_by=changed / 1e9)


def _last_change(folder: Path) -> int:
    directories = (folder / name for name in MESSAGE_DIRECTORIES)
    return max((each.stat().st_mtime_ns for each in directories if each.exists()), default=0)


def _files(folder: Path) -> Iterator[tuple[int, str]]:
    """Each file, after the time when it got its name."""
    for directory in MESSAGE_DIRECTORIES:
        with suppress(FileNotFoundError), os.scandir(folder / directory) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    yield entry.stat(follow_symlinks=False).st_ctime_ns, entry.path
