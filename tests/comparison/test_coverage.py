"""The intervals, on a problem whose true errors are known in closed form."""

import numpy as np
import pytest
from scipy.stats import norm

from spikefront.comparison.folds import make_design
from spikefront.intervals import over_folds

N, TRIALS = 100, 400
LABELS = np.arange(N) % 2
SIGNS = 2.0 * LABELS - 1
#: The means of the two classes are plus and minus this; all deviations are 1.
CENTRE = np.full(5, 0.3)


def errors(X, design):
    """Return each fold's measured and true error, for a classifier along the class means."""
    for train, test in design.folds:
        w = SIGNS[train] @ X[train]
        yield np.mean(X[test] @ w * SIGNS[test] < 0), norm.cdf(-w @ CENTRE / np.linalg.norm(w))


@pytest.fixture(scope="module")
def trials():
    """The design, and (trials, two equally good classifiers, folds, measured and true)."""
    rng = np.random.default_rng(0)
    design = make_design(LABELS, None, np.zeros(N, bool), 5, 3, 0)
    tables = rng.normal(size=(TRIALS, 2, N, 5)) + SIGNS[:, None] * CENTRE
    return design, np.array([[list(errors(X, design)) for X in pair] for pair in tables])


def coverage(estimates, truth):
    return np.mean([one.low <= truth <= one.high for one in estimates])


def test_the_interval_of_an_error_covers_it_where_the_plain_one_does_not(trials):
    design, found = trials
    measured, truth = found[:, 0, :, 0], found[..., 1].mean()
    assert 0.93 <= coverage(map(design.error, measured), truth) < 1
    assert coverage((over_folds(own, 0, N) for own in measured), truth) < 0.8


def test_equal_classifiers_are_seldom_told_apart(trials):
    design, found = trials
    differences = found[:, 0, :, 0] - found[:, 1, :, 0]
    assert 0.93 <= coverage(map(design.difference, differences), 0) < 1
    assert coverage((over_folds(own, 0, N) for own in differences), 0) < 0.8


def test_folds_that_all_agree_still_leave_a_doubt(trials):
    design, _ = trials
    assert design.error(np.zeros(15)).high == pytest.approx(1 - 0.025 ** (1 / N))
    assert design.difference(np.full(15, 1 / N)).p > 0.05
