"""A table parsed by pandas, which can name the line that a row came from."""

import csv
import warnings
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spikefront import limits
from spikefront.data.cells import MISSING
from spikefront.data.layout import find_layout
from spikefront.data.names import counted, listed, matches, name_key, positions_by_key
from spikefront.data.source import open_source
from spikefront.errors import DataError, suggestion


class Table:
    """A file or built-in table whose layout is known. Columns go by their position."""

    def __init__(self, data: str | Path, expected: Sequence[str] = ()) -> None:
        self.source = source = open_source(data, expected)
        self.name = source.name
        try:
            self.layout = find_layout(source.records, expected, "," if source.sheet else None)
        except csv.Error as error:
            raise DataError(f"{self.name}: {error}") from error
        self.names = self.layout.names
        limits.FEATURES.check(len(self.names) - 1, self.name)
        self._positions = positions_by_key(self.names)

    @property
    def guesses(self) -> list[str]:
        """Notes on the choices in reading that a user should be able to check."""
        source, notes = self.source, []
        if source.other_sheets:
            others = listed(source.other_sheets)
            notes.append(f"Of {self.name}, sheet {source.sheet!r} is read, and not {others}.")
        if skipped := self.layout.skipped_lines:
            notes.append(f"Lines of {self.name} skipped as titles or units: {listed(skipped)}.")
        if source.encoding == "cp1252":
            notes.append(
                f"{self.name} is read as Windows-1252. If letters look wrong, save it in UTF-8."
            )
        return notes

    def has(self, name: str) -> bool:
        """Tell whether a column has this name, ignoring case and spaces."""
        return name_key(name) in self._positions

    def position(self, name: str) -> int:
        """Find the one column of this name."""
        found = matches(name, self.names, self._positions)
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
        text. The columns in `text` keep their words for a missing value. Rows of bare delimiters
        below the data are left off.
        """
        gaps = sorted(MISSING)
        missing = {i: [""] if i in text else gaps for i in range(len(self.names))}
        frame = self._parse(dtype=dict.fromkeys(text, str), na_values=missing)
        # pandas guesses types block by block and turns some words into booleans.
        if mixed := [i for i in range(len(self.names)) if i not in text and _is_mixed(frame[i])]:
            frame[mixed] = self._parse(dtype=str, usecols=mixed, na_values=gaps)
        # pandas pads a short row silently, which always leaves a gap in the last column.
        if frame[self.layout.fewest_cells - 1].hasnans:
            frame = frame.iloc[: self._check_rows()]
        if frame.empty:
            raise DataError(f"{self.name} has a header but no rows of data.")
        return frame

    def place(self, row: int) -> str:
        """Name a row for a message."""
        line, _ = next(islice(self._records(), row, None))
        unit = "row" if self.source.sheet else "line"
        return f"{self.name}, {unit} {line}"

    def where(self, row: int, column: int) -> str:
        """Name a cell for a message."""
        return f"{self.place(row)}, column {self.names[column]!r}"

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        try:
            records = self.source.records(self.layout.delimiter)
            yield from (record for record in records if record[0] > self.layout.lines_before_data)
        except csv.Error as error:
            raise DataError(f"{self.name}, {error}") from error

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
                    decimal=layout.decimal,
                    header=None,
                    names=range(len(self.names)),
                    index_col=False,
                    skipinitialspace=True,
                    keep_default_na=False,
                    **options,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
                self._check_rows()
                if "usecols" in options:
                    problem = str(error).strip()
                    raise DataError(f"{self.name}: {problem}. Is a quotation mark open?") from error
                # Only empty cells are too many. Told which columns to use, pandas passes over them.
                return self._parse(**options, usecols=range(len(self.names)))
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
