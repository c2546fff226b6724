"""A table parsed by pandas, which can name the line that a row came from."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from spikefront import limits, thread_warnings
from spikefront.data.cells import MISSING
from spikefront.data.layout import OPEN_QUOTE, Reading, find_layout, find_quoting, records
from spikefront.data.names import name_key
from spikefront.data.source import Source, open_source
from spikefront.errors import DataError, suggestion
from spikefront.words import counted, listed


class Table:
    """A file or built-in table whose layout is known. Columns go by their position."""

    def __init__(
        self, data: str | Path | Source, expected: Sequence[str], reading: Reading
    ) -> None:
        self.source = source = (
            data if isinstance(data, Source) else open_source(data, expected, reading)
        )
        self.name, self.reading = source.name, source.reading
        self._n_lines = max(map(source.content.count, (b"\n", b"\r")))
        limits.ROWS.check(self._n_lines - 1, self.name)
        self._quoting = find_quoting(source.content, self.reading.quote)
        try:
            self.layout = find_layout(self._cells, expected, self.reading, source.kind == "sheet")
        except csv.Error as error:
            raise DataError(f"{self.name}: {error}") from error
        limits.FEATURES.check(len(self.layout.names) - 1, self.name)
        self.rename(self.layout.names)
        #: Notes on the choices in reading that a user should be able to check.
        self.guesses = list(source.notes)
        if skipped := listed(self.layout.skipped_lines):
            self.guesses.append(f"Lines of {self.name} skipped as titles or units: {skipped}.")

    def rename(self, names: Sequence[str]) -> None:
        """Give the columns these names."""
        self.names = names
        self._positions: dict[str, list[int]] = {}
        for i, name in enumerate(names):
            self._positions.setdefault(name_key(name), []).append(i)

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
            places = listed(i + 1 for i in found)
            raise DataError(f"{self.name}: columns {places} are all named {name!r}. Rename them.")
        return found[0]

    def chosen(self, given: str | int) -> int:
        """Find a column that the user gave by name, or by its number counting from 1."""
        name = str(given)
        is_place = not self.has(name) and name.isdecimal() and 1 <= int(name) <= len(self.names)
        return int(name) - 1 if is_place else self.position(name)

    def read(self, text: Collection[int] = ()) -> pd.DataFrame:
        """Parse the rows, up to the last that is not empty, indexed by their place among them.

        A column of plain numbers comes back as numbers, unless it is in `text`; others as written.
        """
        missing = {i: [""] if i in text else sorted(MISSING) for i in range(len(self.names))}
        frame = self._parse(dtype=dict.fromkeys(text, str), na_values=missing)
        # pandas guesses types block by block, turns words into booleans, and "NA" into a gap.
        words = (i for i in range(len(self.names)) if i not in text and not holds_numbers(frame[i]))
        if again := [i for i in words if frame[i].hasnans or infer_dtype(frame[i]) != "string"]:
            frame[again] = self._parse(dtype=str, usecols=again, na_values=[""])
        # pandas pads a short row silently, which always leaves a gap in the last column.
        has_lost_lines = len(frame) + self.layout.lines_before_data < self._n_lines
        if has_lost_lines or frame[self.layout.fewest_cells - 1].hasnans:
            frame = frame.iloc[: self._check_rows()]
        if frame.empty:
            raise DataError(f"{self.name} has a header but no rows of data.")
        return frame

    def place(self, row: int) -> str:
        """Name a row for a message."""
        if self.source.samples is not None:
            return f"{self.name}, sample {row} (counted from 0)"
        line, _ = next(islice(self._records(), row, None))
        return f"{self.name}, {'row' if self.source.kind == 'sheet' else 'line'} {line}"

    def where(self, column: pd.Series[Any], mask: Any) -> str:
        """Name the first cell of a column that `mask` marks, for a message."""
        row = column.index[int(np.argmax(mask))]
        return f"{self.place(row)}, column {self.name_of(column)!r}"

    def name_of(self, column: pd.Series[Any]) -> str:
        """Name a column that `read` has returned."""
        return self.names[int(str(column.name))]

    def _open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.source.content), "utf-8")

    def _cells(self, delimiter: str) -> Iterator[tuple[int, list[str]]]:
        return records(self._open(), delimiter, self._quoting)

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        try:
            rows = self._cells(self.layout.delimiter)
            yield from (row for row in rows if row[0] > self.layout.lines_before_data)
        except csv.Error as error:
            raise DataError(f"{self.name}, {error}") from error

    def _parse(self, **options: Any) -> pd.DataFrame:
        layout = self.layout
        with (
            self._open() as text,
            thread_warnings.filtered("ignore", category=pd.errors.DtypeWarning),
            thread_warnings.filtered("error", category=pd.errors.ParserWarning),  # a long first row
        ):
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
                    **self._quoting,
                    **options,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
                self._check_rows()
                if "usecols" in options:
                    raise DataError(f"{self.name}: {str(error).strip()}. {OPEN_QUOTE}") from error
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
            # A stray quotation mark swallows whole rows, with their delimiters.
            if "\n" in (joined := "".join(cells)) and not self.reading.quote:
                n_filled = len(list(filter(str.strip, joined.split("\n"))))
                if joined.count(self.layout.delimiter) >= (fewest - 1) * (n_filled - 1):
                    first = line - joined.removesuffix("\n").count("\n")
                    raise DataError(
                        f"{self.name}, line {first}: a cell runs on to line {line}. {OPEN_QUOTE} "
                        "If it is one cell, name the mark, as in --quote double."
                    )
            if len(cells) < fewest or any(cells[most:]):
                raise DataError(
                    f"{self.name}, line {line}: {counted(len(cells), 'cell')} where the table has "
                    f"{counted(fewest, 'column')}. Complete or remove the line, and put a value "
                    "that holds the delimiter in quotation marks."
                )
        return n_rows


def holds_numbers(column: pd.Series[Any]) -> bool:
    """Tell whether a column has a numeric type."""
    return isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
