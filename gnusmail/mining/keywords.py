"""Chooses which of the folders' keywords to show, and puts phrases in place of their words."""

import json
from pathlib import Path
from typing import TypeAlias
from unicodedata import normalize

from gnusmail.core.errors import GnusmailError, did_you_mean
from gnusmail.core.folder_spelling import find_name
from gnusmail.storage.home import PHRASES_FILE

ByFolder: TypeAlias = dict[str, list[tuple[str, float]]]  # keywords and their weights, best first
PhrasesByWord: TypeAlias = dict[str, dict[str, str]]  # by folder: words, and the phrases that they stand in


def saved_phrases(directory: Path) -> PhrasesByWord:
    """The phrases that were last mined for an account. A missing or damaged file gives none."""
    try:
        phrases: PhrasesByWord = json.loads((directory / PHRASES_FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return phrases


def with_phrases(found: ByFolder, phrases: PhrasesByWord) -> ByFolder:
    """A phrase takes the place and the weight of the best of its words."""
    merged: dict[str, dict[str, float]] = {folder: {} for folder in found}
    for folder, words in found.items():
        for word, weight in words:
            merged[folder].setdefault(phrases.get(folder, {}).get(word.lower(), word), weight)
    return {folder: list(terms.items()) for folder, terms in merged.items()}


def only_folder(folder: str, found: ByFolder) -> ByFolder:
    """The keywords of the folder that the user named, in whatever case."""
    if exact := find_name(folder, found):
        return {exact: found[exact]}
    if alike := {name: words for name, words in found.items() if _folded(name) == _folded(folder)}:
        return alike
    remedy = did_you_mean(folder, found) if found else "Keywords come from mail that has been filed and read."
    raise GnusmailError(f'There is no filed mail in a folder called "{folder}".', remedy)


def _folded(name: str) -> str:
    return normalize("NFC", name).strip("/ ").casefold()


def best_words(count: int, found: ByFolder) -> ByFolder:
    return {folder: words[:count] for folder, words in sorted(found.items())}
