"""The `names` filter."""

from collections.abc import Iterable
from functools import lru_cache

from gnusmail.core import Address, Feature, Field, Message
from gnusmail.core.text import stem_features

RECEIVERS = 6
CHARACTERS = 100


class Names:
    """The words in the names and addresses of the sender and the first receivers."""

    name = "names"

    def extract(self, message: Message) -> Iterable[Feature]:
        if message.sender:
            yield from _words(Field.SENDER_NAME, message.sender)
        for person in (message.to + message.cc)[:RECEIVERS]:
            yield from _words(Field.RECEIVER_NAME, person)


@lru_cache(maxsize=1 << 11)
def _words(field: str, person: Address) -> list[Feature]:
    without_ending = person.address.rpartition(".")[0]
    text = f"{person.name[:CHARACTERS]} {without_ending[:CHARACTERS]}"
    return list(dict.fromkeys(stem_features(field, text)))
