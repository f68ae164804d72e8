"""The kinds of mail that tidying tells apart."""

from enum import StrEnum


class MailKind(StrEnum):
    """Who or what sent a message. The values are stored, so they never change."""

    LIST = "list"  # its members write to each other
    NEWSLETTER = "newsletter"  # the same text goes to many
    NOTIFICATION = "notification"  # a program tells one person of something
    PERSON = "person"

    @property
    def is_bulk(self) -> bool:
        return self is not MailKind.PERSON
