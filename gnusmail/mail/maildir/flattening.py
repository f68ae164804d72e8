"""Tells a flat layout, where the directory `A.B` is the folder `A/B`, from names that merely hold a dot."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gnusmail.core.folder_spelling import SEPARATORS
from gnusmail.core.mailbox import Role
from gnusmail.mail.maildir.offlineimap import Offlineimap
from gnusmail.mail.maildir.synchronisers import Synchroniser
from gnusmail.mail.roles import assign_roles

_UNDER_A_ROOT_FOLDER = re.compile(rf"(?:INBOX|\[Gmail\]|\[Google Mail\])([{SEPARATORS}])\w")
_NOT_A_LEVEL = re.compile(r"\d.*|\s.*|(.*\.)?([a-z]{2,3}|info)")  # as in v1.2, St. John and example.com


class Flattening(NamedTuple):
    """How far a tree is flat."""

    separator: str | None  # between the levels of a new folder; None if it is to be nested
    levels: Mapping[Path, tuple[str, ...]]  # of the directories whose names are to be split


def find_flattening(root: Path, folders: Sequence[Path], synchroniser: Synchroniser | None) -> Flattening:
    """Finds how flat the tree is, from the synchroniser's settings or else from the folders' names."""
    tops = [path.name for path in folders if path.parent == root and not path.name.startswith(".")]
    nested = [path for path in folders if path.parent != root]
    separator = synchroniser.separator if synchroniser else None
    if not separator and isinstance(synchroniser, Offlineimap):  # flat by default
        separator = "/" if any(map(synchroniser.has_marked, nested)) else _separator_in(tops)
    if separator and separator != "/":
        return Flattening(separator, _split(root, tops, separator))
    is_nested, separator = bool(separator), _separator_in(tops)
    parts = {name: name.partition(separator)[::2] for name in tops if separator in name}
    certain = [name for name, (top, rest) in parts.items() if _is_in_special_folder(top, rest, tops)]
    if is_nested or len(nested) >= max(1, len(certain)):
        return Flattening(None, _split(root, certain, separator))
    parents = Counter(top for top, rest in parts.values() if not _NOT_A_LEVEL.fullmatch(rest))
    if certain or any(synchroniser or count > 1 or top in tops for top, count in parents.items()):
        return Flattening(separator, _split(root, tops, separator))
    return Flattening(None, {})


def _separator_in(names: Sequence[str]) -> str:
    return next((found[1] for name in names if (found := _UNDER_A_ROOT_FOLDER.match(name))), ".")


def _is_in_special_folder(top: str, rest: str, names: Sequence[str]) -> bool:
    """Whether a dotted name is a subfolder in any layout: `INBOX.x` and `Trash.Old`, not `archive.org`."""
    role = assign_roles([top])[0].role
    if role is Role.INBOX or top in ("[Gmail]", "[Google Mail]"):
        return True
    return role is not Role.TOPIC and (top in names or rest.isdigit() or not _NOT_A_LEVEL.fullmatch(rest))


def _split(root: Path, names: Sequence[str], separator: str) -> dict[Path, tuple[str, ...]]:
    return {root / name: levels for name in names if all(levels := tuple(name.split(separator)))}
