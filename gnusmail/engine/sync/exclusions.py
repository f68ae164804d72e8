"""Keeps an excluded folder excluded when it is renamed or moved."""

import heapq
import json
import logging
import time
import zlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from gnusmail.core.account import Account
from gnusmail.core.dates import DAY
from gnusmail.core.errors import RefusedError
from gnusmail.core.folder_spelling import is_within, last_level
from gnusmail.core.mailbox import Changes, Folder, ReadableMailbox, Role
from gnusmail.engine.sync.folders import apply_chosen_roles
from gnusmail.storage.home import replace_text
from gnusmail.storage.state import folders_last_seen

_FILE = "excluded.json"
_SAMPLE = 64
_DOWNLOAD_TIME = DAY  # that a synchroniser may take to fill a new folder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FolderSignature:
    """What a folder is known by under another name: hashes, and nothing readable of its mail."""

    stamp: str | None = None
    digest: int = 0  # of all its keys
    keys: list[int] = field(default_factory=list)  # the smallest of their hashes, which is a stable sample
    checksums: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, changes: Changes) -> "FolderSignature":
        hashes = [zlib.crc32(key.encode()) for key in changes.keys]
        return cls(changes.stamp, sum(hashes), heapq.nsmallest(_SAMPLE, hashes), list(changes.checksums()))

    def is_found_in(self, changes: Changes) -> bool:
        """Whether at least half of its sample is there. A server that renumbers keeps the checksums."""
        hashes = (zlib.crc32(key.encode()) for key in changes.keys)
        return _is_half_in(self.keys, hashes) or _is_half_in(self.checksums, changes.checksums())


@dataclass(frozen=True)
class ExcludedFolder:
    """A folder that is excluded, or was when it vanished."""

    origin: str  # the name under which the settings exclude it
    included: list[str]  # the `include` settings that it lay within when it took its present name
    signature: FolderSignature = FolderSignature()


