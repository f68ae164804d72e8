"""Puts the reasons for a suggestion into a person's terms."""

from collections.abc import Mapping
from contextlib import suppress
from typing import assert_never

from gnusmail.core.errors import GnusmailError
from gnusmail.core.fields import Field
from gnusmail.core.sender_names import full_sender
from gnusmail.engine.engine import Engine
from gnusmail.engine.model.suggesting import rule_input
from gnusmail.learning import reasons
from gnusmail.mail.parsing import parse
from gnusmail.storage.departures import ERASED_SUBJECT
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State
from gnusmail.views.suggestions import Explanation, choices, held, offered_names

_KEYWORDS = 8
_SOURCES: dict[str, str] = {
    Field.SENDER: "from this sender",
    Field.DOMAIN: "from this domain",
    Field.MAILING_LIST: "from this list",
    Field.PLUS_ADDRESS: "sent to this address of yours",
}


def explain(engine: Engine, message: KnownMessage) -> Explanation:
    state, model = engine.state, engine.model()
    model.learn_next()
    if message.waiting or not state.predictions.of(message.number):
        engine.suggester.suggest([message.number])
    suggestion = state.predictions.of(message.number)
    assert suggestion
    example, spellings = model.example(message.number), _spellings(engine, message)
    rule = engine.rules.first_match(rule_input(message))
    labels = {name: label for label, name in offered_names(state).items()}

    def why(folder: str) -> list[str]:
        if suggestion.from_user_rule:
            return ["your rule says so"]
        worded = [
            _in_words(reason, state, spellings) for reason in model.learner.reasons(example, labels[folder])
        ]
        return [words for words in worded if words] or ["no single clue stands out"]

    keywords = model.keywords.of_message(example, _KEYWORDS)
    return {
        "id": message.id,
        "account": state.account,
        "from": full_sender(message.sender_name, message.sender_address),
        "subject": message.subject,
        "rule": str(rule) if rule else None,
        "held": held(state.messages.get(message.number).hold) if message.waiting else None,
        "filed": suggestion.filed,
        "folders": [
            {**choice, "reasons": why(choice["name"])} for choice in choices(suggestion, offered_names(state))
        ],
        "keywords": [spellings[term] for term, _ in keywords if term in spellings],
    }


def _spellings(engine: Engine, message: KnownMessage) -> dict[int, str]:
    """The state holds no text, so the message is read again. Without the mailbox, words are left out."""
    names = engine.state.folders.names()
    with suppress(GnusmailError):
        for copy in engine.state.copies.of(message.number):
            for fetched in engine.mailbox.fetch(names[copy.folder], [copy.key]):
                return engine.extractor().spellings(parse(fetched.raw, fetched.size).message)
    return {}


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
            words = [spellings[term] for term in terms if term in spellings]
            return f"telling words: {', '.join(words)}" if words else None
        case reasons.NameInSubject():
            return "the folder's name is in the subject"
        case reasons.RecentUse(here, total):
            return f"{here} of the last {total} messages you filed went here"
    assert_never(reason)


def _named(state: State, message: int) -> str:
    subject = state.messages.get(message).subject
    return "an earlier message" if subject == ERASED_SUBJECT else f'"{subject}"'
