"""Each message's kind, and the inbox as tidying reads it."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from gnusmail.core.dates import DAY
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mail_kind import MailKind
from gnusmail.core.mailbox import Flag
from gnusmail.core.message_state import MessageState
from gnusmail.storage.database import Table
from gnusmail.storage.examples import IS_NOT_BLANK

_KINDS = {kind.value: kind for kind in MailKind}


class Source(NamedTuple):
    """What kind of mail a message is, and the hashes of its sender and its list, as in its `Origin`."""

    kind: MailKind
    address: int
    mailing_list: int

    def key_toward(self, folder: Label) -> int:
        """Stands for this sender's mail that is suggested for that folder. A hash has 48 bits."""
        return self.address | folder << 48

    @property
    def key(self) -> int:
        """What its mail is grouped by: the list, or else the sender."""
        return self.mailing_list if self.kind is MailKind.LIST else self.address


class InboxMessage(NamedTuple):
    """A waiting message that may be filed together with others."""

    source: Source
    number: int
    id: str
    message_id: str | None
    sender_name: str
    sender_address: str
    subject: str
    received: float
    is_read: bool
    list_id: str
    list_name: str
    folder: Label | None  # its first suggestion
    from_user_rule: bool
    chance: float


class Kinds(Table):
    """The `kinds` table."""

    def put(self, message: int, kind: MailKind, list_name: str) -> None:
        self._db.execute("REPLACE INTO kinds VALUES (?, ?, ?)", (message, kind, list_name))

    def source_of(self, message: int) -> Source | None:
        """The message's source, or None if an earlier version stored it and it has not been read again."""
        query = "SELECT kind, address, mailing_list FROM kinds JOIN origins USING (message) WHERE message = ?"
        row = self._db.execute(query, (message,)).fetchone()
        return Source(_KINDS[row[0]], *row[1:]) if row else None

    def inbox(self, *, ruled_nowhere: bool = False) -> list[InboxMessage]:
        """The waiting mail, newest first, but not what is flagged, held, put back or an unread new code.

        Mail that a rule gives no existing folder is left out too. With `ruled_nowhere`, it gives only that.
        """
        rows = self._db.execute(
            """SELECT coalesce(kind, ?), address, origins.mailing_list, number, id, message_id, sender_name,
                      sender_address, subject, received, read_since IS NOT NULL, messages.mailing_list,
                      coalesce(list_name, ''), folder, from_user_rule,
                      iif(from_user_rule, 1.0, coalesce(json_extract(ranking, '$[0][1]') * filed, 0))
               FROM messages JOIN origins ON origins.message = number
               JOIN predictions ON predictions.message = number LEFT JOIN kinds ON kinds.message = number
               WHERE waiting AND hold IS NULL AND state != ? AND (from_user_rule AND folder IS NULL) = ?
               AND NOT EXISTS (SELECT 1 FROM copies WHERE copies.message = number AND flags & ?)
               AND NOT (time_sensitive AND read_since IS NULL AND received > ?)
               ORDER BY received DESC, number DESC""",
            (MailKind.PERSON, MessageState.RECALLED, ruled_nowhere, int(Flag.FLAGGED), time.time() - DAY),
        )
        return [InboxMessage(Source(_KINDS[row[0]], row[1], row[2]), *row[3:]) for row in rows]

    def are_missing(self) -> bool:
        """Whether some waiting mail has yet to be read again since an upgrade."""
        query = "SELECT 1 FROM messages WHERE waiting AND number NOT IN (SELECT message FROM kinds)"
        return self._exists(query)

    def bulk_in(self, folders: Collection[Label]) -> dict[Label, Counter[MailKind]]:
        """How many lessons of each kind of bulk mail these folders have."""
        rows = self._db.execute(
            f"""SELECT label, kind, count(*) FROM kinds CROSS JOIN lessons USING (message)
                WHERE kind != 'person' AND label IN ({", ".join("?" * len(folders))}) GROUP BY label, kind""",
            list(folders),
        )
        counts: defaultdict[Label, Counter[MailKind]] = defaultdict(Counter)
        for label, kind, messages in rows:
            counts[label][_KINDS[kind]] = messages
        return counts

    def filed(self, kind: MailKind) -> list[tuple[Label, int, int]]:
        """The folders that hold this kind, with their messages and senders, the most senders first."""
        return self._db.execute(
            """SELECT label, count(*), count(DISTINCT owner) AS senders
               FROM kinds CROSS JOIN lessons USING (message) JOIN origins USING (message)
               WHERE kind != 'person' AND kind = ? AND label != ? GROUP BY label ORDER BY senders DESC""",
            (kind, UNFILED),
        ).fetchall()

    def newest_filed(self, limit: int) -> list[tuple[int, Label]]:
        """Filed or dismissed messages with their labels. Each label's newest come before any one's next."""
        return self._db.execute(
            f"""SELECT message, label FROM lessons CROSS JOIN examples USING (message)
               CROSS JOIN messages ON number = message WHERE {IS_NOT_BLANK} AND (label != ? OR state = ?)
               ORDER BY row_number() OVER (PARTITION BY label ORDER BY time DESC) LIMIT ?""",
            (UNFILED, MessageState.DISMISSED, limit),
        ).fetchall()

    def nearest(self, chance: float, limit: int) -> list[int]:
        """The waiting messages whose chance is nearest to this. Bulk mail comes last."""
        return self._column(
            """SELECT number FROM messages JOIN predictions ON message = number
               LEFT JOIN kinds USING (message)
               WHERE waiting ORDER BY kind != 'person',
               abs(coalesce(json_extract(ranking, '$[0][1]') * filed, 0) - ?), received DESC LIMIT ?""",
            chance,
            limit,
        )
