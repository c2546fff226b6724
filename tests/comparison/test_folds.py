import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold, LeaveOneGroupOut

from spikefront.comparison.folds import make_design
from spikefront.errors import SpikefrontError


def folds(labels, groups=None, n=5, repeats=2):
    return make_design(labels, groups, np.zeros(len(labels), bool), n, repeats, 0).folds


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(3, 40), min_size=2, max_size=5), st.integers(2, 5))
def test_each_repeat_tests_every_sample_once_and_shares_each_class_evenly(sizes, n):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    made = folds(labels, n=n)
    for repeat in (made[:n], made[n:]):
        assert sorted(np.concatenate([test for _, test in repeat])) == list(range(len(labels)))
        counts = [np.bincount(labels[test], minlength=len(sizes)) for _, test in repeat]
        assert np.ptp(counts, axis=0).max() <= 1
    assert all(sorted([*train, *test]) == list(range(len(labels))) for train, test in made)


def test_groups_stay_whole_in_even_folds_that_differ_between_repeats():
    groups = np.repeat(np.arange(40), np.arange(5, 45))
    labels = groups % 2
    made = folds(labels, groups)
    assert not any(np.isin(groups[test], groups[train]).any() for train, test in made)
    assert len({tuple(test) for _, test in made}) == 10
    assert all(0.4 < labels[test].mean() < 0.62 and 150 < len(test) < 250 for _, test in made)


def test_samples_that_are_set_apart_are_in_no_fold():
    design = make_design(np.arange(40) % 2, None, np.arange(40) < 10, 3, 1, 0)
    assert min(np.concatenate([side for fold in design.folds for side in fold])) == 10
    assert design.final.test.tolist() == list(range(10))


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_a_splitter_is_used_unless_it_parts_groups():
    labels, groups = np.arange(24) % 2, np.arange(24) // 6
    assert [set(groups[f.test]) for f in folds(labels, groups, LeaveOneGroupOut())][3] == {3}
    with pytest.raises(SpikefrontError, match="part copies or groups"):
        folds(labels, groups, KFold(3))


@pytest.mark.parametrize(
    ("groups", "n", "told"),
    [
        (np.arange(24) // 8, 5, "3 groups are too few for 5 folds"),
        (np.arange(24) % 2, 2, "Each class needs several groups"),
        (None, 1, "folds must be a whole number from 2"),
        (None, 10**9, "the limit is 1,000"),
    ],
)
def test_folds_that_cannot_be_made_are_refused(groups, n, told):
    with pytest.raises(SpikefrontError, match=told):
        folds(np.arange(24) % 2, groups, n)


def test_given_folds_may_be_masks_and_must_fit_the_samples():
    labels, first = np.arange(8) % 2, np.arange(8) < 4
    (train, test), _ = folds(labels, n=[(first, ~first), (~first, first)])
    assert (train.tolist(), test.tolist()) == ([0, 1, 2, 3], [4, 5, 6, 7])
    for test, words in (([8], "does not fit"), ([-1], "trains on")):
        with pytest.raises(SpikefrontError, match=words):
            folds(labels, n=[([0, 1, 7], test)] * 2)
