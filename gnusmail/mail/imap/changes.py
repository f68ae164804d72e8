"""What a folder holds now, and a stamp to tell cheaply whether that still stands."""

import json
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from gnusmail.core.mailbox import Changes, Flag
from gnusmail.mail.imap.connection import CommandBusyError, CommandError
from gnusmail.mail.imap.folders import Status
from gnusmail.mail.imap.open_folder import Items, OpenFolder, flags_of, identity_of, received_time

_WITNESSES = 8


class Stamp(NamedTuple):
    status: Status
    marks: int  # a checksum of the flags, for a server that keeps no HIGHESTMODSEQ
    witnesses: dict[int, int]  # a checksum of each of the newest messages, by UID

    @classmethod
    def parse(cls, text: str | None) -> "Stamp | None":
        try:
            status, marks, witnesses = json.loads(text or "")
            return cls(Status(*status), marks, dict(witnesses))
        except (ValueError, TypeError):  # none yet, or the account was a Maildir
            return None

    def __str__(self) -> str:
        return json.dumps([self.status, self.marks, list(self.witnesses.items())], separators=(",", ":"))


class _Marks(NamedTuple):
    """Searching for each flag takes far fewer bytes than fetching every message's flags."""

    unseen: frozenset[int]
    answered: frozenset[int]
    flagged: frozenset[int]
    deleted: frozenset[int]
    junk: frozenset[int]

    @classmethod
    def search(cls, folder: OpenFolder) -> "_Marks":
        unseen, answered, flagged, deleted = (
            frozenset(folder.search(name.upper())) for name in cls._fields[:-1]
        )
        junk = frozenset(
            uid for keyword in folder.junk_keywords for uid in folder.search(f"KEYWORD {keyword}")
        )
        return cls(unseen, answered, flagged, deleted, junk)

    def checksum(self) -> int:
        return zlib.crc32(repr([sorted(uids) for uids in self]).encode())

    def flags(self, uid: int) -> Flag:
        return Flag(
            Flag.SEEN * (uid not in self.unseen)
            + Flag.ANSWERED * (uid in self.answered)
            + Flag.FLAGGED * (uid in self.flagged)
            + Flag.JUNK * (uid in self.junk)
        )


def read_changes(folder: OpenFolder, status: Status, since: Stamp | None) -> Changes:
    """`status` must have been taken before the folder was opened."""
    renumbered = since is not None and (status.uidnext < since.status.uidnext or is_renumbered(folder, since))
    # CONDSTORE can tell what has changed only if the server's history reaches back to the stamp.
    has_history = since and not renumbered and 0 < since.status.highestmodseq <= status.highestmodseq
    known = since.status if since and has_history else None
    uids, unlisted = folder.list_messages()
    keys = {uid: folder.key(uid) for uid in uids}

    try:
        fetched = _fetch_flags(folder, uids, known) if known or folder.identity_item else {}
    except (CommandError, CommandBusyError):  # perhaps for one message's sake, so the flags are searched for
        fetched, known = {}, None
    marks = None if known else _Marks.search(folder)
    if marks:
        flags = {key: marks.flags(uid) for uid, key in keys.items()}
    else:
        flags = {keys[uid]: flags_of(items) or Flag(0) for uid, items in fetched.items() if uid in keys}
    identities = {
        keys[uid]: own for uid, items in fetched.items() if uid in keys and (own := identity_of(items))
    }

    # Exchange, and the gateways to it, estimate a size until the message is fetched. They offer neither.
    has_exact_sizes = bool({"CONDSTORE", "SORT"} & folder.connection.capabilities)
    witnesses = {
        uid: with_size if has_exact_sizes else without_size
        for uid, (with_size, without_size) in _checksums(folder, uids[-_WITNESSES:]).items()
    }
    stamp = Stamp(status, marks.checksum() if marks else 0, witnesses)
    predating = bisect_left(uids, since.status.uidnext) if since and not renumbered else 0
    return Changes(
        str(stamp),
        list(keys.values()),
        flags,
        renumbered,
        identities,
        predating=predating,
        unlisted=unlisted,
        checksums=list(witnesses.values()),
    )


def is_renumbered(folder: OpenFolder, since: Stamp) -> bool:
    """A restored backup hands out old UIDs again, and may well keep the UIDVALIDITY."""
    if since.status.uidvalidity != folder.validity:
        return True
    now = _checksums(folder, list(since.witnesses))
    return any(since.witnesses[uid] not in checksums for uid, checksums in now.items())


def have_flags_changed(folder: OpenFolder, since: Stamp) -> bool:
    if since.status.highestmodseq:
        return bool(_fetch_flags(folder, [], since.status))
    return _Marks.search(folder).checksum() != since.marks


def _fetch_flags(folder: OpenFolder, uids: Sequence[int], known: Status | None) -> dict[int, Items]:
    items = f"FLAGS{folder.identity_item}"
    modifier = f" (CHANGEDSINCE {known.highestmodseq})" if known else ""  # RFC 7162, section 3.1.4
    fetched: dict[int, Items] = {}
    for window in folder.windows:
        fetched |= folder.fetch(window, items, modifier)
    unreported = [uid for uid in uids if known and uid >= known.uidnext and uid not in fetched]
    return fetched | folder.fetch_available(unreported, items)


def _checksums(folder: OpenFolder, uids: Sequence[int]) -> dict[int, tuple[int, int]]:
    """For each message, one of its size and time of arrival, and one of that time alone."""
    return {
        uid: (
            zlib.crc32(f"{items.get(b'RFC822.SIZE')} {received_time(items)}".encode()),
            zlib.crc32(f"{received_time(items)}".encode()),
        )
        for uid, items in folder.fetch_available(uids, "RFC822.SIZE INTERNALDATE").items()
        if b"INTERNALDATE" in items
    }
