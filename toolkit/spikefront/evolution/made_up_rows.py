"""Made-up rows, with which a search trains on more than a small table has.

A search that tries thousands of graphs on a few hundred rows finds their accidents. So a small
table is filled up with made-up rows near the real ones, which a `Committee` of models labels.
"""

import math
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd

from spikefront.arrays import Floats, Places
from spikefront.classifier.training import TrainingSet
from spikefront.coding.columns import is_text, numbers
from spikefront.coding.schemes import MOST_CATEGORIES
from spikefront.evolution.committee import Committee
from spikefront.settings import setting

Augment = Annotated[
    bool, setting("Whether a small table may be filled up with made-up rows, against overfitting.")
]

#: Noise on each number, in deviations within a class.
_NOISE = 0.5
#: The most of the way that a row moves towards another, of any class.
_FARTHEST = 0.5
#: The chance that a value comes from another row of the class.
_SWAPPED = 0.15
#: A number with at most so many different values takes no others.
_FEW_VALUES = 4
#: The most made-up rows times features, where a category counts as a feature; and the fewest rows.
_MOST_CELLS, _LEAST_ROWS = 2_000_000, 1000
#: If one class has this share of the rows, models label the few others away.
_DOMINANT = 0.9
#: Labels are drawn with the committee's probabilities to this power.
_POWER = 2
#: The second label of a row has at least this weight, and is left out as often as that takes.
_LEAST_SECOND = 0.15


def rows_wanted(n_features: int) -> int:
    """Return the number of rows up to which a table is filled."""
    return int(np.clip(100 * n_features, 2500, 8000))


def is_truth_table(table: pd.DataFrame, labels: Places) -> bool:
    """Whether the rows give one class to each combination of the features' values, as XOR's do.

    Such a table leaves nothing to generalise to, and made-up rows could only outvote it.
    """
    n_values = table.nunique(dropna=False)
    n_combinations = math.prod(n_values.tolist())
    # The values of a single feature are always complete.
    if n_combinations > len(table) or 2 < n_combinations == n_values.max():
        return False
    rows = table.set_axis(range(table.shape[1]), axis="columns")
    n_distinct, n_labelled = (len(one.drop_duplicates()) for one in (rows, rows.assign(y=labels)))
    return n_distinct == n_labelled == n_combinations


def rows_lacking(real: TrainingSet) -> int:
    """Return how many rows to make up: none for a table that is large, or could only lose by it."""
    table, counts = real.samples, np.bincount(real.labels)
    lacking = rows_wanted(table.shape[1]) - len(real)
    if lacking <= 0 or table.shape[1] * _LEAST_ROWS > _MOST_CELLS:
        return 0
    width = sum(min(c.nunique(), MOST_CATEGORIES) if is_text(c) else 1 for _, c in table.items())
    most, even = _MOST_CELLS // max(width, 1), real.resampled()
    hopeless = most < _LEAST_ROWS or counts.max() > _DOMINANT * len(real)
    return 0 if hopeless or is_truth_table(even.samples, even.labels) else min(lacking, most)


def filled(
    real: TrainingSet, class_weights: Floats, committee: Committee | None = None
) -> TrainingSet:
    """Return `real` with the made-up rows that it lacks. They are the same for every seed."""
    if not (lacking := rows_lacking(real)):
        return real
    rng = np.random.default_rng(0)
    committee = committee or Committee(real, rng)
    table = made_up_rows(committee.rows.samples, committee.rows.labels, lacking, rng)
    odds = (committee.probabilities(table) * class_weights) ** _POWER
    rows, labels, weights = _labelled(odds / np.where(class_weights, class_weights, 1), rng)
    return replace(
        real,
        samples=pd.concat([real.samples.astype(table.dtypes), table.take(rows)], ignore_index=True),
        labels=np.append(real.labels, labels),
        weights=np.append(real.weights, weights),
    )


def made_up_rows(
    table: pd.DataFrame, labels: Places, count: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Return `count` rows: each a real one, moved part of the way to another, and with noise."""
    rows = np.resize(rng.permutation(len(table)), count)
    others, way = rng.integers(len(table), size=count), rng.uniform(0, _FARTHEST, count)
    counts, by_class = np.bincount(labels), np.argsort(labels, kind="stable")
    first, size = (np.cumsum(counts) - counts)[labels[rows]], counts[labels[rows]]
    columns = {}
    for name, column in table.items():
        drawn = np.where(rng.random(count) < _SWAPPED, by_class[first + rng.integers(size)], rows)
        values = column.to_numpy(dtype=object) if is_text(column) else numbers(column)
        if is_text(column) or column.nunique() <= min(_FEW_VALUES, len(table) / 8):
            columns[name] = values[np.where(rng.random(count) < way, others, drawn)]
            continue
        moved = np.nan_to_num(way * values[others] - way * values[drawn])
        noise = rng.normal(0, _NOISE * _spread(values, labels), count)
        columns[name] = values[drawn] + moved + noise
    return pd.DataFrame(columns)


def _labelled(odds: Floats, rng: np.random.Generator) -> tuple[Places, Places, Floats]:
    """Return as many rows, labels and weights, which on average give each class its `odds`.

    A row in doubt stands twice: with its likeliest class, and with one drawn from the others.
    """
    chances = odds / (odds.sum(axis=1, keepdims=True) + 1e-300)
    rows, first = np.arange(len(odds)), chances.argmax(axis=1)
    sure = chances[rows, first]
    chances[rows, first] = 0
    second = (chances / rng.exponential(size=chances.shape)).argmax(axis=1)
    doubt = np.maximum(1 - sure, _LEAST_SECOND)
    kept = np.column_stack([rows >= 0, rng.random(len(rows)) * doubt < 1 - sure])
    labels, weights = np.column_stack([first, second]), np.column_stack([sure, doubt])
    return kept.nonzero()[0][: len(rows)], labels[kept][: len(rows)], weights[kept][: len(rows)]


def _spread(values: Floats, labels: Places) -> float:
    """Return the deviation within classes, or less where a few far values inflate it."""
    known = ~np.isnan(values)
    values, labels = values[known], labels[known]
    if not len(values):
        return 0.0
    means = np.bincount(labels, values) / np.maximum(np.bincount(labels), 1)
    within, middle = np.std(values - means[labels]), np.ptp(np.quantile(values, [0.16, 0.84])) / 1.4
    return float(min(within, middle) or within)
