"""An IMAP account as a `Mailbox`, over two connections: one for commands, and one for IDLE."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from gnusmail.core.account import Account
from gnusmail.core.errors import FolderGoneError, GnusmailError, RefusedError
from gnusmail.core.mailbox import INBOX, Changes, Fetched, Folder, FolderSurvey, OnCopied
from gnusmail.mail.imap.change_detector import ChangeDetector
from gnusmail.mail.imap.changes import Stamp, read_changes
from gnusmail.mail.imap.connection import GMAIL, Access, Connection, quote
from gnusmail.mail.imap.deleting import delete_if_empty
from gnusmail.mail.imap.errors import CommandError
from gnusmail.mail.imap.fetching import Downloader
from gnusmail.mail.imap.folders import FolderListing, ImapStatus, Namespaces, ask_statuses
from gnusmail.mail.imap.idle import IdleWatcher
from gnusmail.mail.imap.moving import copy_messages, expunge, flag_deleted, move_messages
from gnusmail.mail.imap.open_folder import OpenFolder
from gnusmail.mail.imap.reconnecting import ReconnectingConnection
from gnusmail.mail.imap.streaming import fetch_piece, stream_message
from gnusmail.mail.imap.survey import survey_folders
from gnusmail.mail.imap.throttle import Throttle
from gnusmail.mail.signin.credentials import Credentials

FULL_POLL_SECONDS = 15.0
_LONGEST_CHEAP_POLL = 30.0
_LONGEST_POLL = 120.0

_ABILITIES = ("IDLE", "MOVE", "UIDPLUS", "CONDSTORE", "LIST-STATUS", "SPECIAL-USE")


class ImapMailbox:
    """The `Mailbox` of an IMAP account."""

    def __init__(self, account: Account, credentials: Credentials, throttle: Throttle) -> None:
        self._commands = ReconnectingConnection(account, credentials, throttle)
        self._idle = ReconnectingConnection(account, credentials, throttle)
        self._watcher = IdleWatcher(self._idle, self._commands)
        self._namespaces: Namespaces | None = None
        self._wire_names: dict[str, bytes] = {}
        self._detector = ChangeDetector()
        self._first_statuses: dict[bytes, ImapStatus] = {}  # of the last poll's folders that had no stamp
        self._downloader = Downloader(self._commands, self._open)
        self._poll_seconds = FULL_POLL_SECONDS

    @property
    def has_labels(self) -> bool:
        return self._commands.read(lambda connection: GMAIL in connection.capabilities)

    def abilities(self) -> dict[str, bool]:
        return self._commands.read(
            lambda connection: {name: name in connection.capabilities for name in _ABILITIES}
        )

    def folders(self) -> list[Folder]:
        return self._commands.read(self._list).folders

    def changed(self, stamps: Mapping[str, str | None]) -> list[str]:
        def compare(connection: Connection) -> list[str]:
            if not stamps.keys() <= self._wire_names.keys():
                self._list(connection)
            parsed = {
                self._wire_names[folder]: Stamp.parse(text)
                for folder, text in stamps.items()
                if folder in self._wire_names
            }
            known = {name: stamp for name, stamp in parsed.items() if stamp}
            statuses = ask_statuses(connection, list(parsed))
            self._first_statuses = {
                name: statuses[name] for name in parsed.keys() - known if name in statuses
            }
            unchanged = self._detector.unchanged(connection, known, statuses)
            return [folder for folder in stamps if self._wire_names.get(folder) not in unchanged]

        return self._commands.read(compare)

    def changes(self, folder: str, since: str | None) -> Changes:
        def ask(connection: Connection) -> Changes:
            wire_name = self._wire_name(connection, folder)
            # An early status is safe: whatever came after it only makes the next poll list the folder again.
            status = self._first_statuses.pop(wire_name, None)
            opened = self._open(connection, folder) if status and not since else None
            if not (opened and status and status.uidvalidity == opened.validity):
                status = ask_statuses(connection, [wire_name]).get(wire_name)
                opened = self._open(connection, folder)
            if status is None:
                raise CommandError(f'it gave no status for "{folder}"')
            self._detector.note_audit(wire_name)
            return read_changes(opened, status, Stamp.parse(since))

        return self._commands.read(ask)

    def fetch(self, folder: str, keys: Sequence[str], *, bulk: bool = False) -> Iterator[Fetched]:
        return self._downloader.fetch(folder, keys, bulk=bulk)

    def why_unreadable(self, folder: str, key: str) -> GnusmailError | None:
        return self._downloader.reasons.get((folder, key))

    def stream(self, folder: str, key: str) -> Iterator[bytes]:
        return stream_message(
            lambda offset: self._commands.read(
                lambda connection: fetch_piece(self._open(connection, folder), key, offset)
            )
        )

    def survey(
        self, cursors: Mapping[str, str | None], with_signatures: Collection[str]
    ) -> dict[str, FolderSurvey]:
        def ask(connection: Connection) -> dict[str, FolderSurvey]:
            names = {self._wire_names[name]: name for name in cursors if name in self._wire_names}
            statuses = ask_statuses(connection, list(names))
            by_name = {
                name: statuses[wire_name] for wire_name, name in names.items() if wire_name in statuses
            }
            return survey_folders(
                by_name, cursors, with_signatures, lambda name: self._open(connection, name)
            )

        if not self._wire_names:
            self.folders()
        return self._commands.read(ask) if cursors else {}

    def move(
        self, folder: str, keys: Sequence[str], target: str, on_copied: OnCopied = lambda keys: None
    ) -> None:
        if keys and target != folder:
            with self._transferring(folder, keys, target, "move") as route:
                move_messages(*route, on_copied)

    def copy(
        self, folder: str, keys: Sequence[str], target: str, on_copied: OnCopied = lambda keys: None
    ) -> None:
        if keys and target != folder:
            with self._transferring(folder, keys, target, "copy") as route:
                copy_messages(*route, on_copied)

    def remove(self, folder: str, keys: Sequence[str], provided: Callable[[], bool] = lambda: True) -> None:
        """Flags the copies as deleted, asks `provided`, and then expunges them or takes the flag off.

        In that order, if two machines each remove the other's copy, one of them sees the other's flag.
        """
        if not keys:
            return
        action = f'remove a spare copy from "{folder}"'
        with self._changing(folder, keys, action) as (opened, uids):
            flag_deleted(opened, uids)
        is_spare = provided()
        with self._changing(folder, keys, action) as (opened, uids):
            if is_spare:
                expunge(opened, uids)
            else:
                flag_deleted(opened, uids, deleted=False)

    def create(self, folder: str) -> None:
        listing = self._commands.read(self._list)
        if folder in listing.wire_names:
            return
        if not (wire_name := listing.wire_name_for(folder)):
            raise RefusedError(
                f'A folder on this server cannot be called "{folder}".', "Choose another name."
            )
        with self._writing(f'create "{folder}"') as connection:
            connection.command("CREATE", quote(wire_name))
            connection.pipeline("SUBSCRIBE", [[quote(wire_name)]])  # many programs hide a folder otherwise

    def delete_if_empty(self, folder: str) -> None:
        with self._writing(f'delete "{folder}"') as connection:
            delete_if_empty(connection, folder, lambda: self._list(connection))

    def deliver(self, raw: bytes) -> None:
        with self._writing("add a message to the inbox") as connection:
            connection.append(self._wire_name(connection, INBOX), raw)

    def wait(self) -> None:
        self._watcher.wait(self._poll_seconds)

    def close(self) -> None:
        self._idle.close()
        self._commands.close()

    def _list(self, connection: Connection) -> FolderListing:
        self._namespaces = self._namespaces or Namespaces.ask(connection)
        listing = FolderListing(connection, self._namespaces)
        self._wire_names = listing.wire_names
        count = len(listing.folders)
        if {"LIST-STATUS", "CONDSTORE"} <= connection.capabilities:
            self._poll_seconds = min(FULL_POLL_SECONDS + count / 10, _LONGEST_CHEAP_POLL)
        else:
            self._poll_seconds = min(FULL_POLL_SECONDS + count, _LONGEST_POLL)
        return listing

    def _wire_name(self, connection: Connection, folder: str) -> bytes:
        if folder not in self._wire_names:
            self._check_exists(connection, folder)
        return self._wire_names[folder]

    def _check_exists(self, connection: Connection, folder: str) -> None:
        if folder not in self._list(connection).wire_names:
            raise FolderGoneError.named(folder) from None

    def _open(self, connection: Connection, folder: str, access: Access = Access.READ) -> OpenFolder:
        try:
            return OpenFolder(connection, self._wire_name(connection, folder), access)
        except CommandError:
            self._check_exists(connection, folder)
            raise

    @contextmanager
    def _transferring(
        self, folder: str, keys: Sequence[str], target: str, verb: str
    ) -> Iterator[tuple[OpenFolder, list[int], bytes]]:
        """Like `_changing`, with the target's wire name. A target that has gone is told from a refusal."""
        with self._changing(folder, keys, f'{verb} mail to "{target}"') as (opened, uids):
            try:
                yield opened, uids, self._wire_name(opened.connection, target)
            except CommandError:
                self._check_exists(opened.connection, target)
                raise

    @contextmanager
    def _changing(
        self, folder: str, keys: Sequence[str], action: str
    ) -> Iterator[tuple[OpenFolder, list[int]]]:
        """Opens the folder for writing, and gives the UIDs of these keys."""
        with self._writing(action) as connection:
            opened = self._open(connection, folder, Access.WRITE)
            uids = opened.uids(keys)
            if len(uids) < len(keys):
                raise RefusedError(
                    f'The server has renumbered the mail in "{folder}", so nothing was changed.', "Try again."
                )
            yield opened, uids

    @contextmanager
    def _writing(self, action: str) -> Iterator[Connection]:
        """Gives a connection that has just answered, as no change is sent twice, and explains a refusal."""
        self._commands.read(lambda connection: connection.command("NOOP"))
        try:
            with self._commands.connected() as connection:
                yield connection
        except CommandError as error:
            remedy = "Try it in your mail program."
            if "quota" in error.reason.lower():
                remedy = "Free some space in the mailbox, and try again."
            raise RefusedError(
                f"The server would not {action}: {error.reason}", f"No mail was lost. {remedy}"
            ) from None
