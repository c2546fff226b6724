"""Recognise columns that name a row or a group of rows, and measure nothing."""

import re
from typing import Any

import numpy as np
import pandas as pd

from spikefront.data.cells import MISSING
from spikefront.data.names import is_made_up
from spikefront.data.table import Table, holds_numbers
from spikefront.errors import DataError

_SUBJECTS = "patient|subject|subj|participant|person|user|speaker|donor|animal|mouse|rat|monkey"
_SURE_NAME = re.compile(
    rf"id|({_SUBJECTS}|row|sample|case|record|serial|customer|account) ?"
    r"(id|#|(code )?(no|nr|nbr|num|number))"
)
# With few values these may be categories, as "sensor id" is.
_ID_NAME = re.compile(r"(.* )?(id|uuid|guid|identifier)|id .*|pid|sid")
_SUBJECT_NAME = re.compile(rf"({_SUBJECTS}|sample|specimen)( name| code)?")
# These may be quantities too, as nitric oxide is, so the values decide.
_COUNTER_NAME = re.compile(r"#|unnamed 0|index|idx|rownames|(code )?(no|nr|num|number)|row|obs")
_DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp|datum)( of .*)?")
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2}"
    r"|(\d\d?\.?[- ][^\W\d]{3,9}[- ]|[^\W\d]{3,9} \d\d?, )(\d\d){1,2})([ T]\d.*)?"
)
# Quantities that an experiment or a calendar steps through one by one.
_STEPPED_NAME = re.compile(r"\b(year|month|week|day|hour|time|age|dose|count|size|level|rank)s?\b")
_FEWEST = 8
# With fewer rows, counts can be close together and all different by chance.
_FEWEST_SHUFFLED_ROWS = 40


def is_identifier(name: str, frame: pd.DataFrame, position: int) -> bool:
    """Tell whether a column holds identifiers, so that rows which share one belong together."""
    words = words_of(name)
    if is_made_up(name):
        return position == int(frame.columns[0]) and _has_repeat_visits(frame, position)
    if not any(kind.fullmatch(words) for kind in (_SURE_NAME, _ID_NAME, _SUBJECT_NAME)):
        return False
    values = frame[position].dropna().drop_duplicates()
    values = values[~values.isin(MISSING)]
    if holds_numbers(values) and (values % 1).any():
        return False
    if _SURE_NAME.fullmatch(words) or len(values) > frame[position].count() / 2:
        return True
    if _ID_NAME.fullmatch(words):
        return len(values) >= _FEWEST
    # "animal" may hold species, and "patient" 0 or 1.
    return len(values) > 2 and bool(values.astype(str).str.contains(r"\d").all())


def names_subjects(name: str) -> bool:
    """Tell whether a column's name is like "subject" or "patient id"."""
    return bool(re.fullmatch(rf"({_SUBJECTS})( ?(id|#|no|nr|number|name|code))?", words_of(name)))


def grouping(ids: dict[str, pd.Series[Any]]) -> dict[str, pd.Series[Any]]:
    """Choose the identifiers that tie rows together. Trials cross subjects, and would tie all."""
    subjects = {n: c for n, c in ids.items() if re.match(_SUBJECTS, n.lower()) and not c.is_unique}
    # A plain "id" that never repeats may count from 1 in a file of test rows too.
    return subjects or {n: c for n, c in ids.items() if n.lower() != "id" or not c.is_unique}


def reason_to_leave(table: Table, column: pd.Series[Any], is_first: bool) -> str | None:
    """Say why a column is no feature, or return None if it may be one. Stop where both fit."""
    name, column = table.name_of(column), column.dropna()
    words, choice = words_of(name), f"Use --keep {name!r} if it is a feature, or else"
    if not holds_numbers(column):
        if all(map(_DATE.fullmatch, column.unique())):
            return "dates"
        if column.nunique() > 0.9 * len(column) and len(column) >= _FEWEST:
            return "text that hardly ever repeats"
        if _SUBJECT_NAME.fullmatch(words) and column.nunique() > 2:
            raise DataError(f"{table.name}: {name!r} may name groups of rows. {choice} --group.")
        return None
    # Days as spreadsheets count them, seconds since 1970, or 20240131.
    if _DATE_NAME.fullmatch(words) and column.median() > 10_000:
        return "dates"
    if (column % 1).any() or _STEPPED_NAME.search(words):
        return None
    # pandas and R write their row labels under no name, whichever rows are left.
    if column.name == 0 and table.layout.has_unnamed_first:
        return "row numbers"
    is_counter = _COUNTER_NAME.fullmatch(words)
    if is_counter and column.is_unique and (column.is_monotonic_increasing or column.min() <= 1):
        return "row numbers"
    if len(column) < _FEWEST or not _counts_rows(column, is_first):
        return None
    if is_made_up(name) and column.min() <= 1:
        return "row numbers"
    raise DataError(f"{table.name}: {name!r} may hold row numbers. {choice} --drop.")


def may_identify(name: str, column: pd.Series[Any]) -> bool:
    """Tell whether a column that is kept might hold identifiers after all."""
    is_named = any(p.fullmatch(words_of(name)) for p in (_ID_NAME, _SUBJECT_NAME, _COUNTER_NAME))
    is_whole = not holds_numbers(column) or not (column.dropna() % 1).any()
    return (is_named and is_whole) or (is_made_up(name) and _may_be_code(column))


def _may_be_code(column: pd.Series[Any]) -> bool:
    """Tell whether a column holds long, unrounded, mostly different whole numbers."""
    if not holds_numbers(column) or (column % 1).any() or column.median() < 100_000:
        return False
    return bool((column % 10 == 0).mean() < 0.25 and column.nunique() > 0.8 * len(column))


def words_of(name: str) -> str:
    """Return a name in lower case, with a space between its words."""
    spaced = re.sub(r"(?<=[a-z])(?=I[Dd]|Date)", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def _counts_rows(column: pd.Series[Any], is_first: bool) -> bool:
    # Empty rows and rows with no label are gone by now, and may or may not have had a number.
    steps = np.diff(column)
    if ((steps >= 1) & (steps <= np.diff(column.index))).all():
        return True
    # Row numbers stay dense and all different after a shuffle or a split. Counts would collide.
    is_dense = column.max() - column.min() < 2 * len(column)
    return bool(is_first and len(column) >= _FEWEST_SHUFFLED_ROWS and is_dense and column.is_unique)


def _has_repeat_visits(frame: pd.DataFrame, position: int) -> bool:
    """Tell whether different rows share codes far more often than measurements this fine would."""
    if not _may_be_code(frame[position].dropna()):
        return False
    column = frame.drop_duplicates()[position]
    spread = column.quantile(0.75) - column.quantile(0.25) + 1
    return bool((column.value_counts() > 1).sum() >= 3 + 10 * len(column) ** 2 / spread)
