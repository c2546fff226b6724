"""A made-up row that is typical of each class, so that a report shows nobody's own."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront.coding.columns import typed

#: An average of fewer different samples would give them away.
FEWEST = 5
#: A category with fewer rows in a class could be a name.
_FEWEST_OF_A_CATEGORY = 3
_MOST_ROWS = 1000


def typical_rows(
    table: pd.DataFrame,
    labels: NDArray[np.intp],
    classes: Sequence[int],
    read: NDArray[np.intp],
    decide: Callable[[Any], NDArray[np.intp]],
) -> dict[int, tuple[dict[str, Any], bool]]:
    """Return a row for each of `classes`, and whether it comes from that class's own rows.

    For a class with too few, it is typical of the random rows that `decide` gives to the class.
    If there are none, the class is left out.
    """
    used, rng = typed(table.iloc[:, read]), np.random.default_rng(0)
    text = list(used.select_dtypes("category").columns)
    used = used.astype({name: object if name in text else float for name in used.columns})
    random_rows = _random_rows(used, text, rng)
    given = decide(random_rows.reindex(columns=table.columns))
    found = {}
    for label in classes:
        places = rng.permutation(np.flatnonzero(labels == label))[:_MOST_ROWS]
        rows = used.iloc[places]
        # The columns in use are quicker to compare, and mostly suffice.
        is_own = any(len(part.iloc[places].drop_duplicates()) >= FEWEST for part in (used, table))
        if is_own or (given == label).any():
            row = _middle(rows if is_own else random_rows[given == label], text)
            found[label] = _unlike(used, row, text), is_own
    return found


def _random_rows(
    table: pd.DataFrame, text: Sequence[str], rng: np.random.Generator
) -> pd.DataFrame:
    """Return rows in which each column follows its own distribution, whatever the others hold."""
    columns = {}
    for name in table.columns:
        values = table[name].to_numpy()
        if name in text:
            columns[name] = rng.choice(values, _MOST_ROWS)
        else:
            columns[name] = np.nanquantile(values, rng.random(_MOST_ROWS))
    return pd.DataFrame(columns, index=range(_MOST_ROWS))


def _middle(rows: pd.DataFrame, text: Sequence[str]) -> dict[str, Any]:
    """Return each column's commonest category, or the mean of the middle half of its numbers."""
    row: dict[str, Any] = {}
    for name in rows.columns:
        if name in text:
            counts = rows[name].value_counts(dropna=False)
            row[name] = counts.index[0] if counts.iloc[0] >= _FEWEST_OF_A_CATEGORY else None
        else:
            known = np.sort(rows[name].dropna())
            cut = len(known) // 4
            row[name] = known[cut : len(known) - cut].mean() if len(known) > 2 else np.nan
    return row


def _unlike(table: pd.DataFrame, row: dict[str, Any], text: Sequence[str]) -> dict[str, Any]:
    """Return `row`, changed a little if it happens to be one of the table's."""
    if _copies(table, row):
        row = {
            name: value if name in text else value + (table[name].mean() - value) / 10
            for name, value in row.items()
        }
    # Among categories alone, every row may be real. One that many share is nobody's own.
    for name in row:
        if not 0 < _copies(table, row) < FEWEST:
            break
        row[name] = None if name in text else np.nan
    return row


def _copies(table: pd.DataFrame, row: dict[str, Any]) -> int:
    places = np.arange(len(table))
    for name, value in row.items():
        column = table[name].iloc[places]
        places = places[(column.isna() if pd.isna(value) else column == value).to_numpy()]
        if not len(places):
            break
    return len(places)
