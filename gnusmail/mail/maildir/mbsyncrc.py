"""Reads mbsync's settings, as far as they bear on moving mail safely."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gnusmail.mail.maildir.sync_paths import expanded, xdg_directory

_OPENING_KEYWORDS = ("imapaccount", "imapstore", "maildirstore", "channel", "group")
_SIZE = re.compile(r"(\d{1,15})([km]?)b?", re.IGNORECASE)
_UNITS = {"": 1, "k": 1024, "m": 1024**2}


def read_sections(root: Path) -> list[dict[str, str]]:
    """Each section as the first argument of every keyword, from wherever settings are commonly kept."""
    config = xdg_directory("XDG_CONFIG_HOME", ".config")
    files = [config / name for name in ("isyncrc", "isync/mbsyncrc", "mbsync/config")]
    files += [expanded(os.environ.get("MBSYNCRC") or ".mbsyncrc"), root.parent / "mbsyncrc"]
    sections: list[dict[str, str]] = []
    for file in files:
        sections.append({})  # for its global options
        for keyword, argument in _settings_in(file):
            if keyword in _OPENING_KEYWORDS:
                sections.append({})
            sections[-1][keyword] = argument
    return sections


def parse_size(written: str) -> int:
    """In bytes. Zero means no limit, as it does to mbsync."""
    size = _SIZE.fullmatch(written)
    return int(size[1]) * _UNITS[size[2].lower()] if size else 0


def _settings_in(file: Path) -> Iterator[tuple[str, str]]:
    with suppress(OSError):
        for line in file.read_bytes().splitlines():
            with suppress(ValueError):  # a comment, or a line that mbsync would refuse too
                keyword, argument, *_ = shlex.split(os.fsdecode(line), comments=True)
                yield keyword.lower(), argument
