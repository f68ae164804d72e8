"""The backtest: learns a history in date order, and predicts its newest mail before learning it."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from gnusmail.core.example import Example
from gnusmail.core.learner import UNFILED, Label, Learner, Prediction
from gnusmail.engine.model.prequential import predict_all
from gnusmail.engine.policy.preview import next_day_groups
from gnusmail.storage.folders import KnownFolder

_NEWEST = 5_000
_NEWEST_FILED = 1_000
_NEWEST_SERVER_FILLED, _NEWEST_OF_EACH_SERVER_FILLED = 2_000, 200


def backtest(
    learner: Learner, lessons: Iterable[tuple[Example, Label]], tried: Collection[int]
) -> Iterator[tuple[Example, Label, Prediction | None]]:
    """Yields each lesson, with a prediction if its key is among `tried`.

    Each day's mail is predicted before any of it is learned: history shows where mail went, not how soon.
    """
    for day in next_day_groups(lessons, lambda lesson: lesson[0].time, len(tried)):
        predictions = predict_all(learner, [example for example, _ in day if example.key in tried])
        for example, label in day:
            yield example, label, next(predictions) if example.key in tried else None
        for example, label in day:
            learner.learn(example, label)


def choose_tried(lessons: Sequence[tuple[int, Label]], folders: Collection[KnownFolder]) -> set[int]:
    """The messages to predict, given every lesson in date order.

    A large inbox must not leave the folders untried, so their newest are tried whatever lies between.
    Busy folders that a server's rule fills get a share of their own, so that they cannot crowd out the rest.
    """
    by_hand = {folder.label for folder in folders if not folder.filled_by_server}
    by_server: dict[Label, list[int]] = {folder.label: [] for folder in folders if folder.filled_by_server}
    tried = [message for message, label in lessons if label in by_hand][-_NEWEST_FILED:]
    tried += [message for message, label in lessons if label in by_hand or label == UNFILED][-_NEWEST:]
    for message, label in lessons:
        by_server.get(label, []).append(message)
    for messages in by_server.values():
        tried += messages[-min(_NEWEST_OF_EACH_SERVER_FILLED, 1 + _NEWEST_SERVER_FILLED // len(by_server)) :]
    return set(tried)
