"""Mines a mailbox's phrases, and finds the words of each folder that stand mostly within one of them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from gnusmail.core import Message
from gnusmail.core.mailbox import ReadableMailbox, Role
from gnusmail.core.progress import Progress
from gnusmail.core.text import words
from gnusmail.mining.autophrase import Phrase
from gnusmail.mining.keywords import PhrasesByWord
from gnusmail.mining.matching import Matcher
from gnusmail.mining.phrases import mailbox_phrases, text_of
from gnusmail.mining.reading import FolderMessage, read_newest
from gnusmail.storage.home import PHRASES_FILE, replace_text

MESSAGE_LIMIT = 20_000
MIN_MESSAGES = 3  # of a folder's messages must have a phrase before it stands for a word
PHRASE_SHARE = 0.6  # of the folder's messages with the word, the share that have the phrase

_ROLES = (Role.INBOX, Role.TOPIC, Role.SHELVED, Role.ARCHIVE, Role.SENT)


def read_mail(mailbox: ReadableMailbox, progress: Progress) -> tuple[list[FolderMessage], dict[str, Role]]:
    """The newest mail of the folders that are mined, and those folders' roles."""
    roles = {name: role for name, role in mailbox.folders() if role in _ROLES}
    return read_newest(mailbox, list(roles), MESSAGE_LIMIT, progress), roles


def mine_phrases(
    mail: list[FolderMessage], roles: dict[str, Role], known: list[str], save_in: Path | None
) -> tuple[list[Phrase], PhrasesByWord]:
    """Gives the phrases, best first, and the result of `phrases_by_word`, which it saves for `keywords`."""
    found = mailbox_phrases([item.message for item in mail], roles, known, tagged=True)
    filed = ((item.message, item.folder) for item in mail if roles[item.folder].takes_mail)
    by_word = phrases_by_word(filed, found)
    if save_in:
        replace_text(save_in / PHRASES_FILE, json.dumps(by_word))
    return found, by_word


def phrases_by_word(mail: Iterable[tuple[Message, str]], phrases: Iterable[Phrase]) -> PhrasesByWord:
    """For each folder, the words that mostly occur within one phrase, each with that phrase."""
    written = {tuple(words(phrase.text)): phrase.text for phrase in phrases}
    matcher = Matcher([*written, *((word,) for phrase in written for word in phrase)])
    frequencies: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for message, folder in mail:
        frequencies[folder].update(set(matcher.find(tuple(words(text_of(message))))))
    return {
        folder: {
            word: written[phrase]
            # The commonest phrase, and of equals the longest, comes last and so wins.
            for phrase in sorted(counts.keys() & written, key=lambda key: (counts[key], len(key), key))
            for word in phrase
            if counts[phrase] >= max(MIN_MESSAGES, PHRASE_SHARE * counts[word,])
        }
        for folder, counts in frequencies.items()
    }
