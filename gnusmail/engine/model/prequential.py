"""Predict, then learn: the one loop behind `replay` and the service's first sync."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, TypeAlias

from gnusmail.core.example import Example
from gnusmail.core.learner import Label, Learner, Prediction
from gnusmail.core.outcome import Outcome

# Labels arrive at once (0), after each so many messages, or at the next midnight in UTC.
Delay: TypeAlias = int | Literal["day"]

_DAY = 24 * 60 * 60


def prequential(
    learner: Learner,
    lessons: Iterable[tuple[Example, Label]],
    delay: Delay = 0,
    *,
    wanted: Callable[[Example], bool] = lambda example: True,
    before_lesson: Callable[[Label], None] = lambda label: None,
    on_label: Callable[[Outcome], None] = lambda outcome: None,
) -> Iterator[tuple[Example, Label, Prediction | None]]:
    """Yields each lesson, in order, with what the learner predicted before it knew the label.

    Only `wanted` examples are predicted. When a label arrives, which is never before its lesson was
    yielded, `before_lesson` may introduce the folder and `on_label` hears how the prediction turned out.
    Everything has been learned once the generator ends.
    """
    waiting: list[tuple[Example, Label, Prediction | None]] = []

    def reveal() -> None:
        for example, label, prediction in waiting:
            before_lesson(label)
            learner.learn(example, label)
            if prediction is not None:
                on_label(Outcome(example.time, prediction, label))
        waiting.clear()

    for example, label in lessons:
        if waiting and delay == "day" and example.time // _DAY != waiting[-1][0].time // _DAY:
            reveal()
        prediction = learner.predict(example) if wanted(example) else None
        waiting.append((example, label, prediction))
        yield example, label, prediction
        if delay != "day" and len(waiting) >= delay:
            reveal()
    reveal()
