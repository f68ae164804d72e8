"""Lists what an IMAP folder holds now, with a stamp that tells cheaply whether it has changed since."""

import json
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from gnusmail.core.mailbox import Changes, Flag
from gnusmail.mail.imap.errors import REFUSALS
from gnusmail.mail.imap.folders import ImapStatus
from gnusmail.mail.imap.open_folder import FetchItems, OpenFolder, flags_of, received_time, server_id_of

_CHECKSUMMED = 8  # of a folder's newest messages


class Stamp(NamedTuple):
    """A summary of a folder at one moment, which is compared to detect changes."""

    status: ImapStatus
    flags_checksum: int  # a checksum of the flags, for a server that keeps no HIGHESTMODSEQ
    checksums: dict[int, int]  # a checksum of each of the newest messages, by UID

    @classmethod
    def parse(cls, text: str | None) -> "Stamp | None":
        try:
            status, flags_checksum, checksums = json.loads(text or "")
            return cls(ImapStatus(*status), flags_checksum, dict(checksums))
        except (ValueError, TypeError):  # none yet, or the account was a Maildir
            return None

    def __str__(self) -> str:
        return json.dumps(
            [self.status, self.flags_checksum, list(self.checksums.items())], separators=(",", ":")
        )


class _FlagSets(NamedTuple):
    """The UIDs that have each flag. Searching for these takes far fewer bytes than fetching all flags."""

    unseen: frozenset[int]
    answered: frozenset[int]
    flagged: frozenset[int]
    deleted: frozenset[int]
    junk: frozenset[int]

    @classmethod
    def search(cls, folder: OpenFolder) -> "_FlagSets":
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


def read_changes(folder: OpenFolder, status: ImapStatus, since: Stamp | None) -> Changes:
    """Lists the folder's messages and flags. `status` must have been taken before the folder was opened."""
    renumbered = since is not None and (status.uidnext < since.status.uidnext or is_renumbered(folder, since))
    # CONDSTORE can tell what has changed only if the server's mod-sequences reach back to the stamp.
    has_modseqs = since and not renumbered and 0 < since.status.highestmodseq <= status.highestmodseq
    known = since.status if since and has_modseqs else None
    if since is None:  # its mail is about to be read, so asking for sizes costs the server nothing more
        folder.prefetch_if_small()
    uids, unlisted = folder.list_messages()
    keys = {uid: folder.key(uid) for uid in uids}

    try:
        fetched = _fetch_flags(folder, uids, known) if known or folder.server_id_item else {}
    except REFUSALS:  # perhaps for one message's sake, so the flags are searched for
        fetched, known = {}, None
    flag_sets = None if known else _FlagSets.search(folder)
    if flag_sets:
        flags = {key: flag_sets.flags(uid) for uid, key in keys.items()}
    else:
        flags = {keys[uid]: flags_of(items) or Flag(0) for uid, items in fetched.items() if uid in keys}
    server_ids = {
        keys[uid]: own for uid, items in fetched.items() if uid in keys and (own := server_id_of(items))
    }

    # Exchange, and the gateways to it, estimate a size until the message is fetched. They offer neither.
    has_exact_sizes = bool({"CONDSTORE", "SORT"} & folder.connection.capabilities)
    checksums = {
        uid: with_size if has_exact_sizes else without_size
        for uid, (with_size, without_size) in _checksums(folder, uids[-_CHECKSUMMED:]).items()
    }
    stamp = Stamp(status, flag_sets.checksum() if flag_sets else 0, checksums)
    predating = bisect_left(uids, since.status.uidnext) if since and not renumbered else 0
    return Changes(
        str(stamp),
        list(keys.values()),
        flags,
        renumbered,
        server_ids,
        predating=predating,
        unlisted=unlisted,
        checksums=lambda: list(checksums.values()),
    )


def is_renumbered(folder: OpenFolder, since: Stamp) -> bool:
    """Whether old UIDs now name other messages. A restored backup may do that and keep the UIDVALIDITY."""
    if since.status.uidvalidity != folder.validity:
        return True
    now = _checksums(folder, list(since.checksums))
    return any(since.checksums[uid] not in checksums for uid, checksums in now.items())


def have_flags_changed(folder: OpenFolder, since: Stamp) -> bool:
    if since.status.highestmodseq:
        return bool(_fetch_flags(folder, [], since.status))
    return _FlagSets.search(folder).checksum() != since.flags_checksum


def _fetch_flags(folder: OpenFolder, uids: Sequence[int], known: ImapStatus | None) -> dict[int, FetchItems]:
    modifier = f" (CHANGEDSINCE {known.highestmodseq})" if known else ""  # RFC 7162, section 3.1.4
    fetched = folder.fetch_flags(modifier)
    unreported = [uid for uid in uids if known and uid >= known.uidnext and uid not in fetched]
    return fetched | folder.fetch_available(unreported, f"FLAGS{folder.server_id_item}")


def _checksums(folder: OpenFolder, uids: Sequence[int]) -> dict[int, tuple[int, int]]:
    """Two checksums of each message: of its size and time of arrival, and of that time alone."""
    return {
        uid: (
            zlib.crc32(f"{items.get(b'RFC822.SIZE')} {received_time(items)}".encode()),
            zlib.crc32(f"{received_time(items)}".encode()),
        )
        for uid, items in folder.sizes_and_times(uids).items()
        if b"INTERNALDATE" in items
    }
