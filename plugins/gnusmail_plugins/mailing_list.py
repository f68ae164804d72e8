"""The `mailing-list` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message
from gnusmail.core.mailing_lists import mailing_list


class MailingListFilter:
    """The list that a message came through."""

    name = Field.MAILING_LIST

    def extract(self, message: Message) -> Iterable[Feature]:
        if identifier := mailing_list(message).id:
            yield Feature(self.name, identifier)
