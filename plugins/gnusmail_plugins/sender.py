"""The `sender` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message


class Sender:
    """The sender's address."""

    name = Field.SENDER

    def extract(self, message: Message) -> Iterable[Feature]:
        if message.sender:
            yield Feature(self.name, message.sender.address)
