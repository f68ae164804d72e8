"""How one prediction turned out: the entry of track records, previews and reports."""

from typing import NamedTuple

from gnusmail.core.learner import Label, Prediction
from gnusmail.core.message_state import MessageState


class Outcome(NamedTuple):
    """A prediction beside what became of the message."""

    time: float
    prediction: Prediction  # made before the label was known
    label: Label  # where the user put it, or UNFILED
    filled_by_server: bool = False  # its folder is one that a server's rule fills
    state: MessageState = MessageState.FILED  # how the label became known
    weight: float = 1.0  # how much it says about whether such mail is filed at all

    @property
    def folder_weight(self) -> float:
        """How much it says about which folder. Only a move that merely stood leaves that in doubt."""
        return self.weight if self.state is MessageState.STOOD else 1.0
