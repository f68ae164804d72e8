"""Picks out the arrivals that came through another folder between two polls. It has no database or mailbox.

A passage is a message that entered a folder and left it again unseen. Most are everyday deletions and
corrections, so a passage holds an arrival only where something singles that arrival out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from gnusmail.core.mailbox import FolderSurvey, Role
from gnusmail.storage.messages import KnownMessage

_QUICKEST_RESCUE = 5  # seconds from a delivery to Junk until a person has taken the message out


@dataclass
class Passages:
    """What the surveys since the last conclusion have counted."""

    through_junk: int = 0  # or an excluded folder, to which mail may be delivered too
    through_trash: int = 0  # or Archive
    through_topics: int = 0
    filed: int = 0  # messages that came to a topic, and are still there
    discarded: int = 0  # messages that came to Trash or Archive, and are still there

    def add(self, role: Role, survey: FolderSurvey) -> None:
        """Drafts count for nothing, since each saving of a draft replaces the last."""
        if role in (Role.JUNK, Role.EXCLUDED):
            self.through_junk += survey.passed
        elif role in (Role.TRASH, Role.ARCHIVE):
            self.through_trash += survey.passed
            self.discarded += survey.stayed
        elif role.takes_mail:
            self.through_topics += survey.passed
            self.filed += survey.stayed

    def rescued(
        self, arrivals: Sequence[KnownMessage], last_received: float, vanished: int, *, is_watching: bool
    ) -> Sequence[KnownMessage]:
        """`last_received` is of the mail known before, and `vanished` counts what has gone of that mail."""
        # What was received before the last poll would have been seen in Junk then.
        late = [each for each in out_of_order(arrivals) if each.received >= last_received]
        if 0 < len(late) <= self.through_junk:
            return late
        # Known mail that is not among the discarded has passed; discarded mail that was not known may have.
        unexplained = self.through_junk + self.through_trash - abs(vanished - self.discarded)
        unexplained += max(0, self.through_topics - self.filed - max(vanished, self.discarded))
        if unexplained != 1 or len(arrivals) != 1:
            return []
        is_just_delivered = (
            is_watching and (arrivals[0].arrived or 0) - arrivals[0].received < _QUICKEST_RESCUE
        )
        return [] if is_just_delivered else arrivals

    def put_back(self, arrivals: Sequence[KnownMessage], unbroken: int, known: int) -> Sequence[KnownMessage]:
        """After a restore, those that may have been filed and put back, besides `known` that surely were.

        Each left a gap in the inbox. Those after the last gap came straight after it, or out of order.
        """
        if (passed := self.through_topics - known) <= 0:
            return []
        delivered = max(0, min(unbroken, len(arrivals)) - passed)
        return [*arrivals[: len(arrivals) - delivered], *out_of_order(arrivals)]


def out_of_order(arrivals: Sequence[KnownMessage], latest: float = 0, slack: float = 0) -> list[KnownMessage]:
    """Those that were received before mail that the mailbox showed earlier. Only its own clock counts."""
    late = []
    for message in arrivals:
        if message.received < latest - slack:
            late.append(message)
        latest = max(latest, message.received)
    return late
