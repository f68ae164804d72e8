"""Texts as arrays of numbered words, for mining phrases."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray

from gnusmail.mining.arrays import Numbers
from gnusmail.mining.sequences import BREAK

# Kana and Han have no spaces to go by, so each character counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])+"
_TOKEN = re.compile(rf"\S{{40,}}(?<=[!-~]{{40}})|{_LETTERS}(?:(?!['’]s\b)[-'’&.@]{_LETTERS})*|\n|\S")
_GAP_IN_UNSPACED = re.compile(rf"(?<=[{_UNSPACED}]) | (?=[{_UNSPACED}])")
_COLUMN_GAP = re.compile(r"\t| {3,}")
_DIGITS = re.compile(r"\d+")
_WRAPPED = 55  # characters; a line this long was probably wrapped, so a phrase may run on from it
_STOP = "\n"


def tokens(text: str) -> list[str]:
    """Words as they are written, and punctuation."""
    return _TOKEN.findall(text)


class Corpus:
    """Texts as arrays with one entry for each token.

    A line counts only when first met, whatever its digits, which drops signatures and templates.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        seen: set[int] = set()
        unique = ("".join(_new_lines(text, seen)) + _STOP for text in texts)
        documents = [np.fromiter(map(numbers.__getitem__, tokens(text)), np.int32) for text in unique]
        self.size = len(documents)
        self.forms = list(numbers)  # each token as it is written
        self.form_at = np.concatenate([np.empty(0, np.int32), *documents])
        self.document_at = np.repeat(np.arange(self.size), [len(document) for document in documents])
        self._words: dict[str, int] = {}
        word_of_form = [
            self._words.setdefault(form.casefold(), len(self._words)) if _is_word(form) else BREAK
            for form in self.forms
        ]
        self.word_at = np.array(word_of_form, np.int32)[self.form_at]

    def numbers(self, phrase: str) -> tuple[int, ...]:
        """The phrase's words as `word_at` numbers them."""
        return tuple(self._words.get(token.casefold(), BREAK) for token in tokens(phrase))

    def where(self, test: Callable[[str], bool]) -> NDArray[np.bool_]:
        """For each position, whether what is written there passes the test."""
        return np.fromiter(map(test, self.forms), bool).take(self.form_at)

    def spelling(self, starts: Numbers, length: int) -> str:
        """The commonest way of writing the words that stand at these positions."""
        ways = Counter(map(tuple, self.form_at[starts[:, None] + np.arange(length)].tolist()))
        return _GAP_IN_UNSPACED.sub("", " ".join(self.forms[form] for form in ways.most_common(1)[0][0]))


def _new_lines(text: str, seen: set[int]) -> Iterator[str]:
    for line in text.splitlines():
        line = line.strip()
        if (code := hash(_DIGITS.sub("", line))) in seen:
            yield _STOP
        else:
            seen.add(code)
            yield _COLUMN_GAP.sub(_STOP, line) + (" " if len(line) >= _WRAPPED else _STOP)


def _is_word(form: str) -> bool:
    """Punctuation, numbers, addresses and links end a phrase."""
    return form[0].isalpha() and len(form) < 40 and "@" not in form and not re.search(r"\.\w\w", form)
