"""A Maildir tree as a `Mailbox`."""

import os
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from gnusmail.core.errors import (
    FolderGoneError,
    GnusmailError,
    RefusedError,
    UnreachableError,
    UnreadableMessageError,
)
from gnusmail.core.mailbox import INBOX, PIECE_SIZE, Changes, Fetched, Folder, FolderSurvey, OnCopied
from gnusmail.mail.maildir.compression import open_message
from gnusmail.mail.maildir.deleting import delete_if_empty
from gnusmail.mail.maildir.delivering import write_new
from gnusmail.mail.maildir.layout import OWN_DIRECTORIES, Layout, is_maildir
from gnusmail.mail.maildir.listing import UNRELIABLE_STAMP, ListingCache, MaildirEntry, stamp_of
from gnusmail.mail.maildir.moving import duplicate, transfer
from gnusmail.mail.maildir.reading import read_message
from gnusmail.mail.maildir.sampling import sample_checksums
from gnusmail.mail.maildir.survey import survey_folder
from gnusmail.mail.maildir.synchronisers import Synchroniser, find_synchroniser, objection_to_moving
from gnusmail.mail.maildir.uploads import Uploads
from gnusmail.mail.roles import assign_roles

if TYPE_CHECKING:
    from gnusmail.mail.maildir.watcher import MaildirWatcher


