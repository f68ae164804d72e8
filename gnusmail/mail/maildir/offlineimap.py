"""What offlineimap's own files say about a Maildir that it synchronises."""

import configparser
import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from gnusmail.core.mailbox import INBOX
from gnusmail.mail.maildir.sync_paths import (
    XDG,
    directories_beside,
    entries_of,
    expanded,
    file_names,
    modified_at,
)

_MARK = ",FMD5="  # in the name of each synchronised file, before the MD5 of the folder's name
_SAMPLED_FILES = 50


class Offlineimap:
    """offlineimap, as the synchroniser of the Maildir at `root`."""

    name = "offlineimap"
    remedy = 'Let "folderfilter" and "createfolders" allow the folder, and run offlineimap'
    upload_limit = None

    def __init__(self, root: Path) -> None:
        self._root = root

    @staticmethod
    def has_marked(folder: Path) -> bool:
        return any(_MARK in name for name in islice(file_names(folder), _SAMPLED_FILES))

    @property
    def separator(self) -> str | None:
        """What stands between levels in a directory's name, if the settings tell. "/" means nesting."""
        return self._configured[0] if self._configured else None

    @staticmethod
    def without_uids(folder: Path, files: list[str]) -> list[str]:
        """All of these files, which have no UID in their names: it keeps UIDs nowhere else."""
        return files

    def last_run(self, folders: Mapping[str, Path]) -> float:
        """When it last changed the inbox's state or, if that cannot be found, downloaded into the inbox."""
        times = (modified_at(status / folders[INBOX].name) for status in self._status_directories())
        return min(filter(None, times), default=modified_at(folders[INBOX] / "tmp"))

    def deletes_from_server(self, folders: Mapping[str, Path]) -> bool:
        return True

    def objection_to(self, name: str, folders: Mapping[str, Path]) -> None:
        """None is ever known, since its folder filters are Python code, which is not run here."""

    def has_paired(self, name: str, folders: Mapping[str, Path]) -> bool:
        """Whether offlineimap has found or made the folder on the server."""
        path = folders[name].relative_to(self._root).as_posix()
        statuses = self._status_directories()
        # Unless the settings say which account is ours, all must agree.
        if statuses and all((status / path.replace("/", ".")).is_file() for status in statuses):
            return True
        mark = _MARK + hashlib.md5(os.fsencode(path), usedforsecurity=False).hexdigest()
        return any(mark in file for file in file_names(folders[name]))

    def _status_directories(self) -> list[Path]:
        """The directories of its state, each with a file for every folder of an account."""
        if self._configured:
            accounts = self._configured[1]
        else:
            places = (*directories_beside(self._root), *_default_metadata())
            found = (
                [each for each in entries_of(place) if each.name.startswith("Account-")] for place in places
            )
            accounts = next(filter(None, found), [])
        statuses = (each for account in accounts for each in account.glob("LocalStatus*"))
        return [status for status in statuses if entries_of(status)]

    @cached_property
    def _configured(self) -> tuple[str, list[Path]] | None:
        """The separator, and where the account's state may be, if the settings name this Maildir."""
        settings = configparser.ConfigParser(interpolation=None, strict=False)
        files = Path.home() / ".offlineimaprc", XDG.user_config_path / "offlineimap/config"
        with suppress(configparser.Error, UnicodeError):
            settings.read(files, encoding="utf-8")
        metadata = settings.get("general", "metadata", fallback=None)
        for title in settings.sections():
            local = f"Repository {settings.get(title, 'localrepository', fallback='')}"
            folders = settings.get(local, "localfolders", fallback=None)
            if folders and expanded(folders).resolve() == self._root.resolve():
                places = [expanded(metadata)] if metadata else _default_metadata()
                account = f"Account-{title.removeprefix('Account ')}"
                return settings.get(local, "sep", fallback=".") or ".", [place / account for place in places]
        return None


def has_many_files(folder: Path) -> bool:
    return any(islice(file_names(folder), _SAMPLED_FILES, None))


def _default_metadata() -> list[Path]:
    return [Path.home() / ".offlineimap", XDG.user_data_path / "offlineimap"]
