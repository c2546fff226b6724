"""Turn a label column into classes, or say why it does not hold any."""

import re
from collections.abc import Collection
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

_ADVICE = "Name the column of classes with --target"
_MOST_FRACTIONAL_CLASSES = 20
_LARGEST_EXACT_INTEGER = 2**53
# Numbers that would lose something as such: "007", "010", "5%".
_CODE = re.compile(r"0\d+|.*[$€£¥%].*")


def read_labels(
    table: Table, column: "pd.Series[Any]", known: Collection[str] = ()
) -> "pd.Series[Any]":
    """Return the labels of the rows that have one, as integers if they all are, else as text.

    Numbers take one spelling, so "1" and "1.0" are one class. Codes such as "010", or "1.1"
    beside "1.10", stay as they are written.
    """
    labels = as_text(column, known).dropna()
    if labels.empty:
        name = table.names[int(str(column.name))]
        raise DataError(f"{table.name}: the label column {name!r} is empty. {_ADVICE}.")
    spellings = labels.unique()
    if not all(map(is_number, spellings)) or any(map(_CODE.fullmatch, spellings)):
        return labels
    numbers = as_numbers(table, labels)
    if ((numbers % 1 == 0) & (numbers.abs() < _LARGEST_EXACT_INTEGER)).all():
        return numbers.astype(np.int64)
    return as_text(numbers) if numbers.nunique() == len(spellings) else labels


def respell(labels: "pd.Series[Any]", training: "pd.Series[Any]") -> "pd.Series[Any]":
    """Give labels that differ only in case or spaces their commonest spelling in `training`."""
    labels = labels.astype(str)
    commonest: dict[str, str] = {}
    for spellings in (training, labels):
        counts = spellings.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        for spelling in counts.index:
            commonest.setdefault(category_key(spelling), spelling)
    return labels.map({label: commonest[category_key(label)] for label in labels.unique()})


def merge_spellings(
    table: Table, labels: "pd.Series[Any]", case: str | None
) -> tuple["pd.Series[Any]", list[str]]:
    """Merge stray spellings of a class, with a note. Unless `case` decides, stop at common ones."""
    if holds_numbers(labels) or case == "keep":
        return labels, []
    merged = respell(labels, labels)
    strays, totals = labels[labels != merged].value_counts(), merged.value_counts()
    for stray, count in strays.items():
        usual = merged[labels == stray].iloc[0]
        if (
            case is None
            and count > max(2, totals[usual] / 10)
            and str(stray).split() != usual.split()
        ):
            raise DataError(
                f"{table.name}: the labels {usual!r} and {stray!r} are both common. Use "
                "--label-case keep if they are two classes, or else --label-case merge."
            )
    note = f"Labels merged with a commoner spelling: {listed(strays.index)}. See --label-case."
    return merged, [note] if len(strays) else []


def check_classes(table: Table, position: int, labels: "pd.Series[Any]") -> None:
    """Refuse labels that a classifier cannot learn from."""
    counts = labels.value_counts(sort=False)
    lone = counts.index[counts == 1].tolist()
    column = f"{table.name}: the label column {table.names[position]!r}"
    if len(counts) == 1:
        raise DataError(
            f"{column} has a single class, {listed(counts.index.tolist())}; "
            f"a classifier needs two or more. {_ADVICE}."
        )
    mostly_lone = len(lone) > max(3, len(counts) / 3)
    whole = holds_numbers(labels) or all(str(label).isdecimal() for label in counts.index)
    fractional = not whole and len(counts) > _MOST_FRACTIONAL_CLASSES
    if (mostly_lone or fractional) and is_numeric(labels):
        raise DataError(
            f"{column} looks continuous: {len(counts):,} different numbers in {len(labels):,} "
            f"rows. {_ADVICE}, or group the numbers into classes."
        )
    if mostly_lone:
        raise DataError(f"{column} has {len(lone):,} values that occur only once. {_ADVICE}.")
    limits.CLASSES.check(len(counts), column)
    if lone:
        row = labels.index[labels == lone[0]][0]
        others = f" So have {listed(lone[1:])}." if lone[1:] else ""
        raise DataError(
            f"{table.where(row, position)}: the class {lone[0]!r} has only one row.{others} "
            "Correct the label, remove the row, or add more rows of the class."
        )
