"""The text of a table, from a file of any format or from a built-in table."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import pandas as pd
from pandas.io.common import get_handle

from spikefront import limits, thread_warnings
from spikefront.data.builtin import BUILT_IN, built_in_csv
from spikefront.data.layout import Reading
from spikefront.data.names import listed, name_key
from spikefront.errors import DataError, SpikefrontError

# What spreadsheets write, by precedence. Free to rank, a detector misreads tables of few words.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_ADVICE = "Name its encoding, as in --encoding shift_jis."
_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_HEAD_ROWS = 20
_ARFF = re.compile(r"(\s*%.*\n)*+\s*@relation\b", re.IGNORECASE)
# What KEEL adds to ARFF: lists of inputs and outputs, and a range after a type.
_KEEL = re.compile(r"^@(in|out)puts?\b.*|(?:(?<=real)|(?<=integer)) *\[.*\] *\r?$", re.I | re.M)
_REFUSED = {"JSON (Lines)": r'[\s\[]*\{\s*"', "LIBSVM": r"(#.*\n)*\S+( \w+:[-+.\de]+)+ *\r?\n"}


@dataclass(frozen=True)
class Source:
    """A table as delimited text in UTF-8. `name` opens every message about it."""

    name: str
    content: bytes
    reading: Reading
    notes: tuple[str, ...] = ()
    kind: str = "text"  # or "built-in", or "sheet" for what was turned into CSV


def open_source(data: str | Path, expected: Sequence[str], reading: Reading) -> Source:
    """Read a file, or else a built-in table. `expected` names help to choose a workbook's sheet."""
    path = Path(data).expanduser()
    try:
        if path.is_file():
            with get_handle(path, "rb", compression="infer", is_text=False) as opened:
                limits.TABLE_BYTES.check(opened.handle.seek(0, io.SEEK_END), path.name)
                opened.handle.seek(0)
                return _convert(path.name, opened.handle.read(), expected, reading)
    except (SpikefrontError, MemoryError):
        raise
    except Exception as error:  # the readers have no common error for a damaged file
        problem = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise DataError(f"{data} is damaged or cannot be read: {problem}.") from error
    if str(data) in BUILT_IN:
        return Source(str(data), built_in_csv(str(data)), reading, kind="built-in")
    problem = "not a regular file" if path.exists() else "no such file"
    raise DataError(f"{data}: {problem}. Give a table file, or one of: {', '.join(BUILT_IN)}.")


def _convert(name: str, content: bytes, expected: Sequence[str], reading: Reading) -> Source:
    as_written = reading.replace(quote="double", header=1, decimal=None)
    # Formats go by content, because programs export text under the name .xls.
    if content.startswith((_XLSX, _XLS)):
        text, notes = _read_sheet(name, content, expected)
        return Source(name, text.encode(), reading.replace(quote="double"), notes, "sheet")
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        frame = pd.read_parquet(io.BytesIO(content))
        text = frame.to_csv(index=any(frame.index.names))
        return Source(name, text.encode(), as_written, kind="sheet")
    text, notes = _decode(name, content, reading.encoding)
    if _ARFF.match(text):
        import arff

        table = arff.loads(_KEEL.sub("", text).replace("<null>", "?"))
        names = [name for name, _ in table["attributes"]]
        csv.writer(written := io.StringIO()).writerows([names, *table["data"]])
        return Source(name, written.getvalue().encode(), as_written, notes, "sheet")
    for kind, start in _REFUSED.items():
        if re.match(start, text):
            raise DataError(f"{name} is in the format {kind}, which is not read. Save it as CSV.")
    return Source(name, text.encode(), reading, notes)


def _decode(name: str, content: bytes, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    if encoding:
        return content.decode(encoding).removeprefix("\ufeff"), ()
    # Rows of digits and punctuation look like noise to the detector, hence no threshold.
    fits = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=100)
    match = min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding), default=None)
    if match is None or "\0" in str(match):
        raise DataError(f"{name} is in an unknown encoding, or is not a text table. {_ADVICE}")
    note = f"{name} is read as Windows-1252. Do letters look wrong? {_ADVICE}"
    return str(match), (note,) if match.encoding == "cp1252" else ()


def _read_sheet(name: str, content: bytes, expected: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """Return the sheet with the most `expected` names, or else cells, and a note on any others."""
    keys = {name_key(name) for name in expected if not name.isdecimal()}

    def rank(sheet: str) -> tuple[int, int]:
        named = (len(keys & set(map(name_key, row))) for row in read[sheet][:_HEAD_ROWS])
        return max(named, default=0), sum(map(len, read[sheet]))

    with thread_warnings.filtered("ignore"):  # about styles, which are not read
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

    if content.startswith(_XLS):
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
