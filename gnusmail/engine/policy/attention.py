"""What the user's own filing says about the mail that they did nothing with.

Silence is evidence only as far as the user shows signs of looking. So nothing here runs on the clock:
time is measured up to the user's last action, and time away counts for nothing.
"""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from gnusmail.core.dates import DAY
from gnusmail.core.learner import Label
from gnusmail.core.message_state import USER_ACTIONS, MessageState, TimelineEntry
from gnusmail.engine.policy.lifecycle import LifeEvent
from gnusmail.engine.policy.selectivity import Selectivity, measure_selectivity

RECENT = 400  # messages that are reviewed after each action of the user's
NEIGHBOURS = 20  # on each side of a message, from which the user's thoroughness is judged
FEW = 5  # before one, which is too few to judge by
READ_GRACE, UNREAD_GRACE = DAY, 14 * DAY  # for which a message may simply not have had its turn
STAND_GRACE, STAND_REACH = 3600, 30 * DAY  # how long before an action a move may lie, to be vouched for
SUREST = 0.98  # that a message would be filed, so that enough passing over can always outweigh it
KEEPING_UP = 0.6  # of the user's usual share, from which on what they leave is left on purpose
SELDOM = 0.18  # of all mail: a newcomer who never files more is taken to keep the rest
BEHIND_ODDS = 4  # that a message is kept, which are asked for while the user is not keeping up
PUT_BACKS, PUT_BACK_REACH = 2, 14 * DAY  # so many moves put back so lately show the same as keeping up

_UNDECIDED = (MessageState.WAITING, MessageState.GONE)
_LEFT = (*_UNDECIDED, MessageState.PASSED_OVER)
_TAKEN_BACK = (MessageState.PUT_BACK, MessageState.RECALLED)


class Inference(NamedTuple):
    """An event that nobody reported, but that follows from what the user did with other mail."""

    number: int  # of the message
    event: LifeEvent
    thoroughness: float


