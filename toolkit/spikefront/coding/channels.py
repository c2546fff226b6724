"""What each input neuron is told about a row. It never depends on more than one column."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
import pydantic
from numpy.typing import NDArray

from spikefront.coding.columns import as_table, categories, numbers
from spikefront.records import Record


class Channel(Record):
    """One input neuron's value (a spike time in ms, or a rate in Hz), as a function of one column.

    The function joins the points (`knots`, `values`) by straight lines and is flat beyond them.
    With a `category`, it is applied to 1 for that category and to 0 for any other.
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


class Coding(Record):
    """The columns of a table and the input neurons that read them, learned from training rows."""

    columns: tuple[str, ...]
    text_columns: tuple[str, ...] = ()
    channels: tuple[Channel, ...]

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

    def apply(self, X: Any) -> NDArray[np.float64]:
        """Return the value of each input for each row, as (samples, inputs)."""
        table = as_table(X, self.columns)
        return np.array(list(self.each(table))).reshape(len(self.channels), len(table)).T

    def each(self, table: pd.DataFrame) -> Iterator[NDArray[np.float64]]:
        """Yield the values of one input after another."""

        @lru_cache(maxsize=1)
        def read(name: str) -> Any:
            return categories(table[name]) if name in self.text_columns else numbers(table[name])

        for channel in self.channels:
            if channel.column is None:
                yield np.full(len(table), channel.missing)
                continue
            feature = read(channel.column)
            if channel.category is not None:
                places, keys = feature
                feature = np.array([*(key == channel.category for key in keys), np.nan])[places]
            values = np.interp(feature, channel.knots, channel.values)
            values[np.isnan(feature)] = channel.missing
            yield values

    def keeping(self, inputs: Sequence[int] | NDArray[np.integer]) -> "Coding":
        """Return the coding of only these inputs."""
        return self.replace(channels=[self.channels[index] for index in inputs])

    @property
    def features(self) -> NDArray[np.intp]:
        """The place of each input's column, with -1 for the reference."""
        places = {name: place for place, name in enumerate(self.columns)}
        return np.array([-1 if c.column is None else places[c.column] for c in self.channels])
