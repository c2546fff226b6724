"""Signals and events from any file that holds them, and how such a file is told from a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from spikefront.data.archives import LABEL, naming
from spikefront.data.columns import as_numbers, as_text, is_numeric
from spikefront.data.identifiers import is_identifier, names_subjects, reason_to_leave
from spikefront.data.layout import LABEL_NAMES
from spikefront.data.long import CHANNEL_NAME, SAMPLE_NAME, TIME_NAME, Long, named
from spikefront.data.names import name_key
from spikefront.data.selection import Roles
from spikefront.data.table import Table
from spikefront.errors import DataError
from spikefront.signals import Events, Signals
from spikefront.words import counted, listed

_ARCHIVE_NAME = re.compile(r".*(_train|_test|\.tsv)(\.\w+)*", re.IGNORECASE)
#: With fewer steps, rows are taken for a table unless an option says otherwise.
_FEWEST_STEPS = 8
_AS_TABLE = "For a sample in each row, use --form table."
_AS_LONG = "Each row is read as a sample. If the rows are steps in time, use --form long."
_ID = re.compile("id")


@dataclass(frozen=True)
class Wanted:
    """What is known of a file's samples beforehand, from training."""

    are_events: bool
    channels: tuple[str, ...]
    #: Whether the channels go by their names.
    named: bool


@dataclass(frozen=True, eq=False)
class Recordings:
    """The samples of a file."""

    samples: Signals | Events
    #: For each sample, under the place of its first row: the columns that are not its readings.
    rows: pd.DataFrame
    #: The column of the labels, if there is one.
    label: int | None
    notes: list[str] = field(default_factory=list)
    #: What the file calls each sample, if anything.
    names: Sequence[str] = ()
    #: The time between readings, if the file has times.
    step: float | None = None

    @property
    def wanted(self) -> Wanted:
        """What another file must hold to go with this one."""
        own = self.samples
        return Wanted(isinstance(own, Events), own.names, isinstance(own, Events) or own.named)

    def describe(self) -> str:
        """Return the sizes, for a note."""
        own = self.samples
        sizes = f"{counted(len(own), 'sample')} on {counted(len(own.names), 'channel')}"
        if isinstance(own, Events):
            return f"{sizes}, {counted(len(own.channel), 'event')} up to {own.last_ms.max():g} ms"
        lengths = dict.fromkeys(f"{n:,}" for n in (own.lengths.min(), own.lengths.max()))
        return f"{sizes}, of {' to '.join(lengths)} steps"


def find_recordings(table: Table, roles: Roles) -> Recordings | None:
    """Return the signals or events of a file to train on, or None if it is a plain table."""
    reading = table.reading
    if table.source.samples is not None:
        return _stored(table, table.source.samples, roles)
    if reading.form == "table":
        return None
    if reading.form == "wide":
        return _wide(table, roles, is_sure=True)
    is_sure = bool(reading.form or reading.sample or reading.time or reading.channel)
    is_timed = bool({*named(table, TIME_NAME)} - roles.drop)
    if is_sure or (is_timed and {*named(table, SAMPLE_NAME)} - roles.drop):
        return _long(table, roles, None, is_sure)
    if is_timed and named(table, _ID):
        table.guesses.append(_AS_LONG)
    if roles.label is None and not table.layout.has_header and _ARCHIVE_NAME.fullmatch(table.name):
        return _wide(table, roles, is_sure=False)
    return None


def read_recordings(table: Table, roles: Roles, wanted: Wanted) -> Recordings:
    """Return the samples of a file to test on or to predict, with the channels of training."""
    reading = table.reading
    if table.source.samples is not None:
        found: Recordings | None = _stored(table, table.source.samples, roles)
    elif reading.form == "table":
        raise DataError(f"Training was on signals, so {table.name} cannot be read as --form table.")
    elif reading.form == "wide" or not (
        reading.form
        or reading.time
        or named(table, TIME_NAME)
        or wanted.named
        or wanted.channels[1:]
    ):
        found = _wide(table, roles, is_sure=True)
    else:
        found = _long(table, roles, wanted, is_sure=True)
    assert found is not None
    own, names = found.samples, wanted.channels
    if isinstance(own, Events) != wanted.are_events:
        kinds = ("series of readings", "events")[:: 1 if wanted.are_events else -1]
        raise DataError(f"{table.name} holds {kinds[0]}, but training was on {kinds[1]}.")
    if isinstance(own, Events):
        if own.names and not set(own.names) & set(names):
            raise DataError(f"{table.name} has none of the channels of training: {listed(names)}.")
        return found
    if own.named and wanted.named:
        places = {name_key(name): i for i, name in enumerate(own.names)}
        places |= {name: i for i, name in enumerate(own.names) if name in names}
        if missing := [
            name for name in names if name_key(name) not in places and name not in places
        ]:
            raise DataError(f"{table.name} lacks the channels {listed(missing)}.")
        own = own.with_channels([places.get(name, places.get(name_key(name), 0)) for name in names])
        own.names = names
    if len(own.names) != len(names):
        swapped = (own.lengths == len(names)).all()
        raise DataError(
            f"{table.name} has {counted(len(own.names), 'channel')}, but training had {len(names)}."
            + " If time runs along the middle axis, use --time-axis 1." * bool(swapped)
        )
    return replace(found, samples=own)


