"""Turns the bytes of any message, however broken, into what filters may see."""

import codecs
import logging
import re
from collections.abc import Iterable
from datetime import datetime
from hashlib import blake2b
from typing import NamedTuple

from gnusmail.core import Address, Message
from gnusmail.mail.addresses import addresses, sender
from gnusmail.mail.bodies import read_parts
from gnusmail.mail.headers import date, decoded, message_ids, subject
from gnusmail.mail.mime import header_part, mime_tree

READ_LIMIT = 64 * 1024  # bytes of a message that are read
ANCESTOR_LIMIT = 20

_FINGERPRINTED = 31_000  # leaves room in 32 KB for the headers that mail programs add

# What mail programs and synchronisers write into a message after its delivery.
_BOOKKEEPING = (
    "content-length", "lines", "status", "x-evolution", "x-gmail-labels", "x-imapbase", "x-keywords",
    "x-label", "x-mozilla-keys", "x-mozilla-status", "x-mozilla-status2", "x-status", "x-tuid", "x-uid",
)  # fmt: skip
_BOOKKEEPING_LINE = re.compile(rf"\n(?:{'|'.join(_BOOKKEEPING)}):.*(?:\n[ \t].*)*".encode(), re.IGNORECASE)
_HIDDEN_HEADERS = frozenset(
    (*_BOOKKEEPING, "x-folder", "x-origin", "x-filename", "message-id", "in-reply-to", "references")
)
_DATE_LINE = re.compile(rb"\ndate:(.*(?:\n[ \t].*)*)", re.IGNORECASE)
HEADER_END = re.compile(rb"\r?\n\r?\n")
_BEFORE_HEADERS = re.compile(rb"\s*(?:>?From [^:\s].*\n)?\s*")


class ParsedMessage(NamedTuple):
    """A parsed message."""

    message: Message
    message_id: str | None  # with its angle brackets; for people, never for filters


def parse(raw: bytes, size: int | None = None) -> ParsedMessage:
    """Reads a message, and never raises. If `raw` is only its start, `size` is that of the whole."""
    try:
        return parse_unguarded(raw, size)
    except Exception:  # a stranger's bytes must not hold up the mail behind them
        logging.getLogger(__name__).exception("A message could not be read, and counts as empty.")
        return ParsedMessage(Message(size=size or len(raw)), None)


def parse_unguarded(raw: bytes, size: int | None = None, *, headers_only: bool = False) -> ParsedMessage:
    """`parse` for callers that deal with an exception themselves, or that need no body or attachments."""
    start = raw[:READ_LIMIT]
    clean = _clean(start)
    root = header_part(_head(clean)) if headers_only else mime_tree(clean)
    fields = list(root.raw_items())
    charset = "" if clean.isascii() else root.first_charset()
    headers = {name: decoded(value, charset) for name, value in root.first_values.items()}
    header = headers.get

    def people(name: str) -> tuple[Address, ...]:
        return (
            addresses(", ".join(value for field, value in fields if field == name), charset)
            if name in headers
            else ()
        )

    own_id = next(iter(message_ids(header("message-id", ""))), None)
    ancestors = dict.fromkeys(message_ids(header("references", "")) + message_ids(header("in-reply-to", "")))
    body, attachments = ("", ()) if headers_only else read_parts(root)
    message = Message(
        subject=subject(header("subject", "")),
        body=body,
        sender=sender(root.get("from", ""), charset),
        to=people("to"),
        cc=people("cc"),
        bcc=people("bcc"),
        reply_to=people("reply-to"),
        date=date(header("date", "")),
        size=(size or len(raw)) * len(clean) // max(1, len(start)),  # the same whatever its line ends
        attachments=attachments,
        token=_token(own_id) if own_id else None,
        ancestors=tuple(map(_token, _root_and_nearest(list(ancestors)))),
        headers={name: value for name, value in headers.items() if name not in _HIDDEN_HEADERS},
        raw_headers=tuple(
            (name, value if value.isascii() else decoded(value, words=False))
            for name, value in fields
            if name not in _HIDDEN_HEADERS
        ),
    )
    return ParsedMessage(message, own_id)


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


def outlasts_fingerprint(raw: bytes) -> bool:
    """Whether a message that starts so may go on past what its fingerprint covers."""
    return len(raw) + raw.count(b"\n") >= _FINGERPRINTED


def whole_digest(pieces: Iterable[bytes], *, with_header: bool = True) -> bytes:
    """A digest of every byte of a message, but for the headers that mail programs add."""
    rest = iter(pieces)
    first = next(rest, b"")
    gap = HEADER_END.search(first)
    head, body = (first[: gap.start()], first[gap.start() :]) if gap else (b"", first)
    digest = blake2b(digest_size=32)
    if with_header:
        digest.update(_BOOKKEEPING_LINE.sub(b"", b"\n" + head.replace(b"\r\n", b"\n")))
    digest.update(body)
    for piece in rest:
        digest.update(piece)
    return digest.digest()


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


def _root_and_nearest(ancestors: list[str]) -> list[str]:
    return ancestors[:1] + ancestors[1:][1 - ANCESTOR_LIMIT :]


def _token(message_id: str) -> str:
    return blake2b(message_id.strip("<>").encode(), digest_size=8).hexdigest()
