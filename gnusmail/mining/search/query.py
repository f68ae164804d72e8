"""Turns text into what SQLite's FTS5 indexes, and whatever was typed into what it can be asked."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple, Self

from gnusmail.core.text import STOP_WORDS, words

WORD_LIMIT = 40  # later words of a query are ignored

_QUOTED = re.compile(r'["“„«]([^"“”„«»]+)["”“»]')
# Han, kana, Hangul, Thai, Lao, Myanmar and Khmer, in which spaces do not mark off what people look for.
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff])")
# SQLite takes the accents off Latin letters only, and leaves these as they are.
_PLAIN_LETTERS = dict(zip("łøđıёάέήίόύώ", "lodiеαεηιουω", strict=True))
_ACCENTED = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")


def searchable(text: str) -> str:
    """Each character of an unspaced script becomes a token, so that any run of them is found as a phrase."""
    if text.isascii():
        return text
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _UNSPACED.sub(r" \1 ", _ACCENTED.sub(lambda letter: _PLAIN_LETTERS[letter[0]], folded))


class Query(NamedTuple):
    """A parsed query. Its terms hold only letters, digits and spaces, so none is taken for FTS5 syntax."""

    terms: list[str]  # a result has at least one
    phrases: list[str]  # extra terms
    required: list[str]  # what stood in quotes

    @classmethod
    def parse(cls, typed: str) -> Self:
        found = words(typed)[:WORD_LIMIT]
        quoted = (" ".join(_tokens(quote)[:WORD_LIMIT]) for quote in _QUOTED.findall(typed)[:WORD_LIMIT])
        return cls(
            terms=[word for word in found if word not in STOP_WORDS] or found,
            phrases=[" ".join(pair) for pair in pairwise(found) if STOP_WORDS.isdisjoint(pair)],
            required=list(filter(None, quoted)),
        )


def expression(terms: Iterable[str], operator: str = "OR") -> str:
    return f" {operator} ".join(f'"{searchable(term)}"' for term in dict.fromkeys(terms))


def _tokens(text: str) -> list[str]:
    return words(searchable(text))
