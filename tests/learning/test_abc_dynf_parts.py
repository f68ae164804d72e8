from collections import Counter

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from gnusmail.learning.lessons import BayesLesson
from gnusmail.learning.p_chart import ChartState, PChart
from gnusmail.learning.selection import ChiSquared, chi_squared
from gnusmail.learning.sufficient_statistics import SufficientStatistics

NONE = np.empty(0, np.uint64)


def features(*numbers):
    return np.array(sorted(set(numbers)), np.uint64)


def add(statistics, pairs, keep=NONE):
    statistics.add([BayesLesson(0, label, features(*held)) for label, held in pairs], [1] * len(pairs), keep)
    return statistics


def test_counts_are_exact_while_features_and_folders_appear():
    rng = np.random.default_rng(0)
    statistics, expected = SufficientStatistics(), Counter()
    for batch in range(1, 30):
        pairs = [
            (int(rng.integers(batch)), set(rng.integers(20 * batch, size=9).tolist())) for _ in range(20)
        ]
        add(statistics, pairs)
        expected.update((feature, label) for label, held in pairs for feature in held)
    counts = statistics.counts(features(*range(700)))
    assert {tuple(cell): counts[tuple(cell)] for cell in np.argwhere(counts).tolist()} == expected


@pytest.mark.parametrize(("folders", "megabytes"), [(100, 10.5), (1000, 19)])
def test_rare_features_make_way_and_the_rest_stay_exact(folders, megabytes):
    statistics = add(SufficientStatistics(), [(1, [1])])
    for batch in range(40):
        one_offs = range(10 + batch * 2000, 10 + (batch + 1) * 2000)
        add(
            statistics,
            [(folders, [2, *one_offs]), (3, [2, *([4] if batch >= 30 else [])]), (3, [2])],
            keep=features(1),
        )
    counts = statistics.counts(features(1, 2, 4))
    assert (counts[0, 1], counts[1, folders], counts[1, 3], counts.sum(axis=1)[1]) == (1, 40, 80, 120)
    assert counts[2, 3] > 0
    assert statistics.counts(statistics.vocabulary[statistics.vocabulary >= 10]).sum(axis=1).max() == 1
    assert np.prod(statistics.dump()["shape"]) * 4 + 16 * len(statistics.vocabulary) < megabytes * 1e6


def test_a_batch_larger_than_the_table_keeps_its_commonest_features():
    statistics = add(SufficientStatistics(), [(1, range(100_000)), (1, [99_999])])
    assert statistics.counts(features(99_999))[0, 1] == 2


def test_chi_squared_is_the_sum_of_each_folder_against_the_rest():
    messages = np.array([0, 30, 12, 5.0])
    counts = np.array([[0, 20, 1, 0], [0, 3, 3, 3], [0, 0, 0, 1]], np.float32)

    def by_scipy(row, label):
        inside, outside = row[label], row.sum() - row[label]
        table = [[inside, messages[label] - inside], [outside, messages.sum() - messages[label] - outside]]
        return chi2_contingency(table, correction=False).statistic

    expected = [sum(by_scipy(row, label) for label in (1, 2, 3)) for row in counts]
    assert chi_squared(counts, messages) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("whole_vocabulary", [True, False])
def test_the_most_telling_features_are_selected(whole_vocabulary):
    everywhere = 7
    pairs = [(label, [label, everywhere, 100 + number]) for number in range(10) for label in (1, 2)]
    selected = ChiSquared(2, whole_vocabulary).select(add(SufficientStatistics(), pairs), NONE)
    assert selected.tolist() == [1, 2]


def states(*errors):
    chart = PChart()
    return [chart.observe(count, 50).name for count in errors]


def test_the_chart_alerts_at_two_deviations_and_shifts_at_three():
    # The centre line comes to 0.2, where a deviation is 2.8 errors in 50.
    assert states(12, 7, 15, 16, 16, 19) == ["IMPROVING", "IMPROVING", "STALLED", "ALERT", "DRIFT", "SHIFT"]


def test_one_good_batch_calls_off_an_alert():
    assert states(12, 7, 16, 9, 16)[2:] == ["ALERT", "IMPROVING", "ALERT"]


def test_a_shift_resets_the_centre_line():
    assert states(5, 30, 30, 28) == ["IMPROVING", "SHIFT", "IMPROVING", "IMPROVING"]


def test_a_steady_error_is_a_plateau_until_it_moves():
    assert states(*[25] * 7, 30)[-3:] == [
        ChartState.STALLED.name,
        ChartState.PLATEAU.name,
        ChartState.STALLED.name,
    ]
