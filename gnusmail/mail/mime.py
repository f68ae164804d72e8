"""Splits a message into its MIME parts with Python's `email`, within limits."""

import binascii
import re
from contextlib import suppress
from email.feedparser import BytesFeedParser
from email.message import Message as EmailPart
from email.policy import Compat32
from typing import Any

from gnusmail.mail.charsets import decode

PART_LIMIT = 200
DEPTH_LIMIT = 16  # the parser compares each line with the boundary of every part around it

_PARAMETERS_LIMIT = 2000  # characters; the time to split parameters grows with its square
_FOLD = re.compile(r"\n[ \t]*")
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.ASCII)
_FIELD = re.compile(rb"([!-9;-~]++)[ \t]*+(:.*+(?:\n[ \t].*+)*+)|.++(?:\n[ \t].*+)*+")
_STRAY_LINE = re.compile(rb"\n(?![!-9;-~]++:|[ \t])")
_FOOTER = re.compile(rb"\n(?:[-_]{2}|\S++[ \t]++\S)")
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/=]+")


class _LimitError(Exception):
    """Stops the parser. The parts that it has read stay in the tree."""


class _Unfolding(Compat32):
    """Keeps each header as one line of text under a lower-case name, with other bytes as surrogates."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, _, value = "".join(sourcelines).partition(":")
        name, value = name.lower(), value.strip()
        if len(sourcelines) > 1:
            value = _FOLD.sub(" ", value)
        return name, value[:_PARAMETERS_LIMIT] if name.startswith("content-") else value

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


_POLICY = _Unfolding()


class MimePart(EmailPart):
    """A MIME part whose type, parameters and content can be read however malformed they are."""

    depth = 0
    _payload: Any

    def attach(self, payload: Any) -> None:
        if self.depth == DEPTH_LIMIT:
            raise _LimitError
        payload.depth = self.depth + 1
        super().attach(payload)

    def get_content_type(self) -> str:
        declared = _MEDIA_TYPE.match(self.get("content-type", ""))
        return declared[0].lower() if declared else self.get_default_type()

    def get_param(
        self, param: str, failobj: Any = None, header: str = "content-type", unquote: bool = True
    ) -> Any:
        try:
            value = super().get_param(param, failobj, header, unquote)
            if isinstance(value, tuple):  # RFC 2231
                return decode(value[2].encode("latin-1", "surrogateescape"), value[0] or "")
        except (TypeError, ValueError):  # its pieces are numbered wrongly
            return failobj
        return value

    def children(self) -> list["MimePart"]:
        """The parts of a multipart, or the message that this part encloses."""
        payload: Any = self.get_payload() if self.is_multipart() else []
        return list(payload)

    def first_charset(self) -> str:
        """The first charset declared in or under this part."""
        return next(filter(None, (part.get_param("charset", "") for part in self.walk())), "")

    def is_base64(self) -> bool:
        return self.get("content-transfer-encoding", "").lower() == "base64"

    def content(self) -> bytes:
        """The bytes of a part without children, with the transfer encoding undone."""
        if self.is_base64():
            return _from_base64(as_bytes(self._payload or ""))
        content = self.get_payload(decode=True) if self._payload else b""
        return content if isinstance(content, bytes) else b""


def mime_tree(raw: bytes) -> MimePart:
    """The root part of a message with LF line ends. Parts past a limit are left out."""
    parts: list[MimePart] = []

    def new_part(policy: Compat32) -> MimePart:
        if len(parts) > PART_LIMIT:
            raise _LimitError
        parts.append(MimePart(policy))
        return parts[-1]

    parser = BytesFeedParser(new_part, policy=_POLICY)  # type: ignore[arg-type]
    parts.clear()  # the parser makes one to try the factory
    with suppress(_LimitError):
        parser.feed(_without_stray_lines(raw))
        parser.close()
    return parts[0]


def as_bytes(text: str) -> bytes:
    """The bytes that the parser read as this text."""
    return text.encode("utf-8", "surrogateescape")


def _without_stray_lines(raw: bytes) -> bytes:
    """Drops lines that lie among the headers and are none: the parser would take the rest for the body."""
    head, gap, body = raw.partition(b"\n\n")
    if not _STRAY_LINE.search(b"\n" + head):
        return raw
    fields = [field for field in _FIELD.finditer(head) if field[1]]
    if not fields:
        return raw
    return b"\n".join(field[1] + field[2] for field in fields) + head[fields[-1].end() :] + gap + body


def _from_base64(encoded: bytes) -> bytes:
    """Decodes also what is cut short, padded line by line, or followed by a list's footer."""
    runs = _NOT_BASE64.sub(b"", _FOOTER.split(encoded, maxsplit=1)[0]).split(b"=")
    return b"".join(binascii.a2b_base64(run[: len(run) - (len(run) % 4 == 1)] + b"==") for run in runs)
