"""The `own-words` filter."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from importlib.resources import files
from itertools import filterfalse, takewhile

from gnusmail.core import Address, Feature, Field, Message
from gnusmail.core.languages import stop_words
from gnusmail.core.text import (
    DEFAULT_LANGUAGE,
    LONGEST_WORD,
    STOP_WORDS,
    language_of,
    own_text,
    topic,
    words,
)

CHARACTERS = 1000
BODY_WORDS = 30
PEOPLE = 8  # only the first few are ever greeted by name

_LIKELY_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")  # of a message too short to tell
_FAREWELL = re.compile(r"(?:\w+ ){0,2}(?:regards|thanks|thank you|sincerely|cheers|best|wishes)[,.!]?")
_SIGN_OFF_LENGTH = 30  # characters


class OwnWords:
    """Whole words, from the subject and the sender's own text, that could name a topic."""

    name = Field.OWN_WORDS

    def extract(self, message: Message) -> Iterable[Feature]:
        describe = _describer(language_of(message))
        subject = {word.value: word for word in map(describe, words(topic(message.subject))) if word}
        names = _names((message.sender, *message.to, *message.cc)[:PEOPLE])
        prose = filterfalse(names.__contains__, words(_prose(message)))
        found = subject.copy()
        for word in filter(None, map(describe, prose)):
            found.setdefault(word.value, word)
            if len(found) == len(subject) + BODY_WORDS:
                break
        # A word of the subject counts twice, and no other word more than once.
        return [*subject.values(), *found.values()]


def _names(people: Iterable[Address | None]) -> set[str]:
    return set(words(" ".join(f"{one.name} {one.address.partition('@')[0]}" for one in people if one)))


def _prose(message: Message) -> str:
    """What the sender wrote before signing off, without addresses, links and markup."""
    start = message.body[:CHARACTERS]
    if len(message.body) > CHARACTERS and " " in start:
        start = start.rpartition(" ")[0]  # half a word is no keyword
    first, *lines = own_text(start).lower().split("\n")
    kept = [first, *takewhile(partial(_is_prose, _names([message.sender])), lines)]
    chunks = " ".join(kept).split()
    return " ".join([chunk for chunk in chunks if not ("@" in chunk or "/" in chunk or "=" in chunk)])


def _is_prose(sender: set[str], line: str) -> bool:
    """A signature starts with a farewell, or with the sender's name on a line of its own."""
    if not 0 < len(line := line.strip()) <= _SIGN_OFF_LENGTH:
        return True
    named = words(line)
    return not (_FAREWELL.fullmatch(line) or (named and sender.issuperset(named)))


@lru_cache(maxsize=8)
def _describer(language: str | None) -> Callable[[str], Feature | None]:
    others = {language} - {DEFAULT_LANGUAGE} if language else _LIKELY_LANGUAGES
    filler = _english_filler().union(*map(stop_words, others))
    return lru_cache(maxsize=1 << 12)(partial(_describe, filler))


def _describe(filler: frozenset[str], word: str) -> Feature | None:
    shortest = 3 if word.isascii() else 2
    if word in filler or not shortest <= len(word) <= LONGEST_WORD or any(map(str.isdigit, word)):
        return None
    # Stemming would merge "market" with "marketing", so only plurals are folded.
    # The mark keeps this word's code, and so its spelling, apart from that of a stem.
    return Feature(OwnWords.name, f"={word.removesuffix('s')}", word)


@cache
def _english_filler() -> frozenset[str]:
    """A list of our own, since packaged ones drop words such as "computer" and "research"."""
    return STOP_WORDS.union(files("gnusmail_plugins").joinpath("own_words.txt").read_text("utf-8").split())
