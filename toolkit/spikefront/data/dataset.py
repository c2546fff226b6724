"""A table split into training and test rows, with an account of how it was read."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spikefront.data.builtin import TRAINING_ROWS
from spikefront.data.columns import as_numbers, as_text
from spikefront.data.features import find_columns, typed_features
from spikefront.data.labels import read_labels, respell, training_labels
from spikefront.data.layout import Reading
from spikefront.data.names import counted, listed
from spikefront.data.selection import choose_features, copies_of_label
from spikefront.data.table import Table, holds_numbers
from spikefront.errors import DataError
from spikefront.holdout import Split, find_groups, given_split, held_out_quarter, split_by_group
from spikefront.intervals import error_interval, independent


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and labels for training and for testing.

    Features are float64 or text, with NaN where a value is missing; nothing is scaled or filled.
    Rows are indexed by their place among the data rows of their file. `notes` says what was read
    and left out, and `held_out` how groups and copies were split, if there are any. They share a
    number in `groups_train` and `groups_test`, which are otherwise None.
    """

    name: str
    X_train: pd.DataFrame
    X_test: pd.DataFrame
    y_train: "pd.Series[Any]"
    y_test: "pd.Series[Any]"
    notes: tuple[str, ...]
    held_out: str = ""
    groups_train: "pd.Series[int] | None" = None
    groups_test: "pd.Series[int] | None" = None

    def test_interval(self, error: float) -> tuple[float, float]:
        """Return the 95% interval of an error on the test rows. A group counts as one row."""
        return error_interval(error, independent(len(self.y_test), self.groups_test))


def load_dataset(
    data: str | Path,
    target: str | None = None,
    test: str | Path | None = None,
    seed: int = 0,
    keep: Collection[str] = (),
    drop: Collection[str] = (),
    *,
    group: str | None = None,
    by_row: bool = False,
    hold_out: bool = True,
    **reading: Any,
) -> Dataset:
    """Read labelled rows from a file or a built-in table, and hold out some for testing.

    The arguments are the options of the command line: see the manual's page on tables. `reading`
    takes `encoding`, `header`, `decimal`, `quote`, `na` and `label_case`. Without `hold_out`, only
    the rows of `test` are test rows.

    Examples
    --------
    >>> load_dataset("cancer").X_train.shape
    (525, 9)
    """
    table = Table(data, [] if target is None else [target], Reading(**reading))
    label = table.layout.fewest_cells - 1 if target is None else table.chosen(target)
    kept, dropped = ({table.chosen(name) for name in names} for names in (keep, drop))
    grouping = None if group is None else table.chosen(group)
    if clash := dropped & kept | {label} & {*dropped, grouping}:
        raise DataError(f"The options give the column {table.names[min(clash)]!r} two roles.")
    frame = table.read(text={label})
    y, merged = training_labels(table, frame[label])
    candidates = frame.loc[y.index].drop(columns=label)
    X, ids, left_out = choose_features(table, candidates, kept, dropped, grouping)
    notes = [*_describe(table, X, y, is_last=target is None), *merged]
    notes += [*_unlabelled(table, frame, label, y), *left_out, *copies_of_label(X, y)]

    is_built_in = table.source.kind == "built-in" and group is None
    how = f"about a quarter of each class, seed {seed}"
    if test is not None:
        n_train, tested = len(y), Table(test, [*X.columns, str(y.name)], Reading(**reading))
        X, y, ids, test_notes = _with_test_rows(tested, table, X, y, ids)
        split = given_split(X, ids, n_train)
    elif not hold_out:
        split = Split(np.zeros(len(y), bool), None if by_row else find_groups(X, ids))
    elif is_built_in and table.name in TRAINING_ROWS:
        split, how = Split(np.arange(len(y)) >= TRAINING_ROWS[table.name]), "its last rows"
    elif is_built_in or by_row:
        split = Split(held_out_quarter(y, seed))
    else:
        split = split_by_group(X, y, ids, seed)
    held, groups, remark = split
    sizes = f"Training on {(~held).sum():,} rows; {held.sum():,} held out for testing ({how})."
    notes += [sizes * hold_out, remark] if test is None else [*test_notes, remark]
    parts = X[~held], X[held], y[~held], y[held], tuple(filter(None, notes))
    sides = (None if groups is None else pd.Series(groups, y.index)[side] for side in (~held, held))
    return Dataset(Path(data).stem, *parts, remark, *sides)


def _with_test_rows(
    table: Table, training: Table, X: pd.DataFrame, y: "pd.Series[Any]", ids: pd.DataFrame
) -> tuple[pd.DataFrame, "pd.Series[Any]", pd.DataFrame, list[str]]:
    """Return the features, labels and identifiers with those of `table` below them, and notes."""
    label = str(y.name)
    text = {name: X[name].dropna().unique() for name in X.columns if not holds_numbers(X[name])}
    if not table.layout.has_header and len(table.names) == len(training.names):
        table.rename(training.names)
    positions = find_columns(table, sorted([*X.columns, label], key=training.position))
    frame = table.read(text={positions[name] for name in [*text, label]})
    column = frame[place := positions.pop(label)]
    if holds_numbers(y):
        y_test = read_labels(table, as_numbers(table, column, " The training labels are numbers."))
    else:
        known = y.unique()  # "1.10" may be a class beside "1.1".
        written = as_text(column, known).dropna()
        y_test = written.where(written.isin(known), respell(read_labels(table, column, known), y))
    notes = [f"Testing on {counted(len(y_test), 'row')} of {table.name}.", *table.guesses]
    notes += _unlabelled(table, frame, place, y_test)
    if (unseen := ~y_test.isin(y.unique())).any():
        classes = listed(y_test[unseen].unique().tolist())
        if unseen.all():
            raise DataError(f"{table.name} has none of the training classes, only {classes}.")
        notes.append(f"Test classes with no training rows, which count as errors: {classes}.")
    frame = frame.loc[y_test.index]
    own = {name: as_text(frame[table.position(name)]) for name in ids.columns if table.has(name)}
    X = pd.concat([X, typed_features(table, frame, positions, text)[X.columns]])
    ids = pd.concat([ids, pd.DataFrame(own, frame.index)])
    return X, pd.concat([y, y_test.rename(label)]), ids, notes


def _describe(table: Table, X: pd.DataFrame, y: "pd.Series[Any]", is_last: bool) -> list[str]:
    missing = int(X.isna().to_numpy().sum())
    size = f"{counted(len(X), 'row')}, {counted(X.shape[1], 'feature')}"
    size += f", {counted(missing, 'missing value')}" if missing else ""
    notes = [f"Read {table.name}: {size}.", *table.guesses]
    if not table.layout.has_header:
        notes.append("There is no header, so the columns are named by position.")
    notes.append(
        f"The label is {'the last column, ' if is_last else ''}{y.name!r}, "
        f"with {y.nunique():,} classes: {listed(sorted(y.unique().tolist()))}."
    )
    text = listed(name for name in X.columns if not holds_numbers(X[name]))
    return [*notes, f"Read as categories: {text}."] if text else notes


def _unlabelled(table: Table, frame: pd.DataFrame, label: int, y: "pd.Series[Any]") -> list[str]:
    rest = frame.drop(y.index).dropna(how="all")
    note = f"Left out {counted(len(rest), 'row')} of {table.name} with no label."
    if words := sorted(set(rest[label].dropna().str.strip()) - {"", "?"}):
        note += f" {listed(words)} counts as none: if that is a class, use --na category."
    return [note] if len(rest) else []
