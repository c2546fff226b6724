import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spikefront.data import load_dataset
from spikefront.holdout import copies, find_groups, held_out_quarter


def drawn(kind, n):
    rng = np.random.default_rng(0)
    levels = pd.DataFrame(rng.integers(4, size=(n, 3))).astype(str)
    return pd.DataFrame(
        {
            "measurements": lambda: rng.normal(size=(n, 2)).round(2),
            "one fine measurement": lambda: rng.normal(size=n),
            "one coarse measurement": lambda: rng.normal(size=n).round(1),
            "a measurement and a category": lambda: {
                "x": rng.normal(size=n).round(3),
                "c": levels[0],
            },
            "many bits": lambda: rng.integers(2, size=(n, 30)),
            "few bits": lambda: rng.integers(2, size=(n, 8)),
            "categories": lambda: levels,
            "one-hot columns": lambda: pd.get_dummies(levels, dtype=float),
        }[kind]()
    )


FINE = ["measurements", "one fine measurement", "a measurement and a category", "many bits"]


@pytest.mark.parametrize("kind", FINE)
def test_finds_copies(kind):
    X = drawn(kind, 60)
    assert find_groups(pd.concat([X] * 4)).tolist() == list(range(60)) * 4
    assert find_groups(pd.concat([X, X[:20]])).tolist() == [*range(60), *range(20)]


@pytest.mark.parametrize("n", [60, 3000])
@pytest.mark.parametrize(
    "kind", [*FINE, "one coarse measurement", "few bits", "categories", "one-hot columns"]
)
def test_rows_that_coincide_by_chance_are_no_copies(kind, n):
    assert copies(drawn(kind, n)) is None


def test_a_truth_table_and_graded_features_hold_no_copies():
    assert copies(pd.DataFrame(list(itertools.product([0, 1], repeat=4)) * 10)) is None
    cancer = load_dataset("cancer").X_train
    assert cancer.duplicated().sum() > 100
    assert copies(cancer) is None


def test_groups_join_through_any_identifier_or_copy_but_not_through_gaps():
    X = drawn("measurements", 12).iloc[[*range(12), 0]]
    ids = pd.DataFrame({"a": ["p", "P", *[None] * 11], "b": [None, 7, 7, *range(10, 20)]})
    assert find_groups(X, ids).tolist() == [0, 0, 0, *range(1, 10), 0]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 2)), min_size=4), st.integers(0, 9))
def test_no_group_is_parted_and_no_class_leaves_training(rows, seed):
    groups, y = pd.factorize(np.array(rows)[:, 0])[0], pd.Series(np.array(rows)[:, 1])
    held = held_out_quarter(y, seed, groups)
    assert not set(groups[held]) & set(groups[~held])
    assert set(y[~held]) == set(y)


def test_unequal_groups_give_a_quarter_of_each_class():
    groups = np.repeat(np.arange(40), np.random.default_rng(0).integers(1, 60, 40))
    y = pd.Series(groups % 4 == 0)
    first, other = (held_out_quarter(y, seed, groups) for seed in (0, 1))
    np.testing.assert_allclose([first[y].mean(), first[~y].mean()], 0.25, atol=0.02)
    assert (first != other).any()
