import numpy as np
import pytest
from scipy import stats

from spikefront.intervals import error_interval, independent, over_folds


@pytest.mark.parametrize(("wrong", "n"), [(0, 86), (3, 37), (174, 174), (1, 1)])
def test_the_interval_of_one_test_set_is_the_exact_binomial_one(wrong, n):
    exact = stats.binomtest(wrong, n).proportion_ci(method="exact")
    assert error_interval(wrong / n, n) == pytest.approx(tuple(exact))


def test_a_group_counts_as_one_sample():
    assert independent(60, np.arange(60) // 20) == 3
    assert independent(60, np.arange(60)) == independent(60) == 60
    assert independent(100, [0] * 98 + [1, 2]) < 1.1


def test_without_overlap_the_interval_over_folds_is_students():
    values = np.random.default_rng(0).normal(0.3, 1, 12)
    plain, found = stats.ttest_1samp(values, 0), over_folds(values, 0, 1000)
    assert found[1:] == pytest.approx((*plain.confidence_interval(), plain.pvalue))
