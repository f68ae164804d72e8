"""AutoPhrase (Shang and others, 2018), as Sánchez Vera (2019) describes it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gnusmail.mining import forest, phrase_features
from gnusmail.mining.arrays import Floats, Numbers
from gnusmail.mining.corpus import Corpus
from gnusmail.mining.segmentation import segment
from gnusmail.mining.sequences import Patterns, mine
from gnusmail.mining.tagging import FILLER, LINK, word_classes

LONGEST = 6  # words
# How often a phrase must occur. It grows with the text, so that a small mailbox has phrases too.
MIN_SUPPORT, MAX_SUPPORT = 3, 10
WORDS_PER_SUPPORT = 150_000
MIN_QUALITY = 0.5
SEED_SHARE = 0.05  # the share of candidates that count as known for their concordance alone
FULL_WEIGHT = 20  # a list with fewer known phrases among the candidates weighs less


@dataclass(frozen=True, slots=True, eq=False)
class Phrase:
    """A mined phrase, with its quality from 0 to 1."""

    text: str  # as it is most often written
    quality: float
    documents: Numbers  # for each occurrence, the number of its text

    @property
    def count(self) -> int:
        return len(self.documents)


def find_phrases(
    texts: Iterable[str], known: Sequence[Iterable[str]], *, tagged: bool, least: float = MIN_QUALITY
) -> list[Phrase]:
    """Mines the phrases whose quality is `least` or more, best first.

    Each list of `known` phrases has the same weight as examples, however long it is.
    """
    corpus = Corpus(texts)
    support = min(MIN_SUPPORT + len(corpus.word_at) // WORDS_PER_SUPPORT, MAX_SUPPORT)
    patterns = mine(corpus.word_at, support, LONGEST)
    if not (patterns.lengths > 1).any():
        return []
    classes = word_classes(corpus, tagged=tagged)
    candidates = _candidates(corpus, patterns, classes, support)
    if not len(candidates):
        return []
    concordance = phrase_features.concordance(patterns, patterns.counts, candidates)
    informativeness = phrase_features.informativeness(corpus, patterns, classes)
    weights = _known_weights(corpus, patterns, candidates, known) + _seed_weights(concordance[candidates])

    def estimate(starts: Numbers, found: Numbers, *columns: Floats) -> Floats:
        wanted = np.isin(found, candidates)
        usage = phrase_features.usage(corpus, patterns, classes, starts[wanted], found[wanted])
        quality = np.where(patterns.lengths == 1, 1.0, 0.0)
        quality[candidates] = forest.vote(np.hstack([usage, informativeness, *columns])[candidates], weights)
        return quality

    starts, found = segment(patterns, estimate(*patterns.occurrences(), concordance), classes)
    counts = np.bincount(found, minlength=len(patterns))
    quality = estimate(
        starts, found, concordance[:, 2:], phrase_features.concordance(patterns, counts, candidates)
    )

    positions = np.split(starts[np.argsort(found, kind="stable")], np.cumsum(counts))
    phrases = [
        Phrase(
            corpus.spelling(positions[good], patterns.lengths[good]),
            round(quality[good].item(), 3),
            corpus.document_at[positions[good]],
        )
        for good in candidates[(quality[candidates] >= least) & (counts[candidates] >= support)]
    ]
    return sorted(phrases, key=lambda phrase: (-phrase.quality, -phrase.count, phrase.text))


def _candidates(corpus: Corpus, patterns: Patterns, classes: Numbers, support: int) -> Numbers:
    """The patterns of several words and several messages that have no filler, and no link at either end."""
    first, last = classes[patterns.starts], classes[patterns.starts + patterns.lengths - 1]
    return np.flatnonzero(
        (patterns.lengths > 1)
        & (np.maximum(first, last) < LINK)
        & (patterns.mean(classes == FILLER) == 0)
        & (phrase_features.messages_with(corpus, patterns, *patterns.occurrences()) >= max(2, support // 2))
    )


def _known_weights(
    corpus: Corpus, patterns: Patterns, candidates: Numbers, known: Sequence[Iterable[str]]
) -> Floats:
    """Each candidate's weight as a good example, from the lists that hold it."""
    spans = zip(patterns.starts[candidates], patterns.lengths[candidates], strict=True)
    words = [tuple(corpus.word_at[start : start + length].tolist()) for start, length in spans]
    weights = np.zeros(len(candidates))
    for phrases in known:
        numbered = set(map(corpus.numbers, phrases))
        listed = np.array([candidate in numbered for candidate in words])
        weights += listed / max(listed.sum(), FULL_WEIGHT)
    return weights


def _seed_weights(concordance: Floats) -> Floats:
    """Takes the candidates with the best concordance as good examples too.

    People's names alone would teach that every phrase is a name, and some mailboxes have none.
    """
    _, divergence, cohesion, extension = concordance.T
    score = divergence * cohesion * (extension < 0.7)
    # Among few candidates, many may be about as good as the best.
    seeds = score >= min(np.quantile(score, 1 - SEED_SHARE), score.max() / 4)
    return np.where(seeds, 1 / seeds.sum(), 0.0)
