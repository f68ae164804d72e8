"""Keeps an account within its provider's limits: pauses that the server asks for, and Gmail's daily quota."""

import math
import re
import time
from pathlib import Path

from gnusmail.core.dates import DAY
from gnusmail.core.errors import PostponedError, ThrottledError
from gnusmail.mail.imap.traffic_log import TrafficLog

# Gmail suspends IMAP, for all the user's programs, after 2,500 MB in a day.
BULK_BYTES = 1_000_000_000  # what backfill and searches may bring a day's total to
DAILY_BYTES = 1_500_000_000  # the difference is a reserve for new mail and moves

_UNLOGGED_BYTES = 1_000_000  # so that a quiet account seldom writes to the disk
_SLOW_SECONDS = 60
_THROTTLED_SECONDS = 300
_OVER_QUOTA_SECONDS = 3600

_BACKOFF = re.compile(r"Suggested Backoff Time: (\d{1,15}) milli", re.IGNORECASE)
_THROTTLED = re.compile(r"\[THROTTLED\]|is throttled|rate.?limit", re.IGNORECASE)
_STORING = {"APPEND", "COPY", "MOVE", "CREATE", "STORE"}


class Throttle:
    """The limits of one account. They hold for all its connections, in every process."""

    def __init__(self, account_dir: Path | None = None) -> None:
        self._downloads = TrafficLog(account_dir, "downloads")
        self._pauses = TrafficLog(account_dir, "pauses")
        self._bulk_pauses = TrafficLog(account_dir, "bulk-pauses")
        self._unlogged = 0

    def pause_if_asked(self, refusal: str, verb: str = "") -> None:
        """Starts a pause, and raises, if the server's refusal of that command asks for one.

        In answer to a command that stores mail, a bare [OVERQUOTA] means a full mailbox (RFC 5530).
        In answer to any but FETCH, a bare [LIMIT] may be about one folder, and last for ever.
        """
        said = refusal.upper()
        if backoff := _BACKOFF.search(refusal):
            self._pauses.append(min(math.ceil(int(backoff[1]) / 1000) or 1, DAY))
        elif "BANDWIDTH LIMIT" in said or ("[OVERQUOTA]" in said and verb not in _STORING):
            self._bulk_pauses.append(DAY)
            self._pauses.append(_OVER_QUOTA_SECONDS)
        elif _THROTTLED.search(refusal) or ("[LIMIT]" in said and verb == "FETCH"):
            self._pauses.append(_THROTTLED_SECONDS)
        else:
            return
        self.check()

    def slow_down(self) -> None:
        """Holds back bulk downloads for a short while."""
        self._bulk_pauses.append(_SLOW_SECONDS)

    def count(self, downloaded: int) -> None:
        """Counts bytes against the daily budget."""
        self._unlogged += downloaded
        if self._unlogged >= _UNLOGGED_BYTES:
            self.flush()

    def flush(self) -> None:
        downloaded, self._unlogged = self._unlogged, 0
        if downloaded:
            self._downloads.append(downloaded)

    def check(self) -> None:
        """Raises while nothing may be sent to the server."""
        if until := _paused_until(self._pauses):
            raise ThrottledError("The mail server is throttling this account.", _remedy(until), until)

    def check_download(self, *, bulk: bool) -> None:
        """Raises while no mail may be downloaded, or none that can wait."""
        if bulk and (until := _paused_until(self._bulk_pauses)):
            raise PostponedError(
                "The mail server is throttling downloads, so older mail waits.", _remedy(until), until
            )
        limit = BULK_BYTES if bulk else DAILY_BYTES
        if until := self._spent_until(limit):
            cause = f"The daily download budget of {limit / 1e6:,.0f} MB for Gmail is spent"
            if bulk:
                raise PostponedError(f"{cause}, so older mail waits.", _remedy(until), until)
            raise ThrottledError(f"{cause}.", _remedy(until), until)

    def _spent_until(self, limit: int) -> float | None:
        """If the last 24 hours have reached the limit, the moment when a tenth of it is free again."""
        downloads = [*self._downloads.last_day(), (time.time(), self._unlogged)]
        total = sum(size for _, size in downloads)
        if total >= limit:
            for at, size in downloads:
                if (total := total - size) <= 0.9 * limit:
                    return at + DAY
        return None


def _paused_until(pauses: TrafficLog) -> float | None:
    """When the pauses end, or None if they have. One that starts in the future came from a wrong clock."""
    now = time.time()
    until = max((at + seconds for at, seconds in pauses.last_day() if at < now + 1), default=0)
    return until if until > now else None


def _remedy(until: float) -> str:
    moment = time.strftime("%H:%M on %Y-%m-%d", time.localtime(until + 59))
    return f"No mail is affected. The service carries on by itself at {moment}. Run commands again then."