class Timeline:
    """The messages of some period, oldest first, and how thoroughly the user filed around each.

    Thoroughness is the share of fileable mail that the user filed by hand. Where the learner did not say
    what was fileable, `usual_share` of the mail is taken to be. Without one, the timeline's own is used.
    A given share, and what the learner said, are lowered if the user has turned out to be selective.
    A newcomer had filed nothing when the given share was worked out, so it is only a guess.
    """

    def __init__(
        self, entries: Sequence[TimelineEntry], usual_share: float | None = None, *, is_newcomer: bool = False
    ) -> None:
        self._entries = entries
        selectivity = measure_selectivity(entries) if usual_share else Selectivity()
        if usual_share and not is_newcomer and selectivity.thoroughness < KEEPING_UP * usual_share:
            selectivity = Selectivity()  # they are behind even with the senders whose mail they file
        self._users = [_capped(each, selectivity) for each in entries if each.is_users_choice]
        self._put_back_times = [
            each.time for each in entries if each.moved_to is not None and each.state is MessageState.PUT_BACK
        ]
        self._filed = array(
            "q", accumulate((each.state is MessageState.FILED for each in self._users), initial=0)
        )
        if is_newcomer and self._filed[-1] >= FEW and (own := self._share_when_keeping_up()) < SELDOM:
            usual_share = own
        self.usual_share = min(usual_share or self._share_when_keeping_up(), selectivity.share)
        expected = (self.usual_share if each.expected is None else each.expected for each in self._users)
        self._expected = array("d", accumulate(expected, initial=0))
        # The user has not come to what lies after the newest message that they filed.
        self._reached = bisect_left(self._filed, self._filed[-1])
        actions = (each.decided_at or each.time for each in entries if each.state in USER_ACTIONS)
        self._last_action = max(actions, default=float("-inf"))

    @classmethod
    def recent(cls, entries: Sequence[TimelineEntry], known_share: float | None) -> "Timeline":
        """The newest mail, judged by the `known_share` of the history."""
        return cls(entries, known_share or 1.0, is_newcomer=known_share is None)

    @property
    def known_share(self) -> float | None:
        """The usual share, unless the user has filed nothing."""
        return self.usual_share if self._filed[-1] else None

    @property
    def thoroughness(self) -> float:
        """Over the newest mail."""
        return self._thoroughness(len(self._users) - NEIGHBOURS, len(self._users))

    def review(self, is_suspended: Callable[[Label], bool]) -> list[Inference]:
        """What follows from the user's latest actions: moves that stood, and mail that was passed over."""
        kept = dict(self._passed_over())
        standing, thoroughness = set(self._standing(cache(is_suspended))), self.thoroughness
        return [
            Inference(number, LifeEvent.STAND, thoroughness)
            if number in standing
            else Inference(number, LifeEvent.PASS_OVER, kept[number])
            for number, _, _, state, *_ in self._entries
            if number in standing or (number in kept and state in _UNDECIDED)
        ]

    def review_afresh(self) -> list[Inference]:
        """Which mail of a whole history counts as passed over, and which no longer does."""
        kept = dict(self._passed_over())
        return [
            Inference(number, LifeEvent.PASS_OVER if number in kept else LifeEvent.UNDO, kept.get(number, 1))
            for number, _, _, state, *_ in self._entries
            if state in _LEFT and (number in kept) != (state is MessageState.PASSED_OVER)
        ]

    def _passed_over(self) -> Iterator[tuple[int, float]]:
        """By Bayes' rule: fileable mail is left with a chance of 1 - thoroughness, and kept mail always."""
        all_overlooked: dict[str, float] = {}  # by sender: the chance of that, for their latest run
        for index, entry in enumerate(self._users[: self._reached]):
            if entry.state not in _LEFT:
                all_overlooked.pop(entry.sender, None)
                continue
            before = max(0, index - NEIGHBOURS), index
            after = index + 1, min(index + 1 + NEIGHBOURS, self._reached)
            pace = min(self._pace(*before) if index >= FEW else 1, self._pace(*after, doubt=1))
            # Mail wrongly taken for kept lowers what is expected, and so makes the user seem thorough.
            is_deliberate = pace >= KEEPING_UP or self._has_put_back(entry.time)
            thoroughness = pace
            if is_deliberate:
                thoroughness = min(self._thoroughness(*before, credit=0.5), self._thoroughness(*after))
            overlooked = all_overlooked.get(entry.sender, 1) * (1 - thoroughness)
            if entry.sender:
                all_overlooked[entry.sender] = overlooked
            fileable = SUREST if entry.expected is None else min(entry.expected, SUREST)
            odds = 1 if is_deliberate else BEHIND_ODDS
            is_kept = 1 - fileable >= odds * fileable * overlooked or (
                entry.expected is None and pace >= KEEPING_UP
            )
            turn = entry.time + UNREAD_GRACE if entry.read_at is None else entry.read_at + READ_GRACE
            if is_kept and thoroughness and turn <= self._last_action:
                yield entry.number, thoroughness

    def _standing(self, is_suspended: Callable[[Label], bool]) -> Iterator[int]:
        """The automatic moves that the last action vouches for, unless they resemble a mistake just found."""
        mistakes = (each for each in self._entries if each.state in (MessageState.CORRECTED, *_TAKEN_BACK))
        corrected_at = {each.sender: each.decided_at or 0 for each in mistakes}
        for entry in self._entries:
            moved_at = entry.decided_at or 0
            if (
                entry.state is MessageState.MOVED
                and entry.moved_to is not None
                and STAND_GRACE <= self._last_action - moved_at <= STAND_REACH
                and corrected_at.get(entry.sender, 0) < moved_at
                and not is_suspended(entry.moved_to)
            ):
                yield entry.number

    def _thoroughness(self, start: int, stop: int, credit: float = 0) -> float:
        """Within a range. Half a message is added to what was expected, so that a short range says little."""
        start = max(start, 0)
        filed, expected = self._filed[stop] - self._filed[start], self._expected[stop] - self._expected[start]
        return min(1.0, (filed + credit) / (expected + 0.5))

    def _pace(self, start: int, stop: int, doubt: float = 0) -> float:
        """Like thoroughness, but against the user's usual share, whatever the learner expected."""
        filed = self._filed[stop] - self._filed[start]
        return min(1.0, filed / (self.usual_share * (stop - start) + doubt))

    def _has_put_back(self, moment: float) -> bool:
        """Whether the user was then taking back so many moves that they must want mail in the inbox."""
        times = self._put_back_times
        return bisect_left(times, moment + DAY) - bisect_left(times, moment - PUT_BACK_REACH) >= PUT_BACKS

    def _share_when_keeping_up(self) -> float:
        """The upper quartile of the share that was filed around each filed message."""
        filed, total = self._filed, len(self._users)
        ranges = (
            (max(0, index - NEIGHBOURS), min(total, index + NEIGHBOURS))
            for index, entry in enumerate(self._users)
            if entry.state is MessageState.FILED
        )
        shares = sorted((filed[stop] - filed[start]) / (stop - start) for start, stop in ranges)
        return shares[len(shares) * 3 // 4] if shares else 1.0


def _capped(entry: TimelineEntry, selectivity: Selectivity) -> TimelineEntry:
    """A learner that knows little kept mail expects too much to be filed, and so would never meet more."""
    ceiling = selectivity.ceiling(entry.sender)
    expected = 1.0 if entry.expected is None else entry.expected
    return entry._replace(expected=ceiling) if ceiling < expected else entry
