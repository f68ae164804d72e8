"""Surveys a Maildir folder: what has come into it, told from the times of its files and directories."""

import heapq
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gnusmail.core.errors import UnreadableMessageError
from gnusmail.core.mailbox import SURVEY_LIMIT, FolderSurvey
from gnusmail.mail.maildir.compression import read_start
from gnusmail.mail.maildir.layout import MESSAGE_DIRECTORIES
from gnusmail.mail.parsing import fingerprint

_TICK = 50_000_000  # nanoseconds by which one rename's times of a file and its directory may differ
_INSTANT = 10_000_000  # by which they commonly do


class _Cursor(NamedTuple):
    """A folder's state at its last survey. Times are in nanoseconds."""

    changed: int | None = None  # its directories' last change; None if that came during the survey
    files: int = 0
    newest: int = 0  # when a file last came in or was renamed


def survey_folder(folder: Path, inbox: Path, since: str | None, *, with_signatures: bool) -> FolderSurvey:
    """Finds what has come into the folder since the cursor, and whether a message has passed through.

    One has if the folder keeps all its old files, and yet changed after its newest file came.
    """
    old, (changed, touched) = _Cursor(*json.loads(since or "[]")), _last_change(folder)
    if since and changed == old.changed:
        return FolderSurvey(since)
    files = list(_files(folder))
    is_steady = changed == _last_change(folder)[0]
    new = _Cursor(changed if is_steady else None, len(files), max(files, default=(0, ""))[0])
    stayed = sum(named > old.newest for named, _ in files) if since else 0
    keeps_all = old.changed is not None and old.files == len(files) - stayed
    was_set = abs(touched - changed) > _TICK  # by a program, such as one that restores a backup
    has_passed = keeps_all and not was_set and (new.files == old.files or changed > new.newest + _TICK)
    signatures = []
    if with_signatures:
        seen = [
            file
            for _, file in heapq.nlargest(SURVEY_LIMIT, (each for each in files if each[0] >= old.newest))
        ]
        if has_passed:
            candidates = dict(_renamed_since(inbox, changed))
            moved = [file for file, is_then in candidates.items() if is_then]
            seen += moved if len(moved) == 1 else []
            has_passed = bool(candidates)
        for file in seen:
            with suppress(OSError, UnreadableMessageError):
                signatures.append(fingerprint(read_start(file)))
    return FolderSurvey(json.dumps(new), signatures, passed=int(has_passed), stayed=stayed)


def _renamed_since(inbox: Path, moment: int) -> Iterator[tuple[str, bool]]:
    """The files that may have been moved in at that moment, and whether each was last renamed just then."""
    for named, file in _files(inbox):
        with suppress(FileNotFoundError):
            if named >= moment - _TICK and (written := Path(file).lstat().st_mtime_ns) <= moment:
                yield file, abs(named - moment) <= _INSTANT < named - written


def _last_change(folder: Path) -> tuple[int, int]:
    """The modification time and the status change time of the directory that changed last."""
    statuses = (each.stat() for name in MESSAGE_DIRECTORIES if (each := folder / name).exists())
    return max(((each.st_mtime_ns, each.st_ctime_ns) for each in statuses), default=(0, 0))


def _files(folder: Path) -> Iterator[tuple[int, str]]:
    """Each file's path, with the time at which it got that name."""
    for directory in MESSAGE_DIRECTORIES:
        with suppress(FileNotFoundError), os.scandir(folder / directory) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    yield entry.stat(follow_symlinks=False).st_ctime_ns, entry.path
