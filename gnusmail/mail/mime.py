"""Splits a message into its MIME parts with Python's `email`, within limits."""

import binascii
import re
from collections.abc import Iterable
from contextlib import suppress
from email.feedparser import BytesFeedParser
from email.message import Message as EmailPart
from email.policy import Compat32
from functools import lru_cache
from itertools import starmap
from typing import Any

from gnusmail.mail.charsets import decode

PART_LIMIT = 200
DEPTH_LIMIT = 16  # the parser compares each line with the boundary of every part around it

_PARAMETERS_LIMIT = 2000  # characters; the time to split parameters grows with its square
_FOLDED_LINE = re.compile(rb"\n[ \t]+")
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.ASCII)
_TRANSFER_ENCODING = re.compile(r"[\w-]+")
_FIELD = re.compile(rb"([!-9;-~]++)[ \t]*+(:.*+(?:\n[ \t].*+)*+)|.++(?:\n[ \t].*+)*+")
_HEADER_LINE = re.compile(r"^([!-9;-~]++)[ \t]*+:(.*)", re.MULTILINE)
_HAS_PARTS = re.compile(rb"\ncontent-type:\s*+(?:multipart|message)/", re.IGNORECASE)
_STRAY_LINE = re.compile(rb"\n(?![!-9;-~]++:|[ \t])")
# What follows the padding or the rule above a list's footer, and whatever else is no base64 digit.
_NOT_BASE64 = re.compile(rb"=.*|\n[-_]{2}.*|[^A-Za-z0-9+/]", re.DOTALL)


class _LimitError(Exception):
    """Stops the parser. The parts that it has read stay in the tree."""


class _Unfolding(Compat32):
    """Keeps each header as one line of text under a lower-case name, with other bytes as surrogates."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, _, value = "".join(sourcelines).partition(":")
        return _header(name, " ".join(line.lstrip() for line in value.split("\n")))

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


_POLICY = _Unfolding()


class MimePart(EmailPart):
    """A MIME part whose type, parameters and content can be read however malformed they are."""

    depth = 0
    _payload: Any

    def __init__(self, policy: Compat32, headers: Iterable[tuple[str, str]] = ()) -> None:
        super().__init__(policy)
        self._headers = list(headers)
        # By header name, since `email` would search the list each time.
        self.first_values = dict(self._headers) | dict(reversed(self._headers))

    def set_raw(self, name: str, value: str) -> None:
        super().set_raw(name, value)
        self.first_values.setdefault(name, value)

    def get(self, name: str, failobj: Any = None) -> Any:
        return self.first_values.get(name.lower(), failobj)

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
        return _parameters(self.get(header, "")).get(param, failobj)

    def children(self) -> list["MimePart"]:
        """The parts of a multipart, or the message that this part encloses."""
        payload: Any = self.get_payload() if self.is_multipart() else []
        return list(payload)

    def first_charset(self) -> str:
        """The first charset declared in or under this part."""
        return next(filter(None, (part.get_param("charset", "") for part in self.walk())), "")

    def is_base64(self) -> bool:
        return self.first_values.get("content-transfer-encoding") == "base64"

    def content(self) -> bytes:
        """The bytes of a part without children, with the transfer encoding undone."""
        if self.is_base64():  # `email` would leave it all encoded if it is cut one digit into a byte
            digits = _NOT_BASE64.sub(b"", as_bytes(self._payload or ""))
            return binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + b"==")
        content = self.get_payload(decode=True) if self._payload else b""
        return content if isinstance(content, bytes) else b""


def mime_tree(raw: bytes) -> MimePart:
    """The root part of a message with LF line ends. Parts past a limit are left out."""
    head, gap, body = raw.partition(b"\n\n")
    if _STRAY_LINE.search(b"\n" + head):
        head = _without_stray_lines(head)
    elif not _HAS_PARTS.search(b"\n" + head):  # the parser would pay for each line of the body
        root = header_part(head)
        root.set_payload(body.decode("ascii", "surrogateescape"))
        return root
    parts: list[MimePart] = []

    def new_part(policy: Compat32) -> MimePart:
        if len(parts) > PART_LIMIT:
            raise _LimitError
        parts.append(MimePart(policy))
        return parts[-1]

    parser = BytesFeedParser(new_part, policy=_POLICY)  # type: ignore[arg-type]
    parts.clear()  # the parser makes one to try the factory
    with suppress(_LimitError):
        parser.feed(_FOLDED_LINE.sub(b" ", head) + gap + body)
        parser.close()
    return parts[0]


def header_part(head: bytes) -> MimePart:
    """A part with these headers and no content, in a third of the time that the parser would take."""
    lines = _FOLDED_LINE.sub(b" ", head).decode("ascii", "surrogateescape")
    return MimePart(_POLICY, starmap(_header, _HEADER_LINE.findall(lines)))


def as_bytes(text: str) -> bytes:
    """The bytes that the parser read as this text."""
    return text.encode("utf-8", "surrogateescape")


def _header(name: str, value: str) -> tuple[str, str]:
    name, value = name.lower(), value.strip()
    if not name.startswith("content-"):
        return name, value
    if name == "content-transfer-encoding" and (encoding := _TRANSFER_ENCODING.search(value)):
        return name, encoding[0].lower()
    return name, value[:_PARAMETERS_LIMIT]


def _without_stray_lines(head: bytes) -> bytes:
    """Drops lines that lie among the headers and are none: the parser would take the rest for the body."""
    fields = [field for field in _FIELD.finditer(head) if field[1]]
    return b"\n".join(field[1] + field[2] for field in fields) + head[fields[-1].end() :] if fields else head


@lru_cache(maxsize=64)
def _parameters(header: str) -> dict[str, str]:
    """The parameters of a header such as Content-Type, by lower-case name."""
    part = EmailPart(_POLICY)
    part.set_raw("content-type", header)
    try:
        return {
            # RFC 2231 gives a charset, a language and the text.
            name.lower(): decode(value[2].encode("latin-1", "surrogateescape"), value[0] or "")
            if isinstance(value, tuple)
            else value
            for name, value in reversed(part.get_params([]))
        }
    except (TypeError, ValueError):  # the pieces of one are numbered wrongly
        return {}
