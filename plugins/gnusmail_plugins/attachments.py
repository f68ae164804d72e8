"""The `attachments` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message
from gnusmail.core.scale import magnitude
from gnusmail.core.text import stem_features

NAME_CHARACTERS = 100


class Attachments:
    """Roughly how many files are attached, their types and the words of their names."""

    name = Field.ATTACHMENTS

    def extract(self, message: Message) -> Iterable[Feature]:
        yield Feature(self.name, magnitude(len(message.attachments)))
        for attachment in message.attachments:
            yield Feature(Field.ATTACHMENT_TYPE, attachment.media_type)
            yield from stem_features(Field.ATTACHMENT_NAME, attachment.name[:NAME_CHARACTERS])
