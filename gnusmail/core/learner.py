"""The protocol of learners, which are found in the entry-point group `gnusmail.learners`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from gnusmail.core.example import Example

Label: TypeAlias = int  # a folder's number, from 1; it outlives the folder's name
Arrays: TypeAlias = Mapping[str, "NDArray[Any]"]

UNFILED: Label = 0  # the label of mail that its owner left in the inbox, or deleted from it


@dataclass(frozen=True, slots=True)
class Prediction:
    """A learner's answer: where a message would go if it were filed, and whether it would be filed at all."""

    # Best first, at least the best five of the known folders, and never UNFILED. The probabilities
    # sum to 1 or less: the rest is for other folders, and for one that does not exist yet.
    ranking: tuple[tuple[Label, float], ...] = ()
    filed: float = 1.0

    @property
    def first(self) -> Label | None:
        return self.ranking[0][0] if self.ranking else None

    @property
    def chance(self) -> float:
        """The probability that the message belongs in the first folder, as it may belong in none."""
        return self.ranking[0][1] * self.filed if self.ranking else 0.0


class Learner(Protocol):
    """An online classifier of messages into folders.

    It is made with no arguments. The same lessons in the same order give the same model.
    """

    def predict(self, example: "Example") -> Prediction:
        """Ranks the folders, and changes nothing that a later answer depends on."""

    def learn(self, example: "Example", label: Label) -> None: ...

    def unlearn(self, example: "Example", label: Label) -> None:
        """Takes back an earlier `learn` of the same example and label."""

    def dump(self) -> Arrays:
        """The whole model as arrays of numbers, which may be views of it."""

    def restore(self, arrays: Arrays) -> None:
        """Takes over the arrays of a `dump`, and may write to them."""


@runtime_checkable
class FolderAware(Protocol):
    """A learner that also uses what is known about the folders themselves."""

    def name_folder(self, label: Label, terms: "NDArray[np.uint32]") -> None:
        """Gives the hashed stems of a folder's own name, before its first lesson and after a rename."""

    def offer_folder(self, label: Label, offered: bool) -> None:
        """Sets whether a folder is ranked. A deleted or excluded one keeps what it has learned."""


@runtime_checkable
class BatchPredictor(Protocol):
    """A learner that is quicker when it makes many predictions together."""

    def predict_later(self, example: "Example") -> Callable[[], Prediction]:
        """A function that gives what `predict` would give now, whatever is learned before it is called."""


@runtime_checkable
class Selective(Protocol):
    """A learner that may ignore some filters, which a replay then need not run."""

    def ignores(self, filter_name: str) -> bool: ...


@runtime_checkable
class DriftAware(Protocol):
    """A learner that watches for changes in how mail is filed, which a report then marks."""

    @property
    def drifts(self) -> int:
        """How many it has acted on so far."""
