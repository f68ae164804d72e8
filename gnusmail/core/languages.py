"""Tells a text's language by its script, or else by the stop words, letters and endings that it uses."""

import tomllib
from collections import Counter, defaultdict
from functools import cache
from importlib.resources import files
from itertools import chain

import regex
from stop_words import safe_get_stop_words

_LEAST_CLUES = 2
_SHORTEST_INFLECTED = 6  # letters in a word whose ending counts

# Scripts that give the language away. Japanese comes before Chinese, whose characters it also uses.
_SCRIPTS = {
    "ja": r"\p{Hiragana}\p{Katakana}", "ko": r"\p{Hangul}", "zh": r"\p{Han}", "el": r"\p{Greek}",
    "he": r"\p{Hebrew}", "hi": r"\p{Devanagari}", "gu": r"\p{Gujarati}", "th": r"\p{Thai}",
}  # fmt: skip
_SCRIPT_WORD = regex.compile("|".join(f"(?P<{code}>[{script}])" for code, script in _SCRIPTS.items()))
_SCRIPT_SHARE = 0.15  # of the words: Latin names and addresses turn up in every language


def identify(words: list[str]) -> str | None:
    """The ISO 639 code of the language with the most clues, or None if there are too few or it is a tie."""
    distinct = set(words)
    accented = [word for word in distinct if not word.isascii()]
    if language := _by_script(accented, _SCRIPT_SHARE * len(distinct)):
        return language
    clues = _clues()
    endings = [f"-{word[-3:]}" for word in distinct if len(word) >= _SHORTEST_INFLECTED]
    found = clues.keys() & distinct.union(endings, *accented)
    votes = Counter(chain.from_iterable(map(clues.__getitem__, found)))
    (language, most), (_, next_most), *_ = [*votes.most_common(), ("", 0), ("", 0)]
    return language if most >= _LEAST_CLUES and most > next_most else None


def stop_words(language: str) -> list[str]:
    """The stop-words package's list, or nothing if it has none."""
    found: list[str] = safe_get_stop_words("nb" if language == "no" else language)
    return found


def _by_script(words: list[str], least: float) -> str | None:
    counts = Counter(match.lastgroup for match in map(_SCRIPT_WORD.match, words) if match)
    return next((code for code in _SCRIPTS if counts[code] >= max(least, _LEAST_CLUES)), None)


@cache
def _clues() -> dict[str, list[str]]:
    """The languages that each word, letter or ending is a clue to."""
    clues = defaultdict(list)
    ours = tomllib.loads(files("gnusmail.core").joinpath("languages.toml").read_text("utf-8"))
    for code, listed in ours.items():
        for clue in {*listed.split(), *(word for word in stop_words(code) if len(word) > 1)}:
            clues[clue].append(code)
    return dict(clues)
