"""Which of a folder's words stand mostly within one phrase, so that `keywords` can show the phrase."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from gnusmail.core import Message
from gnusmail.core.text import words
from gnusmail.mining.autophrase import Phrase
from gnusmail.mining.matching import Matcher
from gnusmail.mining.phrases import text_of

FEWEST = 3  # messages of the folder
PHRASE_SHARE = 0.6  # of the folder's messages with the word, the share that have the phrase


def phrases_by_word(
    mail: Iterable[tuple[Message, str]], phrases: Iterable[Phrase]
) -> dict[str, dict[str, str]]:
    """For each folder, such words and their phrases."""
    written = {tuple(words(phrase.text)): phrase.text for phrase in phrases}
    matcher = Matcher([*written, *((word,) for phrase in written for word in phrase)])
    holders: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for message, folder in mail:
        holders[folder].update(set(matcher.find(tuple(words(text_of(message))))))
    return {
        folder: {
            word: written[phrase]
            # The commonest phrase, and of equals the longest, has the last word.
            for phrase in sorted(counts.keys() & written, key=lambda key: (counts[key], len(key), key))
            for word in phrase
            if counts[phrase] >= max(FEWEST, PHRASE_SHARE * counts[word,])
        }
        for folder, counts in holders.items()
    }