def identifiers(table: Table, found: Recordings, group: int | None) -> dict[str, pd.Series[Any]]:
    """Return the columns whose values tie samples together."""
    rows = found.rows.drop(columns=[found.label], errors="ignore")
    return {
        table.names[i]: as_text(rows[i])
        for i in map(int, rows.columns)
        if i == group or (group is None and _identifies(table, rows, i))
    }


def _identifies(table: Table, frame: pd.DataFrame, position: int) -> bool:
    name = table.names[position]
    return table.layout.has_header and (
        is_identifier(name, frame, position)
        or (names_subjects(name) and frame[position].nunique() > 2)
    )


def _named_label(table: Table, roles: Roles) -> int | None:
    fitting = (i for i, name in enumerate(table.names) if name_key(name) in LABEL_NAMES)
    return max(fitting, default=None) if roles.label is None else roles.label


def _stored(table: Table, samples: Signals | Events, roles: Roles) -> Recordings:
    if table.reading.form or roles.keep or roles.drop:
        raise DataError(
            f"{table.name} is no table of text, so leave out --form, --keep and --drop."
        )
    label = table.position(LABEL) if roles.label is None and table.has(LABEL) else roles.label
    return Recordings(samples, table.read(text=range(len(table.names))).drop(columns=0), label)


def _wide(table: Table, roles: Roles, is_sure: bool) -> Recordings | None:
    """A row is the series of one channel. Its label is named, or at the end that has classes."""
    frame, label = table.read().dropna(how="all"), _named_label(table, roles)
    first, last = int(table.layout.has_unnamed_first), table.layout.fewest_cells - 1
    ends = [end for end in (first, last) if _may_be_classes(table, frame[end])]
    if not is_sure and (ends != [first] or last < _FEWEST_STEPS):
        return None
    if label is None and ends:
        label = min(ends, key=lambda end: frame[end].nunique())
    others = {
        i
        for i in range(last + 1)
        if i in (label, roles.group, *roles.drop)
        or (i not in roles.keep and (i < first or _identifies(table, frame, i)))
    }
    if not (steps := [i for i in range(last + 1) if i not in others]):
        raise DataError(f"{table.name} has no readings beside its label.")
    readings = np.column_stack([as_numbers(table, frame[i]) for i in steps])
    if (is_empty := np.isnan(readings).all(axis=1)).any():
        raise DataError(f"{table.place(frame.index[is_empty][0])}: the sample is empty.")
    notes = [f"Each row of {table.name} is a series. {'' if is_sure else _AS_TABLE}".strip()]
    if others:
        notes.append(f"Not among its readings: {listed(table.names[i] for i in sorted(others))}.")
        frame = table.read(text=others).loc[frame.index]
    with naming(table.name):
        return Recordings(Signals(readings), frame[sorted(others)], label, notes)


def _may_be_classes(table: Table, column: pd.Series[Any]) -> bool:
    if not is_numeric(column):
        return bool(column.count())
    values = as_numbers(table, column)
    is_small = len(values) < _FEWEST_STEPS
    is_whole = values.count() > len(values) / 2 and not (values.dropna() % 1).any()
    return bool(is_whole and (is_small or values.nunique() <= 0.75 * len(values)))


