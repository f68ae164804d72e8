"""The `body-length` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message
from gnusmail.core.scale import magnitude


class BodyLength:
    """Roughly how many characters the body has."""

    name = Field.BODY_LENGTH

    def extract(self, message: Message) -> Iterable[Feature]:
        yield Feature(self.name, magnitude(len(message.body)))
