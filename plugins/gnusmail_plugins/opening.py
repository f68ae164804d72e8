"""The `opening` filter."""

from collections.abc import Iterable
from itertools import islice

from gnusmail.core import Feature, Field, Message
from gnusmail.core.text import language_of, stable_stem_features

LINES = 10
CHARACTERS = 2000  # a line can be a whole paragraph


class Opening:
    """The stems of the first ten lines that are not blank."""

    name = Field.OPENING

    def extract(self, message: Message) -> Iterable[Feature]:
        lines = filter(str.strip, message.body[:CHARACTERS].split("\n"))
        return stable_stem_features(self.name, "\n".join(islice(lines, LINES)), language_of(message))
