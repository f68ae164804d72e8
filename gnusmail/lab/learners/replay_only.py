"""The base of the comparison learners, and their access to river."""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from gnusmail.core.errors import GnusmailError, MissingExtraError
from gnusmail.core.example import Example
from gnusmail.core.learner import UNFILED, Arrays, Label, Prediction

RANKED = 5  # folders in a prediction


class ReplayOnlyError(GnusmailError):
    """A comparison learner was asked to unlearn, or to save its model."""

    def __init__(self, action: str) -> None:
        super().__init__(
            f"The comparison learners cannot {action}: they only serve gnusmail replay.",
            "Use the learner default or abc-dynf.",
        )


class ReplayOnly:
    """The base of learners that can neither unlearn nor be saved."""

    def unlearn(self, example: Example, label: Label) -> NoReturn:
        raise ReplayOnlyError("unlearn")

    def dump(self) -> NoReturn:
        raise ReplayOnlyError("be saved")

    def restore(self, arrays: Arrays) -> NoReturn:
        raise ReplayOnlyError("be restored")


def river(module: str) -> ModuleType:
    try:
        return import_module(f"river.{module}")
    except ImportError:
        raise MissingExtraError("This learner", "lab") from None


def prediction_from(votes: Mapping[Label, float]) -> Prediction:
    """Turns votes into chances. Of labels with equal votes, the one listed first ranks first."""
    folders = {label: vote for label, vote in votes.items() if label != UNFILED}
    filed = sum(folders.values())
    everything = filed + votes.get(UNFILED, 0)
    best = sorted(folders, key=folders.__getitem__, reverse=True)[:RANKED]
    return Prediction(
        ranking=tuple((label, folders[label] / filed if filed else 0.0) for label in best),
        filed=filed / everything if everything else 1.0,
    )
