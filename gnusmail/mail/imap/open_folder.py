"""The selected folder, and the commands on its messages. Every message is named by its UID."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any

from imapclient.datetime_util import parse_to_datetime
from imapclient.exceptions import ProtocolError
from imapclient.response_parser import parse_response

from gnusmail.core.mailbox import JUNK_KEYWORDS, Flag
from gnusmail.mail.imap.connection import GMAIL, Access, Connection, quote
from gnusmail.mail.imap.errors import REFUSALS, CommandBusyError, CommandError, Replies

BATCH = 200  # messages named in one command
WINDOW = 5000  # messages named in one reply line

_FLAGS = {rb"\seen": Flag.SEEN, rb"\answered": Flag.ANSWERED, rb"\flagged": Flag.FLAGGED}
_FLAGS |= {keyword.lower().encode(): Flag.JUNK for keyword in JUNK_KEYWORDS}
_PREFETCHED = {b"FLAGS", b"RFC822.SIZE", b"INTERNALDATE"}
_FLAG_LIST = re.compile(rb"(?i)\bFLAGS \(([^)]*)\)")

FetchItems = dict[bytes, Any]  # what FETCH says of one message


class OpenFolder:
    """The folder that is selected on a connection."""

    def __init__(self, connection: Connection, wire_name: bytes, access: Access) -> None:
        replies = connection.select(quote(wire_name), access)
        self.connection = connection
        self.refusal: CommandError | CommandBusyError | None = None  # the last that `fetch_available` met
        self._wire_name = wire_name
        self.validity = int(replies.get("UIDVALIDITY", [0])[-1])
        self.count = int(replies.get("EXISTS", [0])[-1])
        self.can_delete = rb"\deleted" in replies.get("PERMANENTFLAGS", [rb"\deleted"])[-1].lower()
        in_use = replies.get("FLAGS", [b""])[-1].lower().strip(b"()").split()
        self.junk_keywords = [keyword for keyword in JUNK_KEYWORDS if keyword.lower().encode() in in_use]
        self.server_id_item = " X-GM-MSGID" if GMAIL in connection.capabilities else ""
        self._prefetched: dict[int, FetchItems] = {}  # every message, or none

    def key(self, uid: int) -> str:
        return f"{self.validity}:{uid}"

    def uids(self, keys: Iterable[str]) -> list[int]:
        """The UIDs of these keys, without those of another UIDVALIDITY, which may now be other messages'."""
        prefix = f"{self.validity}:"
        return [int(key.removeprefix(prefix)) for key in keys if key.startswith(prefix)]

    @cached_property
    def windows(self) -> list[str]:
        """Ranges that cover the folder, however its UIDs are spread and whatever is expunged meanwhile."""
        size = self._within_limit(WINDOW)
        edges: list[int] = []
        for positions in self.batches(range(size, self.count, size)):
            edges += parse_fetch(self.connection.command("FETCH", uid_set(positions), "(UID)"))
        edges = [0, *sorted(edges)]
        closed = [f"{low + 1}:{high}" for low, high in pairwise(edges)]
        return [*closed, f"{edges[-1] + 1}:*"] if self.count else []

    def prefetch_if_small(self) -> None:
        """Fetches a small folder's flags, sizes and times in one command, which spares several others."""
        if 0 < self.count <= self._within_limit(BATCH):
            with suppress(*REFUSALS):
                found = self.fetch("1:*", f"FLAGS RFC822.SIZE INTERNALDATE{self.server_id_item}")
                if len(found) == self.count and all(items.keys() >= _PREFETCHED for items in found.values()):
                    self._prefetched = found

    def fetch_flags(self, modifier: str = "") -> dict[int, FetchItems]:
        """The flags and server id of every message that the modifier of FETCH lets through."""
        if self._prefetched:
            return self._prefetched
        wanted = f"FLAGS{self.server_id_item}"
        return {
            uid: items
            for window in self.windows
            for uid, items in self.fetch(window, wanted, modifier).items()
        }

    def sizes_and_times(self, uids: Sequence[int]) -> dict[int, FetchItems]:
        if self._prefetched:
            return {uid: self._prefetched[uid] for uid in uids if uid in self._prefetched}
        return self.fetch_available(uids, "RFC822.SIZE INTERNALDATE")

    def list_messages(self) -> tuple[list[int], int]:
        """The UIDs of the undeleted messages, and how many of those that the server counts it left out.

        Some servers answer a ranged or extended SEARCH with nothing. FETCH then takes its place.
        """
        uids = self.search("UNDELETED")
        if len(uids) >= self.count or len({*uids, *self.search("DELETED")}) >= self.count:
            return uids, 0
        fetched = _matching("UNDELETED", self._all_flags)
        if not set(fetched) <= set(uids):
            self.connection.can_search = False
        count_now = OpenFolder(self.connection, self._wire_name, Access.READ).count  # after any expunges
        return sorted({*uids, *fetched}), max(0, min(self.count, count_now) - len({*uids, *self._all_flags}))

    def search(self, criterion: str, among: Sequence[int] | None = None) -> list[int]:
        """The UIDs that match a criterion such as UNSEEN or KEYWORD $Junk.

        The flags are fetched instead if SEARCH fails, or finds nothing `among` the given UIDs.
        """
        if self._prefetched and among is None:
            return _matching(criterion, self._prefetched)
        if self.connection.can_search:
            with suppress(*REFUSALS):
                if (found := self._search_on_server(criterion, among)) or among is None:
                    return found
        return _matching(
            criterion, self._all_flags if among is None else self.fetch_available(among, "FLAGS")
        )

    @cached_property
    def _all_flags(self) -> dict[int, FetchItems]:
        return self.fetch_flags()

    def _search_on_server(self, criterion: str, among: Sequence[int] | None) -> list[int]:
        is_compact = "ESEARCH" in self.connection.capabilities  # RFC 4731
        found: set[int] = set()
        for uids in self.windows if among is None else map(uid_set, self.batches(among)):
            replies = self.connection.command(
                "UID", f"SEARCH {'RETURN (ALL) ' * is_compact}UID {uids} {criterion}"
            )
            for line in replies.get("SEARCH", []):
                found.update(map(int, line.partition(b"(")[0].split()))
            for line in replies.get("ESEARCH", []):
                for ranges in re.findall(rb"\bALL ([\d:,]+)", line):
                    found.update(parse_uid_set(ranges))
        return sorted(found if among is None else found.intersection(among))

    def fetch(self, uids: str, items: str, modifier: str = "") -> dict[int, FetchItems]:
        return parse_fetch(self.connection.command("UID", f"FETCH {uids} (UID {items}){modifier}"))

    def fetch_available(self, uids: Sequence[int], items: str) -> dict[int, FetchItems]:
        """Fetches what the server will give. It may say NO for one message, and answer for the others."""
        fetched: dict[int, FetchItems] = {}
        for batch in self.batches(uids):
            try:
                fetched |= self.fetch(uid_set(batch), items)
            except REFUSALS as error:
                self.refusal = error
                fetched |= parse_fetch(error.replies)
        return {uid: fetched[uid] for uid in uids if uid in fetched}

    def batches(self, uids: Sequence[int]) -> Iterator[Sequence[int]]:
        size = self._within_limit(BATCH)
        return (uids[start : start + size] for start in range(0, len(uids), size))

    def _within_limit(self, messages: int) -> int:
        limit = re.search(r"MESSAGELIMIT=([1-9]\d*)", " ".join(self.connection.capabilities))  # RFC 9738
        return min(messages, int(limit[1])) if limit else messages


