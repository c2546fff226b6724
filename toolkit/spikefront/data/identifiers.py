"""Recognise columns that name a row and measure nothing.

Dropping a real feature does more harm than keeping an identifier, so being large, sorted or all
different is never enough for a column of numbers.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from spikefront.data.names import is_made_up
from spikefront.data.table import Table, holds_numbers

_SUBJECTS = "row|sample|patient|subject|participant|case|record|serial|customer|account"
# These identify even where they repeat, as when each patient has several rows.
_SURE_NAME = re.compile(rf"id|({_SUBJECTS}) ?(id|(code )?(no|nr|num|number))")
# Where these repeat they may be categories, as "sensor id" is.
_IDENTIFIER_NAME = re.compile(
    r"(.* )?(id|uuid|guid|identifier)|id .*|#|unnamed 0|index|idx|rownames"
    r"|(code )?(no|nr|num|number)|row|sample|patient|subject|participant"
)
_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2})([ T]\d.*)?")
# Quantities that an experiment or a calendar steps through one by one.
_STEPPED_NAME = re.compile(r"\b(year|month|week|day|hour|time|age|dose|count|size|level|rank)s?\b")
_FEWEST_ROWS = 8
# With fewer rows, counts can be close together and all different by chance.
_FEWEST_SHUFFLED_ROWS = 40


def identifier_reason(table: Table, frame: pd.DataFrame, position: int) -> str | None:
    """Say why a column identifies rows, or return None if it may be a feature."""
    name, column = table.names[position], frame[position].dropna()
    numeric = holds_numbers(column)
    if numeric and (column % 1 != 0).any():
        return None
    words = _words(name)
    is_named = _IDENTIFIER_NAME.fullmatch(words) and column.nunique() > len(column) / 2
    if is_named or _SURE_NAME.fullmatch(words):
        return "named as an identifier"
    # pandas and R write their row labels under no name, whichever rows are left.
    if numeric and position == 0 and table.layout.has_unnamed_first:
        return "row numbers"
    if not numeric and all(map(_DATE.fullmatch, column.unique())):
        return "dates"
    if len(column) < _FEWEST_ROWS:
        return None
    if not numeric:
        return "text that hardly ever repeats" if column.nunique() > 0.9 * len(column) else None
    is_first = list(frame).index(position) == 0
    if not _STEPPED_NAME.search(words) and _counts_rows(column, is_first):
        return "row numbers"
    if is_first and _may_be_code(name, column) and _has_repeat_visits(frame, position):
        return "identifiers"
    return None


def may_identify(name: str, column: "pd.Series[Any]") -> bool:
    """Tell whether a column that is kept might hold identifiers after all."""
    is_whole = not holds_numbers(column) or not (column.dropna() % 1).any()
    return bool(is_whole and _IDENTIFIER_NAME.fullmatch(_words(name))) or _may_be_code(name, column)


def _may_be_code(name: str, column: "pd.Series[Any]") -> bool:
    """Tell whether an unnamed column holds long, unrounded, mostly different whole numbers."""
    if not is_made_up(name) or not holds_numbers(column):
        return False
    return bool(
        (column % 1 == 0).all()
        and column.median() >= 100_000
        and (column % 10 == 0).mean() < 0.25
        and column.nunique() > 0.8 * len(column)
    )


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=I[Dd])", " ", name).lower()))


def _counts_rows(column: "pd.Series[Any]", is_first: bool) -> bool:
    # Empty rows and rows with no label are gone by now, and may or may not have had a number.
    steps = np.diff(column)
    if ((steps >= 1) & (steps <= np.diff(column.index))).all():
        return True
    # Row numbers stay dense and all different after a shuffle or a split. Counts would collide.
    is_dense = column.max() - column.min() < 2 * len(column)
    return bool(is_first and len(column) >= _FEWEST_SHUFFLED_ROWS and is_dense and column.is_unique)


def _has_repeat_visits(frame: pd.DataFrame, position: int) -> bool:
    """Tell whether different rows share values far more often than measurements this fine would."""
    column = frame.drop_duplicates()[position]
    repeated = (column.value_counts() > 1).sum()
    spread = column.quantile(0.75) - column.quantile(0.25) + 1
    return bool(repeated >= 3 + 10 * len(column) ** 2 / spread)
