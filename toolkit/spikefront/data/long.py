"""Tables with a row for each reading or event, and columns that say of which sample and when."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from spikefront import limits, thread_warnings
from spikefront.arrays import Bools, Floats
from spikefront.data.archives import naming
from spikefront.data.columns import as_numbers, as_text, is_numeric
from spikefront.data.identifiers import words_of
from spikefront.data.names import name_key
from spikefront.data.table import Table, holds_numbers
from spikefront.errors import DataError
from spikefront.samples import named_events
from spikefront.signals import Events, Signals
from spikefront.simulation.drive import starts_of
from spikefront.words import counted

_NUMBERED = r"( ?(id|no|nr|num|number|index|name))?"
SAMPLE_NAME = re.compile(rf"(sample|series|trial|recording|sequence|instance|segment){_NUMBERED}")
CHANNEL_NAME = re.compile(rf"(channel|unit|neuron|electrode|address|dim|variable){_NUMBERED}")
TIME_NAME = re.compile(
    r"(t|(spike |event |date ?)?times?|time ?(stamp|step|point|index)|step|frame)"
    r"( (in )?(?P<unit>s|sec|seconds|ms|us|µs|μs|ns))?"
)
_MS = {"s": 1e3, "sec": 1e3, "seconds": 1e3, "us": 1e-3, "µs": 1e-3, "μs": 1e-3, "ns": 1e-6}
#: Gaps may make the series so many times as long as their rows.
_MOST_STRETCH = 10
#: So many samples of events that never overlap are timed by one clock that ran through all.
_FEWEST_IN_TURN = 12


def named(table: Table, pattern: re.Pattern[str]) -> list[int]:
    """Return the columns whose names fit."""
    return [i for i, name in enumerate(table.names) if pattern.fullmatch(words_of(name))]


class Long:
    """The rows of a table, each with the number of its sample.

    Samples are in the order of the file or, where their rows are mixed, of their names.
    """

    def __init__(self, table: Table, frame: pd.DataFrame, sample: Sequence[int], time: int):
        self.table, self.frame = table, frame.dropna(how="all")
        self._time, self._keys = self.frame[time], list(sample)
        self.sample: NDArray[np.intp] = np.zeros(len(self.frame), np.intp)
        for key in sample:
            places, names = _sorted_values(self.frame[key])
            self.sample = np.unique(self.sample * (len(names) + 1) + places, return_inverse=True)[1]
        if np.count_nonzero(np.diff(self.sample)) == self.sample.max():
            self.sample = pd.factorize(self.sample)[0]
        self._first = np.unique(self.sample, return_index=True)[1]

    def __len__(self) -> int:
        return len(self._first)

    @cached_property
    def names(self) -> list[str]:
        """What the file calls each sample."""
        keys = [as_text(self.frame[key].iloc[self._first]).fillna("") for key in self._keys]
        return list(map(" ".join, zip(*keys, strict=True)))

    def changes(self, position: int) -> Bools:
        """Mark the rows in which a column has another value than first in their sample."""
        values = self.frame[position]
        if not holds_numbers(values):
            places = _sorted_values(values)[0]
            values = pd.Series(np.where(places < 0, np.nan, places))
        first = values.groupby(self.sample).transform("first")
        return np.asarray(values.notna() & (values != first))

    def of_samples(self, positions: Sequence[int]) -> pd.DataFrame:
        """Return each sample's first value in these columns, under the place of its first row."""
        rows = self.frame[list(positions)].groupby(self.sample).first()
        return rows.set_axis(self.frame.index[self._first])

    def refuse(self, position: Any, rows: Any, problem: str) -> None:
        """Name the first of the marked `rows`, if there are any."""
        if np.any(rows):
            raise DataError(f"{self.table.where(self.frame[position], rows)}: {problem}")

    def combine(self, positions: Sequence[int]) -> None:
        """Let the first of these columns name each combination of all, as in "x3 y4 p1"."""
        groups = self.frame.groupby(list(positions), sort=False)
        values = self.frame[list(positions)].dropna().drop_duplicates()
        parts = [self.table.names[i].lower() + as_text(values[i]) for i in positions]
        names = dict(enumerate(map(" ".join, zip(*parts, strict=True))))
        self.frame[positions[0]] = groups.ngroup().map(names)

    def events(self, channel: int, known: Sequence[str]) -> Events:
        """Return each row as an event. One with neither time nor channel only names a sample."""
        time, (places, names) = self._times(), self._channels(channel, known)
        self.refuse(channel, (places < 0) & ~np.isnan(time), "the event has no channel.")
        self.refuse(self._time.name, (places >= 0) & np.isnan(time), "the event has no time.")
        advice = "Count from the start of each sample."
        self.refuse(self._time.name, time < 0, f"the time is negative. {advice}")
        if not (real := places >= 0).any():
            return Events([], [], [], len(self))
        spans = pd.Series(time).groupby(self.sample).agg(["min", "max"]).dropna().sort_values("min")
        if len(spans) >= _FEWEST_IN_TURN and (np.diff(spans.to_numpy().ravel()) > 0).all():
            problem = "each sample begins after the one before has ended."
            self.refuse(self._time.name, time == spans["min"].iloc[1], f"{problem} {advice}")
        with naming(self.table.name):
            return named_events(self.sample[real], places[real], time[real], len(self), names)

    def series(
        self, columns: Sequence[int], channel: int | None, known: Sequence[str]
    ) -> tuple[Signals, float, list[str]]:
        """Return the readings at a steady rate, the time between two of them, and notes.

        Each of `columns` is a channel, unless the column `channel` names one for each row.
        """
        time, table = self._times(), self.table
        self.refuse(self._time.name, np.isnan(time), "the reading has no time.")
        places, names = np.zeros(len(time), np.intp), [table.names[i] for i in columns]
        if channel is not None:
            places, names = self._channels(channel, known)
            self.refuse(channel, places < 0, "the reading has no channel.")
        order = np.lexsort([time, places, self.sample])
        follows = (np.diff(self.sample[order]) == 0) & (np.diff(places[order]) == 0)
        waits = np.full(len(time), np.nan)
        waits[order[1:][follows]] = np.diff(time[order])[follows]
        self.refuse(
            self._time.name,
            waits == 0,
            "its sample has another row for this time. Name each column that tells samples apart "
            "with --sample, and channels with --channel. For spikes, use --form events.",
        )
        step = _usual(waits[~np.isnan(waits)])
        steps = np.rint((time - pd.Series(time).groupby(self.sample).transform("min")) / step)
        lengths = steps.groupby(self.sample).max().to_numpy() + 1
        if lengths.sum() > _MOST_STRETCH * len(time):
            advice = "Is it another sample? If the rows are spikes, use --form events."
            problem = f"it comes {np.nanmax(waits) / step:,.0f} steps after the one before."
            self.refuse(self._time.name, waits == np.nanmax(waits), f"{problem} {advice}")
        limits.READINGS.check(lengths.sum() * len(names), table.name)
        starts = starts_of(lengths.astype(np.int64))
        rows = (starts[self.sample] + steps.to_numpy(np.int64))[order]
        values = np.full((starts[-1], len(names)), np.nan)
        readings = np.column_stack([as_numbers(table, self.frame[i]) for i in columns])
        is_last = np.append((np.diff(rows) != 0) | ~follows, True)
        kept = order[is_last]
        values[rows[is_last, None], places[kept, None] + np.arange(len(columns))] = readings[kept]
        is_empty = np.logical_and.reduceat(np.isnan(values).all(axis=1), starts[:-1])
        self.refuse(columns[0], is_empty[self.sample], "its sample has no readings.")
        notes = [f"The readings of {table.name} are {step:.6g} apart."]
        if gaps := len(values) - len(np.unique(rows)):
            notes.append(f"The last reading is held in {counted(gaps, 'step')} with no row.")
        if lost := len(order) - len(kept):
            notes.append(f"Left out {counted(lost, 'reading')} with a later one in the same step.")
        with naming(table.name):
            return Signals([own.T for own in np.split(values, starts[1:-1])], names), step, notes

    def _times(self) -> Floats:
        """Return each row's time, in milliseconds if the column's name or dates give a unit."""
        for key in self._keys:
            self.refuse(key, _sorted_values(self.frame[key])[0] < 0, "the row names no sample.")
        if is_numeric(column := self._time) or not column.count():
            name = TIME_NAME.fullmatch(words_of(self.table.name_of(column)))
            unit_ms = _MS.get(name["unit"] if name else "", 1)
            return np.asarray(as_numbers(self.table, column) * unit_ms, float)
        text = as_text(column).astype(object)
        best, *others = sorted(_as_milliseconds(text), key=lambda own: -own.count())
        problem = "write the time as a number, as 13:05:59.25 or as 2024-01-31 13:05:59.25."
        self.refuse(column.name, best.isna() & text.notna(), problem)
        for other in (other for other in others if other.count() == best.count()):
            differs = (other - best).groupby(self.sample).diff().abs() > 1
            self.refuse(column.name, differs, f"its day may be its month, so {problem}")
        return np.asarray(best, float)

    def _channels(self, position: int, known: Sequence[str]) -> tuple[NDArray[np.intp], list[str]]:
        places, names = _sorted_values(self.frame[position])
        spelled = {name_key(name): name for name in known}
        return places, [spelled.get(name_key(name), name) for name in names]


