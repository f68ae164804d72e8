"""The server's folders: their names here and on the wire, their roles, and their counts."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from imapclient.response_parser import parse_response

from gnusmail.core.mailbox import INBOX, Role
from gnusmail.mail.folder_names import decode_name, encode_name
from gnusmail.mail.imap.connection import Connection, quote
from gnusmail.mail.imap.errors import REFUSALS, CommandError, Replies
from gnusmail.mail.roles import assign_roles, role_by_attributes

INBOX_ON_WIRE = INBOX.encode()

_QUOTED = rb'"(?:[^"\\]|\\.)*"'
# Some servers leave a name with spaces unquoted. It then runs up to any extended data (RFC 5258).
_UNQUOTED = rb'.+?(?= +\((?:"|CHILDINFO|OLDNAME)| *$)'
_LIST_REPLY = re.compile(rb"\(([^)]*)\) +(%s|[^ ]+) +(%s|%s)" % (_QUOTED, _QUOTED, _UNQUOTED))
_STATUS_REPLY = re.compile(rb"(.+?) *\(([^()]*)\) *$")
_ENDS_A_COMMAND = re.compile(rb"[\r\n\0]")  # a name that holds one cannot be quoted (RFC 3501, section 4.3)
_FASTMAIL = re.compile(r"(^|\.)(fastmail\.\w+|messagingengine\.com)$")


class ImapStatus(NamedTuple):
    """A folder's counts, as STATUS gives them. Each is 0 where the server does not say."""

    uidvalidity: int
    uidnext: int
    messages: int
    unseen: int
    highestmodseq: int


class Namespaces(NamedTuple):
    """The server's namespaces (RFC 2342)."""

    own_prefix: bytes | None  # None if the server does not say
    foreign_prefixes: tuple[bytes, ...]

    @classmethod
    def ask(cls, connection: Connection) -> "Namespaces":
        if "NAMESPACE" in connection.capabilities:
            with suppress(CommandError):
                own, others, shared = parse_response(connection.command("NAMESPACE")["NAMESPACE"])
                foreign = tuple(space[0] for space in (*(others or ()), *(shared or ())))
                return cls(own[0][0] if own else b"", foreign)
        return cls(None, ())


class FolderListing:
    """The server's folders at one moment, with the name that each has on the wire."""

    def __init__(self, connection: Connection, namespaces: Namespaces) -> None:
        has_roles = {"SPECIAL-USE", "LIST-EXTENDED"} <= connection.capabilities
        replies = connection.command("LIST", '"" "*" RETURN (SPECIAL-USE)' if has_roles else '"" "*"')
        listed = {
            _folder_name(match[3]): (match[1].decode(errors="replace").split(), _delimiter(match[2]))
            for line in _lines(replies.get("LIST", []))
            if (match := _LIST_REPLY.match(line)) and not _ENDS_A_COMMAND.search(match[3])
        }
        self._delimiter = next((delimiter for _, delimiter in listed.values() if delimiter), b"/")
        self._prefix = (
            _inferred_prefix(listed, self._delimiter)
            if namespaces.own_prefix is None
            else namespaces.own_prefix
        )
        self.wire_names = {INBOX: INBOX_ON_WIRE}
        declared = {}
        for wire in sorted(listed, key=lambda wire: not wire.startswith(self._prefix)):  # the user's first
            attributes, delimiter = listed[wire]
            name = decode_name(wire.removeprefix(self._prefix).replace(delimiter or b"/", b"/"))
            if name and name not in self.wire_names:
                self.wire_names[name] = wire
                is_foreign = self._is_foreign(wire + delimiter, namespaces)
                if role := Role.SHARED if is_foreign else role_by_attributes(attributes):
                    declared[name] = role
        if _FASTMAIL.search(connection.host):
            declared.setdefault("Memos", Role.NOT_MAIL)
        self.folders = assign_roles(self.wire_names, declared)

    def wire_name_for(self, name: str) -> bytes | None:
        """What a new folder would be called on the server; None if it cannot have that name."""
        levels = [encode_name(level) for level in name.split("/")]
        if any(not level or self._delimiter in level for level in levels):
            return None
        return self._prefix + self._delimiter.join(levels)

    def _is_foreign(self, wire: bytes, namespaces: Namespaces) -> bool:
        """Whether it is shared. The longest prefix decides, as Cyrus shares all outside "INBOX."."""
        foreign = max(
            (len(prefix) for prefix in namespaces.foreign_prefixes if wire.startswith(prefix)), default=-1
        )
        return foreign > (len(self._prefix) if wire.startswith(self._prefix) else -1)


def ask_statuses(connection: Connection, folders: list[bytes]) -> dict[bytes, ImapStatus]:
    """Gives the status of each folder that is still there."""
    connection.unselect()
    items = "UIDVALIDITY UIDNEXT MESSAGES UNSEEN"
    if "CONDSTORE" in connection.capabilities:
        items += " HIGHESTMODSEQ"
    statuses = {}
    if "LIST-STATUS" in connection.capabilities and len(folders) > 2:  # RFC 5819
        with suppress(*REFUSALS):
            statuses = _statuses(connection.command("LIST", f'"" "*" RETURN (STATUS ({items}))'))
    rest = [(quote(folder), f"({items})") for folder in folders if folder not in statuses]
    return statuses | _statuses(connection.pipeline("STATUS", rest))


def _statuses(replies: Replies) -> dict[bytes, ImapStatus]:
    statuses = {}
    for line in _lines(replies.get("STATUS", [])):
        if match := _STATUS_REPLY.match(line):
            values = dict(re.findall(r"(\w+) (\d+)", match[2].decode(errors="replace").lower()))
            statuses[_folder_name(match[1])] = ImapStatus(
                *(int(values.get(item, 0)) for item in ImapStatus._fields)
            )
    return statuses


def _inferred_prefix(folders: Collection[bytes], delimiter: bytes) -> bytes:
    if len(folders) == 1 and delimiter != b".":  # the inbox alone, under which "INBOX.A" would not lie
        return b""
    return b"INBOX." if all(wire == INBOX_ON_WIRE or wire.startswith(b"INBOX.") for wire in folders) else b""


def _lines(replies: list[Any]) -> Iterator[bytes]:
    """Joins the replies that imaplib breaks at each literal, and quotes the literals."""
    start = b""
    for part in replies:
        if isinstance(part, tuple):
            start += part[0].rpartition(b"{")[0] + quote(part[1])
        else:
            yield start + part
            start = b""


def _unquote(text: bytes) -> bytes:
    return re.sub(rb"\\(.)", rb"\1", text[1:-1]) if text.startswith(b'"') else text


def _delimiter(text: bytes) -> bytes:
    return b"" if text.upper() == b"NIL" else _unquote(text)


def _folder_name(text: bytes) -> bytes:
    name = _unquote(text)
    return name.upper() if name.upper() == INBOX_ON_WIRE else name
