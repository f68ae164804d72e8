"""The `subject` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message
from gnusmail.core.text import language_of, stable_stem_features, topic


class Subject:
    """The stems of the subject's words."""

    name = Field.SUBJECT

    def extract(self, message: Message) -> Iterable[Feature]:
        return stable_stem_features(self.name, topic(message.subject), language_of(message))
