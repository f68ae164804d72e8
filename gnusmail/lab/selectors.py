"""Feature selectors that mine earlier mail for substrings or phrases which tell its folders apart."""

import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gnusmail.core import Message
from gnusmail.core.errors import UsageError
from gnusmail.core.learner import Label
from gnusmail.core.text import words
from gnusmail.learning.selection import chi_squared
from gnusmail.mining.arrays import Floats, Numbers
from gnusmail.mining.autophrase import find_phrases
from gnusmail.mining.matching import Matcher
from gnusmail.mining.phrases import text_of
from gnusmail.mining.sequences import BREAK, Patterns, mine

WINDOW = 3000  # the latest messages, which are mined
MIN_INTERVAL, MAX_INTERVAL = 25, 500  # lessons between two choices: half of those so far, within these

Counts = NDArray[np.float32]  # for each feature and each folder, the messages that have both
Score = Callable[[Counts, Floats], Floats]  # from those, and from the folders' sizes


def mutual_information(counts: Counts, messages: Floats) -> Floats:
    """Each feature's mutual information with the folder where that is highest (Sánchez Vera, eq. 4.2)."""
    return np.asarray((counts / messages).max(axis=1) * messages.sum() / counts.sum(axis=1))


def added_value(counts: Counts, messages: Floats) -> Floats:
    """The highest P(folder | feature) - P(folder) of each feature (Carmona-Cejudo 2013, eq. 3.3).

    It is multiplied by the logarithm of the feature's count, so that rare features do not win by chance.
    """
    holders = counts.sum(axis=1)
    return np.asarray((counts / holders[:, None] - messages / messages.sum()).max(axis=1) * np.log(holders))


class MiningSelector(ABC):
    """Remembers the text of the latest lessons, and every so often chooses its features anew from them."""

    def __init__(self, score: Score, size: int) -> None:
        self._score, self._size = score, size
        self._texts: deque[str] = deque(maxlen=WINDOW)
        self._labels: deque[Label] = deque(maxlen=WINDOW)
        self._due = MIN_INTERVAL
        self._use([])

    @abstractmethod
    def text(self, message: Message) -> str:
        """The part of a message that is mined."""

    @abstractmethod
    def features(self, message: Message) -> list[str]:
        """The chosen features that the message has."""

    def learn(self, message: Message, label: Label) -> None:
        self._texts.append(self.text(message))
        self._labels.append(label)
        self._due -= 1
        if not self._due:
            self.choose(self._texts, self._labels)
            self._due = min(max(len(self._texts) // 2, MIN_INTERVAL), MAX_INTERVAL)

    def choose(self, texts: Sequence[str], labels: Sequence[Label]) -> None:
        candidates, found, documents = self._mine(texts)
        _, folders, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        pairs = np.unique_counts(found * len(texts) + documents).values
        counts = np.zeros((len(candidates), len(sizes)), np.float32)
        np.add.at(counts, (pairs // len(texts), folders[pairs % len(texts)]), np.float32(1))
        best = np.argsort(-self._score(counts, sizes.astype(float)), kind="stable")[: self._size]
        self._use([candidates[number] for number in best])

    @abstractmethod
    def _use(self, chosen: list[str]) -> None:
        """Has `features` look for these from now on."""

    @abstractmethod
    def _mine(self, texts: Sequence[str]) -> tuple[list[str], Numbers, Numbers]:
        """The candidates, and for each occurrence the number of its candidate and of its text."""


class PhraseSelector(MiningSelector):
    """AutoPhrase's phrases, filtered as in Sánchez Vera 2019, section 4.2.1."""

    QUALITY = 0.1  # a phrase need not read well to tell folders apart

    def features(self, message: Message) -> list[str]:
        return [" ".join(found) for found in self._matcher.find(tuple(words(self.text(message))))]

    def _use(self, chosen: list[str]) -> None:
        self._matcher = Matcher(tuple(phrase.split()) for phrase in chosen)

    def text(self, message: Message) -> str:
        return text_of(message)

    def _mine(self, texts: Sequence[str]) -> tuple[list[str], Numbers, Numbers]:
        subjects = [text.partition("\n")[0] for text in texts]
        phrases = find_phrases(texts, [subjects], tagged=False, least=self.QUALITY)
        found = np.repeat(np.arange(len(phrases)), [phrase.count for phrase in phrases])
        documents = np.concatenate([found[:0], *(phrase.documents for phrase in phrases)])
        return [" ".join(words(phrase.text)) for phrase in phrases], found, documents


class SubstringSelector(MiningSelector):
    """Finds ticket tags, product codes and words of unspaced scripts (Carmona-Cejudo 2013, section 3.5)."""

    SUPPORT = 5
    LONGEST = 12  # characters
    SHORTEST = 4  # bytes of UTF-8: four Latin letters, or two Han signs
    PREDICTABLE = 0.9  # the Added Value at which a substring is only a piece of a longer one
    TEXT_LIMIT = 400

    def features(self, message: Message) -> list[str]:
        return list(self._matcher.find(self.text(message)))

    def _use(self, chosen: list[str]) -> None:
        self._matcher = Matcher(chosen)

    def text(self, message: Message) -> str:
        return re.sub(r"\s+", " ", text_of(message)[: self.TEXT_LIMIT]).casefold()

    def _mine(self, texts: Sequence[str]) -> tuple[list[str], Numbers, Numbers]:
        joined = "".join(f"{text} " for text in texts)
        codes = np.frombuffer(joined.encode("utf-32-le", "replace"), np.int32)
        patterns = mine(np.where(codes == ord(" "), BREAK, codes), self.SUPPORT, self.LONGEST)
        spelled = {
            pattern: joined[patterns.starts[pattern] : patterns.starts[pattern] + patterns.lengths[pattern]]
            for pattern in self._whole(patterns).tolist()
        }
        kept = [pattern for pattern, text in spelled.items() if len(text.encode()) >= self.SHORTEST]
        starts, found = patterns.occurrences()
        wanted = np.isin(found, kept)
        documents = np.repeat(np.arange(len(texts)), [len(text) + 1 for text in texts])
        return [spelled[one] for one in kept], np.searchsorted(kept, found[wanted]), documents[starts[wanted]]

    def _whole(self, patterns: Patterns) -> Numbers:
        """The patterns that are not just pieces: nothing that stands before or after them is predictable."""
        is_piece = np.zeros(len(patterns), bool)
        chance = patterns.counts / patterns.at.shape[1]
        for whole, left, right in patterns.splits():
            for given, rest in ((left, right), (right, left)):
                value = patterns.counts[whole] / patterns.counts[given] - chance[rest]
                is_piece[given[value >= self.PREDICTABLE]] = True
        return np.flatnonzero(~is_piece)


SELECTORS: dict[str, Callable[[], MiningSelector]] = {
    "substrings": partial(SubstringSelector, added_value, 1000),
    "phrases": partial(PhraseSelector, chi_squared, 900),
    "phrases-mi": partial(PhraseSelector, mutual_information, 900),
}


def make_selector(name: str) -> MiningSelector:
    if name not in SELECTORS:
        raise UsageError(f'There is no selector called "{name}".', f"Use one of: {', '.join(SELECTORS)}.")
    return SELECTORS[name]()
