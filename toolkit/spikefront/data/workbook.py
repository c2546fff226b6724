"""Excel workbooks, turned into CSV so that one reader serves every kind of table."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from spikefront import limits
from spikefront.data.names import name_key
from spikefront.errors import DataError, LimitError

_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_HEAD_ROWS = 20

Sheets = Iterator[tuple[str, Iterable[Iterable[object]]]]


def is_workbook(path: Path) -> bool:
    """Tell by content, because programs export text under the name .xls."""
    return _signature(path) in (_XLSX, _XLS)


def read_sheet(path: Path, expected: Sequence[str]) -> tuple[str, str, tuple[str, ...]]:
    """Return the CSV and the name of the sheet with the table, and the other sheets in use.

    It is the one whose header has the most of the `expected` names, and then with the most cells.
    """
    keys = {name_key(name) for name in expected if not name.isdecimal()}

    def rank(rows: list[list[str]]) -> tuple[int, int]:
        named = (len(keys & set(map(name_key, row))) for row in rows[:_HEAD_ROWS])
        return max(named, default=0), sum(map(len, rows))

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            sheets = _xlsx_sheets(path) if _signature(path) == _XLSX else _xls_sheets(path)
            read = {name: [_trimmed(row) for row in rows] for name, rows in sheets}
        name = max(read, key=lambda name: rank(read[name]))
    except LimitError:
        raise
    except Exception as error:  # the readers have no common error for a damaged file
        raise DataError(
            f"{path.name} is not a readable Excel workbook ({error}). Save it as .xlsx or CSV."
        ) from error
    rows = read.pop(name)
    while rows and not rows[-1]:
        rows.pop()
    width = max(map(len, rows), default=0)
    limits.TABLE_BYTES.check(width * len(rows), path.name)
    text = io.StringIO()
    csv.writer(text).writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue(), name, tuple(other for other in read if any(read[other]))


def _signature(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _trimmed(row: Iterable[object]) -> list[str]:
    cells = ["" if value is None else str(value) for value in row]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _xlsx_sheets(path: Path) -> Sheets:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        limits.TABLE_BYTES.check(sum(part.file_size for part in archive.infolist()), path.name)
    with (
        path.open("rb") as file,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs store a wrong size
                yield sheet.title, sheet.iter_rows(values_only=True)


def _xls_sheets(path: Path) -> Sheets:
    import pandas as pd

    sheets = pd.read_excel(path, None, header=None, dtype=str, na_filter=False, engine="xlrd")
    for name, frame in sheets.items():
        yield name, frame.fillna("").to_numpy()
