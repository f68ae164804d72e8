"""Flags that several commands share."""

import re
from pathlib import Path
from typing import Annotated, TypeAlias

from cyclopts import Parameter

from gnusmail.core.dates import DAY, HOUR
from gnusmail.core.errors import GnusmailError, UsageError

Json: TypeAlias = Annotated[bool, Parameter(name="--json", help="Print JSON.")]
AccountName: TypeAlias = Annotated[str | None, Parameter(help="Which account, if there are several.")]

_LARGEST = 10**9
_UNIT_NAMES = {"d": "day", "h": "hour", "m": "minute"}
_UNITS = {"d": DAY, "h": HOUR, "m": 60}


def check_argument(_: object, value: object) -> None:
    """Refuses, for every command, the values that Python or SQLite could not take."""
    for each in value if isinstance(value, list | tuple) else [value]:
        if isinstance(each, int | float) and not abs(each) <= _LARGEST:
            raise ValueError(f"It must be a number of at most {_LARGEST:,}.")
        if isinstance(each, str | Path) and "\0" in str(each):
            raise ValueError("It cannot hold a NUL character.")
        if isinstance(each, Path):
            try:
                each.expanduser()
            except RuntimeError:
                raise ValueError("It starts with ~ and no user's name. For your own home, write ~/") from None


def seconds(duration: str, flag: str) -> float:
    if duration.strip() == "0":
        return 0
    if match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([mhd])", duration.strip().lower()):
        if (length := float(match[1]) * _UNITS[match[2]]) > 36_500 * _UNITS["d"]:
            raise UsageError(f"{flag} cannot be more than a hundred years.", "Give less, such as 30d.")
        return length
    raise UsageError(f'{flag} cannot be "{duration}".', "Give 0, or a number with m, h or d, such as 2h.")


def duration(length: float) -> str:
    """So many seconds in words, such as "1 day" or "90 minutes"."""
    unit = next((unit for unit, size in _UNITS.items() if length % size == 0), "m")
    number = length / _UNITS[unit]
    return f"{number:g} {_UNIT_NAMES[unit]}{'s' * (number != 1)}"


def fraction(value: float, flag: str, *, below_one: bool = False) -> float:
    if not 0 < value <= 1 or (below_one and value == 1):
        raise UsageError(f"{flag} cannot be {value:g}.", "Give a number between 0 and 1, such as 0.95.")
    return value


def output_file(file: Path, what: str, *suffixes: str) -> Path:
    """Fails now, rather than after the work, if it could not be written there."""
    file = file.expanduser()
    if suffixes and file.suffix.lower() not in suffixes:
        raise UsageError(f"The {what} cannot be called {file}.", f"Give a name that ends in {suffixes[0]}.")
    if file.is_dir():
        raise UsageError(f"{file} is a directory.", f"Name a file for the {what}.")
    if not file.parent.is_dir():
        raise GnusmailError(f"There is no directory {file.parent}.", f"Write the {what} elsewhere.")
    return file
