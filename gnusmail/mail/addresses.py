"""Reads the addresses in a header. They are split before names are decoded, so a name stays a name."""

from email import utils
from functools import lru_cache

from gnusmail.core import Address
from gnusmail.mail.headers import decoded, with_escaped_words

ADDRESS_LIMIT = 100  # in each header

_LONGEST_LIST = ADDRESS_LIMIT * 100  # characters
# Later versions of Python drop a whole list for one bad entry, and real lists are full of them.
_LENIENT = {"strict": False} if getattr(utils, "supports_strict_parsing", False) else {}


def sender(header: str, charset: str = "") -> Address | None:
    """The author in an undecoded From header. There is none if a forger has left it in doubt."""
    header = with_escaped_words(header[:_LONGEST_LIST])
    name, bracket, address = header.rpartition("<")
    if bracket and address.endswith(">"):
        # All before the brackets is the name. `email` would take "a@bank <x@evil>" to be from the bank.
        name = _name(utils.unquote(name.strip()), charset)
        return next((person._replace(name=name) for person in _parsed(f"<{address}", charset)), None)
    found = addresses(header, charset)
    return found[0] if found and (len(found) == 1 or not bracket) else None


def addresses(header: str, charset: str = "") -> tuple[Address, ...]:
    """The distinct addresses of an undecoded header. `charset` is that of its bytes beyond ASCII."""
    header = with_escaped_words(header[:_LONGEST_LIST])
    has_names = any(mark in header for mark in '<("')
    entries = [header] if has_names else header.split()  # spaces may stand for commas
    found = {person.address: person for entry in entries for person in _parsed(entry, charset)}
    return tuple(found.values())[:ADDRESS_LIMIT]


@lru_cache(maxsize=1024)  # the same people write to the same people
def _parsed(text: str, charset: str) -> tuple[Address, ...]:
    try:
        pairs = utils.getaddresses([text], **_LENIENT)
    except RecursionError:  # comments within comments, or groups within groups
        return ()
    found: list[Address] = []
    words: list[str] = []
    for name, address in pairs:
        if "@" in address.strip("@") or (address and f"<{address}>" in text):
            whole_name = ", ".join([*words, name]) if name else ""
            found.append(Address(_name(whole_name, charset), decoded(address, words=False).lower()))
            words = []
        elif address:  # the start of a name with an unquoted comma, as in "Lee, Ann <ann@example.org>"
            words.append(address)
    return tuple(found)


def _name(written: str, charset: str) -> str:
    return decoded(written, charset).strip("\"' \t")
