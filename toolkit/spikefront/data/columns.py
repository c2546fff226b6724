"""Turn a parsed column into numbers or text, or name the cell that stands in the way."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from spikefront.data.cells import MISSING, CellError, is_gap, is_number, plain_numbers
from spikefront.data.table import Table, holds_numbers
from spikefront.errors import DataError

_SAMPLE_VALUES = 1000
_MOST_GRADES = 12
# Straight after a whole number, letters are more often part of a code, as in "12B".
_WITH_UNIT = re.compile(
    r"[-+]?\d+(([.,]\d+ ?| )(°|[^\W\d])\S{0,5}|°[CF]?|[kcmµun]?(g|m|s|Hz)|[kmµunp][VAl])"
)


class StrayWordError(DataError):
    """A column of numbers holds a word."""


def as_text(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Return text without surrounding spaces, and NaN for what is missing."""
    spellings = {value: _spelling(value) for value in column.dropna().unique()}
    return column.map({value: text for value, text in spellings.items() if text not in MISSING})


def as_numbers(table: Table, column: "pd.Series[Any]", advice: str = "") -> "pd.Series[float]":
    """Return finite float64 numbers, and NaN for what is missing."""
    numbers = column if holds_numbers(column) else _parse_numbers(table, column, advice)
    numbers = numbers.astype(np.float64)
    if (infinite := np.isinf(numbers.to_numpy())).any():
        raise DataError(
            f"{_first(table, column, infinite)}: the value is infinite. "
            "Write a finite number, or leave the cell empty."
        )
    return numbers


def is_numeric(column: "pd.Series[Any]") -> bool:
    """Tell whether a column is meant as numbers, even if a few words have strayed into it."""
    if holds_numbers(column):
        return True
    counts = column.value_counts(sort=False).iloc[:_SAMPLE_VALUES]
    counts = counts[[not is_gap(str(value)) for value in counts.index]]
    share = counts[[is_number(str(value)) for value in counts.index]].sum() / max(counts.sum(), 1)
    # Grades such as 2, 3, 4 and "5 or more" are categories.
    are_grades = len(counts) <= _MOST_GRADES and share < 0.9 and counts.min() > 1
    # Taken for text, measurements among units or "<0.1" would be left out, or lose their order.
    measured = sum(is_number(v) or bool(_WITH_UNIT.fullmatch(v.strip())) for v in counts.index)
    are_measurements = measured > max(_MOST_GRADES, len(counts) / 2)
    return bool((share > 0.5 and not are_grades) or are_measurements)


def _spelling(value: object) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return unicodedata.normalize("NFC", str(value).strip())  # macOS stores accents apart


def _first(table: Table, column: "pd.Series[Any]", mask: Any) -> str:
    return table.where(column.index[int(np.argmax(mask))], int(str(column.name)))


def _parse_numbers(table: Table, column: "pd.Series[Any]", advice: str) -> "pd.Series[Any]":
    values = [value for value in column.dropna().unique() if not is_gap(value)]
    try:
        plain = plain_numbers(values, table.layout.decimal, table.layout.is_decimal_sure)
    except CellError as error:
        message = f"{_first(table, column, column == error.cell)}: {error}"
        if is_number(error.cell):
            raise DataError(message) from None
        raise StrayWordError(message + advice) from None
    return column.map(pd.to_numeric(pd.Series(plain, index=values, dtype=object)))
