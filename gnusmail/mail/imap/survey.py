"""Surveys IMAP folders: what has come into each, told from UIDs, sizes and times, and never from text."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from itertools import takewhile

from gnusmail.core.errors import RefusedError
from gnusmail.core.mailbox import SURVEY_LIMIT, FolderSurvey, delivery_signature
from gnusmail.mail.imap.folders import ImapStatus
from gnusmail.mail.imap.open_folder import FetchItems, OpenFolder, flags_of, received_time


def survey_folders(
    statuses: Mapping[str, ImapStatus],
    cursors: Mapping[str, str | None],
    with_signatures: Collection[str],
    open_folder: Callable[[str], OpenFolder],
) -> dict[str, FolderSurvey]:
    """Surveys each folder, and opens only those that have given out UIDs since their cursors."""
    # Some servers number all of a user's mail in one series, so that a folder's UIDs always have gaps.
    is_dense = any(0 < status.uidnext - 1 <= 2 * status.messages for status in statuses.values())
    surveys = {}
    for name in cursors.keys() & statuses.keys():
        status = statuses[name]
        cursor = f"{status.uidvalidity}:{status.uidnext}"
        first = _first_new_uid(cursors[name], status)
        if cursor == cursors[name] or not status.uidnext or (first is None and name not in with_signatures):
            surveys[name] = FolderSurvey(cursor)
            continue
        uids = range(max(first or 1, status.uidnext - SURVEY_LIMIT), status.uidnext)
        with suppress(RefusedError):  # then it is tried again at the next poll
            found = _undeleted(open_folder(name), uids) if status.messages else {}
            surveys[name] = FolderSurvey(
                cursor,
                [signature for items in found.values() for signature in _signatures(items)]
                if name in with_signatures
                else [],
                passed=0 if first is None else _count_missing(uids, found, is_dense=is_dense),
                stayed=0 if first is None else len(found),
                unbroken=len(list(takewhile(found.__contains__, reversed(uids)))),
            )
    return surveys


def _first_new_uid(cursor: str | None, status: ImapStatus) -> int | None:
    validity, _, uid = (cursor or "").partition(":")
    return int(uid) if validity == str(status.uidvalidity) and int(uid) <= status.uidnext else None


def _undeleted(folder: OpenFolder, uids: range) -> dict[int, FetchItems]:
    found = folder.fetch_available(uids, "FLAGS INTERNALDATE RFC822.SIZE")
    return {uid: items for uid, items in found.items() if flags_of(items) is not None}


def _signatures(items: FetchItems) -> tuple[bytes, bytes]:
    received = received_time(items)
    return delivery_signature(received, items.get(b"RFC822.SIZE")), delivery_signature(received)


def _count_missing(uids: range, found: Collection[int], *, is_dense: bool) -> int:
    if is_dense or not found:
        return len(uids) - len(found)
    return uids[-1] - max(found)
