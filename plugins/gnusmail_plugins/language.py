"""The `language` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message
from gnusmail.core.text import language_of


class Language:
    """The language that a message is written in, where that is clear."""

    name = Field.LANGUAGE

    def extract(self, message: Message) -> Iterable[Feature]:
        if language := language_of(message):
            yield Feature(self.name, language)
