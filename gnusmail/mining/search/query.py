"""Parses what the user typed into a query, and prepares text for SQLite's FTS5."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple, Self

from gnusmail.core.errors import UsageError
from gnusmail.core.text import STOP_WORDS, words
from gnusmail.mining.search.dates import SPACED_DATE, first_day

WORD_LIMIT = 40  # later words of a query are ignored

_QUOTED = re.compile(r'["“„«]([^"“”„«»]+)["”“»]')
_NAME = "from|in|before|after"
_FILTER_OR_QUOTE = re.compile(
    rf"""(?<!\S)(?P<minus>-)?(?P<name>from|in|(?P<dated>before|after)):(?:\s++(?!(?:{_NAME}):))?(?P<value>
        ["“„«][^"“”„«»]*["”“»]? | ['‘][^'’]*['’](?!\S) | (?(dated){SPACED_DATE}|\S+) | \S*
    ) | ["“„«][^"“”„«»]+["”“»]""",
    re.IGNORECASE | re.VERBOSE,
)
# What the shell leaves of from:"Ann Lee".
_UNQUOTED_VALUE = re.compile(
    rf"""(from:|in:)(?!['‘]|.*\s(?:{_NAME}):)([^"“”„«»]+)""", re.IGNORECASE | re.DOTALL
)
# Other programs' fields. Outside quotes the field's name is dropped, and its value counts as words.
_FIELD_OR_QUOTE = re.compile(rf"(?<!\S)(?P<dropped>(?i:to|cc|subject):)|{_QUOTED.pattern}")
_OPERATORS = {"AND", "OR"}
_LONGEST_VALUE = 8  # words
_STARRED = re.compile(r"(?<![^\s*])([^\s*]++)\*")
_ACCENTS = re.compile("[\u0300-\u036f]")
# Han, kana, Hangul, Thai, Lao, Myanmar and Khmer, in which spaces do not mark off what people look for.
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff])")
# SQLite takes the accents off Latin letters only, and leaves these as they are.
_PLAIN_LETTERS = dict(zip("łøđıёάέήίόύώ", "lodiеαεηιουω", strict=True))
_ACCENTED = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")


def searchable(text: str) -> str:
    """Text as FTS5 is given it, both to index and to look for.

    Each character of an unspaced script becomes a token, so that any run of them is found as a phrase.
    """
    if text.isascii():
        return text
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _UNSPACED.sub(r" \1 ", _ACCENTED.sub(lambda letter: _PLAIN_LETTERS[letter[0]], folded))


def folded(text: str) -> str:
    """Text without case or accents, for comparing the names of people and folders."""
    return _ACCENTS.sub("", unicodedata.normalize("NFD", searchable(text).lower()))


class Filters(NamedTuple):
    """What a query asks of a message besides its words. Of several senders or folders, any will do."""

    senders: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    after: date | None = None  # the first day that counts
    before: date | None = None  # the first day that does not

    def __bool__(self) -> bool:
        return any(self)

    def adding(self, name: str, value: str) -> Self:
        if not value:
            raise UsageError(
                f"{name}: has no value.", "Give it one. To look for that word, leave out the colon."
            )
        if name == "from":
            return self._replace(senders=(*self.senders, value)[:WORD_LIMIT])
        if name == "in":
            return self._replace(folders=(*self.folders, value)[:WORD_LIMIT])
        day = first_day(value, date.today())  # noqa: DTZ011
        if name == "after":
            return self._replace(after=max(day, self.after or day))
        return self._replace(before=min(day, self.before or day))


class Query(NamedTuple):
    """A parsed query. Its terms hold only letters, digits and spaces, so none is taken for FTS5 syntax."""

    terms: list[str]  # a result has at least one
    phrases: list[str]  # extra terms
    required: list[str]  # what stood in quotes
    starred: set[str]  # the terms that were typed as beginnings
    filters: Filters

    @classmethod
    def parse(cls, typed: str) -> Self:
        typed, filters = _take_filters(typed.encode(errors="replace").decode())
        found = words(typed)[:WORD_LIMIT]
        quoted = (" ".join(_tokens(quote)[:WORD_LIMIT]) for quote in _QUOTED.findall(typed)[:WORD_LIMIT])
        starred = {word for run in _STARRED.findall(typed) for word in words(run)[-1:] if len(word) > 1}
        return cls(
            terms=[word for word in found if word in starred or word not in STOP_WORDS] or found,
            phrases=[" ".join(pair) for pair in pairwise(found) if STOP_WORDS.isdisjoint(pair)],
            required=list(filter(None, quoted)),
            starred=starred,
            filters=filters,
        )


def readings(arguments: Sequence[str]) -> list[Query]:
    """What a command line may mean, likeliest first.

    The shell takes quotes away, so a lone argument `from:ann lee` may be one value, or a whole query.
    """
    if len(arguments) == 1 and (found := _UNQUOTED_VALUE.fullmatch(arguments[0])):
        parts = found[2].split()
        cuts = range(min(len(parts), _LONGEST_VALUE), 0, -1)
        texts = [f'{found[1]}"{" ".join(parts[:cut])}" {" ".join(parts[cut:])}' for cut in cuts]
        return list(map(Query.parse, texts or arguments))
    matches = [(each, _UNQUOTED_VALUE.fullmatch(each)) for each in arguments]
    return [Query.parse(" ".join(f'{found[1]}"{found[2]}"' if found else each for each, found in matches))]


def expression(terms: Iterable[str], operator: str = "OR") -> str:
    """An FTS5 expression in which each term is quoted."""
    return f" {operator} ".join(f'"{searchable(term)}"' for term in dict.fromkeys(terms))


def _take_filters(typed: str) -> tuple[str, Filters]:
    """The text that is left, and the filters. What stands in quotes is no filter."""
    filters = Filters()
    for found in _FILTER_OR_QUOTE.finditer(typed):
        if found["minus"]:
            raise UsageError(f"Search cannot leave mail out, as {found[0]} asks.", "Say what to look for.")
        if found["name"]:
            filters = filters.adding(found["name"].lower(), found["value"].strip("\"“”„«»'‘’ "))
    if filters.after and filters.before and filters.after >= filters.before:
        raise UsageError(
            f"No mail is both from {filters.after} or later and from before {filters.before}.",
            "Give before: a later day than after:. Its own day is left out.",
        )
    rest = _FILTER_OR_QUOTE.sub(lambda found: "" if found["name"] else found[0], typed)
    if filters and _OPERATORS.issuperset(rest.split()):  # as in: from:ann OR from:bob
        return "", filters
    return _FIELD_OR_QUOTE.sub(lambda found: "" if found["dropped"] else found[0], rest), filters


def _tokens(text: str) -> list[str]:
    return words(searchable(text))
