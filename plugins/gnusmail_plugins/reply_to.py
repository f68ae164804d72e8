"""The `reply-to` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message


class ReplyTo:
    """The addresses that replies should go to."""

    name = Field.REPLY_TO

    def extract(self, message: Message) -> Iterable[Feature]:
        return [Feature(self.name, person.address) for person in message.reply_to]
