"""The `plus-address` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message

DELIVERY_HEADERS = ("Delivered-To", "X-Original-To", "Envelope-To")


class PlusAddress:
    """The tag in a receiver's address, such as shop in ann+shop@example.org."""

    name = Field.PLUS_ADDRESS

    def extract(self, message: Message) -> Iterable[Feature]:
        receivers = [person.address for person in message.to + message.cc]
        for name in DELIVERY_HEADERS:
            receivers += message.header(name).split(",")  # Exim lists every receiver of a delivery
        users = (address.partition("@")[0] for address in receivers if "+" in address)
        tags = {user.partition("+")[2].lower() for user in users}
        return [Feature(self.name, tag) for tag in sorted(tags) if tag]
