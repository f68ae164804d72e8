"""The `subject-length` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message
from gnusmail.core.scale import magnitude


class SubjectLength:
    """Roughly how many characters the subject has."""

    name = Field.SUBJECT_LENGTH

    def extract(self, message: Message) -> Iterable[Feature]:
        yield Feature(self.name, magnitude(len(message.subject)))
