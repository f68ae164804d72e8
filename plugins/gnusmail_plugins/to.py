"""The `to` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message


class To:
    """The addresses that a message was sent to."""

    name = Field.TO

    def extract(self, message: Message) -> Iterable[Feature]:
        return [Feature(self.name, person.address) for person in message.to]
