"""The messages in one folder, read while other programs deliver and rename them."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from gnusmail.core.mailbox import Flag
from gnusmail.mail.maildir.keywords import junk_letters
from gnusmail.mail.maildir.layout import MESSAGE_DIRECTORIES

T = TypeVar("T")

UNRELIABLE_STAMP = "unsettled"  # a stamp that never shows a folder to be unchanged

_INFO = re.compile(r"[:;!]2,")  # ";" and "!" stand in where a file name cannot hold ":"
_ADDED_LATER = re.compile(r",[USW]=\d+")  # a synchroniser's UID, and Dovecot's sizes
_FLAG_LETTERS = {"S": Flag.SEEN, "R": Flag.ANSWERED, "F": Flag.FLAGGED}
_MOST_PASSES = 8
_MOST_RENAMES = 10  # of one file, while we reach for it
_LISTINGS_KEPT = 4
_SECOND = 10**9


class FileName(NamedTuple):
    """The parts of `cur/1700000000.M1P2.host,U=7:2,RS`."""

    directory: str
    unique: str
    separator: str
    letters: str

    @classmethod
    def parse(cls, file: str) -> "FileName":
        directory, _, name = file.partition("/")
        start, end = info.span() if (info := _INFO.search(name)) else (len(name), len(name))
        return cls(directory, name[:start], name[start:end], name[end:])


class MaildirEntry(NamedTuple):
    """A message's file in a folder's listing, with its time and flags."""

    received: float | None  # None in a listing without times
    file: str  # relative to the folder
    flags: Flag


class ListingCache:
    """The listings of the last few folders, by which a key leads to its file."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, MaildirEntry]] = {}

    def refresh(self, folder: Path, *, with_times: bool = True) -> dict[str, MaildirEntry]:
        """Lists the folder again. Looking up each file's time is most of the work."""
        listing = self._listings[folder] = _list_messages(folder, self._listings.pop(folder, {}), with_times)
        if len(self._listings) > _LISTINGS_KEPT:
            # The largest stays. It is commonly the inbox's, which every batch of moves comes back to.
            largest = max(self._listings, key=lambda each: len(self._listings[each]))
            del self._listings[next(each for each in self._listings if each != largest)]
        return listing

    def each(self, folder: Path, keys: Sequence[str], act: Callable[[str, MaildirEntry], T]) -> Iterator[T]:
        """Acts on each message that is still there, following its file through renames."""
        listing = self._listings.get(folder, {})
        if not all(key in listing for key in keys):
            listing = self.refresh(folder, with_times=False)
        for key in keys:
            for _ in range(_MOST_RENAMES):
                if key not in listing:
                    break
                try:
                    result = act(key, listing[key])
                except FileNotFoundError:
                    listing = self.refresh(folder, with_times=False)
                else:
                    yield result
                    break


def stamp_of(folder: Path) -> str:
    """A stamp that differs once anything in the folder has been added, renamed or removed."""
    stamp, is_stable = _directory_times(folder)
    return stamp if is_stable else UNRELIABLE_STAMP


def _list_messages(
    folder: Path, earlier: dict[str, MaildirEntry], with_times: bool
) -> dict[str, MaildirEntry]:
    """The messages that are not flagged as deleted, by key. `earlier` saves looking at each file again."""
    known = {entry.file: (key, entry) for key, entry in earlier.items() if "/" not in key}
    listing: dict[str, MaildirEntry] = {}
    duplicates: dict[str, list[MaildirEntry]] = defaultdict(list)
    files, junk = _files(folder), junk_letters(folder)  # in this order: a keyword is listed before it is used
    for file in files:
        if found := known.get(file) or _describe(file, junk):
            key, entry = found
            if with_times and entry.received is None:
                entry = MaildirEntry(_time_of(folder, file), file, entry.flags)
            if listing.setdefault(key, entry) is not entry:
                duplicates[key].append(entry)
    for key, entries in duplicates.items():
        listing |= _tell_apart(folder, key, [listing.pop(key), *entries])
    return listing


def _describe(file: str, junk: str) -> tuple[str, MaildirEntry] | None:
    name = FileName.parse(file)
    if "T" in name.letters:
        return None
    key = os.fsencode(_ADDED_LATER.sub("", name.unique)).decode(errors="backslashreplace")
    return key, MaildirEntry(None, file, _flags(name.letters, junk))


def _time_of(folder: Path, file: str) -> float:
    try:
        return os.stat(f"{folder}/{file}").st_mtime  # noqa: PTH116 - a Path for each file is three times slower
    except OSError:  # renamed since it was listed, which is not the same as gone, or a link that fails
        return time.time()


def _tell_apart(folder: Path, key: str, entries: list[MaildirEntry]) -> dict[str, MaildirEntry]:
    """Gives files that share a key each their own, unless they are one file before and after a rename."""
    by_inode = {}
    for entry in entries:
        with suppress(OSError):
            by_inode[f"{key}/{(folder / entry.file).stat().st_ino}"] = entry
    return by_inode if len(by_inode) > 1 else {key: next(iter(by_inode.values()), entries[-1])}


def _files(folder: Path) -> Iterable[str]:
    """The folder's files. A busy folder is read several times, as a listing can miss a file in mid-rename."""
    seen: set[str] = set()
    previous = None
    for _ in range(_MOST_PASSES):
        before, is_stable = _directory_times(folder)
        files = {file for directory in MESSAGE_DIRECTORIES for file in _files_in(folder, directory)}
        if _directory_times(folder)[0] == before and (is_stable or files == previous):
            return files
        seen |= files
        previous = files
    return seen


def _files_in(folder: Path, directory: str) -> list[str]:
    try:
        with os.scandir(folder / directory) as entries:
            return [
                f"{directory}/{entry.name}"
                for entry in entries
                if entry.name[0] != "." and _may_be_file(entry)
            ]
    except FileNotFoundError:  # backups leave out empty directories
        return []


def _may_be_file(entry: os.DirEntry[str]) -> bool:
    """Whether it is a file, or a link that cannot be followed, which then fails alone when it is read."""
    try:
        return entry.is_file()
    except OSError:
        return True


def _directory_times(folder: Path) -> tuple[str, bool]:
    """The times of `new` and `cur`, and whether they are old enough for the next change to differ."""
    now = time.time_ns()
    times: list[int] = []
    for directory in MESSAGE_DIRECTORIES:
        with suppress(FileNotFoundError):
            status = (folder / directory).stat()
            times += status.st_mtime_ns, status.st_ctime_ns
    if not times:
        raise FileNotFoundError(folder)
    is_coarse = any(moment % _SECOND == 0 for moment in times)
    tick = 3 * _SECOND if is_coarse else _SECOND // 20
    return " ".join(map(str, times)), all(abs(now - moment) > tick for moment in times)


@cache
def _flags(letters: str, junk: str) -> Flag:
    meanings = _FLAG_LETTERS | dict.fromkeys(junk, Flag.JUNK)
    return Flag(sum({meanings[letter] for letter in letters if letter in meanings}))
