"""CSV in which no label or column name turns into a spreadsheet formula."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from spikefront import files
from spikefront.coding import Decisions

PREDICTION_HEADER = "prediction,decided_by\n"
DECIDED_BY = ("spike", "tie", "silence")

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
# A lone sign is a common label, and no formula.
_HARMLESS = re.compile(r"[+-]((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)?")
_CHUNK_ROWS = 65_536


def as_cell(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    Examples
    --------
    >>> [as_cell(value) for value in ("=1+1", "-1", -1, "benign")]
    ["'=1+1", '-1', -1, 'benign']
    """
    if isinstance(value, str) and _FORMULA.match(value) and not _HARMLESS.fullmatch(value):
        return f"'{value}"
    return value


def write_csv(path: str | Path, table: pd.DataFrame) -> None:
    """Write a table atomically, without its index."""
    cells = table.apply(
        lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(as_cell)
    )
    text = cells.rename(columns=as_cell).to_csv(index=False, lineterminator="\n")
    files.write_text(Path(path), text)


def prediction_lines(classes: Sequence[Any]) -> list[list[str]]:
    """Return the line of CSV for each class and each of `DECIDED_BY`."""
    return [[_line([as_cell(label), how]) for how in DECIDED_BY] for label in classes]


def write_predictions(
    stream: TextIO, classes: Sequence[Any], decisions: Decisions, names: Sequence[str] = ()
) -> None:
    """Write a header, and the class of each sample with what decided it, and any name it has."""
    lines = np.array(prediction_lines(classes), dtype=object)
    chosen = lines[decisions.label, np.select([decisions.silent, decisions.tied], [2, 1])]
    if names:
        named = zip(chosen, names, strict=True)
        chosen = [f"{line[:-1]},{_line([as_cell(name)])}" for line, name in named]
    stream.write(f"{PREDICTION_HEADER[:-1]},sample\n" if names else PREDICTION_HEADER)
    for first in range(0, len(chosen), _CHUNK_ROWS):
        stream.write("".join(chosen[first : first + _CHUNK_ROWS]))


def _line(cells: list[Any]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(cells)  # Its line end of "\r\n" makes it quote both characters.
    return text.getvalue().removesuffix("\r\n") + "\n"
