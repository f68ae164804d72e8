"""Quotes the commands that users are told to type, for their system's shell."""

import re
import shlex
import sys
from collections.abc import Iterable

_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/\\=+-][\w.:/\\=+@-]*")
# cmd.exe or PowerShell acts on these even within double quotes, and only PowerShell has single ones.
_UNQUOTABLE_ON_WINDOWS = re.compile(r'["“”„`$]|%.*%|\\$')


def quote(word: str) -> str:
    """Quotes one argument. On Windows, a word that its two shells cannot both take as text becomes NAME."""
    if sys.platform != "win32":
        return shlex.quote(word)
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return "NAME" if _UNQUOTABLE_ON_WINDOWS.search(word) else f'"{word}"'


def join(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))
