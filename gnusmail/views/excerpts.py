"""The start of a message, as `review` and the window show it. It is never stored."""

from typing import TypedDict

_NAMED = 3


class Excerpt(TypedDict):
    """Enough of a message to decide where it goes. Every text in it is one plain line."""

    lines: list[str]
    to: list[str]
    cc: list[str]
    attachments: list[str]
    is_partial: bool  # only its start was fetched, so it may have more attachments
    unread: bool
    flagged: bool


def facts(excerpt: Excerpt) -> list[str]:
    """Up to two lines: its flags and receivers, and its attachments."""
    heading = (
        "Unread" if excerpt["unread"] else "",
        "Flagged" if excerpt["flagged"] else "",
        _listed("To", excerpt["to"]),
        _listed("Cc", excerpt["cc"]),
    )
    attached = _listed("Attached:", excerpt["attachments"])
    if attached and excerpt["is_partial"]:
        attached += " (and perhaps others)"
    return [line for line in (" · ".join(filter(None, heading)), attached) if line]


def _listed(title: str, names: list[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return f"{title} {', '.join(names[:_NAMED])}{more}" if names else ""
