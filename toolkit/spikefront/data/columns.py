"""Turn a parsed column into numbers or text, or name the cell that stands in the way."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from spikefront.data.cells import MISSING, is_gap, is_number, plain_number
from spikefront.data.table import Table, holds_numbers
from spikefront.errors import DataError

_SAMPLE_VALUES = 1000
_MOST_GRADES = 12
_TRUTHS = {"false": 0, "true": 1}
# Straight after a whole number, letters are more often part of a code, as in "12B".
_WITH_UNIT = re.compile(
    r"[-+]?\d+(([.,]\d+ ?| )(°|[^\W\d])\S{0,5}|°[CF]?|[kcmµun]?(g|m|s|Hz)|[kmµunp][VAl])"
)


class StrayWordError(DataError):
    """A column of numbers holds a word."""


def as_text(column: pd.Series[Any], known: Collection[str] = ()) -> pd.Series[Any]:
    """Return text without surrounding spaces, and NaN for a missing value that is not `known`."""
    spellings = {value: _spelling(value) for value in column.dropna().unique()}
    gaps = MISSING.difference(known)
    return column.map({value: text for value, text in spellings.items() if text not in gaps})


def category_words(column: pd.Series[Any], na: str | None, is_label: bool = False) -> set[str]:
    """Return the words for a missing value that are categories in a column of text.

    Unless `na` decides, that is "NA" among codes such as "EU", or beside a feature's empty cells.
    """
    if na is not None:
        return set(MISSING - {"", "?"}) if na == "category" and not is_numeric(column) else set()
    values = set(map(_spelling, column.fillna("").unique()))
    codes = [bool(re.fullmatch("[A-Z]{2}", value)) for value in values - MISSING]
    is_real = 2 * sum(codes) > len(codes) or (codes and "" in values and not is_label)
    return values & {"NA"} if is_real else set()


def as_numbers(table: Table, column: pd.Series[Any], advice: str = "") -> pd.Series[float]:
    """Return finite float64 numbers, and NaN for what is missing."""
    numbers = column if holds_numbers(column) else _parse_numbers(table, column, advice)
    numbers = numbers.astype(np.float64)
    if (infinite := np.isinf(numbers.to_numpy())).any():
        problem = "the value is infinite. Write a finite number, or leave the cell empty."
        raise DataError(f"{table.where(column, infinite)}: {problem}")
    return numbers


def is_numeric(column: pd.Series[Any]) -> bool:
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


def _parse_numbers(table: Table, column: pd.Series[Any], advice: str) -> pd.Series[Any]:
    """Read by the table's decimal mark, unless only the other one fits the column."""
    cells = [cell for cell in column.dropna().unique() if not is_gap(cell)]
    # A column of booleans, as pandas, R and spreadsheets write one.
    if all(cell.strip().lower() in _TRUTHS for cell in cells):
        return column.map({cell: _TRUTHS[cell.strip().lower()] for cell in cells})
    other = "." if table.layout.decimal == "," else ","
    readings = [[plain_number(cell, table.layout.decimal) for cell in cells]]
    if not (table.reading.decimal or (table.layout.is_decimal_sure and all(readings[0]))):
        readings.append([plain_number(cell, other) for cell in cells])
    best = min(readings, key=lambda reading: reading.count(None))
    if None in best:
        cell = cells[best.index(None)]
        problem = "is not a number. Write a plain number with no unit, or leave the cell empty."
        kind = DataError if is_number(cell) else StrayWordError
        raise kind(f"{table.where(column, column == cell)}: {cell!r} {problem}{advice}")
    if len(readings) > 1 and all(map(all, readings)):
        for cell, whole, fraction in zip(cells, *readings, strict=True):
            if other in cell:
                raise DataError(
                    f"{table.where(column, column == cell)}: {cell!r} may mean {whole} or "
                    f"{fraction}. Name the decimal mark: --decimal point, or --decimal comma."
                )
    return column.map(pd.to_numeric(pd.Series(best, index=cells, dtype=object)))