def _long(table: Table, roles: Roles, wanted: Wanted | None, is_sure: bool) -> Recordings | None:
    """A row is an event, or the readings of one time. Unless `is_sure`, it may be a table."""
    label = _named_label(table, roles)
    if label is None and wanted is None:
        label = table.layout.fewest_cells - 1
    keys, time = _sample_and_time(table, roles, needs_sample=wanted is None)
    text = [i for i in (*keys, label) if i is not None and i != time]
    rows = Long(table, table.read(text), keys, time)
    others = [i for i in range(len(table.names)) if i not in (*keys, time, label, *roles.drop)]
    subjects = [i for i in (*keys, *others) if names_subjects(table.names[i])]
    changes = {
        i: rows.changes(i) for i in {*others, *subjects, label, roles.group} if i is not None
    }
    described = sorted(i for i in changes if not changes[i].any())
    are_events = table.reading.form == "events" or bool(wanted and wanted.are_events)
    channels = _channel_columns(table, [i for i in others if are_events or i not in described])
    if are_events and not channels:  # as Tonic names them
        channels = [table.position(name) for name in "xyp" if table.has(name)]
    if not is_sure and label is not None:
        if len(np.unique(rows.sample[changes[label]])) > len(rows) / 2:
            return None
        if len(rows.frame) < len(rows) * (2 if channels else _FEWEST_STEPS):
            table.guesses.append(_AS_LONG)
            return None
    for i in (i for i in (*subjects, roles.group, label) if i is not None and i not in channels):
        advice = "Name the labels with --target, and" if i == label else "Name"
        problem = f"{advice} each column that tells samples apart with --sample. {_AS_TABLE}"
        rows.refuse(i, changes[i], f"it changes within a sample. {problem}")

    candidates = [i for i in others if i not in (roles.group, *channels)]
    if are_events:
        columns = []
    elif wanted and wanted.named and not channels:
        columns = [table.position(name) for name in wanted.channels if table.has(name)]
    else:
        varying = [i for i in candidates if i not in described and _is_reading(table, rows, i)]
        columns = sorted({*varying, *roles.keep})
    by = " and ".join(repr(table.names[i]) for i in keys) or "the file"
    note = f"A sample is named by {by}, and the time is {table.names[time]!r}."
    notes = [note if is_sure else f"{note} {_AS_TABLE}"]
    if left_out := [table.names[i] for i in candidates if i not in columns and not wanted]:
        notes.append(f"Left out for not being signals: {listed(left_out)}.")
    per_sample = rows.of_samples([i for i in described if i not in channels])
    samples, step, more = _long_samples(rows, columns, channels, wanted.channels if wanted else ())
    return Recordings(samples, per_sample, label, notes + more, rows.names, step)


def _sample_and_time(table: Table, roles: Roles, needs_sample: bool) -> tuple[list[int], int]:
    reading = table.reading
    times = [table.chosen(reading.time)] if reading.time else named(table, TIME_NAME)
    usual = [i for i in named(table, SAMPLE_NAME) or named(table, _ID) if i not in times[:1]]
    keys = [table.chosen(name) for name in reading.sample] or usual
    time = next((i for i in times if i not in roles.drop), None)
    if time is None or (needs_sample and not keys):
        lacking = "time" if time is None else "sample"
        raise DataError(
            f"{table.name} has no column {lacking!r}, only {listed(table.names)}. Name it with "
            f"--{lacking}."
        )
    return keys, time


def _channel_columns(table: Table, among: list[int]) -> list[int]:
    usual = [i for i in named(table, CHANNEL_NAME) if i in among]
    return [table.chosen(name) for name in table.reading.channel] or usual


def _long_samples(
    rows: Long, columns: list[int], channels: list[int], known: Sequence[str]
) -> tuple[Signals | Events, float | None, list[str]]:
    """Return events, or the series of the readings in `columns` with their step and notes."""
    table = rows.table
    if not (columns or channels):
        raise DataError(
            f"{table.name} lacks the channels {listed(known)}."
            if known
            else f"{table.name} has no column of readings that change in time. For events, name "
            "the column of their channels with --channel."
        )
    if channels and columns[1:]:
        raise DataError(
            f"{table.name} names channels in {table.names[channels[0]]!r}, but has the readings "
            f"{listed(table.names[i] for i in columns)}. Leave out all but one with --drop, or "
            "use --form events."
        )
    if channels[1:]:
        rows.combine(channels)
    if not columns:
        return rows.events(channels[0], known), None, []
    return rows.series(columns, channels[0] if channels else None, known)


def _is_reading(table: Table, rows: Long, position: int) -> bool:
    column = rows.frame[position]
    if position in named(table, TIME_NAME) or not is_numeric(column):
        return False
    if is_identifier(table.names[position], rows.frame, position):
        return False
    return not reason_to_leave(table, as_numbers(table, column), position == 0)
