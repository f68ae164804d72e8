"""Tells gnusmail's own digests from other mail, on any machine and without any state.

A digest's Message-ID holds a checksum of its sender, subject and text, so borrowed headers make no digest.
Anyone can work out a checksum, but no sender can keep a mail server from adding its trace headers, and a
digest has none, because it is never sent.
"""

import re
import secrets
from hashlib import blake2b

from gnusmail.core.errors import GnusmailError
from gnusmail.mail.parsing import HEADER_END, parse

DOMAIN = "digest.gnusmail.invalid"

_MESSAGE_ID = re.compile(rf"<\w+\.(\w+)@{re.escape(DOMAIN)}>")
_TRACE_HEADERS = ("Received", "Return-Path", "Delivered-To")
_CHECKED_BYTES = 16_000  # of the body, well within the start that is fetched


def with_digest_id(raw: bytes) -> bytes:
    """The message with a new Message-ID, which marks it as a digest."""
    return f"Message-ID: <{secrets.token_hex(8)}.{_checksum(raw)}@{DOMAIN}>\r\n".encode() + raw


def claimed_digest_id(raw: bytes) -> str | None:
    """Its Message-ID, if that looks like a digest's. Cheap for other mail."""
    message_id = parse(raw).message_id if DOMAIN.encode() in raw else None
    return message_id if message_id and _MESSAGE_ID.fullmatch(message_id) else None


def is_digest(raw: bytes) -> bool:
    if not (message_id := claimed_digest_id(raw)):
        return False
    was_sent = any(map(parse(raw).message.header, _TRACE_HEADERS))
    return not was_sent and f".{_checksum(raw)}@" in message_id


def refuse_digest(raw: bytes) -> None:
    """Raises if the message that a command was given is a digest."""
    if is_digest(raw):
        raise GnusmailError(
            "That is gnusmail's own digest, which it neither suggests a folder for nor files.",
            "Move or delete it in your mail program.",
        )


def _checksum(raw: bytes) -> str:
    """A checksum of the sender, subject and text, without the white space that servers may change."""
    message = parse(raw).message
    body = b"".join(HEADER_END.split(raw, maxsplit=1)[-1].split())[:_CHECKED_BYTES]
    return blake2b(
        ascii((message.header("From"), message.subject)).encode() + body, digest_size=8
    ).hexdigest()
