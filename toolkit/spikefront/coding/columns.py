"""The columns of a table, as numbers or as categories."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront import limits
from spikefront.coding.categories import GAPS, category_key, decoded, distinct
from spikefront.coding.timed import refuse_timed
from spikefront.errors import DataError

#: The keys of texts that `float` does not read, though a column of numbers can turn into them.
_NUMBER_WORDS = {"false": 0.0, "true": 1.0, **dict.fromkeys([*GAPS, "none"], np.nan)}
#: `float` would read "007" and "1_2", but no number is written so.
_CODE = re.compile(r"0\d|.*_")
#: A column with more values than this, nearly all of them numbers, hardly holds categories.
_MOST_CODES = 64


def from_any_frame(X: Any) -> Any:
    """Return a table with named columns, of whatever library, as a DataFrame; all else as it is."""
    if isinstance(X, np.ndarray) and X.dtype.names:
        return pd.DataFrame({name: X[name].ravel() for name in X.dtype.names})
    if isinstance(X, pd.DataFrame | np.ndarray):
        return X
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise DataError("X is a lazy frame. Collect its rows first.")
    if not isinstance(frame, nw.DataFrame):
        return X
    # Column by column, because `to_pandas` needs PyArrow.
    columns = {}
    for column in frame.iter_columns():
        if column.dtype in (nw.Categorical, nw.Enum):
            columns[column.name] = pd.Series(column.to_list(), dtype="category")
        else:
            nested = column.dtype.is_nested()
            columns[column.name] = pd.Series(column.to_list() if nested else column.to_numpy())
    return pd.DataFrame(columns, copy=False)


def as_table(X: Any, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Return `X` as a DataFrame; with `columns`, exactly those, found by name or else by place."""
    refuse_timed(X)
    X = from_any_frame(X)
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
    return typed(table)


def typed(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table whose dtypes tell numbers from categories, and so do those of its parts."""
    table = table.copy(deep=False)
    for name, dtype in table.dtypes.items():
        if dtype.kind not in "biuf" and dtype != "category":
            column = table[name]
            table[name] = _categorical(column) if is_text(column) else numbers(column)
    return table


def is_text(column: pd.Series[Any]) -> bool:
    """Whether a column holds categories: it has that dtype, or a value that is no number."""
    kind = pd.api.types.infer_dtype(column)
    if kind.startswith(("date", "time", "period", "complex")):
        # As categories they would be learned by heart, and no new row would have one.
        raise DataError(
            f"The column {column.name!r} holds {kind} values. Convert them to real numbers, such "
            "as the days since a start, or leave the column out."
        )
    if column.dtype == "category":
        return True
    if column.dtype.kind in "biuf" or kind in ("integer", "floating", "mixed-integer-float"):
        return False
    return not all(map(_is_number, distinct(column)[1]))


def numbers(column: pd.Series[Any]) -> NDArray[np.float64]:
    """Return a column as numbers, with NaN for a missing value."""
    try:
        values = column.to_numpy(dtype=float, na_value=np.nan)
    except TypeError, ValueError:
        places, written = distinct(column)
        try:
            values = np.array([*map(_number, written), np.nan])[places]
        except (TypeError, ValueError) as error:
            raise DataError(f"The column {column.name!r} must hold numbers: {error}.") from None
    if np.isinf(values).any():
        raise DataError(f"The column {column.name!r} holds an infinite value.")
    return values


def _number(value: Any) -> float:
    return float(_NUMBER_WORDS.get(category_key(decoded(value)), value))


def _is_number(value: Any) -> bool:
    try:
        _number(value)
    except TypeError, ValueError:
        return False
    return not _CODE.match(category_key(decoded(value)))


def _categorical(column: pd.Series[Any]) -> pd.Categorical:
    places, values = distinct(column)
    if len(values) > _MOST_CODES:
        words = [value for value in values if not _is_number(value)]
        if len(words) < 0.1 * len(values):
            warnings.warn(
                f"The column {column.name!r} holds text such as {words[0]!r}, so its numbers count "
                "as categories. If they are amounts, convert it with pandas.to_numeric.",
                stacklevel=1,
            )
    return pd.Categorical.from_codes(places, pd.Index(values, dtype=object, tupleize_cols=False))
