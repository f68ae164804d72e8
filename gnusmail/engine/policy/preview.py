"""How well gnusmail would have done on the user's own mail."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import TypeVar

from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.outcome import Outcome
from gnusmail.engine.policy.track_record import TrackRecord
from gnusmail.storage.folders import KnownFolder
from gnusmail.views.status import Preview

T = TypeVar("T")
_DAY = 24 * 3600
_CONFUSIONS_SHOWN = 3


def next_day_groups(items: Iterable[T], time_of: Callable[[T], float], total: int) -> Iterator[list[T]]:
    """Groups a history of `total` items by day, since their labels are taken to come the day after.

    A day that holds much of the whole history, as after an import, is taken as several.
    """
    longest = max(5, total // 20)
    for _, day in groupby(items, lambda item: time_of(item) // _DAY):
        while group := list(islice(day, longest)):
            yield group


def make_preview(
    outcomes: Sequence[Outcome], folders: Mapping[Label, KnownFolder], precision: float
) -> Preview:
    """Folders that a server's rule fills are left out, unless there are no others."""
    by_hand = any(outcome.label != UNFILED and not outcome.filled_by_server for outcome in outcomes)

    def counts(outcome: Outcome) -> bool:
        return not (by_hand and outcome.filled_by_server)

    suggested = [
        outcome for outcome in outcomes if outcome.prediction.ranking
    ]  # the very first mail had none
    filed = [outcome for outcome in suggested if outcome.label != UNFILED and counts(outcome)]
    guesses = [(outcome.label, [label for label, _ in outcome.prediction.ranking[:3]]) for outcome in filed]
    moves = [
        (outcome.label, target) for outcome, target in _moves(outcomes, folders, precision) if counts(outcome)
    ]
    right_moves = sum(label == target for label, target in moves)
    mistakes = Counter((label, best[0]) for label, best in guesses if best[0] != label)
    return {
        "messages": len(filed),
        "top1": sum(best[0] == label for label, best in guesses) / max(1, len(filed)),
        "top3": sum(label in best for label, best in guesses) / max(1, len(filed)),
        "asked": precision,
        "coverage": right_moves / max(1, len(filed)),
        "precision": right_moves / len(moves) if moves else None,
        "confusions": [
            (folders[label].name, folders[guess].name, times)
            for (label, guess), times in mistakes.most_common(_CONFUSIONS_SHOWN)
            if times > 1
        ],
        "left_out": [
            folder.name
            for folder in folders.values()
            if by_hand and folder.filled_by_server and folder.offered
        ],
    }


def _moves(
    outcomes: Sequence[Outcome], folders: Mapping[Label, KnownFolder], precision: float
) -> Iterator[tuple[Outcome, Label]]:
    record = TrackRecord(precision)
    for day in next_day_groups(outcomes, lambda outcome: outcome.time, len(outcomes)):
        for outcome in day:
            ranking = outcome.prediction.ranking
            if ranking and (
                target := record.destination(outcome.prediction, folders[ranking[0][0]].filled_by_server)
            ):
                yield outcome, target
        for outcome in day:
            record.add(outcome)
