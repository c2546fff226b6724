"""Turn a label column into classes, or say why it does not hold any."""

from typing import Any

import numpy as np
import pandas as pd

from spikefront import limits
from spikefront.coding import category_key
from spikefront.data.cells import is_number
from spikefront.data.columns import as_numbers, as_text, is_numeric
from spikefront.data.names import listed
from spikefront.data.table import Table, holds_numbers
from spikefront.errors import DataError

_MOST_FRACTIONAL_CLASSES = 20
_LARGEST_EXACT_INTEGER = 2**53


def read_labels(table: Table, column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Return the labels of the rows that have one, as integers if they all are, else as text."""
    labels = as_text(column).dropna()
    if labels.empty:
        name = table.names[int(str(column.name))]
        raise DataError(f"{table.name}: the label column {name!r} is empty.")
    if holds_numbers(column) or all(map(is_number, labels.unique())):
        numbers = as_numbers(table, column).dropna()
        if ((numbers % 1 == 0) & (numbers.abs() < _LARGEST_EXACT_INTEGER)).all():
            return numbers.astype(np.int64)
    return labels


def respell(labels: "pd.Series[Any]", training: "pd.Series[Any]") -> "pd.Series[Any]":
    """Give labels that differ only in case or spaces their commonest spelling in `training`."""
    if holds_numbers(training):
        return labels
    labels = labels.astype(str)
    commonest: dict[str, str] = {}
    for spellings in (training, labels):
        counts = spellings.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        for spelling in counts.index:
            commonest.setdefault(category_key(spelling), spelling)
    return labels.map({label: commonest[category_key(label)] for label in labels.unique()})


def check_classes(table: Table, position: int, labels: "pd.Series[Any]") -> None:
    """Refuse labels that a classifier cannot learn from."""
    counts = labels.value_counts(sort=False)
    lone = counts.index[counts == 1].tolist()
    column = f"{table.name}: the label column {table.names[position]!r}"
    advice = "Name the column of classes with --target"
    if len(counts) == 1:
        raise DataError(
            f"{column} has a single class, {listed(counts.index.tolist())}; "
            f"a classifier needs two or more. {advice}."
        )
    mostly_lone = len(lone) > max(3, len(counts) / 3)
    fractional = not holds_numbers(labels) and len(counts) > _MOST_FRACTIONAL_CLASSES
    if (mostly_lone or fractional) and is_numeric(labels):
        raise DataError(
            f"{column} looks continuous: {len(counts):,} different numbers in {len(labels):,} "
            f"rows. {advice}, or group the numbers into classes."
        )
    if mostly_lone:
        raise DataError(f"{column} has {len(lone):,} values that occur in one row only. {advice}.")
    limits.CLASSES.check(len(counts), column)
    if lone:
        row = labels.index[labels == lone[0]][0]
        others = f" So have {listed(lone[1:])}." if lone[1:] else ""
        raise DataError(
            f"{table.where(row, position)}: the class {lone[0]!r} has only one row.{others} "
            "Correct the label, remove the row, or add more rows of the class."
        )
