"""What each input neuron is told about a row. It never depends on more than one column."""

import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
import pydantic
from numpy.typing import NDArray

from spikefront.arrays import Floats, Steps
from spikefront.coding.categories import matched, spellings
from spikefront.coding.columns import as_table, numbers
from spikefront.coding.encoder import Encoder
from spikefront.coding.summary import ColumnSummary
from spikefront.records import Record
from spikefront.simulation.clock import Clock

#: A longer table is compared with the training rows by a draw of this many.
_MOST_CHECKED_ROWS = 10_000
#: Assumed where a coding has no summaries. Its inputs may read only a rare category.
_UNKNOWN_SHARE = 0.95


class Channel(Record):
    """One input neuron's value (a spike time in ms, or a rate in Hz), as a function of one column.

    The function joins the points (`knots`, `values`) by straight lines and is flat beyond them.
    With a `category`, it is applied to 1 for that category and to 0 for any other. The
    category ``""`` is that of missing values.
    """

    name: str
    #: None for the reference input, whose value is always `missing`.
    column: str | None = None
    category: str | None = None
    knots: tuple[float, ...] = ()
    values: tuple[pydantic.NonNegativeFloat, ...] = ()
    #: The value for a row that has none in this column.
    missing: pydantic.NonNegativeFloat = 0.0

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        rising = all(left < right for left, right in pairwise(self.knots))
        if (
            len(self.knots) != len(self.values)
            or not rising
            or (self.column is not None and not self.knots)
        ):
            raise ValueError(f"the input {self.name!r} needs rising knots, with a value for each")
        return self


class Coding(Encoder):
    """The columns of a table and the input neurons that read them, learned from training rows."""

    WORDS = (
        "Each input neuron reads one feature and fires once: later for a larger value, and late "
        "where a category holds. An input marked “(mirror)” does the reverse, “(rank)” goes by the "
        "value's rank in training, “(near 5)” fires earlier the nearer the value is to 5, and "
        "“reference” always fires at the start."
    )

    kind: str = "latency"
    columns: tuple[str, ...]
    text_columns: tuple[str, ...] = ()
    channels: tuple[Channel, ...]
    #: Of each column that an input reads. A file of version 1 has none.
    summaries: dict[str, ColumnSummary] = pydantic.Field(default_factory=dict)

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if unknown := {channel.column for channel in self.channels} - {None, *self.columns}:
            raise ValueError(f"an input reads the unknown column {unknown.pop()!r}")
        text = set(self.text_columns)
        for channel in self.channels:
            if (channel.category is not None) != (channel.column in text):
                raise ValueError(
                    f"{channel.name!r} needs a category if, and only if, it reads text"
                )
        return self

    def __hash__(self) -> int:
        return hash((self.columns, self.channels))

    def apply(self, X: Any) -> Floats:
        """Return the value of each input for each row, as (samples, inputs)."""
        table = as_table(X, self.columns)
        return np.array(list(self.each(table))).reshape(len(self.channels), len(table)).T

    @property
    def names(self) -> list[str]:
        return [channel.name for channel in self.channels]

    def samples(self, X: Any) -> pd.DataFrame:
        return as_table(X, self.columns)

    def spikes_ms(self, samples: Any, clock: Clock) -> Floats:
        return self.apply(samples)[..., None]

    def window_ms(self, clock: Clock) -> float:
        return max(max(channel.values, default=channel.missing) for channel in self.channels)

    def first_steps(self, samples: Any, clock: Clock) -> Steps:
        """An input at a time, so that a wide table takes no more memory than the result."""
        steps = np.empty((len(self.channels), len(samples)), np.float32)
        for own, time_ms in zip(steps, self.each(samples), strict=True):
            own[:] = clock.spike_steps(time_ms)
        return steps

    def each(self, table: pd.DataFrame) -> Iterator[Floats]:
        """Yield the values of one input after another."""

        @lru_cache(maxsize=1)
        def read(name: str) -> Any:
            column = table[name]
            return self._categories_in(column) if name in self.text_columns else numbers(column)

        for channel in self.channels:
            if channel.column is None:
                yield np.full(len(table), channel.missing)
                continue
            feature = read(channel.column)
            if channel.category is not None:
                places, found = feature
                each = [np.nan if one is None else one == channel.category for one in found]
                feature = np.array([*each, np.nan])[places]
            values = np.interp(feature, channel.knots, channel.values)
            values[np.isnan(feature)] = channel.missing
            yield values

    def checked(self, X: Any) -> pd.DataFrame:
        """Return `X` as a table, and warn of each column in use that is unlike in training."""
        rows = table = as_table(X, self.columns)
        if len(table) > _MOST_CHECKED_ROWS:
            rows = table.iloc[
                np.random.default_rng(0).integers(len(table), size=_MOST_CHECKED_ROWS)
            ]
        for name, summary in self._summaries_in_use().items():
            if name in self.text_columns:
                problem = summary.about_categories(self._categories_in(rows[name])[1], len(rows))
            else:
                problem = summary.about_numbers(numbers(rows[name]))
            if problem:
                warnings.warn(
                    f"The column {name!r} {problem}. The predictions rest on it, so check that it "
                    "is written as in training.",
                    stacklevel=3,
                )
        return table

    def keeping(self, inputs: Sequence[int] | NDArray[np.integer]) -> Self:
        """Return the coding of only these inputs."""
        channels = [self.channels[index] for index in inputs]
        read: dict[str | None, set[str | None]] = {}
        for channel in channels:
            read.setdefault(channel.column, set()).add(channel.category)
        summaries = {
            name: summary.keeping(read[name])
            for name, summary in self.summaries.items()
            if name in read
        }
        return self.replace(channels=channels, summaries=summaries)

    def spellings(self, column: str) -> dict[str, str | None]:
        """Return the category for which each text stands in a column; None for a missing value.

        A text is looked up with single spaces: as it is, and then in any case, in this order.
        """
        if column in self.summaries:
            return spellings(self.summaries[column].categories)
        read = (one.category for one in self.channels if one.column == column)
        return {category: category for category in read if category is not None}

    @property
    def categories(self) -> dict[str, tuple[str, ...]]:
        """The known categories of each text column in use. Case is kept only where it counts."""
        summaries = self._summaries_in_use()
        return {name: summaries[name].categories for name in self.text_columns if name in summaries}

    @property
    def features(self) -> NDArray[np.intp]:
        """The place of each input's column, with -1 for the reference."""
        places = {name: place for place, name in enumerate(self.columns)}
        return np.array([-1 if c.column is None else places[c.column] for c in self.channels])

    def _categories_in(self, column: pd.Series[Any]) -> tuple[NDArray[np.intp], list[str | None]]:
        name = str(column.name)  # Version 1 knew bytes as "b'...'".
        return matched(column, self.spellings(name), decode=name in self.summaries)

    def _summaries_in_use(self) -> dict[str, ColumnSummary]:
        knots: dict[str, list[float]] = {}
        for channel in self.channels:
            if channel.column is not None:
                knots.setdefault(channel.column, []).extend(channel.knots)
        return {
            name: self.summaries.get(name)
            or ColumnSummary(
                categories=tuple(self.spellings(name)),
                ends=(min(own), max(own)),
                unknown_share=_UNKNOWN_SHARE,
            )
            for name, own in knots.items()
        }
