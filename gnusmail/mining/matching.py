"""Finds chosen sequences, of words or of characters, in a new text."""

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

Text = TypeVar("Text", str, tuple[str, ...])


class Matcher(Generic[Text]):
    """A set of sequences to look for, with their prefixes so that a scan can stop early."""

    def __init__(self, wanted: Iterable[Text]) -> None:
        self._wanted: set[Text] = set(wanted)
        self._prefixes: set[Text] = {one[:end] for one in self._wanted for end in range(1, len(one) + 1)}

    def find(self, text: Text) -> Iterator[Text]:
        """Every occurrence, overlaps included."""
        for start in range(len(text)):
            end = start + 1
            while end <= len(text) and (part := text[start:end]) in self._prefixes:
                if part in self._wanted:
                    yield part
                end += 1
