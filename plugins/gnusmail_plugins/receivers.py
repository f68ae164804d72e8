"""The `receivers` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message
from gnusmail.core.scale import magnitude


class Receivers:
    """Roughly how many people received a message."""

    name = Field.RECEIVERS

    def extract(self, message: Message) -> Iterable[Feature]:
        people = {person.address for person in message.to + message.cc + message.bcc}
        yield Feature(self.name, magnitude(len(people)))