class MaildirMailbox:
    """The Maildir tree at `root`, which mail programs and a synchroniser may be changing meanwhile."""

    has_labels = False

    def __init__(self, root: Path) -> None:
        self._root = root
        self._paths: dict[str, Path] = {}
        self._synchroniser: Synchroniser | None = None
        self._listings = ListingCache()
        self._uploaded: dict[str, str] = {}  # the stamps at which folders had nothing left to upload
        self._watcher: MaildirWatcher | None = None
        self._changed = threading.Event()
        self._is_closed = False

    def abilities(self) -> dict[str, bool]:
        return {"writing": os.access(self._path(INBOX), os.W_OK)}

    def folders(self) -> list[Folder]:
        return assign_roles(self._read_layout().folders)

    def changed(self, stamps: Mapping[str, str | None]) -> list[str]:
        return [folder for folder, stamp in stamps.items() if not self._is_unchanged(folder, stamp)]

    def changes(self, folder: str, since: str | None) -> Changes:
        with self._reading(folder):
            path = self._path(folder)
            stamp = stamp_of(path)
            listing = self._listings.refresh(path)
        keys = sorted(listing, key=listing.__getitem__)
        checksums = cache(lambda: sample_checksums(path, (entry.file for entry in listing.values())))
        return Changes(stamp, keys, {key: entry.flags for key, entry in listing.items()}, checksums=checksums)

    def fetch(self, folder: str, keys: Sequence[str], *, bulk: bool = False) -> Iterator[Fetched]:
        def read(key: str, entry: MaildirEntry) -> Fetched | None:
            with suppress(UnreadableMessageError):
                return self._read(path, key, entry)
            return None

        with self._reading(folder):
            path = self._path(folder)
            yield from filter(None, self._listings.each(path, keys, read))

    def why_unreadable(self, folder: str, key: str) -> UnreadableMessageError | None:
        try:
            with suppress(OSError, FolderGoneError):
                path = self._path(folder)
                list(self._listings.each(path, [key], partial(self._read, path)))
        except UnreadableMessageError as error:
            return error
        return None

    def stream(self, folder: str, key: str) -> Iterator[bytes]:
        with self._refusing(f'read the whole of a message in "{folder}"'), ExitStack() as stack:
            path = self._path(folder)
            opened = self._listings.each(
                path, [key], lambda _, entry: stack.enter_context(open_message(f"{path}/{entry.file}"))
            )
            if not (message := next(opened, None)):
                raise RefusedError(f'A message has just left "{folder}".', "Try again.")
            while piece := message.read(PIECE_SIZE):
                yield piece

    def survey(
        self, cursors: Mapping[str, str | None], with_signatures: Collection[str]
    ) -> dict[str, FolderSurvey]:
        surveys = {}
        for folder, since in cursors.items():
            with suppress(OSError, FolderGoneError):
                surveys[folder] = survey_folder(
                    self._path(folder), self._path(INBOX), since, with_signatures=folder in with_signatures
                )
        return surveys

    def move(
        self, folder: str, keys: Sequence[str], target: str, on_copied: OnCopied = lambda keys: None
    ) -> None:
        self._transfer(folder, keys, target, keeps_original=False)

    def copy(
        self, folder: str, keys: Sequence[str], target: str, on_copied: OnCopied = lambda keys: None
    ) -> None:
        self._transfer(folder, keys, target, keeps_original=True)

    def _transfer(self, folder: str, keys: Sequence[str], target: str, *, keeps_original: bool) -> None:
        objections: list[RefusedError] = []

        def move_one(key: str, entry: MaildirEntry) -> str | None:
            """Gives the key if the message had to be copied, so that its original is still to be removed."""
            if objection := objection_to_moving(self._synchroniser, self._read(source, key, entry)):
                objections.append(objection)
                return None
            if keeps_original:
                duplicate(source, entry.file, self._path(target))
                return None
            return None if transfer(source, entry.file, self._path(target)) else key

        with self._refusing(f'{"copy" if keeps_original else "move"} mail from "{folder}" to "{target}"'):
            # A synchroniser may have run since the last poll. Only then is the whole tree worth reading.
            if self._synchroniser or find_synchroniser(
                self._root, {*map(self._path, (INBOX, folder, target))}
            ):
                self._read_layout()
            source = self._path(folder)
            if self._path(target) == source:
                return
            if self._synchroniser and target != INBOX:
                Uploads(self._synchroniser, self._paths).check(target)
            copied = list(filter(None, self._listings.each(source, keys, move_one)))
            self.remove(folder, copied)
        if objections:  # only now, so that one message does not hold back the rest
            raise objections[0]

    def remove(self, folder: str, keys: Sequence[str], provided: Callable[[], bool] = lambda: True) -> None:
        if not provided():
            return
        with self._refusing(f'remove a spare copy from "{folder}"'):
            path = self._path(folder)
            list(self._listings.each(path, keys, lambda _, entry: (path / entry.file).unlink()))

    def create(self, folder: str) -> None:
        layout = self._read_layout()
        if folder in layout.folders:
            return
        path = layout.place_for(folder)
        if path is None:
            raise RefusedError(
                f'A folder in this Maildir cannot be called "{folder}".', "Choose another name."
            )
        with self._refusing(f'create "{folder}"'):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            for directory in OWN_DIRECTORIES:
                (path / directory).mkdir(mode=0o700, exist_ok=True)

    def recall(self) -> list[GnusmailError]:
        if not self._synchroniser:
            return []
        uploads, names = Uploads(self._synchroniser, self._paths), sorted(self._paths.keys() - {INBOX})
        for name in self.changed({name: self._uploaded.get(name) for name in names}):
            with suppress(OSError, FolderGoneError):  # then it is tried again at the next poll
                stamp = stamp_of(self._path(name))
                if not uploads.recall(name):
                    self._uploaded[name] = stamp
        return list(filter(None, map(uploads.recall_notice, names)))

    def deliver(self, raw: bytes) -> None:
        with self._refusing("add a message to the inbox"):
            write_new(self._path(INBOX), raw)

    def delete_if_empty(self, folder: str) -> None:
        """Never deletes a synchronised folder, since the server may hold mail that is not here yet."""
        folders = self._read_layout().folders
        has_children = any(name.startswith(f"{folder}/") for name in folders)
        if folder in folders and not has_children and not self._synchroniser:
            with self._refusing(f'delete "{folder}"'):
                delete_if_empty(folders[folder])

    def wait(self) -> None:
        from gnusmail.mail.maildir.watcher import MaildirWatcher  # only the service needs watchdog

        self._watcher = self._watcher or MaildirWatcher(self._root, self._changed)
        if not self._is_closed:
            with self._reading():
                self._watcher.wait()
        if self._is_closed:
            self._watcher.stop()

    def close(self) -> None:
        self._is_closed = True
        self._changed.set()
        if self._watcher:
            self._watcher.stop()

    def _read_layout(self) -> Layout:
        with self._reading():
            layout = Layout(self._root)
        if INBOX not in layout.folders:
            raise self._no_maildir()
        self._paths, self._synchroniser = layout.folders, layout.synchroniser
        return layout

    def _read(self, folder: Path, key: str, entry: MaildirEntry) -> Fetched:
        return read_message(folder, key, entry, is_synchronised=bool(self._synchroniser))

    def _is_unchanged(self, folder: str, stamp: str | None) -> bool:
        try:
            with self._reading(folder):
                return stamp != UNRELIABLE_STAMP and stamp == stamp_of(self._path(folder))
        except FolderGoneError:
            return False

    def _path(self, folder: str) -> Path:
        if folder not in self._paths or not is_maildir(self._paths[folder]):
            self.folders()
        if folder not in self._paths:
            raise FolderGoneError.named(folder)
        return self._paths[folder]

    @contextmanager
    def _reading(self, folder: str | None = None) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, NotADirectoryError):
            if folder is None:
                raise self._no_maildir() from None
            self.folders()  # the whole disk may have gone
            raise FolderGoneError.named(folder) from None
        except OSError as error:
            raise UnreachableError(
                f"Cannot read {error.filename or self._root}: {error.strerror}.",
                "Check its permissions, and the disk.",
            ) from None

    @contextmanager
    def _refusing(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RefusedError(
                f"Cannot {action}: {error.strerror or 'the folder has gone'}.",
                f"No mail was lost. Check the permissions and the free space in {self._root}",
            ) from None

    def _no_maildir(self) -> UnreachableError:
        return UnreachableError(
            f"There is no Maildir inbox in {self._root}.",
            "Check that its disk is mounted, and that it holds cur and new, or an INBOX folder that does.",
        )
