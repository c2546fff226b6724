"""Which samples belong together, and a quarter of them that parts none of them."""

import warnings
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront.coding import category_key
from spikefront.errors import DataError
from spikefront.samples import AnySamples, as_rows, noun

_FEW_ROWS = 8
_FEW_VALUES = 20
_MOST_DRAWS = 100
# How many groups all the draws of a split may visit together.
_VISITS = 20_000


class Split(NamedTuple):
    """The test rows, the group of each row, and what a reader of the test error should know."""

    held: NDArray[np.bool_]
    groups: NDArray[np.intp] | None = None
    remark: str = ""


def split_by_group(X: AnySamples, y: pd.Series[Any], identifiers: pd.DataFrame, seed: int) -> Split:
    """Hold out about a quarter of each class, and part none of the groups of `find_groups`."""
    held = held_out_quarter(y, seed, groups := find_groups(X, identifiers))
    if groups is None:
        return Split(held)
    shared, rows = _repeating(identifiers), f"{noun(X)}s"
    alike = (
        f"{rows.title()} that share {shared}, and any copied {rows},"
        if shared
        else f"Copied {rows}"
    )
    if not held.any():
        raise DataError(
            f"{alike} form too few groups to hold one out. Name the column of groups with "
            f"--group, give --test {rows}, or part the groups with --by-row."
        )
    remark = (
        f"{alike} stay on one side of the split: {len(np.unique(groups[held])):,} of "
        f"{groups.max() + 1:,} groups are held out."
    )
    if untested := ", ".join(map(repr, sorted(set(y) - set(y[held])))):
        remark += f" That leaves no test {rows} of {untested}."
    return Split(held, groups, remark)


def given_split(X: AnySamples, identifiers: pd.DataFrame, n_train: int) -> Split:
    """Test on the rows after the first `n_train`, and warn of those that training has seen."""
    held, groups = np.arange(len(X)) >= n_train, find_groups(X, identifiers)
    if groups is None or not (seen := np.isin(groups[held], groups[~held]).sum()):
        return Split(held, groups)
    shared = _repeating(identifiers)
    remark = (
        f"{seen:,} of {held.sum():,} test {noun(X)}s repeat training {noun(X)}s"
        f"{f' or share their {shared}' if shared else ''}, so the test error may be too low."
    )
    warnings.warn(remark, stacklevel=3)
    return Split(held, groups, remark)


def find_groups(X: AnySamples, identifiers: pd.DataFrame | None = None) -> NDArray[np.intp] | None:
    """Return each row's group as a number from 0, or None if no two rows belong together.

    Rows belong together if they are `copies`, or share a value in a column of `identifiers`.

    Examples
    --------
    >>> X = pd.DataFrame({"x": [0.1, 0.2, 0.3]})
    >>> find_groups(X, pd.DataFrame({"patient": ["a", "b", "a"]})).tolist()
    [0, 1, 0]
    """
    keys = [] if (copied := copies(as_rows(X))) is None else [copied]
    if identifiers is not None:
        keys += [
            pd.factorize(column.map(category_key, na_action="ignore"))[0]
            for _, column in identifiers.items()
        ]
    if not keys:
        return None
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # A graph of rows and keys, in which each row is linked to the keys that it has.
    column, row = np.nonzero(np.array(keys) >= 0)
    key = (column + 1) * len(X) + np.array(keys)[column, row]
    links = coo_array((np.ones(len(row)), (row, key)), shape=[(len(keys) + 1) * len(X)] * 2)
    groups = pd.factorize(connected_components(links, directed=False)[1][: len(X)])[0]
    return groups if groups.max() + 1 < len(X) else None


def copies(X: pd.DataFrame) -> NDArray[np.intp] | None:
    """Return a number for each row, which equal rows share; None if chance explains them.

    Rows coincide by chance where features have few values. How often they would is estimated from
    the distinct rows, by pairing the left half of any with the right half of any other. Halves,
    unlike single features, keep most of the dependence between features, as in one-hot columns.
    """
    middle = X.shape[1] // 2
    halves = pd.DataFrame({0: _hashed(X.iloc[:, :middle]), 1: _hashed(X.iloc[:, middle:])})
    numbers = pd.factorize(_hashed(halves))[0]
    sizes = np.bincount(numbers)
    if len(sizes) == len(X) or len(sizes) <= _FEW_ROWS:
        return None
    distinct = halves.drop_duplicates()
    left, right = (distinct.groupby(half)[half].transform("size") for half in (0, 1))
    chance = np.minimum((left * right - 1) / len(distinct), 1).sum()
    chance *= min(
        (_occupancy(column) for _, column in X.select_dtypes("number").items()), default=1
    )
    return numbers if (sizes > 1).sum() > 2 * chance + 3 * np.sqrt(chance) else None


def held_out_quarter(
    y: pd.Series[Any], seed: int, groups: NDArray[np.intp] | None = None
) -> NDArray[np.bool_]:
    """Mark as near a quarter of each class as whole `groups` allow, but never a whole class."""
    rng, classes = np.random.default_rng(seed), pd.factorize(y)[0]
    if groups is None:
        # Every fourth row of the shuffled classes. Unlike scikit-learn's splitter, this works for
        # classes of any size.
        held = np.zeros(len(y), dtype=bool)
        held[np.lexsort((rng.permutation(len(y)), classes))[3::4]] = True
        return held
    totals = np.bincount(classes).tolist()
    pairs, counts = np.unique(groups * len(totals) + classes, return_counts=True)
    parts = list(zip((pairs % len(totals)).tolist(), counts.tolist(), strict=True))
    starts = np.searchsorted(pairs // len(totals), np.arange(groups.max() + 2)).tolist()
    members = [parts[start:end] for start, end in pairwise(starts)]
    n_draws = min(_MOST_DRAWS, 1 + _VISITS // len(members))
    draws = (_draw(members, totals, rng) for _ in range(n_draws))
    return np.isin(groups, min(draws, key=lambda draw: draw[0])[1])


def _draw(
    members: list[list[tuple[int, int]]], totals: list[int], rng: np.random.Generator
) -> tuple[float, list[int]]:
    """Take groups in random order, each unless it leads away from a quarter of each class.

    A group's `members` are pairs of a class and its rows. Return the misfit and the groups taken.
    """
    held, taken = [0] * len(totals), []
    for group in rng.permutation(len(members)).tolist():
        own = members[group]
        change = sum(n * (2 * held[c] + n - totals[c] / 2) / totals[c] for c, n in own)
        if change <= 0 and all(held[c] + n < totals[c] for c, n in own):
            taken.append(group)
            for c, n in own:
                held[c] += n
    misfit = sum((n - total / 4) ** 2 / total for n, total in zip(held, totals, strict=True))
    return misfit if taken else np.inf, taken


def _repeating(identifiers: pd.DataFrame) -> str:
    return " or ".join(
        repr(name) for name, ids in identifiers.items() if ids.nunique() < ids.count()
    )


def _hashed(table: pd.DataFrame) -> NDArray[np.uint64]:
    if not table.shape[1]:
        return np.zeros(len(table), dtype=np.uint64)
    return np.asarray(pd.util.hash_pandas_object(table, index=False), dtype=np.uint64)


def _occupancy(column: pd.Series[Any]) -> float:
    """Estimate which share of the values that a measurement's precision allows are in use."""
    gaps = np.diff(np.unique(column.dropna().to_numpy(float)))
    if len(gaps) < _FEW_VALUES:
        return 1.0
    usual = np.median(gaps)
    return float(gaps[gaps > 1e-6 * usual].min() / usual)  # smaller ones are rounding errors
