"""Reads the values of headers, keeping whatever a malformed one still says."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import parsedate_to_datetime
from functools import lru_cache

from gnusmail.mail.charsets import decode
from gnusmail.mail.mime import as_bytes

SUBJECT_LIMIT = 1000  # characters
# RFC 2047, section 2. Some senders leave a question mark in the text.
_ENCODED_WORD = r"=\?[^\s?]++\?[bBqQ]\?(?:[^?]*+\?){1,5}?="

_ENCODED_WORDS = re.compile(rf"({_ENCODED_WORD}(?:\s*+{_ENCODED_WORD})*+)".encode())
_ESCAPED_SPECIALS = {ord(special): f"={ord(special):02X}" for special in '()<>@,;:\\".[]'}
_UNPRINTABLE = re.compile(rb"[^ -~]")
_MESSAGE_ID = re.compile(r"<[^<>]+>")
_RFC_DATE = re.compile(
    r"(?:\w+,? *)?\d\d? \w{3} \d{2,4} \d\d?:\d\d(?::\d\d)?(?: [+-]\d{4}| (?![AP]M)[A-Z]{1,3}(?![\w+-])|$)"
)
_LONGEST_DATE = 100
_NO_DATE = datetime(1, 1, 1, tzinfo=UTC)


def decoded(header: str, charset: str = "", *, words: bool = True) -> str:
    """A header's text: other bytes than ASCII read in `charset`, and encoded `words` decoded."""
    if header.isascii() and "=?" not in header:
        return header
    pieces = _ENCODED_WORDS.split(as_bytes(header)) if words else [as_bytes(header)]
    return "".join(
        _decoded_words(piece) if index % 2 else decode(piece, charset) for index, piece in enumerate(pieces)
    )


def _decoded_words(run: bytes) -> str:
    """Neighbouring words are decoded together, since a character may be split between two."""
    escaped = _UNPRINTABLE.sub(lambda byte: b"=%02X" % byte[0][0], run.replace(b"\t", b" ")).decode()
    with suppress(HeaderParseError):
        return "".join(
            text if isinstance(text, str) else decode(text, (charset or "").partition("*")[0])
            for text, charset in decode_header(escaped)
        )
    return escaped


def with_escaped_words(header: str) -> str:
    """The same header with no punctuation of addresses in its encoded words, as RFC 2047 requires."""
    if "=?" not in header:
        return header
    return re.sub(_ENCODED_WORD, lambda word: word[0].translate(_ESCAPED_SPECIALS), header)


def subject(text: str) -> str:
    """A decoded subject as one line."""
    return " ".join(text[:SUBJECT_LIMIT].split())


def message_ids(header: str) -> list[str]:
    """The ids in a header, each within angle brackets, which some programs leave out."""
    return _MESSAGE_ID.findall(header) or [f"<{bare}>" for bare in header.split()[:1] if bare.strip("<>")]


@lru_cache(maxsize=1)  # `sent_date` may have read it just before the whole message is parsed
def date(header: str) -> datetime | None:
    """The moment that a Date header gives, if any. One without a time zone counts as UTC."""
    header = header[:_LONGEST_DATE].strip()
    if not header:
        return None
    try:
        moment = parsedate_to_datetime(header) if _RFC_DATE.match(header) else _loose_date(header)
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        moment.astimezone(UTC)  # raises at the ends of the calendar
    except (ValueError, ArithmeticError):
        return None
    return moment


def _loose_date(header: str) -> datetime:
    from dateutil import parser

    header = re.sub(r"(?:GMT|UTC)(?=[+-])", "", header)  # dateutil would take GMT+2 to lie west of Greenwich
    moment: datetime = parser.parse(header, default=_NO_DATE, tzinfos=_zone_offset)
    if moment.year == _NO_DATE.year:
        raise ValueError("the date has no year")
    return moment


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is None and name:
        named = parsedate_to_datetime(f"1 Jan 2000 00:00 {name}").utcoffset()
        return int(named.total_seconds()) if named else 0
    return offset or 0
