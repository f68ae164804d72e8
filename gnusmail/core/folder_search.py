"""Finds a folder from a few typed letters, even with a typo among them."""

import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from gnusmail.core.folder_spelling import last_level
from gnusmail.core.plain import plain

_ALIKE = 0.8  # "Travle" is taken for "Travel", but "Zeta" is not taken for "Beta"
_GUESSES = 3


class FolderMatch(NamedTuple):
    """A folder that matches the typed text, one that it may be a typo for, or a new one of that name."""

    name: str
    is_new: bool = False
    is_guess: bool = False


def matches(typed: str, folders: Sequence[str]) -> list[FolderMatch]:
    """The folders that match, closest first. A new one comes last, so Enter makes it only if none does."""
    name = "/".join(filter(None, (level.strip() for level in plain(typed).split("/"))))
    wanted = _folded(name)

    def distance(folder: str) -> tuple[bool, ...]:
        whole = _folded(folder)
        last = last_level(whole)
        return (
            folder != name,
            whole != wanted,
            last != wanted,
            not last.startswith(wanted),
            wanted not in whole,
        )

    found = sorted((each for each in folders if has_words(each, name)), key=distance)
    existing = [*map(FolderMatch, found)] or _guesses(wanted, folders)
    is_new = bool(name) and all(each.casefold() != name.casefold() for each in found)
    return [*existing, FolderMatch(name, is_new=True)] if is_new else existing


def has_words(folder: str, typed: str) -> bool:
    """Whether every typed word is part of the folder's name. Case and accents do not count."""
    name = _folded(folder)
    return all(word in name for word in _folded(typed).replace("/", " ").split())


def _guesses(wanted: str, folders: Sequence[str]) -> list[FolderMatch]:
    likeness = {folder: _likeness(wanted, _folded(folder)) for folder in folders}
    close = sorted((each for each in folders if likeness[each] >= _ALIKE), key=lambda each: -likeness[each])
    return [FolderMatch(each, is_guess=True) for each in close[:_GUESSES]]


def _likeness(typed: str, folder: str) -> float:
    """How alike the least alike levels are, from the last. Other digits, as in a new year, are no typo."""
    levels = [*zip(reversed(typed.split("/")), reversed(folder.split("/")), strict=False)]
    if len(levels) <= typed.count("/") or any(_digits(one) != _digits(other) for one, other in levels):
        return 0.0
    return min((SequenceMatcher(None, one, other).ratio() for one, other in levels), default=0.0)


def _digits(text: str) -> list[str]:
    return [each for each in text if each.isdigit()]


def _folded(text: str) -> str:
    """The text without case or accents."""
    return "".join(
        each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each)
    )
