"""Samples split for training and testing, with an account of how they were read."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from spikefront.data.builtin import TRAINING_ROWS
from spikefront.data.columns import as_text
from spikefront.data.features import find_columns, open_samples, typed_features
from spikefront.data.identifiers import grouping
from spikefront.data.labels import labels_for_test, training_labels
from spikefront.data.layout import Reading
from spikefront.data.recordings import Recordings, find_recordings, identifiers, read_recordings
from spikefront.data.selection import Roles, choose_features, copies_of_label
from spikefront.data.source import Source
from spikefront.data.table import Table, holds_numbers
from spikefront.errors import DataError
from spikefront.holdout import Split, find_groups, given_split, held_out_quarter, split_by_group
from spikefront.intervals import error_interval, independent
from spikefront.samples import joined, noun
from spikefront.words import counted, listed

#: Two files whose times between readings differ by more than this share have different rates.
_SAME_RATE = 0.05


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples and labels for training and for testing.

    The samples are a DataFrame, `Signals` or `Events`. A table's features are float64 or text, with
    NaN where a value is missing; nothing is scaled or filled.

    Rows and labels are indexed by their place among the data rows of their file. `notes` says what
    was read and left out, and `held_out` how groups and copies were split, if there are any. They
    share a number in `groups_train` and `groups_test`, which are otherwise None.
    """

    name: str
    X_train: Any
    X_test: Any
    y_train: pd.Series[Any]
    y_test: pd.Series[Any]
    notes: tuple[str, ...]
    held_out: str = ""
    groups_train: pd.Series[int] | None = None
    groups_test: pd.Series[int] | None = None

    def test_interval(self, error: float) -> tuple[float, float]:
        """Return the 95% interval of an error on the test rows. A new group counts as one row."""
        groups: Any = self.groups_test
        if groups is not None and (trained := self.groups_train) is not None:
            groups = np.where(groups.isin(trained), -1 - np.arange(len(groups)), groups)
        return error_interval(error, independent(len(self.y_test), groups))


class _Labelled(NamedTuple):
    """What was read of one file, or of two, with the columns that tie samples together."""

    X: Any
    y: pd.Series[Any]
    ids: pd.DataFrame
    notes: list[str]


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
    """Read a table, signals or events with their labels, and hold out some for testing.

    The arguments are the options of the command line: see the manual's pages on tables and on
    signal files. `reading` takes `encoding`, `header`, `decimal`, `quote`, `na`, `label_case`,
    `form`, `sample`, `time`, `channel` and `time_axis`. Without `hold_out`, the only test samples
    are those of `test`, or of the file's own test part.

    Examples
    --------
    >>> load_dataset("cancer").X_train.shape
    (525, 9)
    >>> load_dataset("gestures").X_train
    <Signals: 300 samples, 2 channels>
    """
    if by_row and group is not None:
        raise DataError("--by-row would part the rows that --group keeps together. Give one.")
    table = Table(data, [] if target is None else [str(target)], options := Reading(**reading))
    roles = Roles.named(table, target, keep, drop, group)
    found = find_recordings(table, roles)
    X, y, ids, notes = own = _signals(table, found, roles) if found else _rows(table, roles)
    n_train, tested = len(y), table.source.test if test is None else test
    if tested is not None:
        if found:
            more = _test_signals(tested, options, table, found, roles, own)
        else:
            more = _test_rows(Table(tested, [*X.columns, str(y.name)], options), table, own)
        X, y, ids = joined(X, more.X), pd.concat([y, more.y]), pd.concat([ids, more.ids])
        # A file's own split may part the groups that were asked for.
        if test is None and group is not None:
            notes.append(f"Its training and test parts are joined, to split them by {group!r}.")
            tested, y = None, y.reset_index(drop=True)

    is_built_in = table.source.kind == "built-in" and group is None
    how = f"about a quarter of each class, seed {seed}"
    if tested is not None:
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
    trained = counted(int((~held).sum()), noun(X))
    sizes = f"Training on {trained}; {held.sum():,} held out for testing ({how})."
    if found and tested is None and (twin := _test_file_beside(Path(data))):
        notes.append(f"To test on {twin.name}, which lies beside it, name it with --test.")
    notes += [sizes * hold_out, remark] if tested is None else [*more.notes, remark]
    parts = X[~held], X[held], y[~held], y[held], tuple(filter(None, notes))
    sides = (None if groups is None else pd.Series(groups, y.index)[side] for side in (~held, held))
    return Dataset(Path(data).stem, *parts, remark, *sides)


