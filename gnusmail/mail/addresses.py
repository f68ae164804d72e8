"""Reads the addresses in a header. They are split before names are decoded, so a name stays a name."""

import re
from email import utils
from functools import lru_cache

from gnusmail.core import Address
from gnusmail.mail.headers import ENCODED_WORD, decoded

ADDRESS_LIMIT = 100  # in each header

_LONGEST_LIST = ADDRESS_LIMIT * 100  # characters
# Later versions of Python drop a whole list for one bad entry, and real lists are full of them.
_LENIENT = {"strict": False} if getattr(utils, "supports_strict_parsing", False) else {}
_ENCODED_WORD = re.compile(ENCODED_WORD)
# Quoted text, a comment, an encoded word, a "<" that is never closed, or any character that ends no name.
_NAME_PIECE = rf"""\\.|"(?:\\.|[^"\\])*+"|\([^()]*+\)|{ENCODED_WORD}|<(?=[^<>,]*+<)|[^,;<]"""
_SURNAME = r"""[^,;<@"(=]++,"""
_PHRASE = re.compile(rf"((?:{_SURNAME})?+(?:{_NAME_PIECE})*+)(<[^<>]*+>)?")


@lru_cache(maxsize=256)  # the same people write to the same people
def addresses(header: str, charset: str = "") -> tuple[Address, ...]:
    """The addresses of an undecoded header. `charset` is that of any bytes in it that are not UTF-8."""
    header = header[:_LONGEST_LIST]
    if "<" in header or "=?" in header:
        header = _PHRASE.sub(_with_quoted_name, header)
    try:
        pairs = utils.getaddresses([header], **_LENIENT)
    except RecursionError:  # comments within comments, or groups within groups
        return ()
    found = [
        Address(decoded(name, charset).strip("\"' \t"), decoded(address, words=False).lower())
        for name, address in pairs
        if "@" in address.strip("@") or (address and f"<{address}>" in header)
    ]
    return tuple(found[:ADDRESS_LIMIT])


def _with_quoted_name(phrase: re.Match[str]) -> str:
    """Quotes what stands before <address>, or `email` would take "a@bank <x@evil>" to be from the bank."""
    name, address = phrase.groups()
    if address:
        return f'"{utils.quote(utils.unquote(name.strip()))}" {address},'
    return _ENCODED_WORD.sub(lambda word: "" if "@" in word[0] else word[0], name)
