"""Reads a rule's conditions as people write them, and refuses any that could never match."""

import re
from collections.abc import Callable

from gnusmail.core.domains import ascii_domain
from gnusmail.core.errors import GnusmailError
from gnusmail.core.plain import as_seen

_LONGEST = 10_000  # characters in one value
_DOMAIN = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*")
_LOCAL_PART = re.compile(r"[\w.!#&'+/=~%-]+")
_LIST_ID = re.compile(r"[\w!#&'+/=~%-]+(?:\.[\w!#&'+/=~%-]+)*")
_ANY_AT_DOMAIN = re.compile(r"(?:\*?@)?(?:\*?\.)?")  # "*@", "@", "*." or "." before a domain
# A name before angle brackets may hold a comma, but no address and no domain of its own unless it is quoted.
_ITEM = re.compile(
    r"""[\s,;]*+ (?: (?:"[^"]*+"\s*+ | (?![^<,;]*\w\.\w[^<,;]*[,;]) [^<>@;"]*+ | [^<>\s,;]++\s*+) <([^<>]*+)>
                   | ([^\s,;<>]++) (?:\s*+\([^()@]*+\))? )""",
    re.VERBOSE,
)
_OUTER_WILDCARD = re.compile(r"^\*(?!\*)|(?<!\*)\*$")
_PLAINLY_DOMAINS = (".com", ".org", ".net", ".edu", ".gov", ".example")
_QUOTES = "\"'‘’“”"


def read_condition(name: str, written: object) -> tuple[str, ...]:
    """The alternatives in a condition's text, or list of texts. An error's cause goes on from "the rule"."""
    given = written if isinstance(written, list) else [written]
    texts = [text for text in given if isinstance(text, str)]
    if len(texts) < len(given):
        raise GnusmailError(
            f'has the wrong kind of value for "{name}".', "It must be text in quotes, or a list of such."
        )
    if any(len(text) > _LONGEST for text in texts):
        raise GnusmailError(f'has a "{name}" of over {_LONGEST:,} characters.', "Split it into a list.")
    if name == "subject":  # it is looked for anywhere, so a wildcard at either end says nothing more
        texts = [_OUTER_WILDCARD.sub("", text.strip()) for text in texts]
    if not texts or not all(comparable_text(text).strip(" ,;") for text in texts):
        raise GnusmailError(f'has an empty "{name}".', "Fill it in, or take that line out.")
    if name == "subject":
        return tuple(" ".join(text.split()) for text in texts)
    read, remedy = _READERS[name]
    values = []
    for text in texts:
        found = [read(item) for item in _items(text)]
        # Several bare words are a name, such as "Garden Growers", and not several lists or hosts.
        is_phrase = len(found) > 1 and not re.search("[,;]", text) and any("." not in each for each in found)
        if not found or not all(found) or is_phrase:
            raise GnusmailError(f'has {name} = "{text[:200]}", which no message would match.', remedy)
        values += found
    return tuple(dict.fromkeys(values))


def comparable_text(text: str) -> str:
    """Text in one case and one Unicode form, with single spaces and no invisible characters."""
    return " ".join(as_seen(text).casefold().split())


def _items(text: str) -> list[str]:
    """The addresses or ids in a text, without their names. Nothing, if some of it is left over."""
    text, items, end = re.sub(r" ?@ ?", _join_address, comparable_text(text)).rstrip(" ,;"), [], 0
    while end < len(text):
        if not (item := _ITEM.match(text, end)):
            return []
        items.append((item[1] or item[2] or "").strip(f" {_QUOTES}"))
        end = item.end()
    return [item.partition("?")[0].removeprefix("mailto:") if "mailto:" in item else item for item in items]


def _join_address(at: re.Match[str]) -> str:
    """Drops the spaces in `a @ b`, which is one address, but not in `a@b @c`, which is two."""
    return at[0] if at[0] == " @" and "@" in at.string[: at.start()] else "@"


def _domain(item: str) -> str:
    prefix = _ANY_AT_DOMAIN.match(item)
    domain = ascii_domain(item[prefix.end() if prefix else 0 :])
    return domain if _DOMAIN.fullmatch(domain) and ("." in domain or domain != item) else ""


def _address(item: str) -> str:
    local, _, host = item.rpartition("@")
    if local in ("", "*"):
        # Without "@" or "*", "ann.lee" may as well be half of an address as a domain.
        is_domain = item.startswith(("*", "@", ".")) or item.endswith(_PLAINLY_DOMAINS)
        return f"*@{domain}" if is_domain and (domain := _domain(item)) else ""
    host = ascii_domain(host)
    is_host = _DOMAIN.fullmatch(host) and ("." in host or host == "localhost")
    return f"{local}@{host}" if is_host and _LOCAL_PART.fullmatch(local) else ""


def _list(item: str) -> str:
    if "@" in item:
        return "" if (address := _address(item)).startswith("*") else address
    item = item.strip("[]").rstrip(".")
    return item if _LIST_ID.fullmatch(item) else ""


_ADDRESS_REMEDY = 'Give a whole address, as in "ann@example.org", or all at a domain, as in "*@example.org".'
_READERS: dict[str, tuple[Callable[[str], str], str]] = {
    "sender": (_address, _ADDRESS_REMEDY),
    "domain": (_domain, 'Give a whole domain, as in "example.org". For one address, use "sender".'),
    "receiver": (_address, _ADDRESS_REMEDY),
    "list": (_list, 'Give the id from the List-Id header, as in "team.example.org", or the list\'s address.'),
}
CONDITIONS = (*_READERS, "subject")
