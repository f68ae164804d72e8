"""The features that tell a phrase from another frequent sequence (Sánchez Vera 2019, section 3.3.3)."""

import numpy as np

from gnusmail.mining.arrays import Floats, Numbers
from gnusmail.mining.corpus import Corpus
from gnusmail.mining.sequences import NONE, Patterns
from gnusmail.mining.tagging import LINK, NOUN, PARTICIPLE


def messages_with(corpus: Corpus, patterns: Patterns, starts: Numbers, found: Numbers) -> Numbers:
    """For each pattern, how many messages hold one of these occurrences of it."""
    pairs = np.sort(found * corpus.size + corpus.document_at[starts])
    distinct = pairs[np.diff(pairs, prepend=-1) > 0]
    return np.bincount(distinct // corpus.size, minlength=len(patterns))


def concordance(patterns: Patterns, counts: Numbers, candidates: Numbers) -> Floats:
    """How firmly each pattern's words belong together, in four columns.

    Three are taken at its weakest cut: pointwise mutual information, divergence, and its count over that
    of the rarer part. The fourth is the count of the commonest longer candidate that holds it, over its own.
    """
    frequency = counts + 1.0
    by_chance, rarer_part, extension = np.zeros((3, len(patterns)))
    for whole, left, right in patterns.splits():
        by_chance[whole] = np.maximum(by_chance[whole], frequency[left] * frequency[right])
        rarer_part[whole] = np.maximum(rarer_part[whole], patterns.counts[[left, right]].min(axis=0))
        for part in (left, right):
            np.maximum.at(extension, part, frequency[whole] * np.isin(whole, candidates))
    information = np.log(frequency * frequency.sum() / (by_chance + 1))
    divergence = frequency * information
    return np.column_stack([information, divergence, frequency / (rarer_part + 1), extension / frequency])


def informativeness(corpus: Corpus, patterns: Patterns, classes: Numbers) -> Floats:
    """The mean IDF of each pattern's words, that of its commoner end, and its share of linking words."""
    positions = np.flatnonzero(patterns.at[0] != NONE)
    frequencies = messages_with(corpus, patterns, positions, patterns.at[0, positions].astype(np.int64))
    idf = np.log(corpus.size / (frequencies + 1))[patterns.at[0]]
    ends = np.minimum(idf[patterns.starts], idf[patterns.starts + patterns.lengths - 1])
    return np.column_stack([patterns.mean(idf), ends, patterns.mean(classes == LINK)])


def usage(corpus: Corpus, patterns: Patterns, classes: Numbers, starts: Numbers, found: Numbers) -> Floats:
    """How these occurrences are written, each column as a share of a pattern's occurrences."""
    ends = starts + patterns.lengths[found]
    opens = corpus.where(lambda form: form in '"“„«([')
    closes = corpus.where(lambda form: form in '"”“»)]')
    capital = corpus.where(lambda form: form[0].isupper())
    bound = (classes >= LINK) | (corpus.word_at < 0)
    indicators = (
        opens[starts - 1] & closes[ends],
        capital[starts] & capital[ends - 1],
        capital[starts] != capital[ends - 1],
        bound[starts - 1],
        bound[ends],
        classes[starts] <= PARTICIPLE,
        classes[ends - 1] == NOUN,
    )
    columns = [np.bincount(found, sign, len(patterns)) for sign in indicators]
    columns.append(messages_with(corpus, patterns, starts, found))
    counts = np.bincount(found, minlength=len(patterns))
    return np.column_stack([*(columns / np.maximum(counts, 1)), counts / patterns.counts])
