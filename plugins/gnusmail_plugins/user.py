"""The `user` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message


class User:
    """The sender's user name: the address without its domain or a plus tag."""

    name = Field.USER

    def extract(self, message: Message) -> Iterable[Feature]:
        if message.sender and (user := message.sender.address.partition("@")[0].partition("+")[0]):
            yield Feature(self.name, user)