def _rows(table: Table, roles: Roles) -> _Labelled:
    roles.check(
        table, label := table.layout.fewest_cells - 1 if roles.label is None else roles.label
    )
    frame = table.read(text={label})
    y, merged = training_labels(table, frame[label])
    X, ids, left_out = choose_features(table, frame.loc[y.index].drop(columns=label), roles)
    missing = int(X.isna().to_numpy().sum())
    size = f"{counted(len(X), 'row')}, {counted(X.shape[1], 'feature')}"
    size += f", {counted(missing, 'missing value')}" if missing else ""
    notes = [f"Read {table.name}: {size}.", *table.guesses]
    if not table.layout.has_header:
        notes.append("There is no header, so the columns are named by position.")
    notes.append(_classes(y, "the last column, " * (roles.label is None)))
    if text := listed(name for name in X.columns if not holds_numbers(X[name])):
        notes.append(f"Read as categories: {text}.")
    notes += [*merged, *_unlabelled(table, frame, label, y), *left_out, *copies_of_label(X, y)]
    return _Labelled(X, y, ids, notes)


def _test_rows(table: Table, training: Table, trained: _Labelled) -> _Labelled:
    X, y, ids, _ = trained
    label = str(y.name)
    text = {name: X[name].dropna().unique() for name in X.columns if not holds_numbers(X[name])}
    if not table.layout.has_header and len(table.names) == len(training.names):
        table.rename(training.names)
    positions = find_columns(table, sorted([*X.columns, label], key=training.position))
    frame = table.read(text={positions[name] for name in [*text, label]})
    y, unseen = labels_for_test(table, frame[place := positions.pop(label)], y)
    notes = [f"Testing on {counted(len(y), 'row')} of {table.name}.", *table.guesses]
    notes += [*_unlabelled(table, frame, place, y), *unseen]
    frame = frame.loc[y.index]
    X = typed_features(table, frame, positions, text)[X.columns]
    return _Labelled(X, y, _same_identifiers(table, frame, ids), notes)


def _signals(table: Table, found: Recordings, roles: Roles) -> _Labelled:
    roles.check(table, label := _label(table, found))
    y, merged = training_labels(table, found.rows[label])
    ids = pd.DataFrame(grouping(identifiers(table, found, roles.group)), y.index)
    notes = [f"Read {table.name}: {found.describe()}.", *table.guesses, *found.notes]
    notes += [_classes(y), *merged, *_unlabelled(table, found.rows, label, y, "sample")]
    return _Labelled(found.samples.take(found.rows.index.get_indexer(y.index)), y, ids, notes)


def _test_signals(
    data: str | Path | Source,
    options: Reading,
    training: Table,
    first: Recordings,
    roles: Roles,
    trained: _Labelled,
) -> _Labelled:
    label = str(trained.y.name)
    table = open_samples(data, [label] * training.layout.has_header, options)
    same = {i: table.position(name) for i, name in enumerate(training.names) if table.has(name)}
    kept, dropped = (frozenset(same[i] for i in own & same.keys()) for own in roles[1:3])
    roles = Roles(
        same.get(_label(training, first)),
        kept,
        dropped,
        same.get(-1 if roles.group is None else roles.group),
    )
    found = read_recordings(table, roles, first.wanted)
    if found.step and first.step and abs(found.step / first.step - 1) > _SAME_RATE:
        raise DataError(
            f"The readings of {table.name} are {found.step:.6g} apart, but those of "
            f"{training.name} {first.step:.6g}. Give both the same rate, and the same unit of time."
        )
    y, unseen = labels_for_test(table, found.rows[place := _label(table, found)], trained.y)
    notes = [f"Testing on {counted(len(y), 'sample')} of {table.name}.", *table.guesses]
    notes += [*_unlabelled(table, found.rows, place, y, "sample"), *unseen]
    X = found.samples.take(found.rows.index.get_indexer(y.index))
    return _Labelled(X, y, _same_identifiers(table, found.rows.loc[y.index], trained.ids), notes)


def _test_file_beside(path: Path) -> Path | None:
    twin = path.with_name(path.name.replace("_TRAIN", "_TEST"))
    return twin if twin != path and twin.is_file() else None


def _label(table: Table, found: Recordings) -> int:
    if found.label is None:
        raise DataError(f"{table.name} has no labels. Name what holds them with --target.")
    return found.label


def _same_identifiers(table: Table, frame: pd.DataFrame, ids: pd.DataFrame) -> pd.DataFrame:
    places = {name: table.position(name) for name in ids.columns if table.has(name)}
    own = {name: as_text(frame[i]) for name, i in places.items() if i in frame}
    return pd.DataFrame(own, frame.index)


def _classes(y: pd.Series[Any], where: str = "") -> str:
    classes = f"{y.nunique():,} classes: {listed(sorted(y.unique().tolist()))}"
    return f"The label is {where}{y.name!r}, with {classes}."


def _unlabelled(
    table: Table, frame: pd.DataFrame, label: int, y: pd.Series[Any], unit: str = "row"
) -> list[str]:
    rest = frame.drop(y.index)
    rest = rest.dropna(how="all") if unit == "row" else rest
    note = f"Left out {counted(len(rest), unit)} of {table.name} with no label."
    if words := sorted(set(rest[label].dropna().str.strip()) - {"", "?"}):
        note += f" {listed(words)} counts as none: if that is a class, use --na category."
    return [note] if len(rest) else []
