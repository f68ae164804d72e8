"""Where a Maildir tree keeps its folders.

Maildir++ has the inbox at the root and `A/B` in `.A.B`; mbsync writes `INBOX/B` there as `..B`. The other
layouts have the inbox in `INBOX` or at the root. The nested one has `A/B` in `A/B`, or in `A/.B` in mbsync's
legacy style, and the flat one in `A.B`.
"""

import os
from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path

from gnusmail.core.mailbox import INBOX
from gnusmail.mail.folder_names import decode_name, encode_name
from gnusmail.mail.maildir.flattening import find_flattening
from gnusmail.mail.maildir.mbsync import Mbsync
from gnusmail.mail.maildir.synchronisers import find_synchroniser

MESSAGE_DIRECTORIES = ("new", "cur")  # in the order that a message passes through them
OWN_DIRECTORIES = ("tmp", *MESSAGE_DIRECTORIES)


def is_maildir(path: Path) -> bool:
    # The second test tells a Maildir's own `new` from a folder that the user has called "new".
    return any((path / part).is_dir() and not (path / part / "cur").is_dir() for part in MESSAGE_DIRECTORIES)


class Layout:
    """The folders of the tree at `root` as they are now, and the style in which they are laid out."""

    def __init__(self, root: Path) -> None:
        self._root = root
        found = dict(_walk(root))
        self.synchroniser = find_synchroniser(root, found)
        self._flattening = find_flattening(root, list(found), self.synchroniser)
        # By the name that a mail program shows, with the inbox, if any, as INBOX.
        self.folders: dict[str, Path] = {}
        for path, levels in found.items():
            name = _display_name(self._flattening.levels.get(path, levels))
            if name in self.folders and path.parent != root:  # `A/B` beside `A.B`
                name = f"{name} (nested)"
            self.folders.setdefault(name, path)
        if is_maildir(root) and (INBOX not in self.folders or self.folders[INBOX].name.startswith(".")):
            self.folders[INBOX] = root

    def place_for(self, name: str) -> Path | None:
        """Where a new folder belongs, in the style of those there are; None if it cannot have that name."""
        root, levels = self._root, name.split("/")
        if any(not level or level[0] == "." or level in OWN_DIRECTORIES or "\0" in level for level in levels):
            return None
        others = [path.relative_to(root).parts for folder, path in self.folders.items() if folder != INBOX]
        at_root, by_mbsync = self.folders[INBOX] == root, isinstance(self.synchroniser, Mbsync)
        if at_root or any(
            _display_name((part,)) != part for parts in others for part in parts if "&" in part
        ):
            levels = [encode_name(level).decode() for level in levels]
        if any(parts[0].startswith(".") for parts in others) or (at_root and not others):
            if by_mbsync and levels[0] == INBOX:
                levels[0] = ""
            return None if "." in name else root / f".{'.'.join(levels)}"
        if separator := self._flattening.separator:
            flat = separator.join(levels)
            return root / flat if all(flat.split(separator)) else None
        if levels[0] == INBOX and not at_root:
            levels[0] = self.folders[INBOX].name
        if any(parts[-1].startswith(".") for parts in others):
            levels[1:] = [f".{level}" for level in levels[1:]]
        return root.joinpath(*levels)


def find_folders(root: Path) -> dict[str, Path]:
    """Each folder's directory by the name that a mail program shows, with the inbox, if any, as INBOX."""
    return Layout(root).folders


def _walk(root: Path) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """Each Maildir below the root, with the levels that its path spells out."""
    visited = {real_root := str(root.resolve())}
    pending: deque[tuple[Path, str, bool, tuple[str, ...]]] = deque([(root, real_root, is_maildir(root), ())])
    while pending:
        directory, real_directory, holds_mail, levels = pending.popleft()
        if holds_mail and levels:
            yield directory, levels
        for is_link, name in _subdirectories(directory, OWN_DIRECTORIES if holds_mail else ()):
            child, is_dotted = directory / name, name.startswith(".")
            real = str(child.resolve()) if is_link else f"{real_directory}{os.sep}{name}"
            if real not in visited and ((has_mail := is_maildir(child)) or not is_dotted):  # not .notmuch
                visited.add(real)
                if is_dotted and not levels:
                    top, *below = name[1:].split(".")
                    pending.append((child, real, has_mail, (top or INBOX, *below)))
                else:
                    pending.append((child, real, has_mail, (*levels, name.removeprefix("."))))


def _subdirectories(directory: Path, without: Collection[str]) -> list[tuple[bool, str]]:
    """Whether each is a link, and its name. Links come last, so that a folder does not go by an alias."""
    try:
        with os.scandir(directory) as entries:
            return sorted(
                (entry.is_symlink(), entry.name)
                for entry in entries
                if entry.name not in without
                and entry.is_dir()
                and os.access(entry, os.X_OK)  # not lost+found
            )
    except (FileNotFoundError, NotADirectoryError):  # renamed just now, or a wrong root
        return []


def _display_name(levels: tuple[str, ...]) -> str:
    top = INBOX if levels[0].upper() == INBOX else levels[0]
    return "/".join(decode_name(os.fsencode(level)) for level in (top, *levels[1:]))