class Exclusions:
    """Tracks an account's excluded folders through renames.

    Its record is a file of its own, since commands that read the mailbox for themselves need it too.
    """

    def __init__(self, directory: Path, account: Account) -> None:
        self._file = directory / _FILE
        self._account = account
        self._names: list[str] = []  # of the folders at the last listing
        self._folders: dict[str, ExcludedFolder] = {}
        self._young: dict[str, tuple[float, str | None]] = {}  # when each appeared, and its last stamp
        self.changed_at = 0.0  # when mail last came to or left an excluded folder

    def chosen_folders(self, mailbox: ReadableMailbox) -> list[Folder]:
        """The mailbox's folders, with the roles that the user chose."""
        listed = mailbox.folders()
        if not self._account.exclude:
            self._file.unlink(missing_ok=True)
            return apply_chosen_roles(listed, self._account)
        saved = self._load()
        names = [name for name, role in listed if role not in (Role.INBOX, Role.CONTAINER)]
        self._folders = {name: old for name, old in self._folders.items() if self._still_holds(name, old)}
        others = {name for name, _ in listed}.difference(names)
        self._names = [name for name in self._names if name not in others]
        self._track(self._names)
        lost = self._update_signatures(mailbox, names)
        unlisted = self._follow_renames(mailbox, names, lost) if lost else []
        if self._account.maildir and self._names:
            self._follow_downloads(mailbox, names)
        self._update_signatures(mailbox, self._track(names))
        self._names = [name for name in names if name not in unlisted]
        if (text := self._dump()) != saved:
            replace_text(self._file, text)
        return apply_chosen_roles(listed, self._excluding(*self._folders, *unlisted))

    def is_in_use(self, entry: str, folders: Iterable[Folder]) -> bool:
        """Whether an `exclude` entry covers one of the `chosen_folders`, by its name now or before."""
        names = [folder.name for folder in folders]
        origins = [self._folders[name].origin for name in names if name in self._folders]
        return any(is_within(name, entry) for name in names + origins)

    def _excluding(self, *names: str) -> Account:
        return replace(self._account, exclude=(*self._account.exclude, *names))

    def _included_around(self, name: str) -> list[str]:
        return [parent for parent in self._account.include if is_within(name, parent)]

    def _still_holds(self, name: str, folder: ExcludedFolder) -> bool:
        """It ends when the settings no longer exclude the first name, or have come to include this one."""
        is_included = not set(self._included_around(name)) <= set(folder.included)
        return _is_excluded(folder.origin, self._account) and not is_included

    def _track(self, names: Iterable[str]) -> list[str]:
        """Puts the excluded ones on record, and gives those that were not."""
        account = self._excluding(*self._folders)
        new = [name for name in names if name not in self._folders and _is_excluded(name, account)]
        for name in new:
            origins = (folder.origin for parent, folder in self._folders.items() if is_within(name, parent))
            origin = name if _is_excluded(name, self._account) else next(origins)
            self._folders[name] = ExcludedFolder(origin, self._included_around(name))
        return new

    def _update_signatures(self, mailbox: ReadableMailbox, names: list[str]) -> dict[str, ExcludedFolder]:
        """Gives the folders, as they were, whose mail is no longer under their name."""
        lost = {name: folder for name, folder in self._folders.items() if name not in names}
        stamps = {name: self._folders[name].signature.stamp for name in names if name in self._folders}
        for name in mailbox.changed(stamps) if stamps else []:
            old = self._folders[name]
            if changes := _listing(mailbox, name, stamps[name]):
                self._folders[name] = replace(old, signature=(new := FolderSignature.of(changes)))
                if new.digest != old.signature.digest:
                    self.changed_at = time.time() if old.signature.stamp else self.changed_at
                    if not old.signature.is_found_in(changes):
                        lost[name] = old
        return lost

    def _follow_renames(
        self, mailbox: ReadableMailbox, names: list[str], lost: dict[str, ExcludedFolder]
    ) -> list[str]:
        """Gives the new folders that could not be listed, and so must be left alone for now."""
        earlier = set(self._names)
        new = {name: _listing(mailbox, name) for name in names if name not in earlier}
        vanished = sorted(earlier.difference(names))
        is_only_change = _is_one_tree(vanished) and _is_one_tree(list(new))
        for name, changes in new.items():
            if not changes or name in self._account.include:
                continue
            # Its keys may all be new, or it had no mail to be known by: then only the names can tell.
            by_name = (
                old
                for old in vanished
                if old in lost
                and (last_level(old) == last_level(name) or (is_only_change and not lost[old].signature.keys))
            )
            by_mail = (old for old, folder in lost.items() if folder.signature.is_found_in(changes))
            if former := next(by_mail, None) or next(by_name, None):
                self._exclude_as(name, changes, former, lost[former])
                if former in vanished and former != name:
                    self._folders.pop(former, None)
        return [name for name, changes in new.items() if not changes]

    def _follow_downloads(self, mailbox: ReadableMailbox, names: list[str]) -> None:
        """After a rename on the server a synchroniser fills a new folder, and may keep the old one too."""
        now, free = time.time(), set(names).difference(self._folders, self._account.include)
        young = dict.fromkeys(free.difference(self._names), (now, None)) | self._young
        self._young = {name: young[name] for name in sorted(free.intersection(young))}
        for name in mailbox.changed({name: stamp for name, (_, stamp) in self._young.items()}):
            if changes := _listing(mailbox, name):
                self._young[name] = self._young[name][0], changes.stamp
                for former, old in self._folders.items():
                    if _is_half_in(old.signature.checksums, changes.checksums()):
                        self._exclude_as(name, changes, former, old)
                        break
        self._young = {name: each for name, each in self._young.items() if now - each[0] < _DOWNLOAD_TIME}

    def _exclude_as(self, name: str, changes: Changes, former: str, old: ExcludedFolder) -> None:
        log.info('"%s" is taken to be the excluded folder "%s", so it is excluded too.', name, former)
        self._folders[name] = ExcludedFolder(
            old.origin, self._included_around(name), FolderSignature.of(changes)
        )

    def _load(self) -> str | None:
        """Gives the file's text, unless it is missing or damaged."""
        try:
            record = json.loads(text := self._file.read_text(encoding="utf-8"))
            self._folders = {
                name: ExcludedFolder(**folder | {"signature": FolderSignature(**folder["signature"])})
                for name, folder in record["excluded"].items()
            }
            self._names, self._young, self.changed_at = record["names"], record["young"], record["changed_at"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            self._names = folders_last_seen(self._file.parent)
            return None
        return text

    def _dump(self) -> str:
        excluded = {name: asdict(folder) for name, folder in self._folders.items()}
        return json.dumps(
            {"names": self._names, "young": self._young, "changed_at": self.changed_at, "excluded": excluded}
        )


def _is_excluded(name: str, account: Account) -> bool:
    return apply_chosen_roles([Folder(name, Role.TOPIC)], account)[0].role is Role.EXCLUDED


def _listing(mailbox: ReadableMailbox, name: str, stamp: str | None = None) -> Changes | None:
    try:
        return mailbox.changes(name, stamp)
    except RefusedError:
        return None


def _is_half_in(sample: list[int], present: Iterable[int]) -> bool:
    return bool(sample) and 2 * len(set(sample).intersection(present)) >= len(set(sample))


def _is_one_tree(names: list[str]) -> bool:
    """Whether they are one folder and its subfolders."""
    return all(is_within(name, min(names)) for name in names)
