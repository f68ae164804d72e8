"""The `size` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message
from gnusmail.core.scale import magnitude


class Size:
    """Roughly how many kilobytes a message takes."""

    name = Field.SIZE

    def extract(self, message: Message) -> Iterable[Feature]:
        yield Feature(self.name, magnitude(message.size // 1024))
