"""The fields that the bundled filters yield, each with the channel in which the default learner reads it."""

from enum import IntEnum, StrEnum
from typing import Self


class Channel(IntEnum):
    """A group of fields whose terms the default learner weighs together. Saved models hold these numbers."""

    SUBJECT = 0
    WORDS = 1
    NAMES = 2
    SENDER = 3
    PEOPLE = 4
    THREAD = 5
    REFERENCES = 6
    LIST = 7
    FORM = 8
    OTHER = 9  # every field that `Field` does not list, and so a third party's


class Field(StrEnum):
    """A bundled filter's field. Stored examples hold a hash of its name."""

    channel: Channel | None

    def __new__(cls, name: str, channel: Channel | None = None) -> Self:
        field = str.__new__(cls, name)
        field._value_, field.channel = name, channel
        return field

    SUBJECT = "subject", Channel.SUBJECT
    BODY = "body", Channel.WORDS
    OPENING = "opening", Channel.WORDS
    ATTACHMENT_NAME = "attachment-name", Channel.WORDS
    SENDER_NAME = "sender-name", Channel.NAMES
    RECEIVER_NAME = "receiver-name", Channel.NAMES
    SENDER = "sender", Channel.SENDER
    DOMAIN = "domain", Channel.SENDER
    USER = "user", Channel.SENDER
    TO = "to", Channel.PEOPLE
    CC = "cc", Channel.PEOPLE
    BCC = "bcc", Channel.PEOPLE
    REPLY_TO = "reply-to", Channel.PEOPLE
    THREAD = "thread", Channel.THREAD
    REFERENCES = "references", Channel.REFERENCES
    MAILING_LIST = "mailing-list", Channel.LIST
    PLUS_ADDRESS = "plus-address", Channel.LIST
    ATTACHMENTS = "attachments", Channel.FORM
    ATTACHMENT_TYPE = "attachment-type", Channel.FORM
    AUTOMATED = "automated", Channel.FORM
    BODY_LENGTH = "body-length", Channel.FORM
    CAPITALS = "capitals", Channel.FORM
    DATE = "date", Channel.FORM
    LANGUAGE = "language", Channel.FORM
    RECEIVERS = "receivers", Channel.FORM
    SIZE = "size", Channel.FORM
    SUBJECT_LENGTH = "subject-length", Channel.FORM
    OWN_WORDS = "own-words", None  # serves keywords only, since it repeats the subject and the body
