"""What mbsync's own files say about a Maildir that it synchronises. See mbsync(1)."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from gnusmail.core.mailbox import INBOX
from gnusmail.mail.maildir.mbsyncrc import parse_size, read_sections
from gnusmail.mail.maildir.sync_paths import directories_beside, entries_of, expanded, xdg_directory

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
        stores = tuple(f":{each['maildirstore']}:" for each in self._sections if self._is_ours(each))
        channels = [each for each in self._sections if _side(each, "near", "slave").startswith(stores)]
        far_sides = {_side(channel, "far", "master").strip(":").partition(":")[0] for channel in channels}
        servers = [each for each in self._sections if each.get("imapstore") in far_sides]
        limits = (parse_size(each.get("maxsize", "")) for each in (*channels, *servers))
        return min(filter(None, limits), default=None)

    def last_run(self, folders: Mapping[str, Path]) -> float | None:
        """When it last changed the inbox's state. None if unknown, or if file names do not show uploads."""
        state = self._state_of(INBOX, folders)
        return state.stat().st_mtime if state and (folders[INBOX] / _UID_FILE).exists() else None

    def has_paired(self, name: str, folders: Mapping[str, Path]) -> bool:
        """Whether mbsync has opened the folder on the server too.

        Its UID file proves nothing, for that is written even when the server lacks the folder.
        """
        if self._state_of(name, folders):
            return True
        # With the state out of sight, the UIDs tell: mbsync gives out none until both sides are open.
        return not self._state_of(INBOX, folders) and _uids(folders[name])[1] > 0

    def _state_of(self, name: str, folders: Mapping[str, Path]) -> Path | None:
        validity, _ = _uids(folders[name])
        for file in (folders[name] / _STATE_FILE, *self._files_named_after(name, folders)):
            with suppress(OSError), file.open("rb") as opened:
                if (paired := _PAIRED.match(opened.read(100))) and int(paired[1]) == validity:
                    return file
        return None

    def _files_named_after(self, name: str, folders: Mapping[str, Path]) -> Iterator[Path]:
        """A state file's name is any prefix and then the folder's, so the longest name that fits owns it."""
        ending = self._ending(folders[name])
        endings = map(self._ending, folders.values())
        longer = tuple(other for other in endings if other != ending and other.endswith(ending))
        for file in self._state_files:
            if (plain := _plain(file.name)).endswith(ending) and not plain.endswith(longer):
                yield file

    def _ending(self, folder: Path) -> str:
        path = folder.relative_to(self._root).as_posix()
        return _plain(INBOX if path == "." else re.sub(r"^\.\.", f"{INBOX}/", path)).lstrip("!")

    @cached_property
    def _state_files(self) -> list[Path]:
        prefixes = {each["syncstate"] for each in self._sections if each.get("syncstate", "*") != "*"}
        directories = {
            Path.home() / ".mbsync",
            xdg_directory("XDG_STATE_HOME", ".local/state") / "isync",
            *(expanded(f"{prefix}x").parent for prefix in prefixes),
            *directories_beside(self._root),
        }
        return [file for directory in directories for file in entries_of(directory) if file.is_file()]

    @cached_property
    def _sections(self) -> list[dict[str, str]]:
        return read_sections(self._root)

    def _is_ours(self, store: Mapping[str, str]) -> bool:
        places = (expanded(store[key]).resolve() for key in ("path", "inbox") if key in store)
        return "maildirstore" in store and any(self._root.resolve() in (each, each.parent) for each in places)


def _side(channel: Mapping[str, str], keyword: str, older_keyword: str) -> str:
    return channel.get(keyword) or channel.get(older_keyword, "")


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


def _plain(name: str) -> str:
    return re.sub(r"[./!]+", "!", name.lower())
