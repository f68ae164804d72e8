"""Mines a mailbox's phrases, with its own names and subjects as the examples to learn from."""

from collections.abc import Iterable, Iterator, Sequence

from gnusmail.core import Message
from gnusmail.core.folder_spelling import last_level
from gnusmail.core.text import own_text, topic
from gnusmail.mining.autophrase import Phrase, find_phrases

TEXT_LIMIT = 4000  # characters of each message


def mailbox_phrases(
    messages: Sequence[Message],
    folders: Iterable[str] = (),
    known: Iterable[str] = (),
    *,
    tagged: bool = False,
) -> list[Phrase]:
    """The messages' phrases, best first. Correspondents' names serve as examples, but are not listed."""
    people = {name.casefold() for message in messages for name in people_in(message)}
    titles = {last_level(name).replace("_", " ") for name in folders}
    titles |= {topic(message.subject) for message in messages}
    found = find_phrases(map(text_of, messages), [people, titles, known], tagged=tagged)
    return [phrase for phrase in found if phrase.text.casefold() not in people]


def text_of(message: Message) -> str:
    return f"{topic(message.subject)}\n\n{own_text(message.body[: 2 * TEXT_LIMIT])[:TEXT_LIMIT]}"


def people_in(message: Message) -> Iterator[str]:
    """The names of the sender and the recipients, with the given name first."""
    for person in filter(None, (message.sender, *message.to, *message.cc)):
        surname, _, given = person.name.partition(",")
        yield f"{given} {surname}".strip() or person.address.partition("@")[0].replace(".", " ")
