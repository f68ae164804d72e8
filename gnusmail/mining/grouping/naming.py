"""Names a group of messages by the phrase, list, subject word or sender that best marks it off."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from gnusmail.core import Message
from gnusmail.core.mailbox import Role
from gnusmail.core.mailing_lists import mailing_list
from gnusmail.core.text import topic, words
from gnusmail.mail.folder_names import safe_name
from gnusmail.mail.roles import assign_roles
from gnusmail.mining.corpus import tokens
from gnusmail.mining.matching import Matcher
from gnusmail.mining.phrases import mailbox_phrases, people_in, text_of
from gnusmail.mining.tagging import is_content

PHRASE, LIST, WORD, SENDER = 1.5, 1.3, 1.0, 0.6  # how well each kind of name reads
BODY_WEIGHT = 0.5  # of a mention in the body, where one in the subject weighs 1

_LONGEST = 40
_CODE = re.compile(r"@|[0-9a-f]{12}|\d{6}", re.IGNORECASE)  # an address, or a bulk mailer's number for a list

NameKey = tuple[str, ...]


class Namer:
    """Chooses folder names for groups of these messages."""

    def __init__(self, messages: Sequence[Message], taken: Iterable[str]) -> None:
        self._taken = {name.casefold() for name in taken}
        self._names = {tuple(words(p.text)): (p.text, PHRASE) for p in mailbox_phrases(messages)}
        for message in messages:
            for word in filter(is_content, tokens(topic(message.subject))):
                self._names.setdefault(tuple(words(word)), (word, WORD))
        matcher = Matcher(self._names)
        self._mentions = [self._mentions_in(message, matcher) for message in messages]
        self._everywhere = _total(self._mentions)

    def name(self, group: Sequence[int]) -> str:
        """A name that no folder or earlier group has, and that no mail program treats as special."""
        name = next(name for name in self._candidates(group) if self._is_free(name))
        self._taken.add(name.casefold())
        return name

    def _mentions_in(self, message: Message, matcher: Matcher[NameKey]) -> dict[NameKey, float]:
        mentions = dict.fromkeys(matcher.find(tuple(words(text_of(message)))), BODY_WEIGHT)
        mentions |= dict.fromkeys(matcher.find(tuple(words(message.subject))), 1.0)
        sender = next(people_in(message)) if message.sender else ""
        for header, name, readability in (
            ("From:", sender, SENDER),
            ("List:", mailing_list(message).name, LIST),
        ):
            self._names.setdefault(key := (header, name.casefold()), (name, readability))
            mentions[key] = 1.0
        return mentions

    def _candidates(self, group: Sequence[int]) -> Iterator[str]:
        within = _total(self._mentions[member] for member in group)
        # Recall times precision: much of the group says it, and little else does.
        scores = {
            key: weight**2 / self._everywhere[key] * self._names[key][1] for key, weight in within.items()
        }
        for key in sorted(scores, key=lambda key: (-scores[key], key)):
            name = safe_name(self._names[key][0])
            yield name.title() if name.islower() else name
        yield from (f"Group {number}" for number in range(1, len(self._taken) + 2))

    def _is_free(self, name: str) -> bool:
        return (
            1 < len(name) <= _LONGEST
            and name.isprintable()
            and not _CODE.search(name)
            and name.casefold() not in self._taken
            and assign_roles([name])[0].role is Role.TOPIC
        )


def _total(mentions: Iterable[dict[NameKey, float]]) -> Counter[NameKey]:
    total: Counter[NameKey] = Counter()
    for one in mentions:
        total.update(one)
    return total
