"""What mbsync's own files say about a Maildir that it synchronises. See mbsync(1)."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from gnusmail.core.errors import FolderNotOnServerError
from gnusmail.core.mailbox import INBOX
from gnusmail.mail.folder_names import encode_name
from gnusmail.mail.maildir.mbsync_channels import MbsyncChannel
from gnusmail.mail.maildir.mbsyncrc import parse_size, read_sections
from gnusmail.mail.maildir.sync_paths import XDG, directories_beside, entries_of, expanded, modified_at

_UID_FILE, _UID_DATABASE, _STATE_FILE = ".uidvalidity", ".isyncuidmap.db", ".mbsyncstate"
_UID_RECORD = re.compile(rb"\x01(.{8})\x01UIDVALIDITY", re.DOTALL)  # as a Berkeley DB hash page holds it
_PAIRED = re.compile(rb"(?:Far|Master)UidValidity [1-9]\d*\n(?:Near|Slave)UidValidity (\d+)\n")


class Mbsync:
    """mbsync, as the synchroniser of the Maildir at `root`."""

    name = "mbsync"
    remedy = 'Give its channel "Create Both", and "Patterns" that cover the folder, and run mbsync'

    def __init__(self, root: Path) -> None:
        self._root = root

    @staticmethod
    def has_marked(folder: Path) -> bool:
        return any((folder / name).exists() for name in (_UID_FILE, _UID_DATABASE, _STATE_FILE))

    @cached_property
    def separator(self) -> str | None:
        """What stands between levels in a directory's name, if the settings tell. "/" means nesting."""
        for section in self._sections:
            if "path" in section and expanded(section["path"]).resolve() == self._root.resolve():
                return section.get("flatten") or "/"
        return None

    @cached_property
    def upload_limit(self) -> int | None:
        """The size above which it gives the server only a placeholder, if the settings tell of one."""
        far_sides = {channel.server for channel in self._channels}
        servers = [each for each in self._sections if each.get("imapstore") in far_sides]
        settings = (*(channel.settings for channel in self._channels), *servers)
        return min(filter(None, (parse_size(each.get("maxsize", "")) for each in settings)), default=None)

    @staticmethod
    def without_uids(folder: Path, files: list[str]) -> list[str]:
        """Of the files with no UID in their names, those that have none in its database either."""
        with suppress(OSError):
            database = (folder / _UID_DATABASE).read_bytes()
            return [file for file in files if os.fsencode(re.split("[/,:;!]", file)[1]) not in database]
        return files

    def last_run(self, folders: Mapping[str, Path]) -> float:
        """When it last changed the inbox's state or, if that cannot be found, downloaded into the inbox."""
        return modified_at(self._state_of(INBOX, folders) or folders[INBOX] / "tmp")

    def deletes_from_server(self, folders: Mapping[str, Path]) -> bool:
        """Whether mail that leaves the inbox on disk may be deleted from the server's."""
        channels = self._channels_of(INBOX, folders)
        return not channels or any(channel.deletes for channel in channels)

    def objection_to(self, name: str, folders: Mapping[str, Path]) -> FolderNotOnServerError | None:
        """Why its settings do not let mail be moved to the folder, if they do not."""
        if not self._channels:  # its state must then tell, and mail that is not uploaded is put back
            return None
        channels = self._channels_of(name, folders)
        if any(channel.uploads for channel in channels) or not self.deletes_from_server(folders):
            return None
        return FolderNotOnServerError(
            f'mbsync is not set to upload mail from "{name}", so nothing was moved there: the mail would be '
            "deleted from the server.",
            'Give its channel "Sync All".'
            if channels
            else 'Give its channel "Patterns" that cover the folder.',
        )

    def has_paired(self, name: str, folders: Mapping[str, Path]) -> bool:
        """Whether mbsync has opened the folder on the server too.

        Its UID file proves nothing, for that is written even when the server lacks the folder.
        """
        if state := self._state_of(name, folders):
            return state.name != _STATE_FILE or not self._is_just_renamed(folders[name])
        # If no state can be found, the UIDs tell: mbsync gives out none until both sides are open.
        return not self._state_of(INBOX, folders) and _uids(folders[name])[1] > 0

    def _is_just_renamed(self, folder: Path) -> bool:
        """Whether it was renamed on disk, state and all, since a sync last made a lock file in it."""
        levels = (each.stat() for each in (folder, *folder.parents) if self._root in each.parents)
        return any(level.st_ctime > max(level.st_mtime, modified_at(folder)) for level in levels)

    def _channels_of(self, name: str, folders: Mapping[str, Path]) -> list[MbsyncChannel]:
        """The channels that cover the folder. Their patterns spell it as the disk does, encoded or not."""
        encoded, path = encode_name(name).decode(), str(folders[name].relative_to(self._root))
        spelled = encoded if all(level in path for level in encoded.split("/") if "&" in level) else name
        return [each for each in self._channels if each.covers(self._stores[each.store] + spelled)]

    @cached_property
    def _channels(self) -> list[MbsyncChannel]:
        sections = (each for each in self._sections if "channel" in each)
        return [
            way for each in sections for way in MbsyncChannel.both_ways(each) if way.store in self._stores
        ]

    @cached_property
    def _stores(self) -> dict[str, str]:
        """The stores that hold this Maildir, each with the prefix that it gives our folders' names."""
        root, stores = self._root.resolve(), {}
        for store in (each for each in self._sections if "maildirstore" in each):
            places = [expanded(store[key]).resolve() for key in ("path", "inbox") if key in store]
            if places and places[0] in root.parents:
                stores[store["maildirstore"]] = f"{root.relative_to(places[0]).as_posix()}/"
            elif any(root in (each, each.parent) for each in places):
                stores[store["maildirstore"]] = ""
        return stores

    def _state_of(self, name: str, folders: Mapping[str, Path]) -> Path | None:
        validity, _ = _uids(folders[name])
        for file in (folders[name] / _STATE_FILE, *self._files_named_after(name, folders)):
            with suppress(OSError), file.open("rb") as opened:
                if (paired := _PAIRED.match(opened.read(100))) and int(paired[1]) == validity:
                    return file
        return None

    def _files_named_after(self, name: str, folders: Mapping[str, Path]) -> Iterator[Path]:
        """The state files whose names end in this folder's name, and in no longer folder's."""
        ending = self._ending(folders[name])
        endings = map(self._ending, folders.values())
        longer = tuple(other for other in endings if other != ending and other.endswith(ending))
        for file in self._state_files:
            if (own := _normalised(file.name)).endswith(ending) and not own.endswith(longer):
                yield file

    def _ending(self, folder: Path) -> str:
        path = folder.relative_to(self._root).as_posix()
        return _normalised(INBOX if path == "." else re.sub(r"^\.\.", f"{INBOX}/", path)).lstrip("!")

    @cached_property
    def _state_files(self) -> list[Path]:
        prefixes = {each["syncstate"] for each in self._sections if each.get("syncstate", "*") != "*"}
        directories = {
            Path.home() / ".mbsync",
            XDG.user_state_path / "isync",
            *(expanded(f"{prefix}x").parent for prefix in prefixes),
            *directories_beside(self._root),
        }
        return [file for directory in directories for file in entries_of(directory) if file.is_file()]

    @cached_property
    def _sections(self) -> list[dict[str, str]]:
        return read_sections(self._root)


def _uids(folder: Path) -> tuple[int, int]:
    """The folder's UIDVALIDITY on our side, and the last UID given out. Zeros if there are none."""
    with suppress(OSError, ValueError):
        validity, last = map(int, (folder / _UID_FILE).read_bytes().split())
        return validity, last
    with suppress(OSError):
        if record := _UID_RECORD.search((folder / _UID_DATABASE).read_bytes()):
            validity, last = memoryview(record[1]).cast("I")
            return validity, last
    return 0, 0


def _normalised(name: str) -> str:
    return re.sub(r"[./!]+", "!", name.lower())
