"""Dovecot's keywords: the letters a to z in a file name, whose meaning each folder sets for itself."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import ascii_lowercase

from gnusmail.core.errors import RefusedError
from gnusmail.core.mailbox import JUNK_KEYWORDS

_TABLE = "dovecot-keywords"
_LOCK = "dovecot-uidlist.lock"  # Dovecot holds it while changing the table
_LOCK_SECONDS = 3


def translate_keywords(letters: str, source: Path, target: Path) -> str:
    """The letters that mean in `target` what these mean in `source`. Adds the keywords that it lacks."""
    if not any(letter in ascii_lowercase for letter in letters):
        return letters
    keywords = {letter: keyword for keyword, letter in _read(source).items() if letter in letters}
    table = _read(target)
    if not table.keys() >= set(keywords.values()):
        table = _extend(target, list(keywords.values()))
    return "".join(sorted({table[keywords[letter]] if letter in keywords else letter for letter in letters}))


def junk_letters(folder: Path) -> str:
    """The letters that mark a message as junk in this folder."""
    junk = {keyword.lower().encode() for keyword in JUNK_KEYWORDS}
    return "".join(letter for keyword, letter in _read_if_allowed(folder).items() if keyword.lower() in junk)


def keywords_of(letters: str, folder: Path) -> list[bytes]:
    """The keywords that these letters stand for in this folder."""
    if not any(letter in ascii_lowercase for letter in letters):
        return []
    return [keyword for keyword, letter in _read_if_allowed(folder).items() if letter in letters]


def _read_if_allowed(folder: Path) -> dict[bytes, str]:
    try:
        return _read(folder)
    except OSError:  # Dovecot may keep the table to itself, and the mail is still there to be read
        return {}


def _read(folder: Path) -> dict[bytes, str]:
    """Each keyword's letter."""
    if not (folder / _TABLE).exists():
        return {}
    rows = (line.partition(b" ") for line in (folder / _TABLE).read_bytes().splitlines())
    letters = {b"%d" % index: letter for index, letter in enumerate(ascii_lowercase)}
    return {keyword: letters[index] for index, _, keyword in rows if index in letters}


def _extend(folder: Path, keywords: list[bytes]) -> dict[bytes, str]:
    with _locked(folder):
        table = _read(folder)
        missing = [keyword for keyword in keywords if keyword not in table]
        free = [letter for letter in ascii_lowercase if letter not in table.values()]
        if len(missing) > len(free):
            raise RefusedError(
                f"{folder} has no room for this message's keywords, so the message stays where it is.",
                "Move it in your mail program.",
            )
        table.update(zip(missing, free, strict=False))
        _write(folder / _TABLE, table)
        return table


def _write(path: Path, table: dict[bytes, str]) -> None:
    draft = path.with_suffix(".gnusmail")
    rows = (b"%d %s\n" % (ascii_lowercase.index(letter), keyword) for keyword, letter in table.items())
    draft.write_bytes(b"".join(rows))
    if path.exists():
        shutil.copymode(path, draft)
        later = max(time.time(), path.stat().st_mtime + 1)  # Dovecot rereads it when the second differs
        os.utime(draft, (later, later))
    draft.replace(path)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            (folder / _LOCK).touch(exist_ok=False)
            break
        except FileExistsError:
            if time.monotonic() > deadline:
                raise RefusedError(
                    f"Dovecot has locked {folder}, so the message stays where it is.",
                    "Try again in a moment.",
                ) from None
            time.sleep(0.05)
    try:
        yield
    finally:
        (folder / _LOCK).unlink(missing_ok=True)
