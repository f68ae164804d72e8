"""Why a folder was suggested, as plain data for `explain` to put into words."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class SameSource:
    """Of the last `total` filed messages with this term in this field, `here` went to the folder."""

    field: str  # one of `explanations.SOURCES`, or "" for a third party's field
    term: int
    here: int
    total: int


@dataclass(frozen=True, slots=True)
class SameThread:
    """An earlier message of the thread is in the folder."""

    key: int


@dataclass(frozen=True, slots=True)
class SimilarMessage:
    """The folder holds a message much like this one."""

    key: int


@dataclass(frozen=True, slots=True)
class IndicativeWords:
    """Terms of the subject and the body that speak for the folder, strongest first."""

    terms: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class NameInSubject:
    """The subject holds the folder's own name."""


@dataclass(frozen=True, slots=True)
class RecentUse:
    """Of the last `total` filed messages, `here` went to the folder."""

    here: int
    total: int


Reason: TypeAlias = SameSource | SameThread | SimilarMessage | IndicativeWords | NameInSubject | RecentUse
