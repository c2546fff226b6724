"""A table split into training and test rows, with an account of how it was read."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront.data.builtin import TRAINING_ROWS
from spikefront.data.columns import as_numbers, as_text
from spikefront.data.features import find_columns, typed_features
from spikefront.data.labels import check_classes, read_labels, respell
from spikefront.data.names import counted, listed
from spikefront.data.selection import choose_features, copies_of_label, named_column, used_columns
from spikefront.data.table import Table, holds_numbers
from spikefront.errors import DataError


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and labels for training and for testing.

    Features are float64 or text, with NaN where a value is missing; nothing is scaled or filled.
    Rows are indexed by their place among the data rows of their file. `notes` says what was read,
    left out and held out.
    """

    name: str
    X_train: pd.DataFrame
    X_test: pd.DataFrame
    y_train: "pd.Series[Any]"
    y_test: "pd.Series[Any]"
    notes: tuple[str, ...]


def load_dataset(
    data: str | Path,
    target: str | None = None,
    test: str | Path | None = None,
    seed: int = 0,
    keep: Collection[str] = (),
    drop: Collection[str] = (),
) -> Dataset:
    """Read a table of labelled rows.

    Parameters
    ----------
    data
        A CSV, TSV or Excel file, or the name of a built-in table.
    target
        The label column, by name or by number from 1. The default is the last column.
    test
        A file of test rows. Without one, a stratified quarter of `data` is held out, except that
        "cancer" and "diabetes" are tested on their last 174 and 192 rows.
    seed
        Chooses the rows to hold out.
    keep
        Columns to use even if they look like identifiers or mix numbers and words.
    drop
        Columns to leave out.

    Examples
    --------
    >>> load_dataset("cancer").X_train.shape
    (525, 9)
    """
    table = Table(data, [] if target is None else [target])
    label = table.layout.fewest_cells - 1 if target is None else named_column(table, target)
    frame = table.read(text={label})
    kept, dropped = ({named_column(table, name) for name in names} for names in (keep, drop))
    if clash := dropped & (kept | {label}):
        raise DataError(
            f"Cannot drop {listed(table.names[i] for i in sorted(clash))}: "
            "a dropped column can be neither kept nor the label."
        )

    y = read_labels(table, frame[label]).rename(table.names[label])
    y = respell(y, y)
    check_classes(table, label, y)
    candidates = frame.loc[y.index, [i for i in used_columns(table, frame) if i != label]]
    X, left_out = choose_features(table, candidates, kept, dropped)
    notes = [
        *_describe(table, X, y, is_last=target is None),
        *_unlabelled(table, frame, label, y),
        *left_out,
        *copies_of_label(X, y),
    ]

    if test is not None:
        X_test, y_test, test_notes = _read_test(test, table, X, y)
        return Dataset(Path(data).stem, X, X_test, y, y_test, (*notes, *test_notes))
    if table.name in TRAINING_ROWS and isinstance(table.source.content, bytes):
        held = np.arange(len(y)) >= TRAINING_ROWS[table.name]
        how = "the last rows of the table"
    else:
        held = _stratified_quarter(y, seed)
        how = f"a quarter of each class, seed {seed}"
    notes.append(
        f"Training on {counted(int((~held).sum()), 'row')}; "
        f"{held.sum():,} held out for testing ({how})."
    )
    return Dataset(Path(data).stem, X[~held], X[held], y[~held], y[held], tuple(notes))


def _stratified_quarter(y: "pd.Series[Any]", seed: int) -> NDArray[np.bool_]:
    # Every fourth row of the shuffled classes. Unlike scikit-learn's splitter, this works for
    # classes of any size, and always leaves each of them a training row.
    order = np.lexsort((np.random.default_rng(seed).permutation(len(y)), pd.factorize(y)[0]))
    held = np.zeros(len(y), dtype=bool)
    held[order[3::4]] = True
    return held


def _read_test(
    test: str | Path, training: Table, X: pd.DataFrame, y: "pd.Series[Any]"
) -> tuple[pd.DataFrame, "pd.Series[Any]", list[str]]:
    label, text = str(y.name), _text_columns(X)
    names = sorted([*X.columns, label], key=training.position)
    table = Table(test, names)
    if not table.layout.has_header and len(table.names) == len(training.names):
        positions = {name: training.position(name) for name in names}
    else:
        positions = find_columns(table, names)
    frame = table.read(text={positions[name] for name in [*text, label]})
    column = frame[place := positions.pop(label)]
    if holds_numbers(y):
        y_test = read_labels(table, as_numbers(table, column, " The training labels are numbers."))
    else:
        written = as_text(column).dropna()  # "1.10" may be a class beside "1.1".
        y_test = written.where(written.isin(y.unique()), respell(read_labels(table, column), y))
    y_test = y_test.rename(label)
    notes = [
        f"Testing on {counted(len(y_test), 'row')} of {table.name}.",
        *table.guesses,
        *_unlabelled(table, frame, place, y_test),
    ]
    if (unseen := ~y_test.isin(y.unique())).any():
        classes = listed(y_test[unseen].unique().tolist())
        if unseen.all():
            raise DataError(f"{table.name} has none of the training classes, only {classes}.")
        notes.append(f"Test classes with no training rows, which count as errors: {classes}.")
    return typed_features(table, frame.loc[y_test.index], positions, text), y_test, notes


def _text_columns(X: pd.DataFrame) -> list[str]:
    return [name for name in X.columns if not holds_numbers(X[name])]


def _describe(table: Table, X: pd.DataFrame, y: "pd.Series[Any]", is_last: bool) -> list[str]:
    missing = int(X.isna().to_numpy().sum())
    notes = [
        f"Read {table.name}: {counted(len(X), 'row')}, {counted(X.shape[1], 'feature')}"
        + (f", {counted(missing, 'missing value')}." if missing else ".")
    ]
    notes += table.guesses
    if not table.layout.has_header:
        notes.append("There is no header, so the columns are named by position.")
    notes.append(
        f"The label is {'the last column, ' if is_last else ''}{y.name!r}, "
        f"with {y.nunique():,} classes: {listed(sorted(y.unique().tolist()))}."
    )
    if text := _text_columns(X):
        notes.append(f"Read as categories: {listed(text)}.")
    return notes


def _unlabelled(table: Table, frame: pd.DataFrame, label: int, y: "pd.Series[Any]") -> list[str]:
    rest = frame.drop(y.index).dropna(how="all")
    if rest.empty:
        return []
    note = f"Left out {counted(len(rest), 'row')} of {table.name} with no label."
    if words := sorted(set(rest[label].dropna().str.strip()) - {"", "?"}):
        note += f" {listed(words)} counts as none: if that is a class, rename it."
    return [note]
