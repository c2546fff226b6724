"""Read the columns, or the channels, that a trained classifier needs."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from functools import singledispatch
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from spikefront.coding import Coding, Encoder, category_key
from spikefront.data.cells import MISSING
from spikefront.data.columns import as_numbers, as_text
from spikefront.data.layout import Reading
from spikefront.data.recordings import Wanted, read_recordings
from spikefront.data.selection import Roles
from spikefront.data.source import Source
from spikefront.data.table import Table
from spikefront.errors import DataError
from spikefront.signals import EventCoding, SeriesCoding
from spikefront.words import counted, listed


class Unlabelled(NamedTuple):
    """Samples to predict, with what their file calls each, if anything, and how it was read."""

    samples: Any
    names: Sequence[str] = ()
    notes: Sequence[str] = ()


@singledispatch
def read_samples(coding: Encoder, data: str | Path, **reading: Any) -> Unlabelled:
    """Return the samples of a file as a classifier's `coding` takes them.

    Labels are not needed. `reading` is as for `load_dataset`.
    """
    own = Coding.of(coding)
    learned = [*own.columns, *(channel.category or "" for channel in own.channels)]
    if any(len(text) > 1 and text[0] == text[-1] == "'" for text in learned):
        reading["quote"] = reading.get("quote") or "double"  # Training took single quotes for text.
    return Unlabelled(read_features(data, own.columns, known_categories(own), **reading))


@read_samples.register
def _series(coding: SeriesCoding, data: str | Path, **reading: Any) -> Unlabelled:
    return _recordings(data, Wanted(False, coding.channels, coding.named), Reading(**reading))


@read_samples.register
def _events(coding: EventCoding, data: str | Path, **reading: Any) -> Unlabelled:
    return _recordings(data, Wanted(True, coding.channels, True), Reading(**reading))


def _recordings(data: str | Path, wanted: Wanted, reading: Reading) -> Unlabelled:
    found = read_recordings(table := open_samples(data, [], reading), Roles(), wanted)
    notes = [f"Read {table.name}: {found.describe()}.", *table.guesses, *found.notes]
    return Unlabelled(found.samples, found.names, notes)


def open_samples(data: str | Path | Source, expected: Sequence[str], reading: Reading) -> Table:
    """Open a file to test on or to predict: its test part, if it has one."""
    table = Table(data, expected, reading)
    return Table(table.source.test, expected, reading) if table.source.test else table


def read_features(
    data: str | Path, columns: Sequence[str], text_columns: Collection[str] = (), **reading: Any
) -> pd.DataFrame:
    """Read the named columns of a table in that order, one row for each of its rows.

    All but `text_columns` must hold numbers. That may be a mapping from `known_categories`.
    """
    table = Table(data, columns, Reading(**reading))
    positions = find_columns(table, columns)
    for guess in table.guesses:
        warnings.warn(guess, stacklevel=2)
    text = text_columns if isinstance(text_columns, Mapping) else dict.fromkeys(text_columns, ())
    frame = table.read(text={positions[name] for name in columns if name in text})
    features = typed_features(table, frame, positions, text)
    if (empty := features.isna().all(axis=1)).any():
        warnings.warn(
            f"{table.place(int(empty.argmax()))} has no value in any column that the network reads "
            f"({counted(int(empty.sum()), 'such row')} in all), so its prediction rests on none.",
            stacklevel=2,
        )
    return features


def known_categories(coding: Coding) -> dict[str, list[str]]:
    """Map each column of text to the words, such as "NA", that training took for categories."""
    known = {(name, category_key(one)) for name, own in coding.categories.items() for one in own}
    words = {word: category_key(word) for word in sorted(MISSING)}
    return {name: [w for w in words if (name, words[w]) in known] for name in coding.text_columns}


def find_columns(table: Table, names: Sequence[str]) -> dict[str, int]:
    """Map each name to its column in the table."""
    if table.source.samples is not None:
        raise DataError(f"{table.name} holds signals, but training was on a table.")
    missing, width = [name for name in names if not table.has(name)], table.layout.fewest_cells
    if missing and not table.layout.has_header:
        if width == len(names):
            return {name: i for i, name in enumerate(names)}
        raise DataError(
            f"{table.name} has no header and {counted(width, 'column')}, so {listed(missing)} "
            f"cannot be found. Add a header, or give just the {len(names):,} needed, in order."
        )
    if len(missing) > 1:
        has = listed(table.names)
        raise DataError(f"{table.name} lacks the columns {listed(missing)}. It has {has}.")
    return {name: table.position(name) for name in names}


def typed_features(
    table: Table, frame: pd.DataFrame, positions: dict[str, int], text: Mapping[str, Any]
) -> pd.DataFrame:
    """Return the columns at `positions` by name: numbers, or `text` with its known categories."""
    features = {
        name: as_text(frame[i], text[name]).astype("category")
        if name in text
        else as_numbers(table, frame[i])
        for name, i in positions.items()
    }
    return pd.DataFrame(features, index=frame.index, copy=False)
