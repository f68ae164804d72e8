"""A message as filters see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple


class Address(NamedTuple):
    """A sender or receiver."""

    name: str
    address: str  # in lower case


class Attachment(NamedTuple):
    """A part of a message that is not shown as its text."""

    name: str
    media_type: str


@dataclass(frozen=True, slots=True)
class Message:
    """A message as filters see it: decoded text, without anything that would give the folder away.

    Message-ID, In-Reply-To and References appear only as opaque tokens, and headers
    such as X-Folder not at all.
    """

    subject: str = ""
    body: str = ""
    sender: Address | None = None
    to: tuple[Address, ...] = ()
    cc: tuple[Address, ...] = ()
    bcc: tuple[Address, ...] = ()
    reply_to: tuple[Address, ...] = ()
    date: datetime | None = None  # with a time zone
    size: int = 0
    attachments: tuple[Attachment, ...] = ()
    token: str | None = None  # stands for its Message-ID
    ancestors: tuple[str, ...] = ()  # the tokens of what it replies to, oldest first
    headers: Mapping[str, str] = field(default_factory=dict)  # the first of each; names in lower case
    raw_headers: tuple[tuple[str, str], ...] = ()  # all, topmost first; unfolded, but not decoded

    def header(self, name: str, default: str = "") -> str:
        """The first header of that name, in any letter case."""
        return self.headers.get(name.lower(), default)

    def header_values(self, name: str) -> list[str]:
        """Every header of that name, topmost first, with its encoded words left as they are."""
        name = name.lower()
        return [value for found, value in self.raw_headers if found == name]
