"""Makes other people's text safe to show on one line."""

import re

# Control characters drive terminals, and direction overrides reorder whatever stands next to them.
_COMMANDS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def plain(text: str) -> str:
    return _COMMANDS.sub(" ", text)


def plain_line(text: str, most: int, padding: str = " ") -> str:
    """The text with single spaces and no `padding` at its ends, cut to `most` characters."""
    line = " ".join(plain(text).split()).strip(padding)
    return line if len(line) <= most else f"{line[: most - 1]}…"
