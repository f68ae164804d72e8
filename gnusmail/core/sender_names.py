"""Display names, which any sender may choose: how to compare them, and how to show them."""

import re
import unicodedata
from functools import lru_cache

from gnusmail.core.domains import canonical_address
from gnusmail.core.plain import plain

_LONGEST = 200  # characters of a name that are compared

# Words that say what a sender does, and not who it is.
_GENERIC_WORDS = """
    account accounting accounts admin administrator alert alerts and announcements billing care center centre
    contact customer daemon delivery department desk do events feedback hello help helpdesk hr human info
    information it kontakt kundenservice mail mailer marketing me news newsletter no noreply not notification
    notifications office order orders postmaster reply resources root sales security service services
    subsystem support system team tech technical the undisclosed unknown update updates webmaster
"""
_GENERIC = frozenset(_GENERIC_WORDS.split())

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
_ADDRESS_MARKS = re.compile(r"[<>]|\w@\w")


@lru_cache(maxsize=1024)
def skeleton(name: str) -> str:
    """What is left of a name without its case, spacing, accents and look-alike letters.

    Names that a reader would take for each other have the same skeleton. A generic name has an empty one.
    """
    family, _, given = name[:_LONGEST].partition(",")
    letters = "".join(map(_plain_letter, f"{given} {family}")).casefold()
    words = re.findall(r"(?:[^\W_]|(?<=\w)\|(?=\w))+", letters)
    if _GENERIC.issuperset(words):
        return ""
    return "".join(words).translate(_ALIKE_IN_ASCII).replace("rn", "m").replace("vv", "w")


def addresses_in(name: str) -> list[str]:
    """Whatever in a display name reads as an address."""
    return [canonical_address(found) for found in _ADDRESS.findall(_as_seen(name[:_LONGEST]))]


def full_sender(name: str, address: str) -> str:
    """`Name <address>`. A name that could pass for an address is left out."""
    if not name or len(name) > _LONGEST or _ADDRESS_MARKS.search(_as_seen(name)) or addresses_in(name):
        return address
    return f"{name} <{address}>" if address else name


def short_sender(sender: str) -> str:
    """The name in what `full_sender` gave, or the address if it has none."""
    return sender.partition(" <")[0]


def _as_seen(name: str) -> str:
    visible = (each for each in unicodedata.normalize("NFKC", name) if unicodedata.category(each) != "Cf")
    return plain("".join(visible))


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
