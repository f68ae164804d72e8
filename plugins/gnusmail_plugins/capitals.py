"""The `capitals` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message
from gnusmail.core.scale import magnitude

CHARACTERS = 100


class Capitals:
    """Roughly what share of the letters are capitals."""

    name = Field.CAPITALS

    def extract(self, message: Message) -> Iterable[Feature]:
        text = message.subject + message.body[:CHARACTERS]
        capitals, small = sum(map(str.isupper, text)), sum(map(str.islower, text))
        if capitals or small:
            yield Feature(self.name, f"{magnitude(100 * capitals // (capitals + small))}%")
