"""Makes other people's text safe to show on one line."""

import re
import unicodedata

# Control characters drive terminals, and direction overrides reorder whatever stands next to them.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def plain(text: str) -> str:
    """The text with a space for each run of control characters."""
    return _CONTROLS.sub(" ", text)


def plain_line(text: str, most: int, padding: str = " ") -> str:
    """The text with single spaces and no `padding` at its ends, cut to `most` characters."""
    line = " ".join(plain(text).split()).strip(padding)
    return line if len(line) <= most else f"{line[: most - 1]}…"


def as_seen(text: str) -> str:
    """The text as a reader sees it: in one Unicode form, and without invisible characters."""
    text = unicodedata.normalize("NFKC", text)
    return text if text.isascii() else "".join(each for each in text if unicodedata.category(each) != "Cf")
