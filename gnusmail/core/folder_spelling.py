"""Matches a folder's name in either spelling: `Work/Alpha`, or a flat Maildir's `Work.Alpha`."""

import re
from collections.abc import Collection

from gnusmail.core.mailbox import INBOX

SEPARATORS = "._:|+^~"  # that a flat layout may put between levels

# mbsync's Maildir++ leaves the inbox's name out.
_UNDER_INBOX = re.compile(rf"^(?:inbox(?=[/{SEPARATORS}])|(?=/))", re.IGNORECASE)


def find_name(written: str, names: Collection[str]) -> str | None:
    """The one of `names` that is meant. A name that is written exactly wins."""
    return written if written in names else next((name for name in names if _is_same(name, written)), None)


def last_level(name: str) -> str:
    """A folder's own name, without its parents'."""
    return name.rpartition("/")[2]


def is_within(name: str, parent: str) -> bool:
    """Whether the folder is `parent` or lies under it."""
    name, parent = _with_inbox(name), _with_inbox(parent)
    return name[len(parent) : len(parent) + 1] in ("", "/") and _is_same(name[: len(parent)], parent)


def _is_same(one: str, other: str) -> bool:
    one, other = _with_inbox(one), _with_inbox(other)
    return len(one) == len(other) and all(
        a == b or (a == "/" and b in SEPARATORS) or (b == "/" and a in SEPARATORS)
        for a, b in zip(one, other, strict=True)
    )


def _with_inbox(name: str) -> str:
    return _UNDER_INBOX.sub(INBOX, name)
