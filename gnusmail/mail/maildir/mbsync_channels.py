"""Which folders an mbsync channel covers, and what it sends to the server. See mbsync(1)."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Self

from gnusmail.core.mailbox import INBOX

_NEW, _DELETE = {"new"}, {"delete", "gone"}
_KINDS = {"renew", "upgrade", "old", "flags"} | _NEW | _DELETE


class MbsyncChannel(NamedTuple):
    """A `Channel` section, as seen from its Maildir's side."""

    store: str
    box: str  # its one mailbox or, with patterns, what their names start with
    server: str  # the other store
    outwards: str  # "push", or "pull" if the Maildir is the far side
    settings: Mapping[str, str]

    @classmethod
    def both_ways(cls, section: Mapping[str, str]) -> tuple[Self, Self]:
        near, box = _side(section, "near", "slave")
        far, far_box = _side(section, "far", "master")
        return cls(near, box, far, "push", section), cls(far, far_box, near, "pull", section)

    def covers(self, name: str) -> bool:
        if "patterns" not in self.settings:
            return name == (self.box or INBOX)
        if not name.startswith(self.box):
            return False
        for pattern in reversed(self.settings["patterns"].split("\n")):
            if _matches(pattern.removeprefix("!"), name.removeprefix(self.box)):
                return not pattern.startswith("!")
        return False

    @property
    def uploads(self) -> bool:
        return self._sends(_NEW)

    @property
    def deletes(self) -> bool:
        return self._sends(_DELETE)

    def _sends(self, kind: set[str]) -> bool:
        words = set(self.settings.get("sync", "all").lower().split())
        if words & {self.outwards + each for each in kind}:
            return True
        if words & {"all", "full"}:  # to mbsync 1.4 these mean only both ways, so a kind beside them narrows
            words |= {"push", "pull"}
        directions, kinds = words & {"push", "pull"}, words & _KINDS
        is_outwards = not directions or self.outwards in directions
        return bool(directions or kinds) and is_outwards and bool(not kinds or kinds & kind)


def _side(section: Mapping[str, str], keyword: str, older_keyword: str) -> tuple[str, str]:
    store, _, box = (section.get(keyword) or section.get(older_keyword, "")).removeprefix(":").partition(":")
    return store, box


def _matches(pattern: str, name: str) -> bool:
    """Whether a name fits a pattern, in which `*` matches anything, and `%` anything within one level."""
    wildcards = {"*": ".*", "%": "[^/]*"}
    parts = (wildcards.get(each) or re.escape(each) for each in re.sub(r"\*+", "*", pattern))
    return re.fullmatch("".join(parts), name) is not None
