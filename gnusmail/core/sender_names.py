"""Display names, which any sender may choose: how to compare them, and how to show them."""

import re
import unicodedata
from functools import cache, lru_cache

from gnusmail.core.domains import canonical_address, registered_domain
from gnusmail.core.plain import as_seen, plain

_LONGEST = 200  # characters of a name that are compared

# Words that say what a sender does, and not who it is.
_GENERIC_WORDS = """
    account accounting accounts admin administrator alert alerts and announcements billing care center centre
    contact customer daemon delivery department desk do events feedback hello help helpdesk hr human info
    information it kontakt kundenservice mail mailer marketing me news newsletter no noreply not notification
    notifications office order orders postmaster reply resources root sales security service services
    subsystem support system team tech technical the undisclosed unknown update updates webmaster
"""

# Cyrillic, Greek, Armenian, Cherokee and rare Latin letters, by the plain letter that they look like.
_LOOK_ALIKES = {
    "a": "аАαΑɑᎪ", "b": "вВьЬβΒᏴ", "c": "сСϲϹᏟ", "d": "ԁԀᎠ", "e": "еЕεΕᎬ", "g": "ɡցԌᏀ", "h": "нНһҺΗհᎻ",
    "i": "іІιΙıɩӏӀǀ", "j": "јЈϳᎫ", "k": "кКκΚĸᏦ", "l": "Ꮮ", "m": "мМΜᎷ", "n": "пПηΝո", "o": "оОοΟσօՕ",
    "p": "рРρΡᏢ", "q": "ԛԚզ", "r": "гГᎡ", "s": "ѕЅՏᏚ", "t": "тТτΤᎢ", "u": "υսՍ", "v": "νѵѴᏙ", "w": "ԝԜωᎳ",
    "x": "хХχΧ", "y": "уУүҮγΥ", "z": "ΖᏃ",
}  # fmt: skip
_PLAIN = {other: letter for letter, others in _LOOK_ALIKES.items() for other in others}
_PLAIN |= dict.fromkeys("\u115f\u1160\u3164\uffa0", "")  # Hangul fillers are letters that show nothing
_LATIN_VARIANT = re.compile(r"LATIN (?:\w+ )*?LETTER (?:SMALL CAPITAL )?([A-Z])(?: WITH .*)?")
_ALIKE_IN_ASCII = str.maketrans("i1|0", "lllo")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++ *@ *[\w-]++(?:\.[\w-]++)++")
_DOMAIN = re.compile(r"(?:www\.)?([a-z0-9-]{3,})(?:\.[a-z0-9-]+)*\.(?:com|org|net|edu|gov|example|[a-z]{2})")
_ADDRESS_MARKS = re.compile(r"[<>]|\w@\w")


@lru_cache(maxsize=1024)
def skeleton(name: str) -> str:
    """What is left of a name without its case, spacing, accents and look-alike letters.

    Names that a reader would take for each other have the same skeleton. Generic words are left out.
    """
    family, _, given = name[:_LONGEST].partition(",")
    letters = "".join(map(_plain_letter, f"{given} {family}")).casefold()
    words = re.findall(r"(?:[^\W_]|(?<=\w)\|(?=\w))+", letters)
    return "".join(word for word in map(_fold_look_alikes, words) if word not in _generic_words())


def claims_other_domain(name: str, address: str) -> bool:
    """Whether a display name holds an address at another domain than its own, or is such a domain."""
    seen, own = _as_shown(name[:_LONGEST]).strip().lower(), registered_domain(address)
    if (domain := _DOMAIN.fullmatch(seen)) and not seen.endswith(".js"):
        return registered_domain(seen) != own and domain[1] not in re.split(r"[@.]", address)
    return any(registered_domain(each) != own for each in addresses_in(name))


def addresses_in(name: str) -> list[str]:
    """Whatever in a display name reads as an address."""
    return [canonical_address(found) for found in _ADDRESS.findall(_as_shown(name[:_LONGEST]))]


def full_sender(name: str, address: str) -> str:
    """`Name <address>`. A name that could pass for an address is left out."""
    if not name or len(name) > _LONGEST or _ADDRESS_MARKS.search(_as_shown(name)) or addresses_in(name):
        return address
    return f"{name} <{address}>" if address else name


def short_sender(sender: str) -> str:
    """The name in what `full_sender` gave, or the address if it has none."""
    return sender.partition(" <")[0]


def sender_address(sender: str) -> str:
    """The address in what `full_sender` gave."""
    return sender.rpartition("<")[2].removesuffix(">")


def _fold_look_alikes(word: str) -> str:
    return word.translate(_ALIKE_IN_ASCII).replace("rn", "m").replace("vv", "w")


@cache
def _generic_words() -> frozenset[str]:
    return frozenset(map(_fold_look_alikes, _GENERIC_WORDS.split()))


def _as_shown(name: str) -> str:
    return plain(as_seen(name))


@lru_cache(maxsize=1024)
def _plain_letter(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if (parts := unicodedata.normalize("NFKD", character)) != character:
        return "".join(map(_plain_letter, parts))
    if unicodedata.category(character) in ("Mn", "Cf"):
        return ""
    variant = _LATIN_VARIANT.fullmatch(unicodedata.name(character, ""))
    return variant[1] if variant else character
