"""Lengths of time, and conversions of mail's dates, which Windows refuses before 1970 and after 3000."""

from datetime import UTC, datetime, timedelta

HOUR = 3600  # seconds
DAY = 24 * HOUR
EARLIEST = 10 * 365 * DAY  # dates before 1980 come from unset clocks

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def utc_time(timestamp: float) -> datetime:
    return _EPOCH + timedelta(seconds=timestamp)


def local_time(timestamp: float) -> datetime:
    """The time on the user's clock, or in UTC if the system cannot say."""
    moment = utc_time(timestamp)
    try:
        return moment.astimezone()
    except (OSError, OverflowError, ValueError):
        return moment
