"""The `domain` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message

DEEPEST = 5


class Domain:
    """The sender's domain, and the domains above it."""

    name = Field.DOMAIN

    def extract(self, message: Message) -> Iterable[Feature]:
        if message.sender and (domain := message.sender.address.partition("@")[2]):
            labels = domain.split(".")[-DEEPEST:]
            for start in range(max(1, len(labels) - 1)):
                yield Feature(self.name, ".".join(labels[start:]))
