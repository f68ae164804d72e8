"""Words, stems and languages. Public: filter plugins may use it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

from gnusmail.core.filter import Feature
from gnusmail.core.languages import identify
from gnusmail.core.message import Message
from gnusmail.core.snowball import stemmer

DEFAULT_LANGUAGE = "en"
LONGEST_WORD = 40  # anything longer is encoded data

# Only words of grammar: packaged lists also drop words such as "bill" and "interest".
_STOP_WORDS = """
    about after all also am an and any are as at be because been before being both but by can could did
    didn do does doesn don each for from had has have he her here him his how if in into is isn it its just
    ll me more most my no nor not of on only or other our out over re she should so some such than that the
    their them then there these they this those through to too up ve very was we were what when where which
    while who whom why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_SNOWBALL_LANGUAGES = {
    "ar": "arabic", "da": "danish", "de": "german", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "nl": "dutch",
    "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish",
}  # fmt: skip

# The English stemmer is slow, and leaves alone every word that ends otherwise: names, mostly.
_ENGLISH_ENDINGS = (
    "s", "e", "y", "ed", "ing", "al", "ll", "ful", "er", "ator", "ion", "ism", "ic", "ant", "ent", "i",
)  # fmt: skip

_ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_RUN = regex.compile(rf"({_UNSPACED}+)|([\p{{L}}\p{{N}}\p{{M}}--{_UNSPACED}]+)", regex.VERSION1)

_REPLY_MARKS = re.compile(
    r"^(?:\s*(?:\[[^\]]{0,40}\]\s*)?"  # a list's tag may come first
    r"(?:re|fwd?|aw|wg|sv|vs|rv|tr|antw|odp|回复|答复|转发)(?:\[\d+\])? ?[:：])+",
    re.IGNORECASE,
)
_END_OF_OWN_TEXT = re.compile(
    r"""^(?: --\ ?$ | _{20,}$                          # a signature or a list's footer
      | [ \t]{0,8} (?: -{2,40}\ ?original\ message | sent\ from\ my\  | confidentiality\ notice
        | (?:this|the\ information\ (?:contained\ )?in\ this)\ (?:e-?mail|message|communication)\b
          [^.]{0,160}(?:confidential|privileged|property\ of|intended\ (?:only|solely)) ))""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_QUOTED_LINE = re.compile(
    r"""^[ \t]{0,8}(?: >.*
      | (?:from|to|cc|bcc|sent|sent\ by|date|subject|reply-to):.* (?:(?<=[,;\ ])\n.*[@/].*)*
      | -{2,40}\ ?forwarded\ (?:by|message).* | begin\ forwarded\ message:
      | on\ .{0,200}(?:\n.{0,100})?wrote:\ *
      | .{0,80}\d\d/\d\d/\d{2,4}\ \d\d:\d\d(?::\d\d)?\ [ap]m[\ -]* )$""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def words(text: str) -> list[str]:
    """Runs of letters and digits, in lower case. Scripts without spaces give overlapping pairs."""
    if text.isascii():
        return text.lower().encode().translate(_ASCII_WORDS).decode().split()
    found = []
    for unspaced, word in _RUN.findall(unicodedata.normalize("NFKC", text).lower()):
        if word:
            found.append(word)
        else:
            found += [unspaced[start : start + 2] for start in range(max(1, len(unspaced) - 1))]
    return found


@lru_cache(maxsize=1 << 12)
def stem(word: str, language: str = DEFAULT_LANGUAGE) -> str:
    """The Snowball stem of a lower-case word. Codes, and languages without a stemmer, stay as they are."""
    if len(word) <= 3 or not word.isalpha() or language not in _SNOWBALL_LANGUAGES:
        return word
    if language == "en" and not word.endswith(_ENGLISH_ENDINGS):
        return word
    return stemmer(_SNOWBALL_LANGUAGES[language])(word) or word


@dataclass(frozen=True, slots=True)
class Stems:
    """A feature for each word that is not a stop word. Return it from a filter as it is: that is quickest."""

    field: str
    words: list[str]
    language: str

    def __iter__(self) -> Iterator[Feature]:
        stems = ((content_stem(word, self.language), word) for word in self.words)
        return (Feature(self.field, found, word) for found, word in stems if found)


def content_stem(word: str, language: str) -> str | None:
    if word in STOP_WORDS or len(word) > LONGEST_WORD or (len(word) == 1 and word.isascii()):
        return None
    return stem(word, language)


def stem_features(field: str, text: str, language: str | None = None) -> Stems:
    return Stems(field, words(text), language if language in _SNOWBALL_LANGUAGES else DEFAULT_LANGUAGE)


def stable_stem_features(field: str, text: str, language: str | None) -> Iterable[Feature]:
    """Adds the stems that the same words get in a message too short to show its language."""
    if language in (None, DEFAULT_LANGUAGE):
        return stem_features(field, text)
    features = list(stem_features(field, text, language))
    known = set(features)
    return features + [feature for feature in stem_features(field, text) if feature not in known]


def language_of(message: Message) -> str | None:
    """The language's ISO 639 code, or None when there is too little text to be sure."""
    return _language(f"{message.subject[:100]}\n{message.body[:400]}")


def topic(subject: str) -> str:
    """A subject without the marks of replying and forwarding."""
    return _REPLY_MARKS.sub("", subject).strip()


def own_text(body: str) -> str:
    """A body without quotes, forwarded headers, signatures and disclaimers."""
    return _QUOTED_LINE.sub("", _END_OF_OWN_TEXT.split(body, maxsplit=1)[0]).strip()


@lru_cache(maxsize=128)  # several filters ask about each message of a batch
def _language(sample: str) -> str | None:
    return identify(words(sample))
