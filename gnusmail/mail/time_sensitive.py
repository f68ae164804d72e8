"""Recognises mail that cannot wait: sign-in codes and links, password resets and security alerts."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path

from gnusmail.core.message import Message

_OPENING = 500  # characters of the body, before the advice that footers give about passwords
_SEARCHED = 3_000  # characters in which a code is looked for
_REACH = 120  # characters between a code and the words that name it

_LINK = re.compile(r"https?://\S+")
_QUOTED_LINE = re.compile(r"^>.*", re.MULTILINE)
_ACCENTS_AND_INVISIBLES = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")
# 4 to 8 digits, two groups of three, or letters and digits mixed. Not a year, a price or a phone number.
_CODE = re.compile(
    r"(?<![\w#$€£+/=@])(?<![\d][-.,: ])(?<!\) )"
    r"(?:(?!(?:19|20)\d\d\b)\d{4,8}|\d{3}[- ]\d{3}|(?=[a-z-]*\d[\d-]*[a-z])[a-z\d]{3,4}-?[a-z\d]{3,4})"
    r"(?![\w%/@]|[-.,: ]\d)",
    re.ASCII,
)


def is_time_sensitive(message: Message) -> bool:
    """Goes by the phrases in time_sensitive.toml. Where people only talk of such things, it takes a code."""
    subject = _normalised(message.subject[:_OPENING])
    body = _normalised(_LINK.sub(" ", _QUOTED_LINE.sub("", message.body)))
    text = _phrases("other_codes").sub(" ", f"{subject} . {body[:_SEARCHED]}")
    is_discussion = bool(message.ancestors or "mailto:" in message.header("List-Post"))
    if _gives_code(text, "code_names") or (not is_discussion and _gives_code(text, "code_hints")):
        return True
    if is_discussion:
        return False
    opening = text[: len(subject) + _OPENING]
    return bool(
        _phrases("subjects").search(subject)
        or _phrases("code_names").search(opening)
        or _phrases("openings").search(opening)
    )


def _gives_code(text: str, kind: str) -> bool:
    return any(
        _phrases(kind).search(text, max(0, code.start() - _REACH), code.end() + _REACH)
        for code in _CODE.finditer(text)
    )


def _normalised(text: str) -> str:
    return " ".join(_without_accents(text.lower()).replace("’", "'").split())


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS_AND_INVISIBLES.sub("", unicodedata.normalize("NFKD", text)))


@cache
def _phrases(kind: str) -> re.Pattern[str]:
    """One kind of phrase, in all languages."""
    languages = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    phrases = "|".join(phrase for language in languages.values() for phrase in language.get(kind, []))
    # A phrase starts where a word does, except in the scripts that have no spaces.
    return re.compile(f"(?<![a-zа-я](?=[a-zа-я]))(?:{_without_accents(phrases)})")
