"""Choose a table's label column and its features."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from spikefront.data.columns import StrayWordError, as_numbers, as_text, is_numeric
from spikefront.data.identifiers import identifier_reason, may_identify
from spikefront.data.names import is_made_up, listed
from spikefront.data.table import Table
from spikefront.errors import DataError

_FEWEST_COPIED_ROWS = 20


def named_column(table: Table, name: str) -> int:
    """Find a column that the user gave by name, or by its number counting from 1."""
    if not table.has(name) and name.isdecimal() and 1 <= int(name) <= len(table.names):
        return int(name) - 1
    return table.position(name)


def used_columns(table: Table, frame: pd.DataFrame) -> list[int]:
    """Return the columns that have a name or a value, which stray delimiters do not."""
    return [i for i, name in enumerate(table.names) if not is_made_up(name) or frame[i].count()]


def choose_features(
    table: Table, frame: pd.DataFrame, keep: Collection[int], drop: Collection[int]
) -> tuple[pd.DataFrame, list[str]]:
    """Return the features among the columns of `frame`, and notes on the others."""
    positions = [int(i) for i in frame.columns if int(i) not in drop]
    typed = pd.DataFrame({i: _typed(table, frame[i], i in keep) for i in positions}, copy=False)
    notes = [f"Left out as asked: {listed(table.names[i] for i in sorted(drop))}."] if drop else []
    features, empty = {}, []
    for i in positions:
        name = table.names[i]
        table.position(name)  # refuses a name that two columns share
        if not typed[i].count():
            empty.append(name)
        elif i not in keep and (reason := identifier_reason(table, typed, i)):
            notes.append(f"Left out {name!r}: {reason}. Use --keep to keep it.")
        else:
            features[name] = typed[i]
            if i not in keep and may_identify(name, typed[i]):
                notes.append(f"Kept {name!r}. If it holds identifiers, leave it out with --drop.")
    if empty:
        notes.append(f"Left out for having no values: {listed(empty)}.")
    if not features:
        raise DataError(" ".join([f"{table.name} has no features beside its label.", *notes]))
    return pd.DataFrame(features, copy=False), notes


def copies_of_label(X: pd.DataFrame, y: "pd.Series[Any]") -> list[str]:
    """Return a note on features that have one value for each class, as a class's number has."""
    if len(y) < _FEWEST_COPIED_ROWS:
        return []
    classes = pd.factorize(y)[0]
    # Values are numbered as they appear, so a copy has the same numbers. Its start shows most.
    copies = [
        name
        for name, column in X.items()
        if all((pd.factorize(column.iloc[:n])[0] == classes[:n]).all() for n in (100, len(y)))
    ]
    advice = "If it restates the label, leave it out with --drop."
    return [f"Kept {name!r}, which has one value for each class. {advice}" for name in copies]


def _typed(table: Table, column: "pd.Series[Any]", is_kept: bool) -> "pd.Series[Any]":
    if is_numeric(column):
        try:
            return as_numbers(table, column, " Or use --keep to read categories, or --drop.")
        except StrayWordError:
            if not is_kept:
                raise
    return as_text(column).astype(object)
