"""The protocol of filter plugins."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from gnusmail.core.message import Message


class Feature(NamedTuple):
    """One fact about a message. Yield it again to count it again."""

    field: str
    value: str
    spelling: str = ""  # how a person would write it, where the value is a stem or a code


class Filter(Protocol):
    """A plugin that turns a message into features.

    It keeps no state, and its docstring's first line is shown to users.
    """

    name: str

    def extract(self, message: Message) -> Iterable[Feature]: ...
