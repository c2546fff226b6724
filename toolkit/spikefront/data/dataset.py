"""A table split into training and test rows, with an account of how it was read."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from spikefront.data.builtin import TRAINING_ROWS
from spikefront.data.columns import as_numbers, as_text, category_words
from spikefront.data.features import find_columns, typed_features
from spikefront.data.labels import check_classes, merge_spellings, read_labels, respell
from spikefront.data.layout import Reading
from spikefront.data.names import counted, listed
from spikefront.data.selection import choose_features, copies_of_label, named_column
from spikefront.data.table import Table, holds_numbers
from spikefront.errors import DataError, check_choice
from spikefront.holdout import find_groups, held_out_quarter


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
    groups_train: "pd.Series[int] | None" = None
    groups_test: "pd.Series[int] | None" = None
    held_out: str = ""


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
    label_case: Literal["keep", "merge"] | None = None,
    na: Literal["category", "missing"] | None = None,
    **reading: Any,
) -> Dataset:
    """Read labelled rows from a file or a built-in table, and hold out some for testing.

    The arguments are the options of the command line: see the manual's page on tables. `reading`
    takes `encoding`, `header`, `decimal` and `quote`, for both `data` and `test`.

    Examples
    --------
    >>> load_dataset("cancer").X_train.shape
    (525, 9)
    """
    check_choice("label_case", label_case, ["keep", "merge"])
    check_choice("na", na, ["category", "missing"])
    table = Table(data, [] if target is None else [target], how := Reading(**reading))
    label = table.layout.fewest_cells - 1 if target is None else named_column(table, target)
    kept, dropped = ({named_column(table, name) for name in names} for names in (keep, drop))
    grouping = None if group is None else named_column(table, group)
    if clash := dropped & (kept | {label}) | {label} & {grouping}:
        names = listed(table.names[i] for i in sorted(clash))
        raise DataError(f"{names} can be only one of: the label, kept, and dropped or the group.")
    frame = table.read(text={label})
    if (words := category_words(frame[label], na, is_label=True)) and na is None:
        raise DataError(f"{table.name}: is 'NA' a class? Use --na category, or else --na missing.")
    y = read_labels(table, frame[label], words).rename(table.names[label])
    y, merged = merge_spellings(table, y, label_case)
    check_classes(table, label, y)
    candidates = frame.loc[y.index].drop(columns=label)
    X, ids, left_out = choose_features(table, candidates, kept, dropped, grouping, na)
    notes = [*_describe(table, X, y, is_last=target is None), *merged]
    notes += [*_unlabelled(table, frame[label], frame, y), *left_out, *copies_of_label(X, y)]

    is_fixed = by_row or (table.source.kind == "built-in" and group is None)
    if test is not None:
        X_test, y_test, ids_test = _read_test(test, how, table, X, y, ids, notes)
        X, ids, y = pd.concat([X, X_test]), pd.concat([ids, ids_test]), pd.concat([y, y_test])
    groups = None if is_fixed and test is None else find_groups(X, ids)
    shared = [name for name in ids if ids[name].dropna().duplicated().any()]
    alike = f"rows that share {listed(shared)}, and any copied rows" if shared else "copied rows"
    said = "" if groups is None else f"Each group stays on one side of the split: {alike}."
    if test is not None:
        held, said = np.arange(len(y)) >= len(y) - len(y_test), ""
        if groups is not None and (seen := np.isin(groups[held], groups[~held]).sum()):
            cause = (
                f"share {listed(shared)} with training rows, or repeat them"
                if shared
                else "repeat training rows"
            )
            said = (
                f"{seen:,} of {held.sum():,} test rows {cause}, so the test error may be too low."
            )
            warnings.warn(said, stacklevel=2)
    else:
        held, way = held_out_quarter(y, seed, groups), f"a quarter of each class, seed {seed}"
        if table.source.kind == "built-in" and table.name in TRAINING_ROWS and group is None:
            held, way = np.arange(len(y)) >= TRAINING_ROWS[table.name], "the last rows of the table"
        if groups is not None and not held.any():
            raise DataError(
                f"{table.name}: too few groups to hold one out ({alike}). Name their column "
                "with --group, give --test rows, or part the groups with --by-row."
            )
        if groups is not None and (untested := listed(sorted(set(y) - set(y[held])))):
            said += f" That leaves no test rows of {untested}."
        rows, way = counted(int((~held).sum()), "row"), f"about {way}" if said else way
        notes.append(f"Training on {rows}; {held.sum():,} held out for testing ({way}).")
    sides = [None if groups is None else pd.Series(groups, y.index)[side] for side in (~held, held)]
    account = (*notes, said) if said else tuple(notes)
    return Dataset(
        Path(data).stem, X[~held], X[held], y[~held], y[held], account, sides[0], sides[1], said
    )


def _read_test(
    test: str | Path,
    reading: Reading,
    training: Table,
    X: pd.DataFrame,
    y: "pd.Series[Any]",
    ids: pd.DataFrame,
    notes: list[str],
) -> tuple[pd.DataFrame, "pd.Series[Any]", pd.DataFrame]:
    """Return the features, labels and identifiers of the test rows, and add to `notes`."""
    label = str(y.name)
    text = {name: X[name].dropna().unique() for name in X.columns if not holds_numbers(X[name])}
    names = sorted([*X.columns, label], key=training.position)
    table = Table(test, names, reading)
    if not table.layout.has_header and len(table.names) == len(training.names):
        table.rename(training.names)
    positions = find_columns(table, names)
    frame = table.read(text={positions[name] for name in [*text, label]})
    column = frame[positions.pop(label)]
    if holds_numbers(y):
        y_test = read_labels(table, as_numbers(table, column, " The training labels are numbers."))
    else:
        written = as_text(
            column, known := y.unique()
        ).dropna()  # "1.10" may be a class beside "1.1".
        y_test = written.where(written.isin(known), respell(read_labels(table, column, known), y))
    notes += [f"Testing on {counted(len(y_test), 'row')} of {table.name}.", *table.guesses]
    notes += _unlabelled(table, column, frame, y_test)
    if (unseen := ~y_test.isin(y.unique())).any():
        classes = listed(y_test[unseen].unique().tolist())
        if unseen.all():
            raise DataError(f"{table.name} has none of the training classes, only {classes}.")
        notes.append(f"Test classes with no training rows, which count as errors: {classes}.")
    frame = frame.loc[y_test.index]
    own = {name: as_text(frame[table.position(name)]) for name in ids.columns if table.has(name)}
    return (
        typed_features(table, frame, positions, text),
        y_test.rename(label),
        pd.DataFrame(own, frame.index),
    )


def _describe(table: Table, X: pd.DataFrame, y: "pd.Series[Any]", is_last: bool) -> list[str]:
    missing = int(X.isna().to_numpy().sum())
    gaps = f", {counted(missing, 'missing value')}" if missing else ""
    notes = [
        f"Read {table.name}: {counted(len(X), 'row')}, {counted(X.shape[1], 'feature')}{gaps}."
    ]
    notes += table.guesses
    if not table.layout.has_header:
        notes.append("There is no header, so the columns are named by position.")
    notes.append(
        f"The label is {'the last column, ' if is_last else ''}{y.name!r}, "
        f"with {y.nunique():,} classes: {listed(sorted(y.unique().tolist()))}."
    )
    text = listed(name for name in X.columns if not holds_numbers(X[name]))
    return [*notes, f"Read as categories: {text}."] if text else notes


def _unlabelled(
    table: Table, written: "pd.Series[Any]", frame: pd.DataFrame, y: "pd.Series[Any]"
) -> list[str]:
    rest = frame.drop(y.index).dropna(how="all")
    note = f"Left out {counted(len(rest), 'row')} of {table.name} with no label."
    if words := sorted(set(written[rest.index].dropna().str.strip()) - {"", "?"}):
        note += f" {listed(words)} counts as none: if that is a class, use --na category."
    return [note] if len(rest) else []
