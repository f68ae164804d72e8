"""A log of timed numbers, such as bytes downloaded, that all processes share for 24 hours."""

import re
import time
from contextlib import suppress
from pathlib import Path

from gnusmail.core.dates import DAY

_ENTRY = re.compile(rb"^(\d+\.\d+) (\d+)\r?\n", re.MULTILINE)


class TrafficLog:
    """An append-only log of timed numbers, in a file for each day.

    Lines are only appended, so no lock is needed, and a torn line spoils no other.
    """

    def __init__(self, directory: Path | None, name: str) -> None:
        self._directory = directory
        self._name = name
        self._unwritten: list[tuple[float, int]] = []  # for lack of a directory, or of room on the disk

    def append(self, number: int) -> None:
        now = time.time()
        try:
            current, previous = self._files(now)
            current.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for old in set(current.parent.glob(f"{self._name}-*.log")) - {current, previous}:
                old.unlink(missing_ok=True)
            current.touch(mode=0o600)
            with current.open("ab") as stream:
                stream.write(b"%.3f %d\n" % (now, number))
        except OSError:
            self._unwritten.append((now, number))

    def last_day(self) -> list[tuple[float, int]]:
        """Each entry's time and number, oldest first."""
        now, entries = time.time(), list(self._unwritten)
        for file in self._files(now) if self._directory else ():
            with suppress(OSError):
                entries += [(float(at), int(number)) for at, number in _ENTRY.findall(file.read_bytes())]
        return sorted(entry for entry in entries if abs(now - entry[0]) < DAY)

    def _files(self, now: float) -> list[Path]:
        if not self._directory:
            raise FileNotFoundError
        return [self._directory / f"{self._name}-{int(now // DAY) - age}.log" for age in (0, 1)]
