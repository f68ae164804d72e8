"""How one prediction turned out: the entry of track records, previews and reports."""

from typing import NamedTuple

from gnusmail.core.learner import Label, Prediction


class Outcome(NamedTuple):
    """A prediction, with the label that the message really got."""

    time: float
    prediction: Prediction  # made before the label was known
    label: Label  # where the user put it, or UNFILED
    filled_by_server: bool = False  # its folder is one that a server's rule fills
