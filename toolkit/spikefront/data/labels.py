"""Turn a label column into classes, or say why it does not hold any."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from spikefront import limits
from spikefront.coding import category_key
from spikefront.data.cells import is_number
from spikefront.data.columns import as_numbers, as_text, category_words, is_numeric
from spikefront.data.table import Table, holds_numbers
from spikefront.errors import DataError
from spikefront.words import listed

_ADVICE = "Name the column of classes with --target"
_MOST_FRACTIONAL_CLASSES = 20
_LARGEST_EXACT_INTEGER = 2**53
# Numbers that would lose something as such: "007", "010", "5%".
_CODE = re.compile(r"0\d+|.*[$€£¥%].*")


def read_labels(
    table: Table, column: pd.Series[Any], known: Collection[str] = ()
) -> pd.Series[Any]:
    """Return the labels of the rows that have one, as integers if they all are, else as text.

    Numbers take one spelling, so "1" and "1.0" are one class. Codes such as "010", or "1.1"
    beside "1.10", stay as they are written.
    """
    labels = as_text(column, known).dropna()
    if labels.empty:
        raise DataError(f"{table.name}: the label {table.name_of(column)!r} is empty. {_ADVICE}.")
    spellings = labels.unique()
    if not all(map(is_number, spellings)) or any(map(_CODE.fullmatch, spellings)):
        return labels
    numbers = as_numbers(table, labels)
    if ((numbers % 1 == 0) & (numbers.abs() < _LARGEST_EXACT_INTEGER)).all():
        return numbers.astype(np.int64)
    return as_text(numbers) if numbers.nunique() == len(spellings) else labels


def respell(labels: pd.Series[Any], training: pd.Series[Any]) -> pd.Series[Any]:
    """Give labels that differ only in case or spaces their commonest spelling in `training`."""
    labels = labels.astype(str)
    commonest: dict[str, str] = {}
    for spellings in (training, labels):
        counts = spellings.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        for spelling in counts.index:
            commonest.setdefault(category_key(spelling), spelling)
    return labels.map({label: commonest[category_key(label)] for label in labels.unique()})


def training_labels(table: Table, column: pd.Series[Any]) -> tuple[pd.Series[Any], list[str]]:
    """Return the classes of the labelled rows, and a note on stray spellings that were merged."""
    na, case = table.reading.na, table.reading.label_case
    if (known := category_words(column, na, is_label=True)) and na is None:
        raise DataError(f"{table.name}: is 'NA' a class? Use --na category, or else --na missing.")
    labels = read_labels(table, column, known)
    merged = labels if holds_numbers(labels) or case == "keep" else respell(labels, labels)
    strays, totals = labels[labels != merged].value_counts(), merged.value_counts()
    for stray, count in strays.items():
        usual = merged[labels == stray].iloc[0]
        is_common = count > max(2, totals[usual] / 10) and str(stray).split() != usual.split()
        if is_common and case is None:
            raise DataError(
                f"{table.name}: the labels {usual!r} and {stray!r} are both common. Use "
                "--label-case keep if they are two classes, or else --label-case merge."
            )
    _check_classes(table, merged)
    note = f"Labels merged with a commoner spelling: {listed(strays.index)}. See --label-case."
    return merged.rename(table.name_of(column)), [note] if len(strays) else []


def labels_for_test(
    table: Table, column: pd.Series[Any], y: pd.Series[Any]
) -> tuple[pd.Series[Any], list[str]]:
    """Return the labels of test rows as training, `y`, spells them, and a note on new classes."""
    if holds_numbers(y):
        labels = read_labels(table, as_numbers(table, column, " The training labels are numbers."))
    else:
        known = y.unique()  # "1.10" may be a class beside "1.1".
        written = as_text(column, known).dropna()
        labels = written.where(written.isin(known), respell(read_labels(table, column, known), y))
    classes = listed(labels[unseen := ~labels.isin(y.unique())].unique().tolist())
    if unseen.all():
        raise DataError(f"{table.name} has none of the training classes, only {classes}.")
    note = f"Test classes with no training rows, which count as errors: {classes}."
    return labels.rename(str(y.name)), [note] if classes else []


def _check_classes(table: Table, labels: pd.Series[Any]) -> None:
    """Refuse labels that a classifier cannot learn from."""
    counts = labels.value_counts(sort=False)
    lone = counts.index[counts == 1].tolist()
    column = f"{table.name}: the label column {table.name_of(labels)!r}"
    if len(counts) == 1:
        raise DataError(f"{column} has a single class, {listed(counts.index.tolist())}. {_ADVICE}.")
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
        others = f" So have {listed(lone[1:])}." if lone[1:] else ""
        raise DataError(
            f"{table.where(labels, labels == lone[0])}: the class {lone[0]!r} has only one row."
            f"{others} Correct the label, remove the row, or add more rows of the class."
        )
