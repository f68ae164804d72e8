"""Predict, then learn: the loop behind `replay`, and predictions in batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from gnusmail.core.dates import DAY
from gnusmail.core.example import Example
from gnusmail.core.learner import BatchPredictor, Label, Learner, Prediction
from gnusmail.core.outcome import Outcome

# Labels arrive at once (0), after each so many messages, or at the next midnight in UTC.
Delay: TypeAlias = int | Literal["day"]

REPLAYED_AT_ONCE = 64
_PREDICTED_AT_ONCE = 32  # in the service, where the memory matters more than the last few percent of speed


class _Asked(NamedTuple):
    """A lesson, and the way to its prediction."""

    example: Example
    label: Label
    answer: Callable[[], Prediction]


def predict_later(learner: Learner, example: Example) -> Callable[[], Prediction]:
    """A function that gives the learner's present prediction, whether or not it is a `BatchPredictor`."""
    if later := getattr(learner, "predict_later", None):  # isinstance is slow for protocols
        answer: Callable[[], Prediction] = later(example)
        return answer
    prediction = learner.predict(example)
    return lambda: prediction


def predict_all(learner: Learner, examples: Sequence[Example]) -> Iterator[Prediction]:
    """Predicts a batch at a time. Nothing may be learned until it ends."""
    for start in range(0, len(examples), _PREDICTED_AT_ONCE):
        answers = [
            predict_later(learner, example) for example in examples[start : start + _PREDICTED_AT_ONCE]
        ]
        yield from [answer() for answer in answers]


def prequential(
    learner: Learner,
    lessons: Iterable[tuple[Example, Label]],
    delay: Delay = 0,
    *,
    before_lesson: Callable[[Label], None] = lambda label: None,
    on_label: Callable[[Outcome], object] = lambda outcome: None,
) -> Iterator[tuple[Example, Label, Prediction]]:
    """Yields each lesson, in order, with what the learner predicted before it knew the label.

    `before_lesson` may introduce a folder just before it is learned.
    `on_label` hears how a prediction turned out, between the same two yields as its label arrived, though
    a `BatchPredictor` may by then be a batch ahead. Everything has been learned once the generator ends.
    """
    batch = REPLAYED_AT_ONCE if isinstance(learner, BatchPredictor) else 1
    waiting: list[_Asked] = []
    untold: list[tuple[_Asked, bool]] = []  # in order, each lesson as it was asked and as its label arrived

    def reveal() -> None:
        for asked in waiting:
            before_lesson(asked.label)
            learner.learn(asked.example, asked.label)
            untold.append((asked, True))
        waiting.clear()

    for count, (example, label) in enumerate(lessons, 1):
        if waiting and delay == "day" and example.time // DAY != waiting[-1].example.time // DAY:
            reveal()
        waiting.append(asked := _Asked(example, label, predict_later(learner, example)))
        untold.append((asked, False))
        if count % batch == 0:
            yield from _tell(untold, on_label)
        if delay != "day" and len(waiting) >= delay:
            reveal()
    reveal()
    yield from _tell(untold, on_label)


def _tell(
    untold: list[tuple[_Asked, bool]], on_label: Callable[[Outcome], object]
) -> Iterator[tuple[Example, Label, Prediction]]:
    for (example, label, answer), is_revealed in untold:
        if is_revealed:
            on_label(Outcome(example.time, answer(), label))
        else:
            yield example, label, answer()
    untold.clear()
