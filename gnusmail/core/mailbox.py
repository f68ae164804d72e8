"""The protocol of live mailboxes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntFlag, StrEnum
from typing import NamedTuple, Protocol

from gnusmail.core.errors import GnusmailError

INBOX = "INBOX"  # the inbox's name, whatever it is called on the server or on disk
# By which servers and mail programs mark spam. Thunderbird writes the last.
JUNK_KEYWORDS = ("$Junk", "$Phishing", "Junk")


class Role(StrEnum):
    """What a folder counts as."""

    INBOX = "inbox"
    TOPIC = "topic"
    SHELVED = "shelved"  # a topic under Archive: suggested, but never filed to automatically
    ARCHIVE = "archive"  # Archive itself, and its subfolders by year or month
    SENT = "sent"
    DRAFTS = "drafts"
    JUNK = "junk"
    TRASH = "trash"
    VIEW = "view"  # shows mail that lives elsewhere: All Mail, Starred, Important
    SHARED = "shared"
    CONTAINER = "container"  # holds only other folders
    NOT_MAIL = "not mail"
    EXCLUDED = "excluded"  # by the user

    @property
    def takes_mail(self) -> bool:
        return self in (Role.TOPIC, Role.SHELVED)


class Flag(IntFlag):
    SEEN = 1
    ANSWERED = 2
    FLAGGED = 4
    JUNK = 64  # it has one of `JUNK_KEYWORDS`


class Folder(NamedTuple):
    name: str  # as a mail program shows it: decoded, with "/" between levels
    role: Role


@dataclass(frozen=True, slots=True)
class Changes:
    """A folder as it is now. A message flagged as deleted counts as gone."""

    stamp: str  # taken before looking, so that whatever happens meanwhile shows next time
    keys: Sequence[str]  # every message, oldest first; a key holds while its message stays in the folder
    flags: Mapping[str, Flag]  # at least those that are new or changed since the stamp given
    renumbered: bool = False  # keys from before may now name other messages
    identities: Mapping[str, str] = field(default_factory=dict)  # the server's own, for the keys in flags
    predating: int = 0  # how many of the first keys were in the folder at the stamp given, in view or not
    unlisted: int = 0  # how many messages the mailbox counts in the folder, but would not list
    checksums: Sequence[int] = ()  # of the newest few's sizes and times, where a rename may change the keys


class Fetched(NamedTuple):
    key: str
    raw: bytes  # the start of the message
    size: int  # of the whole message
    received: float  # seconds since 1970
    flags: Flag
    identity: str | None = None  # the server's own lasting id, where it has one


class Mailbox(Protocol):
    """Connects when first used, and again after a failure. Only `move`, `remove` and `create` write.

    One thread may `wait` while another makes the other calls. Failures are `GnusmailError`s.
    """

    @property
    def has_labels(self) -> bool:
        """Whether one message can lie in several folders without being copied."""

    def abilities(self) -> dict[str, bool]:
        """What this kind of mailbox may offer, such as MOVE, and whether this one does."""

    def folders(self) -> list[Folder]:
        """Every folder there is now."""

    def changed(self, stamps: Mapping[str, str | None]) -> list[str]:
        """Which of these folders may differ from their stamps. Cheap when none does."""

    def changes(self, folder: str, since: str | None) -> Changes: ...

    def fetch(self, folder: str, keys: Sequence[str], *, bulk: bool = False) -> Iterator[Fetched]:
        """Leaves out the messages that have gone, or cannot be read just now. The caller may stop early.

        A `bulk` download can wait, and raises `PostponedError` if the provider's limits need it to.
        """

    def why_unreadable(self, folder: str, key: str) -> GnusmailError | None:
        """Why `fetch` leaves this message out, if the mailbox can tell."""

    def move(self, folder: str, keys: Sequence[str], target: str) -> None:
        """Passes over keys that have gone. Cut off or refused, it may leave two copies, but never none."""

    def remove(self, folder: str, keys: Sequence[str]) -> None:
        """Takes away the spare copies that a broken `move` left, and touches no other message."""

    def create(self, folder: str) -> None: ...

    def wait(self) -> None:
        """A doorbell: returns when something may have changed, when it is time to look anyway, or on `close`.

        The first call, and the first after a failure, return as soon as they are listening.
        """

    def close(self) -> None:
        """May be called from any thread, and does not block. The mailbox is not used again."""
