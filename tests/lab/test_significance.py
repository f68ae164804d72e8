"""The statistical tests, against published worked examples."""

import numpy as np
import pytest
from scipy.stats import f, norm

from gnusmail.lab.significance import MCNEMAR_LIMIT, finner, friedman, mcnemar_p, running_mcnemar, wilcoxon_p
from tests.benchmarks.adaptation_strategies import TABLE_6_7

# Demšar (2006): the AUC of four variants of C4.5 on 14 data sets. He ranks the thirteenth's two
# values of 0.975 apart, so one of them has a fourth digit here.
AUC = [
    [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
    [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
    [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
    [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
]


def test_friedman_as_in_derrac():
    # Derrac and others (2011), Tables 7 and 8: errors, with ties.
    errors = [
        [2.711, 3.147, 2.515, 2.612],
        [7.832, 9.828, 7.832, 7.921],
        [0.012, 0.532, 0.122, 0.005],
        [3.431, 4.111, 3.401, 3.401],
    ]
    assert friedman(-np.array(errors)).ranks == [2.375, 4, 1.75, 1.875]


def test_friedman_as_in_demsar():
    test = friedman(np.transpose(AUC))
    assert test.ranks == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=1e-3)
    assert f.isf(test.p, 3, 39) == pytest.approx(3.69, abs=0.01)  # Iman and Davenport's statistic
    assert [test.p_between(0, other) for other in (1, 2, 3)] == pytest.approx([0.019, 0.607, 0.016], abs=2e-3)


def test_friedman_as_in_the_thesis():
    test = friedman(-np.array(list(TABLE_6_7.values())))
    assert test.ranks == pytest.approx([3.9, 2.25, 2.7, 1.15])
    assert test.p == pytest.approx(6.03e-9, rel=0.01)


def test_unanimous_mailboxes_get_the_exact_chance_of_unanimity():
    assert friedman([[0.9, 0.1]] * 3).p == pytest.approx(1 / 4)
    assert friedman([[0.5, 0.5]] * 3).p == 1


def test_wilcoxon_as_in_demsar():
    # His rank sums are 93 and 12. Ties in size lower the variance of 253.75 a little.
    expected = 2 * norm.cdf((12 - 52.5) / np.sqrt(253.75))
    assert wilcoxon_p(*np.divide(AUC[:2], 1000)) == pytest.approx(expected, abs=1e-4)
    assert wilcoxon_p(AUC[0], AUC[0]) == 1


def test_finner_as_in_derrac():
    # Derrac and others (2011), Table 16, in reverse.
    raw = [0.660706, 0.518605, 0.141093, 0.083642, 0.014171, 0.009823, 0.000332, 0.000006]
    adjusted = [0.660706, 0.566345, 0.183552, 0.130431, 0.028142, 0.025981, 0.001327, 0.000050]
    assert finner(raw) == pytest.approx(adjusted, abs=4e-6)


def test_mcnemar_counts_only_disagreements():
    pairs = np.repeat(
        [[True, True], [True, False], [False, True], [False, False]], [101, 121, 59, 33], axis=0
    )
    first, second = pairs.T
    assert running_mcnemar(first, second)[[0, -1]] == pytest.approx([0, 62**2 / 180])
    assert running_mcnemar(second, first)[-1] == pytest.approx(-(62**2) / 180)
    assert running_mcnemar(first, second, fading=0.9)[280] < -MCNEMAR_LIMIT
    assert mcnemar_p(MCNEMAR_LIMIT) == pytest.approx(0.01, abs=1e-5)
