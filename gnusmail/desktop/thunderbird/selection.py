"""What the add-on tells the helper about the messages that are selected in Thunderbird."""

from typing import NotRequired, TypedDict


class ThunderbirdAccount(TypedDict):
    """An account as an add-on sees it, which is without its server or user name."""

    addresses: list[str]  # of its identities
    folders: dict[str, str]  # Thunderbird's id of each, by its path


class SelectedMessage(TypedDict):
    """A message in Thunderbird's terms."""

    id: int
    account: str
    message_id: str  # without its angle brackets
    author: str
    in_inbox: bool
    size: int
    start: NotRequired[str]  # its first bytes as Latin-1, once the helper has asked for them


class Selection(TypedDict):
    """The selected messages, and their accounts by Thunderbird's id."""

    messages: list[SelectedMessage]
    accounts: dict[str, ThunderbirdAccount]
