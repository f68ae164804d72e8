"""Finds each message's set of labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from gnusmail.core import GnusmailError
from gnusmail.mail.archives import Archive
from gnusmail.replay.stream import StreamEntry, load_stream

_CATEGORIES = ".cats"
_CATEGORY = re.compile(r"\s*(\d+)\s*,\s*(\d+)\s*(?:,\s*\d+\s*)?")


class LabelledEntry(NamedTuple):
    """A message of the stream, with the names of all its labels."""

    entry: StreamEntry  # of one of its copies
    names: frozenset[str]


def load_labelled(archive: Archive, min_folder_size: int) -> list[LabelledEntry]:
    """The messages in date order, labelled by the folders that hold a copy, or by their `.cats` files."""
    stream = load_stream(archive, min_folder_size=1)
    listed = {entry.stored.path for entry in stream.entries if entry.stored.path.endswith(_CATEGORIES)}
    if listed:
        # These are the labels of UC Berkeley's Enron set, and none is too rare to count.
        pairs = ((entry, Path(entry.stored.path).with_suffix(_CATEGORIES)) for entry in stream.entries)
        found = (
            LabelledEntry(entry, _categories(file))
            for entry, file in pairs
            if _describes(file, entry, listed)
        )
        return [one for one in found if one.names]
    merged = [
        LabelledEntry(copies[0], frozenset(stream.folders[copy.label] for copy in copies))
        for copies in _copies(stream.entries)
    ]
    sizes = Counter(name for one in merged for name in one.names)
    large = {name for name, size in sizes.items() if size >= min_folder_size}
    return [LabelledEntry(entry, names & large) for entry, names in merged if names & large]


def _describes(file: Path, entry: StreamEntry, listed: set[str]) -> bool:
    return str(file) in listed and entry.stored.path not in listed


def _categories(file: Path) -> frozenset[str]:
    """Reads a `.cats` file. A line holds a category, its subcategory, and how many people chose it."""
    names = set()
    for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
        if category := _CATEGORY.fullmatch(line):
            names.add(".".join(category.groups()))
        elif line.strip():
            raise GnusmailError(
                f"Line {number} of {file} is not a category.",
                "Write it as three numbers, such as 1,4,2, in UTF-8.",
            )
    return frozenset(names)


def _copies(entries: list[StreamEntry]) -> Iterator[list[StreamEntry]]:
    """Groups the copies of each message by content, since exports may give each its own Message-ID."""
    for _, group in groupby(entries, attrgetter("time")):
        tied = list(group)
        copies: defaultdict[int, list[StreamEntry]] = defaultdict(list)
        for entry in tied:
            copies[_content_hash(entry) if len(tied) > 1 else 0].append(entry)
        yield from copies.values()


def _content_hash(entry: StreamEntry) -> int:
    message = entry.message()
    return hash((message.sender, message.subject, message.body.strip()))
