"""The piles that were lately listed, so that accepting one files exactly the mail that the user saw."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gnusmail.core.errors import GnusmailError
from gnusmail.storage.home import PROPOSALS_FILE, replace_text

_MEMBERS_KEPT = 50_000  # of earlier listings, which a script or a second window may still be working through


class ListedPile(NamedTuple):
    """What is kept of a pile."""

    id: str
    kind: str
    name: str
    folder: str | None
    is_new: bool
    members: list[str]  # their ids


class ListedPiles:
    """An account's file of listed piles, the latest first, and of the topics last found."""

    def __init__(self, directory: Path) -> None:
        self._file = directory / PROPOSALS_FILE
        try:
            stored = json.loads(self._file.read_text(encoding="utf-8"))
            piles = list(map(ListedPile._make, stored["piles"]))
        except (FileNotFoundError, ValueError, KeyError, TypeError):  # the next listing replaces all of it
            piles, stored = [], {"topics": {}, "clustered": []}
        self.piles = {pile.id: pile for pile in piles}
        self.topics: dict[str, list[str]] = stored["topics"]  # each one's members, by its name
        self.clustered: list[str] = stored["clustered"]  # the messages among which those were sought

    def get(self, pile: str) -> ListedPile:
        if pile not in self.piles:
            raise unlisted_pile_error(pile)
        return self.piles[pile]

    def save(self, listed: Iterable[ListedPile]) -> None:
        piles, room = {pile.id: pile for pile in listed}, _MEMBERS_KEPT
        for pile in self.piles.values():
            if pile.id not in piles and room > 0:
                piles[pile.id] = pile
                room -= len(pile.members)
        stored = {"piles": list(piles.values()), "topics": self.topics, "clustered": self.clustered}
        replace_text(self._file, json.dumps(stored))


def unlisted_pile_error(pile: str) -> GnusmailError:
    return GnusmailError(f'No pile "{pile}" has been listed lately.', "List them: gnusmail tidy --json")
