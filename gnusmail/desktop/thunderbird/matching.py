"""Works out which of gnusmail's accounts and folders are which of Thunderbird's."""

from functools import lru_cache
from typing import NamedTuple

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError
from gnusmail.core.folder_spelling import find_name
from gnusmail.core.mailbox import INBOX
from gnusmail.desktop.thunderbird.selection import ThunderbirdAccount
from gnusmail.mail.folder_names import decode_name
from gnusmail.storage.home import Home
from gnusmail.storage.settings import settings_in_force
from gnusmail.storage.state import State

_RECENT_MESSAGES = 200
_LEAST_FOLDERS_SHARED = 0.5


class MatchedAccount(NamedTuple):
    """One of gnusmail's accounts, and Thunderbird's id of each folder that both know, by its name."""

    name: str
    folders: dict[str, str]


class _Likeness(NamedTuple):
    """The evidence that two accounts are one mailbox, the strongest first."""

    signs_in_as_address: bool
    mail_to_address: float  # the share of its recent mail
    folders_shared: float

    @property
    def suffices(self) -> bool:
        """Mail to the address is not enough alone, since it may have been forwarded."""
        return self.signs_in_as_address or (
            self.mail_to_address > 0 and self.folders_shared >= _LEAST_FOLDERS_SHARED
        )


class UnknownAccountError(GnusmailError):
    """None of gnusmail's accounts is the one in Thunderbird."""

    def __init__(self) -> None:
        super().__init__("gnusmail does not know this account.", "To add it, run: gnusmail setup")


def match_account(home: Home, theirs: ThunderbirdAccount) -> MatchedAccount | None:
    candidates = [_compare(home, ours, theirs) for ours in settings_in_force(home).settings.accounts]
    return max((pair for pair in candidates if pair[0].suffices), default=(None, None))[1]


@lru_cache(maxsize=64)  # a name that one side lacks is compared with every path
def _match_folders(names: tuple[str, ...], paths_and_ids: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Thunderbird's id for each name. Its paths are in modified UTF-7, and may all be under the inbox."""
    ids = {decode_name(path.removeprefix("/").encode()): folder for path, folder in paths_and_ids}
    ids = {path.removeprefix(f"{INBOX}/"): folder for path, folder in ids.items()} | ids
    return {name: ids[path] for name in names if (path := find_name(name, ids))}


def _compare(home: Home, ours: Account, theirs: ThunderbirdAccount) -> tuple[_Likeness, MatchedAccount]:
    addresses = {address.lower() for address in theirs["addresses"]}
    with State.read(home, ours.name) as state:
        offered = state.folders.offered()
        recent = state.db.execute(
            "SELECT receivers FROM messages ORDER BY number DESC LIMIT ?", (_RECENT_MESSAGES,)
        ).fetchall()
    folders = _match_folders(tuple(offered), tuple(theirs["folders"].items()))
    likeness = _Likeness(
        (ours.user or "").lower() in addresses,
        sum(not addresses.isdisjoint(receivers.lower().split()) for (receivers,) in recent)
        / max(len(recent), 1),
        len(folders) / len(offered) if offered else 1,
    )
    return likeness, MatchedAccount(ours.name, folders)
