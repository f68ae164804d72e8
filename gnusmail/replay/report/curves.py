"""The charts of one mailbox. Each takes its results, one for each learner."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from gnusmail.core.markup import Markup, tag
from gnusmail.replay.measures import (
    FADING,
    WINDOW,
    Curve,
    Hits,
    calibration,
    coverage_and_precision,
    hits,
    running_accuracy,
    windowed_accuracy,
)
from gnusmail.replay.report.chart import WIDE, Axis, Chart, legend
from gnusmail.replay.report.markup import card
from gnusmail.replay.results import ReplayResult

_ACCURACIES: dict[str, Callable[[Hits], Curve]] = {
    f"Fading by {FADING}": partial(running_accuracy, fading=FADING),
    f"Last {WINDOW}": windowed_accuracy,
    "From the start": running_accuracy,
}
_FEW_THRESHOLDS = 12


def accuracy_card(results: Sequence[ReplayResult], anchor: str) -> Markup:
    views = []
    for place, (name, measure) in enumerate(_ACCURACIES.items()):
        chart = Chart(messages_axis(results[0]), Axis("Right first time"), WIDE)
        for series, result in enumerate(results):
            for drift in result.drifts:
                chart.flag(drift, series, f"{result.learner} met a drift after message {drift:,}")
            draw_curve(chart, measure(hits(result.filed)), series)
        switch = tag("input", type="radio", name=anchor, checked=place == 0 and "checked")
        views += [tag("label", switch, name), chart.svg()]
    note = "How often the first suggestion was the folder that the message went to."
    if any(result.drifts for result in results):
        note += " A dashed line marks where a learner detected a drift."
    return card(
        "Accuracy over time", note, tag("div", views, class_="tabs"), learners_legend(results), wide=True
    )


def calibration_card(results: Sequence[ReplayResult]) -> Markup:
    chart = Chart(Axis("Stated chance"), Axis("Right first time"))
    chart.line([0, 1], [0, 1], series=None)
    for series, result in enumerate(results):
        bins = calibration(result.filed)
        chart.line([one.stated for one in bins], [one.right for one in bins], series)
        total = sum(one.messages for one in bins)
        for messages, stated, right in bins:
            tip = (
                f"{result.learner} said {stated:.0%} for {messages:,} messages, and was right for {right:.0%}"
            )
            chart.dot(stated, right, series, 2.5 + 7 * math.sqrt(messages / total), tip)
    note = "On the diagonal, a stated chance means what it says. Larger dots hold more messages."
    return card("Calibration", note, chart.svg(), learners_legend(results))


def coverage_card(results: Sequence[ReplayResult]) -> Markup:
    curves = [coverage_and_precision(result.outcomes) for result in results]
    lowest = min(
        (precision[len(precision) // 10 :].min() for _, precision in curves if len(precision)), default=0
    )
    chart = Chart(
        Axis("Coverage: filed mail moved to the right folder"),
        Axis("Precision", min(lowest, 0.85) // 0.1 / 10),
    )
    chart.line([0, 1], [0.95, 0.95], series=None)
    for series, (coverage, precision) in enumerate(curves):
        chart.line(coverage, precision, series)
        if len(coverage) <= _FEW_THRESHOLDS:
            for x, y in zip(coverage, precision, strict=True):
                chart.dot(x, y, series, 3.5, f"Covers {x:.0%} at a precision of {y:.0%}")
    note = "What moving only the surest mail would have given, at every threshold. The guide is at 95%."
    return card("Coverage against precision", note, chart.svg(), learners_legend(results))


def draw_curve(chart: Chart, curve: Curve, series: int) -> None:
    chart.line(np.arange(1, len(curve) + 1), curve, series)


def messages_axis(result: ReplayResult) -> Axis:
    times = [outcome.time for outcome in result.filed]

    def label(number: float) -> str:
        sent = times[min(int(number), len(times)) - 1] if number > 0 and times else 0
        return f"{number:,.0f}" + (time.strftime(" · %b %Y", time.gmtime(sent)) if sent > 0 else "")

    return Axis("Filed messages", 0, len(times), label, whole_numbers=True)


def learners_legend(results: Sequence[ReplayResult], start: int = 0) -> Markup:
    return legend([result.learner for result in results], range(start, len(results)))
