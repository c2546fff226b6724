"""Excel workbooks, turned into CSV so that one reader serves every kind of table."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

import pandas as pd

from spikefront import limits
from spikefront.data.names import listed, name_key

XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_HEAD_ROWS = 20


def read_sheet(name: str, content: bytes, expected: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """Return the sheet with the most `expected` names, or else cells, and a note on any others."""
    keys = {name_key(name) for name in expected if not name.isdecimal()}

    def rank(sheet: str) -> tuple[int, int]:
        named = (len(keys & set(map(name_key, row))) for row in read[sheet][:_HEAD_ROWS])
        return max(named, default=0), sum(map(len, read[sheet]))

    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        read = {sheet: list(map(_trimmed, rows)) for sheet, rows in _visible_sheets(name, content)}
    rows = read.pop(sheet := max(read, key=rank))
    while rows and not rows[-1]:
        rows.pop()
    width = max(map(len, rows), default=0)
    limits.TABLE_BYTES.check(width * len(rows), name)
    csv.writer(text := io.StringIO()).writerows(row + [""] * (width - len(row)) for row in rows)
    others = listed(other for other in read if any(read[other]))
    note = f"Of {name}, sheet {sheet!r} is read, and not {others}."
    return text.getvalue(), (note,) if others else ()


def _trimmed(row: Iterable[object]) -> list[str]:
    cells = ["" if value is None else str(value) for value in row]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _visible_sheets(name: str, content: bytes) -> Iterator[tuple[str, Iterable[Iterable[object]]]]:
    import openpyxl
    import xlrd

    if content.startswith(XLS):
        old = xlrd.open_workbook(file_contents=content, logfile=io.StringIO())  # else to stdout
        for title in (sheet.name for sheet in old.sheets() if not sheet.visibility):
            frame = pd.read_excel(old, title, header=None, dtype=str, na_filter=False)
            yield title, frame.fillna("").to_numpy()
        return
    with zipfile.ZipFile(file := io.BytesIO(content)) as archive:
        limits.TABLE_BYTES.check(sum(part.file_size for part in archive.infolist()), name)
    with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs store a wrong size
                yield sheet.title, sheet.iter_rows(values_only=True)
