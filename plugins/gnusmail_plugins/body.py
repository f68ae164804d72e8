"""The `body` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message
from gnusmail.core.text import language_of, stem_features

CHARACTERS = 4000


class Body:
    """The stems of the words in the body's first 4,000 characters."""

    name = Field.BODY

    def extract(self, message: Message) -> Iterable[Feature]:
        return stem_features(self.name, message.body[:CHARACTERS], language_of(message))
