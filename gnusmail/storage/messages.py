"""What is remembered of each message: a few headers, and how it stands in the inbox."""

import base64
import hashlib
import json
from typing import NamedTuple, TypedDict, Unpack

from gnusmail.core.hold import SCREENING_HOLDS, Hold
from gnusmail.core.message_state import MessageState
from gnusmail.storage.database import Table

_ID_LENGTH = 6
_FROM_THE_TEXT = (
    "message_id", "sender_name", "sender_address", "mailing_list", "receivers", "subject", "date", "time",
)  # fmt: skip
_UNPREDICTED = "AND NOT EXISTS (SELECT 1 FROM predictions WHERE message = number)"


class MessageRow(NamedTuple):
    """What a new message is stored with."""

    fingerprint: bytes
    server_id: str | None
    message_id: str | None
    sender_name: str
    sender_address: str
    mailing_list: str
    receivers: str
    subject: str
    date: str
    time: float
    received: float
    inboxed: bool
    direct: bool
    arrived: float | None


class KnownMessage(NamedTuple):
    """A row of `messages`."""

    number: int
    id: str
    fingerprint: bytes
    message_id: str | None
    sender_name: str
    sender_address: str
    mailing_list: str
    subject: str
    date: str
    time: float
    received: float
    inboxed: bool
    direct: bool
    arrived: float | None
    state: MessageState
    decided_at: float | None  # when it came into that state, unless that was before the first sync
    waiting: bool
    read_since: float | None
    hold: str | None  # a value of `Hold`
    receivers: str  # one address a line
    time_sensitive: bool  # a sign-in code, a password reset or a security alert


class _MessageChanges(TypedDict, total=False):
    inboxed: bool
    arrived: float | None
    state: MessageState
    decided_at: float | None
    waiting: bool
    read_since: float | None
    lessons_stale: bool
    hold: Hold | None
    not_junk: bool
    time_sensitive: bool


_SELECT = f"SELECT {', '.join(KnownMessage._fields)} FROM messages"
_STATE = KnownMessage._fields.index("state")


def long_id(account: str, fingerprint: bytes) -> str:
    """A message's id in full. Only its start is used, unless another message has that."""
    digest = hashlib.blake2b(account.encode() + fingerprint, digest_size=10).digest()
    return base64.b32encode(digest).decode().lower()


class Messages(Table):
    """The `messages` table."""

    def add(self, account: str, row: MessageRow) -> int:
        cursor = self._db.execute(
            f"INSERT INTO messages (id, {', '.join(MessageRow._fields)}) VALUES (?{', ?' * len(row)})",
            (self.new_id(account, row.fingerprint), *row),
        )
        return cursor.lastrowid or 0

    def replace_headers(self, number: int, row: MessageRow) -> None:
        """Keeps what was seen to happen to the message, and takes from `row` what its text says."""
        headers = {name: getattr(row, name) for name in _FROM_THE_TEXT}
        self._update("messages", "number", number, headers | {"lessons_stale": True})

    def get(self, number: int) -> KnownMessage:
        return self._where("number = ?", number)[0]

    def recognise(self, server_id: str | None, fingerprint: bytes | None = None) -> int | None:
        query = "SELECT number FROM messages WHERE server_id = ? OR fingerprint = ?"
        row = self._db.execute(query, (server_id, fingerprint)).fetchone()
        return row[0] if row else None

    def find_by_name(self, name: str) -> list[KnownMessage]:
        """The messages that an id, a Message-ID or a fingerprint in hex may mean. Inbox mail wins."""
        name = name.strip()
        if "@" in name or name.startswith("<"):
            namesakes = self.with_message_id(name if name.startswith("<") else f"<{name}>")
            return [message for message in namesakes if message.inboxed] or namesakes
        try:
            return self._where("id = ?", name.lower()) or self._where("fingerprint = ?", bytes.fromhex(name))
        except ValueError:
            return []

    def with_ids(self, ids: list[str]) -> list[KnownMessage]:
        return self._where("id IN (SELECT value FROM json_each(?)) ORDER BY received", json.dumps(ids))

    def with_message_id(self, message_id: str) -> list[KnownMessage]:
        return self._where("message_id = ?", message_id)

    def from_sender(self, address: str) -> list[KnownMessage]:
        return self._where("sender_address = ?", address)

    def received_since(self, moment: float) -> list[KnownMessage]:
        return self._where("received >= ?", moment)

    def count(self) -> int:
        return int(self._value("SELECT coalesce(max(number), 0) FROM messages"))

    def time_of_newest_filed(self, place: int) -> float:
        """Among the mail that was never seen in the inbox, the date of the one after this many, or 0."""
        query = "SELECT time FROM messages WHERE NOT inboxed ORDER BY time DESC LIMIT 1 OFFSET ?"
        row = self._db.execute(query, (place,)).fetchone()
        return float(row[0]) if row else 0

    def count_waiting(self) -> int:
        return int(self._value("SELECT count(*) FROM messages WHERE waiting"))

    def count_missing(self) -> int:
        """How many have just lost their last copy."""
        has_copy = "EXISTS (SELECT 1 FROM copies WHERE message = number)"
        return int(self._value(f"SELECT count(*) FROM messages WHERE lessons_stale AND NOT {has_copy}"))

    def with_stale_lessons(self, limit: int) -> list[KnownMessage]:
        return self._where("lessons_stale LIMIT ?", limit)

    def update(self, number: int, **columns: Unpack[_MessageChanges]) -> None:
        self._update("messages", "number", number, columns)

    def hold(self, number: int, reason: Hold) -> None:
        """Keeps a message from moving by itself. It keeps an earlier reason, unless that is screening's."""
        if self.get(number).hold in (None, *SCREENING_HOLDS):
            self.update(number, hold=reason)

    def waiting(self, received_after: float, received_by: float, *, unpredicted: bool = False) -> list[int]:
        """Oldest first."""
        return self._column(
            f"""SELECT number FROM messages WHERE waiting AND received > ? AND received <= ?
                {_UNPREDICTED if unpredicted else ""} ORDER BY received""",
            received_after,
            received_by,
        )

    def arrivals(self, after: float = 0, *, unpredicted: bool = False) -> list[KnownMessage]:
        """Waiting messages that were seen to arrive, oldest first."""
        return self._where(
            f"waiting AND arrived > ? {_UNPREDICTED if unpredicted else ''} ORDER BY arrived", after
        )

    def filing_candidates(self, after: float) -> list[KnownMessage]:
        """The arrivals that were given a destination, or that a rule has one for, unless put back."""
        return self._where(
            """waiting AND state != ? AND arrived > ? AND (
                   EXISTS (SELECT 1 FROM assessments WHERE message = number AND destination)
                   OR EXISTS (SELECT 1 FROM predictions WHERE message = number AND from_user_rule)
               ) ORDER BY arrived""",
            MessageState.PUT_BACK,
            after,
        )

    def _where(self, condition: str, *values: object) -> list[KnownMessage]:
        rows = self._db.execute(f"{_SELECT} WHERE {condition}", values)
        return [
            KnownMessage._make((*row[:_STATE], MessageState(row[_STATE]), *row[_STATE + 1 :])) for row in rows
        ]

    def new_id(self, account: str, fingerprint: bytes) -> str:
        """A new message's id, made from its fingerprint, so that it is the same in a rebuilt state."""
        whole = long_id(account, fingerprint)
        taken = self._db.execute("SELECT 1 FROM messages WHERE id = ?", (whole[:_ID_LENGTH],)).fetchone()
        return whole if taken else whole[:_ID_LENGTH]
