"""The cards that a report gains when it compares several learners."""

import math
from collections.abc import Sequence

import numpy as np

from gnusmail.core.markup import Markup
from gnusmail.lab.comparison import compare
from gnusmail.lab.significance import MCNEMAR_LIMIT, running_mcnemar
from gnusmail.replay.measures import FADING, hits
from gnusmail.replay.report.chart import WIDE, Axis, Chart
from gnusmail.replay.report.curves import draw_curve, learners_legend, messages_axis
from gnusmail.replay.report.markup import card, table
from gnusmail.replay.report.page import ComparisonCards
from gnusmail.replay.results import Grid, ReplayResult


def comparison_cards(grid: Grid) -> ComparisonCards | None:
    """The significance tests of a replay, or None if it had only one learner."""
    if len(grid[0]) == 1:
        return None
    comparison = compare(grid)
    conclusion = " ".join(comparison.conclusion())
    overview = card("Which learner is best", conclusion, table(*comparison.table()), wide=True)
    return ComparisonCards(overview, [_mcnemar_card(results) for results in grid])


def _mcnemar_card(results: Sequence[ReplayResult]) -> Markup:
    first, *others = (hits(result.filed) for result in results)
    # The statistic's root keeps close contests visible beside one-sided ones.
    statistics = [running_mcnemar(first, other, FADING) for other in others]
    curves = [np.sign(statistic) * np.sqrt(abs(statistic)) for statistic in statistics]
    limit = math.sqrt(MCNEMAR_LIMIT)
    low, high = min(-limit, np.min(curves)) - 1, max(limit, np.max(curves)) + 1
    y_axis = Axis("Signed root of the statistic", low, high, "{:g}".format)
    chart = Chart(messages_axis(results[0]), y_axis, WIDE)
    chart.band(-limit, limit)
    for series, curve in enumerate(curves, 1):
        draw_curve(chart, curve, series)
    note = (
        f"Above the shaded band, {results[0].learner} is better than the other learner at 99% confidence; "
        f"below it, worse. Older messages fade by {FADING}."
    )
    return card("McNemar's test", note, chart.svg(), learners_legend(results, start=1), wide=True)
