"""Turns the bytes of any message, however broken, into what filters may see."""

import codecs
import re
from datetime import datetime
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from fast_mail_parser import ParseError, PyLazyMimePart, parse_email_tree

from gnusmail.core import Message
from gnusmail.mail.bodies import read_parts
from gnusmail.mail.headers import addresses, date, first_values, message_ids, subject

READ_LIMIT = 64 * 1024  # bytes of a message that are read
ANCESTOR_LIMIT = 20
CONTAINER_LIMIT = 32  # multiparts and enclosed messages

_FINGERPRINTED = 31_000  # leaves room in 32 KB for the headers that mail programs add
_LONGEST_LINE = 1000  # RFC 5322, section 2.1.1

# What mail programs and synchronisers write into a message after its delivery.
_BOOKKEEPING = (
    "content-length", "lines", "status", "x-evolution", "x-gmail-labels", "x-imapbase", "x-keywords",
    "x-label", "x-mozilla-keys", "x-mozilla-status", "x-mozilla-status2", "x-status", "x-tuid", "x-uid",
)  # fmt: skip
_BOOKKEEPING_LINE = re.compile(rf"\n(?:{'|'.join(_BOOKKEEPING)}):.*(?:\n[ \t].*)*".encode(), re.IGNORECASE)
_HIDDEN_HEADERS = frozenset(
    (*_BOOKKEEPING, "x-folder", "x-origin", "x-filename", "message-id", "in-reply-to", "references")
)
_CONTAINER = re.compile(rb"/(?:(?<=multipart/)|(?<=message/)(?:rfc822|global))", re.IGNORECASE)
_DATE_LINE = re.compile(rb"\ndate:(.*(?:\n[ \t].*)*)", re.IGNORECASE)
_BEFORE_HEADERS = re.compile(rb"\s*(?:>?From [^:\s].*\n)?\s*")


class Mail(NamedTuple):
    message: Message
    message_id: str | None  # with its angle brackets; for people, never for filters


def parse(raw: bytes, size: int | None = None) -> Mail:
    """Never raises. `raw` may be only the start of a message, whose whole `size` is then given."""
    start = raw[:READ_LIMIT]
    size = size or len(raw)
    clean = _clean(start)
    root = _mime_tree(_whole_lines(clean) if size > len(start) else clean)
    headers = first_values(root)
    header = headers.get
    own_id = next(iter(message_ids(header("message-id", ""))), None)
    ancestors = dict.fromkeys(message_ids(header("references", "")) + message_ids(header("in-reply-to", "")))
    body, attachments = read_parts(root)
    message = Message(
        subject=subject(header("subject", "")),
        body=body,
        sender=next(iter(addresses(header("from", ""))), None),
        to=addresses(header("to", "")),
        cc=addresses(header("cc", "")),
        bcc=addresses(header("bcc", "")),
        reply_to=addresses(header("reply-to", "")),
        date=date(header("date", "")),
        size=size * len(clean) // max(1, len(start)),  # the same whatever its line ends
        attachments=attachments,
        token=_token(own_id) if own_id else None,
        ancestors=tuple(map(_token, _root_and_nearest(list(ancestors)))),
        headers={name: value for name, value in headers.items() if name not in _HIDDEN_HEADERS},
        raw_headers=tuple(
            (name.lower(), value)
            for name, values in root.headers.items()
            for value in values
            if name.lower() not in _HIDDEN_HEADERS
        ),
    )
    return Mail(message, own_id)


def sent_date(raw: bytes) -> datetime | None:
    """The message's date, at a tenth of the cost of parsing it."""
    line = _DATE_LINE.search(b"\n" + _head(_clean(raw[:READ_LIMIT])))
    return date(" ".join(line[1].decode(errors="replace").split())) if line else None


def fingerprint(raw: bytes) -> bytes:
    """Sixteen bytes that identify a message through moves and re-syncs. Its first 32 KB are enough."""
    head, gap, body = _clean(raw[:READ_LIMIT]).partition(b"\n\n")
    lasting = _BOOKKEEPING_LINE.sub(b"", b"\n" + head) + gap + body
    # Measured with CRLF, so that the cut falls within the first 32 KB of either spelling.
    return blake2b(lasting.replace(b"\n", b"\r\n")[:_FINGERPRINTED].rstrip(), digest_size=16).digest()


def _clean(raw: bytes) -> bytes:
    """Undoes what saving does to a message: a byte-order mark, other line ends, mbox's first line."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raw = raw.decode("utf-16", "replace").encode()
    raw = raw.removeprefix(codecs.BOM_UTF8)
    if b"\r" in raw:
        raw = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    preamble = _BEFORE_HEADERS.match(raw)
    return raw[preamble.end() :] if preamble else raw


def _head(raw: bytes) -> bytes:
    return raw.partition(b"\n\n")[0]


def _whole_lines(cut: bytes) -> bytes:
    """Base64 that stops in the middle of a line does not decode."""
    return cut[: cut.rfind(b"\n", -_LONGEST_LINE) + 1] or cut


def _mime_tree(raw: bytes) -> PyLazyMimePart:
    # The parser recurses in native code, where deep nesting can overflow a thread's stack.
    if too_many := next(islice(_CONTAINER.finditer(raw), CONTAINER_LIMIT, None), None):
        raw = raw[: too_many.start()]
    for attempt in (raw, _head(raw)):  # broken parts still leave the headers to go by
        try:
            return parse_email_tree(attempt, mode="lazy")
        except ParseError:
            continue
    return parse_email_tree(b"", mode="lazy")


def _root_and_nearest(ancestors: list[str]) -> list[str]:
    return ancestors[:1] + ancestors[1:][1 - ANCESTOR_LIMIT :]


def _token(message_id: str) -> str:
    return blake2b(message_id.strip("<>").encode(), digest_size=8).hexdigest()
