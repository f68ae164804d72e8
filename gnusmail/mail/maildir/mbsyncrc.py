"""Reads mbsync's settings, as far as they bear on moving mail safely."""

import os
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from gnusmail.mail.maildir.sync_paths import XDG, entries_of, expanded

_OPENING_KEYWORDS = ("imapaccount", "imapstore", "maildirstore", "channel", "group")
_SETTINGS_NAME = re.compile(r"(mb|i)sync|^rc$", re.IGNORECASE)
_BACKUP_NAME = re.compile(r"(~|[.-](bak|backup|old|orig|swp|log))$")
_LONGEST = 256 * 1024
_WORD = re.compile(r'(?:\\.|"(?:\\.|[^"])*+"|\S)++')
_SIZE = re.compile(r"(\d{1,15})([km]?)b?", re.IGNORECASE)
_UNITS = {"": 1, "k": 1024, "m": 1024**2}


def read_sections(root: Path) -> list[dict[str, str]]:
    """Reads the files where settings are commonly kept. A section maps each keyword to its argument.

    `Patterns` and `Sync` have all their arguments, one a line.
    """
    config = XDG.user_config_path
    files = [config / "isyncrc", expanded(os.environ.get("MBSYNCRC") or ".mbsyncrc")]
    files += [*entries_of(config / "isync"), *entries_of(config / "mbsync")]
    nearby = (*entries_of(Path.home()), *entries_of(root.parent), *entries_of(root))
    files += [each for each in nearby if _SETTINGS_NAME.search(each.name)]
    current = (each for each in files if each.is_file() and not _BACKUP_NAME.search(each.name))
    return [section for file in dict.fromkeys(current) for section in _sections_in(file)]


def parse_size(written: str) -> int:
    """A size such as "2m" in bytes. Zero means no limit, as it does to mbsync."""
    size = _SIZE.fullmatch(written)
    return int(size[1]) * _UNITS[size[2].lower()] if size else 0


def _sections_in(file: Path) -> list[dict[str, str]]:
    """The sections of one file, each ended by a blank line. The first holds the global options."""
    sections: list[dict[str, str]] = [section := {}]
    with suppress(OSError), file.open("rb") as opened:
        for line in opened.read(_LONGEST).splitlines():
            if not line.strip():
                section = sections[0]
            with suppress(ValueError):  # a comment, or a line that mbsync would refuse too
                keyword, argument, *more = _words(os.fsdecode(line))
                keyword = "patterns" if keyword.lower() == "pattern" else keyword.lower()
                if keyword in _OPENING_KEYWORDS:
                    sections.append(section := {})
                if keyword in ("patterns", "sync"):
                    argument = "\n".join(filter(None, (section.get(keyword), argument, *more)))
                section[keyword] = argument
    default = {"sync": sections[0].get("sync", "all")}
    return [default | each for each in sections]


def _words(line: str) -> list[str]:
    """Splits a line as mbsync does. Unlike in a shell, an apostrophe or a "#" within a word is text."""
    words = takewhile(lambda word: not word.startswith("#"), _WORD.findall(line))
    return [re.sub(r'\\(.)|"', r"\1", word) for word in words]
