"""The protocols of mailboxes, and the values that they give."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntFlag, StrEnum
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from gnusmail.core.errors import GnusmailError

INBOX = "INBOX"  # the inbox's name, whatever it is called on the server or on disk
PIECE_SIZE = 1024 * 1024  # the most bytes of a whole message that are held at once
SURVEY_LIMIT = 1_000  # of a folder's new messages, the newest that are surveyed

OnCopied: TypeAlias = Callable[[Mapping[str, str]], None]  # is given new copies' keys, by their originals'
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
    """The flags of a message that gnusmail reads, as bits."""

    SEEN = 1
    ANSWERED = 2
    FLAGGED = 4
    JUNK = 64  # it has one of `JUNK_KEYWORDS`


class Trait(IntFlag):
    """A sign that a message is not simply new mail."""

    DRAFT = 1
    NOT_JUNK = 2  # a mail program has vouched for it, as when it is taken out of Junk
    MOVED_BEFORE = 4  # by gnusmail

    @classmethod
    def named(cls, names: Iterable[bytes]) -> "Trait":
        """The traits among these IMAP flags and keywords."""
        words = {name.lower().removeprefix(b"$") for name in names}
        return cls(cls.DRAFT * (rb"\draft" in words) | cls.NOT_JUNK * bool(words & {b"notjunk", b"nonjunk"}))


class Folder(NamedTuple):
    """A folder's name and role."""

    name: str  # as a mail program shows it: decoded, with "/" between levels
    role: Role


@dataclass(frozen=True, slots=True)
class Changes:
    """A folder as it is now. A message flagged as deleted counts as gone."""

    stamp: str  # taken before looking, so that whatever happens meanwhile shows next time
    keys: Sequence[str]  # every message, oldest first; a key holds while its message stays in the folder
    flags: Mapping[str, Flag]  # at least those that are new or changed since the stamp given
    renumbered: bool = False  # keys from before may now name other messages
    server_ids: Mapping[str, str] = field(default_factory=dict)  # the server's own, for the keys in flags
    predating: int = 0  # how many of the first keys were in the folder at the stamp given, in view or not
    unlisted: int = 0  # how many messages the mailbox counts in the folder, but would not list
    # Gives those of a few messages, by which the folder is known if a rename changes its keys.
    checksums: Callable[[], Sequence[int]] = field(default=tuple, compare=False)

    def compare(self, known: Collection[str]) -> tuple[set[str], list[str]]:
        """Of the keys last recorded, those that have gone; and the keys that are new, oldest first."""
        kept = set() if self.renumbered else set(known).intersection(self.keys)
        return set(known) - kept, [key for key in self.keys if key not in kept]


class Fetched(NamedTuple):
    """The downloaded start of a message, with what the mailbox says about it."""

    key: str
    raw: bytes  # the start of the message
    size: int  # of the whole message
    received: float  # seconds since 1970
    flags: Flag
    server_id: str | None = None  # the server's own lasting id, where it has one
    traits: Trait = Trait(0)


class FolderSurvey(NamedTuple):
    """What has come into a folder since a cursor. It holds nothing readable of any message."""

    cursor: str
    signatures: Sequence[bytes] = ()  # the fingerprints of those still there, or their `delivery_signature`s
    passed: int = 0  # at least so many have come and gone again
    stayed: int = 0  # how many have come, and are still there
    unbroken: int = 0  # how many of the last came one after another, with none gone in between


def delivery_signature(received: float, size: int | None = None) -> bytes:
    """Identifies a message within one mailbox, well enough and without its text."""
    return f"{received} {size}".encode()


class ReadableMailbox(Protocol):
    """Mail that can be listed and fetched: an account's mailbox, or an archive on disk."""

    @property
    def has_labels(self) -> bool:
        """Whether one message can lie in several folders without being copied."""

    def folders(self) -> list[Folder]:
        """Every folder there is now."""

    def changed(self, stamps: Mapping[str, str | None]) -> list[str]:
        """Which of these folders may differ from their stamps. Cheap when none does."""

    def changes(self, folder: str, since: str | None) -> Changes: ...

    def fetch(self, folder: str, keys: Sequence[str], *, bulk: bool = False) -> Iterator[Fetched]:
        """Downloads the start of each message that is there and can be read. The caller may stop early.

        A `bulk` download can wait, and raises `PostponedError` if the provider's limits need it to.
        """

    def close(self) -> None:
        """Closes it for good, from any thread and without blocking."""


class Mailbox(ReadableMailbox, Protocol):
    """A live mailbox, such as an IMAP account or a Maildir tree.

    Connects when first used, and again after a failure. Only `move`, `copy`, `remove`, `create`, `deliver`
    and `delete_if_empty` write.

    One thread may `wait` while another makes the other calls. Failures are `GnusmailError`s.
    """

    def abilities(self) -> dict[str, bool]:
        """What this kind of mailbox may offer, such as MOVE, and whether this one does."""

    def why_unreadable(self, folder: str, key: str) -> GnusmailError | None:
        """Why `fetch` leaves this message out, if the mailbox can tell."""

    def stream(self, folder: str, key: str) -> Iterator[bytes]:
        """The whole of a message, in pieces. Raises `RefusedError` rather than give only a part."""

    def survey(
        self, cursors: Mapping[str, str | None], with_signatures: Collection[str]
    ) -> dict[str, FolderSurvey]:
        """Surveys these folders, with signatures for those in `with_signatures`. Cheap if none changed."""

    def move(
        self, folder: str, keys: Sequence[str], target: str, on_copied: OnCopied = lambda keys: None
    ) -> None:
        """Moves the messages that are still there. If it fails, it may leave two copies, but never none."""

    def copy(
        self, folder: str, keys: Sequence[str], target: str, on_copied: OnCopied = lambda keys: None
    ) -> None:
        """Like `move`, but the originals stay as they are. A copy is whole, or is not there."""

    def remove(self, folder: str, keys: Sequence[str], provided: Callable[[], bool] = lambda: True) -> None:
        """Takes away the spare copies that `copy` or a broken `move` left, and touches no other message.

        `provided` is asked at the last moment at which the copies can still be kept.
        """

    def create(self, folder: str) -> None: ...

    def delete_if_empty(self, folder: str) -> None:
        """Deletes a folder that holds no mail and no other folder. Mail that comes in meanwhile keeps it."""

    def deliver(self, raw: bytes) -> None:
        """Adds a message of gnusmail's own to the inbox, unread. If it is cut off, that may have happened."""

    def wait(self) -> None:
        """Blocks until something may have changed, until it is time to poll anyway, or until `close`.

        The first call, and the first after a failure, return as soon as they are listening.
        """


@runtime_checkable
class MirroredMailbox(Protocol):
    """A mailbox whose moves another program may have to carry to a server."""

    def recall(self) -> list[GnusmailError]:
        """Takes back the moves that have not reached the server. Cheap if there are none.

        Gives a notice for each folder that takes no mail because of that, now or earlier.
        """
