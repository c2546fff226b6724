"""A table parsed by pandas, which can name the line that a row came from."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spikefront.data.cells import MISSING
from spikefront.data.layout import find_layout
from spikefront.data.names import counted, listed, name_key
from spikefront.data.source import open_source
from spikefront.errors import DataError, suggestion


class Table:
    """A file or built-in table whose layout is known. Columns go by their position."""

    def __init__(self, data: str | Path, expected: Sequence[str] = ()) -> None:
        self.source = open_source(data)
        self.layout = find_layout(self.source, expected)
        self.name = self.source.name
        self.names = self.layout.names

    def has(self, name: str) -> bool:
        """Tell whether a column has this name, ignoring case and spaces."""
        return name_key(name) in self._positions

    def position(self, name: str) -> int:
        """Find the one column of this name. Case counts only where it tells columns apart."""
        alike = self._positions.get(name_key(name), [])
        found = [i for i in alike if self.names[i] == name] or alike
        if not found:
            raise DataError(f"{self.name} has no column {name!r}. {suggestion(name, self.names)}")
        if len(found) > 1:
            raise DataError(
                f"{self.name}: columns {listed(i + 1 for i in found)} are all named {name!r}. "
                "Give each its own name."
            )
        return found[0]

    def read(self, text: Collection[int] = ()) -> pd.DataFrame:
        """Parse the rows, indexed by their place among the data rows.

        A column of plain numbers comes back as numbers, unless it is in `text`; any other as
        text. Rows of bare delimiters below the data are left off.
        """
        frame = self._parse(dtype=dict.fromkeys(text, str))
        # pandas guesses types block by block and turns some words into booleans.
        if mixed := [i for i in range(len(self.names)) if i not in text and _is_mixed(frame[i])]:
            frame[mixed] = self._parse(dtype=str, usecols=mixed)
        # pandas pads a short row silently, which always leaves a gap in the last column.
        if frame[self.layout.fewest_cells - 1].hasnans:
            frame = frame.iloc[: self._check_rows()]
        if frame.empty:
            raise DataError(f"{self.name} has a header but no rows of data.")
        return frame

    def where(self, row: int, column: int) -> str:
        """Name a cell for a message."""
        line, _ = next(islice(self._records(), row, None))
        unit = "row" if self.source.sheet else "line"
        return f"{self.name}, {unit} {line}, column {self.names[column]!r}"

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for i, name in enumerate(self.names):
            positions[name_key(name)].append(i)
        return positions

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        records = self.source.records(self.layout.delimiter)
        return (record for record in records if record[0] > self.layout.lines_before_data)

    def _parse(self, **options: Any) -> pd.DataFrame:
        layout = self.layout
        with self.source.open() as text, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)  # a long first row
            for _ in range(layout.lines_before_data):
                text.readline()
            try:
                frame: pd.DataFrame = pd.read_csv(
                    text,
                    sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
                    decimal=layout.decimal or ".",
                    header=None,
                    names=range(len(self.names)),
                    index_col=False,
                    skipinitialspace=True,
                    keep_default_na=False,
                    na_values=sorted(MISSING),
                    **options,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
                self._check_rows()
                raise DataError(
                    f"{self.name}: {str(error).strip()}. "
                    "Look for an open quotation mark, or delimiters at the end of a line."
                ) from error
        return frame

    def _check_rows(self) -> int:
        """Refuse a row of the wrong length, and count the rows up to the last that is not empty."""
        fewest, most = self.layout.fewest_cells, len(self.names)
        n_rows = 0
        for row, (line, cells) in enumerate(self._records(), 1):
            if not any(map(str.strip, cells)):
                continue
            n_rows = row
            if len(cells) < fewest or any(cells[most:]):
                raise DataError(
                    f"{self.name}, line {line}: {counted(len(cells), 'cell')} where the table has "
                    f"{counted(fewest, 'column')}. Complete or remove the line, and put a value "
                    "that holds the delimiter in quotation marks."
                )
        return n_rows


def holds_numbers(column: "pd.Series[Any]") -> bool:
    """Tell whether a column has a numeric type."""
    return isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"


def _is_mixed(column: "pd.Series[Any]") -> bool:
    return not holds_numbers(column) and pd.api.types.infer_dtype(column) != "string"
