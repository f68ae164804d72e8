"""Tells which mailing list a message came through. Public: filter plugins may use it."""

import re
from typing import NamedTuple

from gnusmail.core.message import Message

_LONGEST_ID = 255  # RFC 2919, section 2
_OLDER_HEADERS = ("X-Mailing-List", "Mailing-List", "List-Post")
_ADDRESS = re.compile(r"[\w+=-]++[.@][\w.@+=-]+")
_WORD = re.compile(r"[\w-]+")
_SUBJECT_TAG = re.compile(r"\[([\w-]+)\]")


class MailingList(NamedTuple):
    """A mailing list. Both fields are empty for mail that came through none."""

    id: str = ""  # in lower case, such as "openbmc.lists.example"
    name: str = ""  # the first label of the id as the list spells it, such as "OpenBMC"


def mailing_list(message: Message) -> MailingList:
    """The list in `List-Id` or, if there is none, in the headers that older list servers write."""
    # RFC 2919, section 3: the words before "<" are only a description.
    description, _, rest = message.header("List-Id").rpartition("<")
    identifier = (rest.partition(">")[0].strip() or _id_from_address(message))[:_LONGEST_ID]
    if not identifier:
        return MailingList()
    label = identifier.partition(".")[0]
    spellings = (*_SUBJECT_TAG.findall(message.subject), *_WORD.findall(description[:_LONGEST_ID]))
    capitalised = (word for word in spellings if word.lower() == label.lower() and not word.islower())
    return MailingList(identifier.lower(), next(capitalised, label))


def _id_from_address(message: Message) -> str:
    for value in filter(None, map(message.header, _OLDER_HEADERS)):
        if address := _ADDRESS.search(value.rpartition("<")[2][:_LONGEST_ID]):
            return address[0].replace("@", ".")
    return ""
