"""The only commands that change mail. None of them touches a message that it does not name."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from gnusmail.core.mailbox import OnCopied
from gnusmail.mail.imap.connection import quote
from gnusmail.mail.imap.errors import CommandError, Replies
from gnusmail.mail.imap.open_folder import OpenFolder, parse_uid_set, uid_set

_UID_SET = rb"\d+(?:[:,]\d+)*"
_COPYUID = re.compile(rb"(\d+) (%s) (%s)" % (_UID_SET, _UID_SET))  # RFC 4315, section 3


def move_messages(folder: OpenFolder, uids: Sequence[int], target: bytes, on_copied: OnCopied) -> None:
    has_move = "MOVE" in folder.connection.capabilities  # RFC 6851
    for batch in folder.batches(uids):
        if not (live := folder.search("UNDELETED", among=batch)):
            continue
        if not has_move and not folder.can_delete:
            raise CommandError("mail cannot be taken out of that folder")
        replies = folder.connection.command(
            "UID", "MOVE" if has_move else "COPY", uid_set(live), quote(target)
        )
        on_copied(_new_keys(folder, replies, len(live)))
        if not has_move:
            flag_deleted(folder, live)
            expunge(folder, live)


def copy_messages(folder: OpenFolder, uids: Sequence[int], target: bytes, on_copied: OnCopied) -> None:
    for batch in folder.batches(uids):
        if live := folder.search("UNDELETED", among=batch):
            replies = folder.connection.command("UID", "COPY", uid_set(live), quote(target))
            on_copied(_new_keys(folder, replies, len(live)))


def flag_deleted(folder: OpenFolder, uids: Sequence[int], *, deleted: bool = True) -> None:
    for batch in folder.batches(uids):
        change = rf"{'+' if deleted else '-'}FLAGS.SILENT (\Deleted)"
        folder.connection.command("UID", "STORE", uid_set(batch), change)


def expunge(folder: OpenFolder, uids: Sequence[int]) -> None:
    """Expunges just these messages. Without UIDPLUS they stay flagged, as EXPUNGE would take others too."""
    for batch in folder.batches(uids):
        if "UIDPLUS" in folder.connection.capabilities:  # RFC 4315
            with suppress(CommandError):  # flagged as deleted is gone enough
                folder.connection.command("UID", "EXPUNGE", uid_set(batch))
        if folder.search("UNDELETED", among=batch):
            raise CommandError("it kept the message that it was told to remove")


def _new_keys(folder: OpenFolder, replies: Replies, most: int) -> dict[str, str]:
    """The key of each new copy, by its original's, as far as the server has said."""
    keys: dict[str, str] = {}
    for reply in replies.get("COPYUID", []):
        if match := _COPYUID.fullmatch(reply or b""):
            old, new = (list(islice(parse_uid_set(uids), most)) for uids in match.group(2, 3))
            if len(old) == len(new):
                keys |= {
                    folder.key(uid): f"{int(match[1])}:{copy}" for uid, copy in zip(old, new, strict=True)
                }
    return keys