def parse_fetch(replies: Replies) -> dict[int, FetchItems]:
    """Each message's items, by UID. A server may split them over replies, and slip in other updates."""
    messages: dict[int, FetchItems] = {}
    for reply in _fetch_replies(replies):
        with suppress(ValueError, TypeError, AttributeError, ProtocolError):  # it spoils only its own message
            _, pairs = parse_response(reply)
            items = {name.upper(): value for name, value in zip(pairs[::2], pairs[1::2], strict=False)}
            if isinstance(items.get(b"UID"), int):
                messages.setdefault(items[b"UID"], {}).update(items)
    return messages


def _fetch_replies(replies: Replies) -> Iterator[list[Any]]:
    """Each reply's parts, which imaplib splits at literals."""
    parts: list[Any] = []
    for part in replies.get("FETCH", []):
        if isinstance(part, tuple):
            parts.append((_without_odd_keywords(part[0]), part[1]))
        else:
            yield [*parts, _without_odd_keywords(part)]
            parts = []


def _without_odd_keywords(text: bytes) -> bytes:
    """Drops the keywords on which imapclient's parser fails, such as one with an unclosed "[" (RFC 9051)."""
    return _FLAG_LIST.sub(
        lambda found: b"FLAGS (%s)" % b" ".join(re.findall(rb"(?<!\S)[\\$]?\w+(?!\S)", found[1])), text
    )


def _matching(criterion: str, messages: dict[int, FetchItems]) -> list[int]:
    name, _, keyword = criterion.removeprefix("UN").lower().encode().partition(b" ")
    flag, wanted = keyword or b"\\" + name, not criterion.startswith("UN")
    return sorted(uid for uid, items in messages.items() if (flag in flag_names(items)) == wanted)


def flag_names(items: FetchItems) -> set[bytes]:
    return {name.lower() for name in items.get(b"FLAGS") or () if isinstance(name, bytes)}


def flags_of(items: FetchItems) -> Flag | None:
    """The message's flags, or None if it is flagged as deleted."""
    names = flag_names(items)
    return None if rb"\deleted" in names else Flag(sum({_FLAGS[name] for name in names & _FLAGS.keys()}))


def received_time(items: FetchItems) -> float:
    try:
        return float(parse_to_datetime(items.get(b"INTERNALDATE") or b"", normalise=False).timestamp())
    except (ValueError, OverflowError, TypeError):
        return 0.0


def server_id_of(items: FetchItems) -> str | None:
    return str(items[b"X-GM-MSGID"]) if b"X-GM-MSGID" in items else None


def uid_set(uids: Iterable[int]) -> str:
    """The UIDs as IMAP writes them, such as "1:3,7"."""
    runs = (
        [uid for _, uid in run] for _, run in groupby(enumerate(sorted(uids)), lambda pair: pair[1] - pair[0])
    )
    return ",".join(f"{run[0]}:{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def parse_uid_set(ranges: bytes) -> Iterator[int]:
    for part in ranges.split(b","):
        ends = [int(end) for end in part.split(b":")]
        yield from range(min(ends), max(ends) + 1)
