"""Puts the reasons for a suggestion into a person's terms."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import assert_never

from gnusmail.core.errors import GnusmailError
from gnusmail.core.fields import Field
from gnusmail.core.sender_names import full_sender
from gnusmail.engine.engine import Engine
from gnusmail.engine.excerpts import fetch_again
from gnusmail.engine.model.suggesting import rule_input
from gnusmail.learning import reasons
from gnusmail.mail.parsing import parse
from gnusmail.storage.departures import ERASED_SUBJECT
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State
from gnusmail.views.suggestions import (
    Explanation,
    choices,
    filed_on_arrival,
    held,
    is_suggested,
    offered_names,
)

_KEYWORDS = 8
# Pieces of links, dates and quoted headers. They may help the learner, but tell a person nothing.
_FRAGMENTS = re.compile(
    "https?|www|com|org|net|html?|php|mailto|utm|fwd?|gmt|utc|[ecmp][sd]t|cet"
    "|mon|tue|wed|thu|fri|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec",
    re.IGNORECASE,
)
_SOURCES: dict[str, str] = {
    Field.SENDER: "from this sender",
    Field.DOMAIN: "from this domain",
    Field.MAILING_LIST: "from this list",
    Field.PLUS_ADDRESS: "sent to this address of yours",
}


def explain(engine: Engine, message: KnownMessage) -> Explanation:
    engine.refetch_if_blank(message.number)
    if engine.state.examples.is_blank(message.number):
        raise GnusmailError(
            "The message was too old to be learned, and can no longer be read where it was.",
            "Look for it in your mail program.",
        )
    state, model = engine.state, engine.model()
    model.learn_next()
    if message.waiting or not state.predictions.of(message.number):
        engine.suggester.suggest([message.number])
    suggestion = state.predictions.of(message.number)
    assert suggestion
    example, spellings = model.example(message.number), _spellings(engine, message)
    rule = engine.rules.first_match(rule_input(message))
    names = offered_names(state)
    labels = {name: label for label, name in names.items()}

    def why(folder: str) -> list[str]:
        if suggestion.from_user_rule:
            return ["your rule says so" if rule else "you sent such mail there when you tidied"]
        if (found := model.learner.reasons(example, labels[folder])) is None:
            return [f"the learner {engine.account.learner} gives no reasons"]
        worded = [_in_words(reason, state, spellings) for reason in found]
        return [words for words in worded if words] or ["no single clue stands out"]

    is_urgent = message.time_sensitive and message.read_since is None
    until_read = is_urgent and suggestion.folder in filed_on_arrival(state)
    keywords = model.keywords.of_message(example, 2 * _KEYWORDS)
    return {
        "id": message.id,
        "account": state.account,
        "from": full_sender(message.sender_name, message.sender_address),
        "subject": message.subject,
        "rule": str(rule) if rule else None,
        "held": held(state.messages.get(message.number).hold, until_read=until_read)
        if message.waiting
        else None,
        "suggested": is_suggested(suggestion),
        "filed": suggestion.filed,
        "folders": [{**choice, "reasons": why(choice["name"])} for choice in choices(suggestion, names)],
        "keywords": _real_words((term for term, _ in keywords), spellings)[:_KEYWORDS],
    }


def _spellings(engine: Engine, message: KnownMessage) -> dict[int, str]:
    """The state holds no text, so the message is read again. Without the mailbox, words are left out."""
    with suppress(GnusmailError):
        fetched = fetch_again(engine, message.number)
        return engine.extractor().spellings(parse(fetched.raw, fetched.size).message)
    return {}


def _real_words(terms: Iterable[int], spellings: Mapping[int, str]) -> list[str]:
    return [word for term in terms if (word := spellings.get(term)) and is_real_word(word)]


def is_real_word(word: str) -> bool:
    """Whether it is worth citing: not a number, a code or a fragment. Other scripts have shorter words."""
    is_long_enough = len(word) >= (3 if word.isascii() else 2)
    return is_long_enough and not any(map(str.isdigit, word)) and not _FRAGMENTS.fullmatch(word)


def _in_words(reason: reasons.Reason, state: State, spellings: Mapping[int, str]) -> str | None:
    match reason:
        case reasons.SameSource(field, term, here, total):
            source = _SOURCES.get(field) or f'with "{spellings.get(term, "the same mark")}"'
            if total == 1:
                return f"the last message {source} went here"
            return f"{here} of the last {total} {source} went here"
        case reasons.SameThread(key):
            return f"same thread as {_named(state, key)}"
        case reasons.SimilarMessage(key):
            return f"much like {_named(state, key)}"
        case reasons.IndicativeWords(terms):
            words = _real_words(terms, spellings)
            return f"telling words: {', '.join(words)}" if words else None
        case reasons.NameInSubject():
            return "the folder's name is in the subject"
        case reasons.RecentUse(here, total):
            return f"{here} of the last {total} messages you filed went here"
    assert_never(reason)


def _named(state: State, message: int) -> str:
    subject = state.messages.get(message).subject
    return "an earlier message" if subject in ("", ERASED_SUBJECT) else f'"{subject}"'