def _as_milliseconds(text: pd.Series[Any]) -> list[pd.Series[float]]:
    """Return the ways to read times of day or dates, which may begin with the day or the month."""
    first, ms = str(text.dropna().iloc[0]), pd.Timedelta(1, "ms")
    with thread_warnings.filtered("ignore", "Parsing dates"):  # of an order that does not fit
        forms = {guess_datetime_format(first, dayfirst) for dayfirst in (False, True)}
    forms = {"ISO8601"} if re.match(r"\d{4}", first) else forms
    dates = [pd.to_datetime(text, format=f, utc=True, errors="coerce") for f in forms if f]
    spans = [own - own.min() for own in dates] or [pd.to_timedelta(text, errors="coerce")]
    return [own / ms for own in spans]


def _sorted_values(column: pd.Series[Any]) -> tuple[NDArray[np.intp], list[str]]:
    """Return each row's place among a column's values, or -1, and those values: 2 before 10."""
    codes, values = pd.factorize(column)
    texts = as_text(pd.Series(values))
    keys = texts.map(name_key, na_action="ignore")
    spelled = texts.groupby(keys).first()

    def order(key: str) -> list[Any]:
        return [
            (len(part), part) if n % 2 else part for n, part in enumerate(re.split(r"(\d+)", key))
        ]

    spelled = spelled[sorted(spelled.index, key=order)]
    return np.append(spelled.index.get_indexer(pd.Index(keys)), -1)[codes], spelled.tolist()


def _usual(waits: Floats) -> float:
    """Return the time between readings. A mean, since times may be rounded or jitter."""
    if not len(waits):
        return 1.0
    middle = np.quantile(waits, 0.5, method="lower")
    return float(waits[np.abs(waits - middle) <= middle / 2].mean())
