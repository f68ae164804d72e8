"""Classes of words, which tell where phrases can begin and end."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from gnusmail.core.text import STOP_WORDS, words
from gnusmail.mining.arrays import Numbers
from gnusmail.mining.corpus import Corpus

# A link may stand inside a phrase, and a filler nowhere in one.
NOUN, ADJECTIVE, PARTICIPLE, VERB, OTHER, LINK, FILLER = range(7)

# From the Penn Treebank's tags. Names count as nouns, or the forest would learn to want nothing else.
_CLASSES = {
    "NN": NOUN, "NNS": NOUN, "NNP": NOUN, "NNPS": NOUN, "FW": NOUN, "JJ": ADJECTIVE,
    "VBG": PARTICIPLE, "VBN": PARTICIPLE, "VB": VERB, "VBP": VERB, "VBZ": VERB, "VBD": VERB,
}  # fmt: skip
_LINKS = frozenset(["of", "and", "the", "for"])
_SMALL_TALK = """
    please thanks thank regards dear hi hello let know attached click next last today tomorrow yesterday ago
    fw fwd pm monday tuesday wednesday thursday friday saturday sunday like said says per via few many
"""
_FILLERS = STOP_WORDS | frozenset(_SMALL_TALK.split())
_ENGLISH_SHARE = 0.2  # text in which links and fillers have a smaller share is taken for another language
_LINK_SHARE = 0.003  # in other languages, a short word as common as this is taken for grammar


def word_classes(corpus: Corpus, *, tagged: bool) -> Numbers:
    """The class at each position. Without the lab extra's tagger, or outside English, most are nouns."""
    forms = corpus.forms
    classes = np.array([_closed_class(form) for form in forms])
    shares = np.bincount(corpus.form_at[corpus.word_at >= 0], minlength=len(forms)).astype(float)
    shares /= shares.sum()
    if shares[classes != NOUN].sum() < _ENGLISH_SHARE:
        short = np.array([len(form) <= 3 and form.islower() for form in forms])
        classes[short & (shares > _LINK_SHARE)] = LINK
    elif tagged and (lexicon := _lexicon()):
        tags = (lexicon.get(form) or lexicon.get(form.lower(), "NN") for form in forms)
        classes = np.where(classes == NOUN, [_CLASSES.get(tag, OTHER) for tag in tags], classes)
    return classes.take(corpus.form_at)


def is_content(form: str) -> bool:
    return form[0].isalpha() and _closed_class(form) == NOUN


def _lexicon() -> dict[str, str]:
    """Each word's commonest tag, read from textblob's file because importing its tagger takes seconds."""
    textblob = find_spec("textblob")
    if not textblob or not textblob.origin:
        return {}
    lines = (Path(textblob.origin).parent / "en" / "en-lexicon.txt").read_text(encoding="utf-8").splitlines()
    return {entry[0]: entry[1] for entry in map(str.split, lines) if len(entry) == 2}


def _closed_class(form: str) -> int:
    if form.casefold() in _LINKS:
        return LINK
    says_nothing = all(word in _FILLERS or (len(word) == 1 and word.isascii()) for word in words(form))
    return FILLER if says_nothing and "&" not in form else NOUN
