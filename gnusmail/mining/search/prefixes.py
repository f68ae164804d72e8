"""Finds words by their beginnings, in an index that holds only stems.

FTS5 stems a prefix too, so `pay*` would find "pain" and miss "payment". And `insuran*` is longer than
"insur", the stem of what it begins. So the prefix is asked for in spellings that survive the stemmer.
"""

import sqlite3
from contextlib import closing
from string import ascii_lowercase, digits

from gnusmail.core.text import STOP_WORDS
from gnusmail.mining.search.query import expression, searchable

_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"  # as in schema.sql
# What Porter's algorithm takes off.
_ENDINGS = """
    able ability al ality alize ance ancy ant ate ating ation ational ative ator ed ement ence ency ent er ful
    fulness ible ibility ical icate ication icity ies ing ion ism ity ive iveness ivity ization ize izing ment
    ness ous ously
"""


def prefix_expression(prefix: str) -> str:
    """An FTS5 expression for the words that begin with the prefix."""
    typed = searchable(prefix)
    longer = [typed + letter + e for letter in ("", *ascii_lowercase, *digits) for e in ("", "e")]
    completed = [
        typed + ending[cut:]
        for ending in _ENDINGS.split()
        for cut in range(1, len(ending))
        if typed.endswith(ending[:cut])
    ]
    stems = _stems([*longer, *completed])
    if " " in typed or typed + "q" not in stems:
        return expression([prefix])
    unstemmed = stems[typed + "q"][:-1]  # no ending has a q, so this has lost only its accents
    starts: dict[str, str] = {}  # each stem, with a spelling that gives it
    for word in sorted(longer, key=stems.__getitem__):
        if stems[word].startswith(unstemmed) and not stems[word].startswith(tuple(starts)):
            starts[stems[word]] = word
    whole = {stems[word]: word for word in completed if stems[word] not in STOP_WORDS} | {stems[typed]: typed}
    others = [f'"{word}"' for stem, word in whole.items() if not stem.startswith(tuple(starts))]
    return " OR ".join([*(f'"{word}"*' for word in starts.values()), *others])


def _stems(words: list[str]) -> dict[str, str]:
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute(f'CREATE VIRTUAL TABLE words USING fts5(word, tokenize="{_TOKENIZER}")')
        scratch.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
        scratch.executemany("INSERT INTO words (rowid, word) VALUES (?, ?)", enumerate(words))
        # A very long token is cut short, perhaps within a character.
        rows = scratch.execute("SELECT doc, CAST(term AS BLOB) FROM stems")
        return {words[place]: stem.decode(errors="ignore") for place, stem in rows}
