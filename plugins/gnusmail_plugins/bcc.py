"""The `bcc` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message


class Bcc:
    """The addresses that got a blind copy."""

    name = Field.BCC

    def extract(self, message: Message) -> Iterable[Feature]:
        return [Feature(self.name, person.address) for person in message.bcc]
