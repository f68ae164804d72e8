"""Reads the dates of `before:` and `after:` as people write them."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta

from gnusmail.core.errors import UsageError

_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH = "|".join((*_MONTHS, "sept", *(name[:3] for name in _MONTHS)))
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_GAP = r"[\s,./-]*"
_NAMED = rf"(?:({_DAY}){_GAP}(?:of\s+)?)?({_MONTH})(?![a-z])\.?(?:{_GAP}({_DAY})\b)?(?:{_GAP}(\d{{4}}))?"
_AGO = r"(\d{1,4})[\s-]*(d|w|m|y|days?|weeks?|months?|years?)(?:[\s-]+ago)?"
_LAST = rf"(last|this)[\s-]+(week|month|year|{'|'.join(_WEEKDAYS)})"

SPACED_DATE = rf"(?:{_NAMED}|{_AGO}|{_LAST})(?!\S)"  # a pattern for the dates that may have spaces in them


def first_day(typed: str, today: date) -> date:
    """The day that is named, or the first of the week, month or year. With no year, the latest so far."""
    with suppress(ValueError, OverflowError):
        text = typed.strip().lower().rstrip(",")
        if day := _relative(text, today) or _named(text, today) or _numeric(text):
            return day
    raise UsageError(
        f'"{typed}" is not a date that search can read.',
        "Write it like 2026-03-04, 4 March 2026, 2026-03, yesterday or 7d.",
    )


def _relative(text: str, today: date) -> date | None:
    if text in ("today", "yesterday"):
        return today - timedelta(text == "yesterday")
    if ago := re.fullmatch(_AGO, text):
        return _earlier(today, int(ago[1]), ago[2][0])
    last = re.fullmatch(_LAST, text)
    unit, is_last = (last[2], last[1] == "last") if last else (text, False)
    if unit in _WEEKDAYS:
        return today - timedelta((today.weekday() - _WEEKDAYS.index(unit)) % 7 or 7 * is_last)
    if not last:
        return None
    starts = {
        "week": today - timedelta(today.weekday()),
        "month": today.replace(day=1),
        "year": date(today.year, 1, 1),
    }
    return _earlier(starts[unit], is_last, unit[0])


def _earlier(day: date, count: int, unit: str) -> date:
    if unit in "dw":
        return day - timedelta(count * (7 if unit == "w" else 1))
    year, month = divmod(12 * day.year + day.month - 1 - count * (12 if unit == "y" else 1), 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _named(text: str, today: date) -> date | None:
    if not (found := re.fullmatch(_NAMED, text)) or (found[1] and found[3]):
        return None
    month = [name[:3] for name in _MONTHS].index(found[2][:3]) + 1
    day = int(re.sub(r"\D", "", found[1] or found[3] or "1"))
    return date(int(found[4] or today.year - ((month, day) > (today.month, today.day))), month, day)


def _numeric(text: str) -> date | None:
    if re.fullmatch(r"\d{8}", text):
        return date.fromisoformat(text)
    if found := re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", text):
        return date(*(int(part or 1) for part in found.groups()))
    if found := re.fullmatch(r"(\d\d?)[-/.](\d{4})", text):
        return date(int(found[2]), int(found[1]), 1)
    if found := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text):
        low, high, year = *sorted(map(int, found.groups()[:2])), int(found[3])
        if low != high <= len(_MONTHS):
            one, other = date(year, low, high), date(year, high, low)
            raise UsageError(
                f'"{text}" is ambiguous: it could be {high} {one:%B} or {low} {other:%B} {year}.',
                f"Write {one} or {other}.",
            )
        return date(year, low, high)
    if re.fullmatch(r"\d\d?[-/.]\d\d?(?:[-/.]\d\d)?", text):
        raise UsageError(
            f'"{text}" is ambiguous, because it has no year of four digits.', "Write it like 2026-03-04."
        )
    return None
