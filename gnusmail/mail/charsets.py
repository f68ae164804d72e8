"""Turns bytes into text by the charset that mail declares."""

from encodings import aliases, normalize_encoding
from functools import lru_cache

import webencodings

# Browsers refuse these labels or read them in a way of their own.
_NOT_AS_ON_THE_WEB = ("us-ascii", "ascii", "utf-16", "iso-2022-kr", "csiso2022kr", "hz-gb-2312")


def decode(content: bytes, charset: str = "") -> str:
    """The text in that charset, or in UTF-8 if it names none that can be used."""
    try:
        text = content.decode(_codec(charset), "replace")
    except (LookupError, RuntimeError):  # "zlib" is no charset, and ISO 2022 can fail on a bad escape
        return decode(content)
    # UTF-7 can hold half of a surrogate pair, which could not be stored.
    return text.encode(errors="replace").decode().strip("\ufeff\ufffd")


@lru_cache(maxsize=64)
def _codec(charset: str) -> str:
    """Python's name for a charset. The web's table knows the supersets that senders mean: GBK for GB 2312."""
    label = charset.encode("ascii", "ignore").decode().lower()
    if label not in _NOT_AS_ON_THE_WEB and (web := webencodings.lookup(label)):
        return str(web.codec_info.name)
    name = normalize_encoding(label)
    name = aliases.aliases.get(name, name)
    return name if name != "ascii" and name in aliases.aliases.values() else "utf-8"
