"""The `cc` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message


class Cc:
    """The addresses that got a copy."""

    name = Field.CC

    def extract(self, message: Message) -> Iterable[Feature]:
        return [Feature(self.name, person.address) for person in message.cc]
