"""Learns how you file your email, then does it for you."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gnusmail.engine.model.classifier import Classifier

__all__ = ["Classifier"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that the quick commands never load numpy.
    if name == "Classifier":
        return import_module("gnusmail.engine.model.classifier").Classifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
