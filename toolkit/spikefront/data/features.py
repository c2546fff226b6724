"""Read the columns that a trained classifier needs."""

import warnings
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from spikefront.coding import Coding
from spikefront.data.columns import as_numbers, as_text
from spikefront.data.names import counted, listed
from spikefront.data.table import Table
from spikefront.errors import DataError


def read_features(
    data: str | Path, columns: Sequence[str], text_columns: Collection[str] = ()
) -> pd.DataFrame:
    """Read the named columns of a table, one row for each of its rows.

    Parameters
    ----------
    data
        A CSV, TSV or Excel file, or the name of a built-in table.
    columns
        The columns to return, in order. Names match whatever their case and surrounding spaces.
        A file with no header must be laid out as in training, or hold just these columns.
    text_columns
        Those of `columns` that hold categories. The others must hold numbers.

    Examples
    --------
    >>> read_features("cancer", ["mitoses", "clump_thickness"]).shape
    (699, 2)
    """
    table = Table(data, columns)
    positions = find_columns(table, columns)
    for guess in table.guesses:
        warnings.warn(guess, stacklevel=2)
    frame = table.read(text={positions[name] for name in columns if name in text_columns})
    features = typed_features(table, frame, positions, text_columns)
    if (empty := features.isna().all(axis=1)).any():
        warnings.warn(
            f"{table.place(int(empty.argmax()))} has no value in any column that the network reads "
            f"({counted(int(empty.sum()), 'such row')} in all), so its prediction rests on none.",
            stacklevel=2,
        )
    return features


def na_columns(coding: Coding) -> list[str]:
    """Return the columns in which a classifier knows "NA" as a category."""
    return sorted({str(one.column) for one in coding.channels if one.category == "na"})


def find_columns(table: Table, names: Sequence[str]) -> dict[str, int]:
    """Map each name to its column in the table."""
    missing = [name for name in names if not table.has(name)]
    if missing and not table.layout.has_header:
        if table.layout.fewest_cells == len(names):
            return {name: i for i, name in enumerate(names)}
        raise DataError(
            f"{table.name} has no header and {counted(table.layout.fewest_cells, 'column')}, so "
            f"{listed(missing)} cannot be found. Add a header, or give just the "
            f"{counted(len(names), 'column')} needed, in order."
        )
    if len(missing) > 1:
        raise DataError(
            f"{table.name} lacks the columns {listed(missing)}. It has {listed(table.names)}."
        )
    return {name: table.position(name) for name in names}


def typed_features(
    table: Table, frame: pd.DataFrame, positions: dict[str, int], text_columns: Collection[str]
) -> pd.DataFrame:
    """Return the columns at `positions` under their names, as text or as numbers."""
    features = {
        name: as_text(frame[i]).astype(object)
        if name in text_columns
        else as_numbers(table, frame[i])
        for name, i in positions.items()
    }
    return pd.DataFrame(features, index=frame.index, copy=False)
