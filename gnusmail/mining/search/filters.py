"""Which messages of the index pass a query's `from:`, `in:`, `before:` and `after:`."""

import json
import re
import sqlite3
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from functools import cache

from gnusmail.core.dates import local_time
from gnusmail.core.folder_spelling import is_within
from gnusmail.core.mailbox import Role
from gnusmail.mining.search.index import ROLES
from gnusmail.mining.search.query import Filters, folded

_ROLE_NAMES = {
    "inbox": Role.INBOX, "archive": Role.ARCHIVE, "sent": Role.SENT, "drafts": Role.DRAFTS,
    "junk": Role.JUNK, "spam": Role.JUNK, "trash": Role.TRASH, "bin": Role.TRASH,
}  # fmt: skip
_WHOLE_ADDRESS = re.compile(r"[^@]+@[^@]+\.\w+")


class FilterSql:
    """Filters as SQL about a row of `messages`. What the user typed is only ever in `values`."""

    def __init__(self, index: sqlite3.Connection, filters: Filters) -> None:
        self.place = "folder IN (SELECT value FROM json_each(:folders))" if filters.folders else "1"
        self.values = {
            "folders": json.dumps(
                [name for typed in filters.folders for name in folders_meant(index, typed)]
            ),
            "after": filters.after and _midnight(filters.after),
            "before": filters.before and _midnight(filters.before),
        }
        tests = [_sender_test(typed) for typed in filters.senders]
        index.create_function(
            "is_sender", 2, cache(lambda name, address: any(test(name, address) for test in tests))
        )
        # The unary plus stops SQLite from using the index on folders, which it would scan for each message.
        conditions = {
            "date >= :after": filters.after,
            "date < :before": filters.before,
            "is_sender(sender, coalesce(address, sender))": tests,
            f"EXISTS (SELECT 1 FROM places WHERE message = id AND +{self.place})": True,
        }
        self.condition = " AND ".join(sql for sql, applies in conditions.items() if applies)


def folders_meant(index: sqlite3.Connection, typed: str) -> list[str]:
    """The folders with that name or role, and their subfolders. The name may lack its leading levels."""
    wanted = _folder_key(typed).strip("/")
    role = _ROLE_NAMES.get(wanted)
    folders = index.execute("SELECT name, standing FROM folders").fetchall()
    by_role = [name for name, standing in folders if ROLES[standing] is role]
    if role is Role.INBOX:  # some servers keep every folder under the inbox
        return by_role
    levels = {name: _folder_key(name).split("/") for name, _ in folders}
    by_name = [name for name, parts in levels.items() if is_within("/".join(parts), wanted)] or [
        name
        for name, parts in levels.items()
        if any(is_within("/".join(parts[skipped:]), wanted) for skipped in range(1, len(parts)))
    ]
    return by_role + by_name


def _folder_key(name: str) -> str:
    return "".join(folded(name).split())


def _sender_test(typed: str) -> Callable[[str, str], bool]:
    """A whole address must be the sender's. Any other piece must begin a word of the name or address."""
    pieces = re.findall(r'[^\s,<>"]+', folded(typed))

    def test(name: str, address: str) -> bool:
        name, address = folded(name), folded(address)
        return bool(pieces) and all(_names_sender(piece, name, address) for piece in pieces)

    return test


def _names_sender(piece: str, name: str, address: str) -> bool:
    if _WHOLE_ADDRESS.fullmatch(piece):
        return piece == address
    text = address if "@" in piece else f"{name} {address}"
    start = r"(?<![^\W_])" if piece[0].isalnum() else ""
    return piece.strip("*") in text and bool(re.search(start + re.escape(piece.strip("*")), text))


def _midnight(day: date) -> str:
    """The start of a day on the user's clock, written as the index writes dates."""
    moment = datetime.combine(max(day, date(2, 1, 1)), time(), UTC)
    guess = moment.replace(tzinfo=local_time(moment.timestamp()).tzinfo)
    # The clocks may change between the two midnights.
    return moment.replace(tzinfo=local_time(guess.timestamp()).tzinfo).astimezone(UTC).isoformat()
