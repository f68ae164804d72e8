"""Tells a user who files only some kinds of mail from one who is behind with all of it.

Both leave much in the inbox. But one who is behind files a fair sample, so a sender whose mail they filed
before fares no better than another. If such senders clearly do, their mail shows what share of fileable mail
the user files, and dividing by that gives how much of the other mail is fileable at all.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gnusmail.core.message_state import MessageState, TimelineEntry

STANDARD_ERRORS = 1.3  # that each of the two rates may be out by, chosen on enron-tuning

_IN_A_FOLDER = (MessageState.FILED, MessageState.STOOD, MessageState.CONFIRMED, MessageState.CORRECTED)


class Selectivity(NamedTuple):
    """How much mail is fileable. The defaults are for a user who is not known to be selective."""

    share: float = 1.0  # of all mail
    new_sender_share: float = 1.0  # of the mail from senders that have had none filed
    filed_senders: frozenset[str] = frozenset()
    thoroughness: float = 1.0  # the share of those senders' mail that was filed

    def ceiling(self, sender: str) -> float:
        """The highest chance that this sender's message is fileable."""
        return 1.0 if sender in self.filed_senders else self.new_sender_share


def measure_selectivity(entries: Sequence[TimelineEntry]) -> Selectivity:
    """Goes by the mail between the first message that the user filed by hand and the last."""
    by_hand = [
        index
        for index, each in enumerate(entries)
        if each.is_users_choice and each.state is MessageState.FILED
    ]
    senders: set[str] = set()
    new: list[bool] = []  # whether each message was filed
    known: list[bool] = []
    for index, entry in enumerate(entries):
        if entry.is_users_choice and by_hand and by_hand[0] <= index <= by_hand[-1]:
            (known if entry.sender in senders else new).append(entry.state is MessageState.FILED)
        if entry.sender and entry.state in _IN_A_FOLDER:
            senders.add(entry.sender)
    if not any(known) or not new or _wilson(new, STANDARD_ERRORS) >= _wilson(known, -STANDARD_ERRORS):
        return Selectivity()
    thoroughness = sum(known) / len(known)
    share, new_share = (sum(mail) / len(mail) / thoroughness for mail in (new + known, new))
    return Selectivity(share, new_share, frozenset(senders), thoroughness)


def _wilson(trials: Sequence[bool], z: float) -> float:
    """An end of Wilson's interval for the rate of success: the upper if `z` is positive."""
    count, successes = len(trials), sum(trials)
    spread = math.sqrt(successes * (count - successes) / count + z * z / 4)
    return (successes + z * z / 2 + z * spread) / (count + z * z)
