"""The columns of a table, as numbers or as categories."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront import limits
from spikefront.errors import DataError


def category_key(value: object) -> str:
    """Return the form in which texts are compared: without regard to case and spacing."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)  # pandas makes floats of whole numbers beside a missing value
    return " ".join(str(value).split()).casefold()


def as_table(X: Any, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Return `X` as a DataFrame; with `columns`, exactly those, found by name or else by place."""
    if not isinstance(X, pd.DataFrame):
        array = X if isinstance(X, np.ndarray) else np.array(X, dtype=object)
        if array.ndim != 2:
            raise DataError(f"X must be a table of rows and columns, not of shape {array.shape}.")
        X = pd.DataFrame(array, copy=False).infer_objects()
    table: pd.DataFrame = X
    if not all(isinstance(name, str) for name in table.columns):
        names = columns or [f"x{place}" for place in range(table.shape[1])]
        if table.shape[1] != len(names):
            raise DataError(f"X has {table.shape[1]} columns, but {len(names)} are expected.")
        return table.set_axis(list(names), axis="columns")
    if table.columns.has_duplicates:
        raise DataError(
            f"The column {table.columns[table.columns.duplicated()][0]!r} stands twice."
        )
    if columns is None or list(table.columns) == list(columns):
        return table
    found = {category_key(name): name for name in table.columns}
    own = [name if name in table else found.get(category_key(name)) for name in columns]
    if None in own:
        raise DataError(f"The column {columns[own.index(None)]!r} is missing.")
    return table[own].set_axis(list(columns), axis="columns")


def training_table(X: Any) -> pd.DataFrame:
    """Return `X` as a DataFrame that is neither empty nor too large to train on."""
    table = as_table(X)
    if table.empty:
        raise DataError(f"X needs rows and columns, but has the shape {table.shape}.")
    limits.ROWS.check(table.shape[0])
    limits.FEATURES.check(table.shape[1])
    return table


def is_text(column: "pd.Series[Any]") -> bool:
    """Whether a column holds categories and not numbers."""
    kind = pd.api.types.infer_dtype(column)
    if kind.startswith(("date", "time", "period", "complex")):
        # As categories they would be learned by heart, and no new row would have one.
        raise DataError(
            f"The column {column.name!r} holds {kind} values. Convert them to real numbers, such "
            "as the days since a start, or leave the column out."
        )
    if column.dtype == object:
        return kind not in ("integer", "floating", "mixed-integer-float", "decimal", "empty")
    return not pd.api.types.is_numeric_dtype(column)


def numbers(column: "pd.Series[Any]") -> NDArray[np.float64]:
    """Return a column as numbers, with NaN for a missing value."""
    try:
        values = column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise DataError(f"The column {column.name!r} must hold numbers: {error}.") from None
    if np.isinf(values).any():
        raise DataError(f"The column {column.name!r} holds an infinite value.")
    return values


def categories(column: "pd.Series[Any]") -> tuple[NDArray[np.intp], list[str]]:
    """Return the sorted keys of a column, after each row's place among them (-1 if missing)."""
    try:
        codes, values = pd.factorize(column)
    except TypeError as error:
        raise DataError(
            f"The column {column.name!r} must hold one number or text in each row: {error}."
        ) from None
    keys, places = np.unique([category_key(value) for value in values], return_inverse=True)
    return np.append(places, -1)[codes], keys.tolist()
