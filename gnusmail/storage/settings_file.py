"""Tells a finished `config.toml` from one that was caught half-written.

A file cut at the end of a line is still valid TOML, and looks just like one whose last rule was deleted.
Only time tells them apart, so it is compared with a copy of the last finished text.
"""

import re
import signal
import sys
import time
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from gnusmail.core.errors import GnusmailError
from gnusmail.storage.home import Home, replace_text
from gnusmail.storage.text_files import read_text

QUIET_TIME = 20  # seconds for which a file that has lost its end must stay unchanged
_WRITER_TIMEOUT = 120  # likewise for one that a program still has open for writing
_MEGABYTES = 2  # some 20,000 rules
_LONG_KEY = re.compile(
    r"""(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){30}""", re.MULTILINE
)


class SettingsFile:
    """The file as it stood at one moment. `text` is the last good one while a program is writing it."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self.last_good = last_good_text(home)
        text = _present_text(home.settings_file)
        file, is_changed = home.settings_file.resolve(), text != self.last_good
        self.age = _seconds_unchanged(file)
        self.is_open = is_changed and self.age < _WRITER_TIMEOUT and _is_open_for_writing(file)
        self.may_be_cut = is_changed and self.age < QUIET_TIME and _has_lost_its_end(text, self.last_good)
        self.text = self.last_good if self.is_open else text

    def keep(self, text: str) -> None:
        """Makes this the last good text."""
        if text != self.last_good:
            with suppress(OSError):  # settings can be read on a full disk
                replace_text(_last_good_file(self._home), text)


def parse_toml(text: str) -> dict[str, Any]:
    """Parses TOML. Raises RecursionError for deep dotted keys too, on which `tomllib` needs gigabytes."""
    if _LONG_KEY.search(text):
        raise RecursionError
    return tomllib.loads(text)


def last_good_text(home: Home) -> str:
    try:
        return read_text(_last_good_file(home), _MEGABYTES)
    except (OSError, GnusmailError):
        return ""


def incomplete_notice(home: Home) -> str:
    return (
        f"{home.settings_file} has just lost its end or is still being written, so it may be half-written. "
        "Exclusions stay in force, and nothing is filed automatically, until it has been closed and left "
        f"unchanged for {QUIET_TIME} seconds."
    )


def _last_good_file(home: Home) -> Path:
    return home.state_dir / "last-good-config.toml"


def _present_text(file: Path) -> str:
    if file.exists() and not file.is_file():  # a pipe would be waited on for ever
        raise GnusmailError(f"{file} is not an ordinary file.", "Put the settings in a text file there.")
    try:
        return read_text(file, _MEGABYTES)
    except FileNotFoundError:
        return ""


def _seconds_unchanged(file: Path) -> float:
    """How long ago the file last changed or, if it is missing, its folder did."""
    for path in (file, file.parent):
        with suppress(OSError):
            return abs(time.time() - path.stat().st_mtime)
    return float("inf")


def _has_lost_its_end(text: str, before: str) -> bool:
    """Whether something that restrains filing has gone, together with the end of the file."""
    try:
        had, has = _restraints(before), _restraints(text)
        is_rewritten = has.total() >= had.total() and _last_table(text) not in before
        return bool(had - has) and _last_table(before) not in text and not is_rewritten
    except (ValueError, RecursionError, AttributeError, TypeError):
        return False  # it is broken, which parsing it will explain


def _last_table(text: str) -> str:
    return text[max(0, text.rfind("\n[")) :].strip()


def _restraints(text: str) -> Counter[object]:
    """Counts the keys that restrain filing, and not their values, which only an edit would change."""
    table = parse_toml(text)
    found: Counter[object] = Counter(key for rule in table.get("rules", []) for key in rule)
    for name, account in table.get("accounts", {}).items():
        found.update([(name, "account"), *([(name, "exclude")] if "exclude" in account else [])])
    return found


def _is_open_for_writing(file: Path) -> bool:
    """Whether a program is writing the file. Only Linux can tell, by refusing a read lease on it."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), file.open("rb") as stream:
            # A writer that breaks the lease sends a signal, and the default one would end this process.
            fcntl.fcntl(stream, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    return False
