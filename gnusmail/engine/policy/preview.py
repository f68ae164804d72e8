"""How well gnusmail would have done on the user's own mail."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import TypeVar

from gnusmail.core.dates import DAY
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.outcome import Outcome
from gnusmail.engine.policy.track_record import Silence, TrackRecord
from gnusmail.storage.folders import KnownFolder
from gnusmail.views.status import Preview

T = TypeVar("T")
_CONFUSIONS_SHOWN = 3


def next_day_groups(items: Iterable[T], time_of: Callable[[T], float], total: int) -> Iterator[list[T]]:
    """Groups a history of `total` items by day, since their labels are taken to come the day after.

    A day that holds much of the whole history, as after an import, is taken as several.
    """
    longest = max(5, total // 20)
    for _, day in groupby(items, lambda item: time_of(item) // DAY):
        while group := list(islice(day, longest)):
            yield group


def make_preview(
    outcomes: Sequence[Outcome], folders: Mapping[Label, KnownFolder], precision: float
) -> Preview:
    """Runs the filing policy over the track record, for a user who files or corrects by the next day.

    Folders that a server's rule fills are left out, unless there are no others.
    """
    by_hand = any(outcome.label != UNFILED and not outcome.filled_by_server for outcome in outcomes)

    def counts(outcome: Outcome) -> bool:
        # The very first mail had no suggestion.
        return bool(outcome.prediction.ranking) and not (by_hand and outcome.filled_by_server)

    filed = [outcome for outcome in outcomes if outcome.label != UNFILED and counts(outcome)]
    guesses = [(outcome.label, [label for label, _ in outcome.prediction.ranking[:3]]) for outcome in filed]
    moves = list(filter(counts, _moves(outcomes, precision)))
    right = [outcome for outcome in moves if outcome.label == outcome.prediction.first]
    # A move that merely stood may have been wrong unnoticed, so it counts for less than a correction.
    vouched = sum(outcome.folder_weight for outcome in right)
    mistakes = Counter((label, best[0]) for label, best in guesses if best[0] != label)
    return {
        "messages": len(filed),
        "top1": sum(best[0] == label for label, best in guesses) / max(1, len(filed)),
        "top3": sum(label in best for label, best in guesses) / max(1, len(filed)),
        "asked": precision,
        "moves": len(moves),
        "coverage": len(right) / max(1, len(filed)),
        "precision": vouched / (vouched + len(moves) - len(right)) if moves else None,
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


def _moves(outcomes: Sequence[Outcome], precision: float) -> Iterator[Outcome]:
    record = TrackRecord()
    for day in next_day_groups(outcomes, lambda outcome: outcome.time, len(outcomes)):
        for outcome in day:
            if record.destination(
                record.calibration.apply(outcome.prediction), precision, outcome.time, Silence()
            ):
                yield outcome
        for outcome in day:
            record.add(outcome)
