"""The text of a table, from a file of any format or by a built-in name."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd

from spikefront import limits, thread_warnings
from spikefront.data.archives import TS, Described, read_arrays, read_ts
from spikefront.data.builtin import BUILT_IN, built_in
from spikefront.data.layout import Reading
from spikefront.data.names import name_key
from spikefront.errors import DataError, SpikefrontError
from spikefront.signals import Events, Signals
from spikefront.words import listed

# What spreadsheets write, by precedence. Free to rank, a detector misreads tables of few words.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_ADVICE = "Name its encoding, as in --encoding shift_jis."
_ZIP, _XLS, _NPY = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x93NUMPY"
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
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
    #: Of a file that is made for signals. The text then has a row for each of them.
    samples: Signals | Events | None = None
    #: The part of such a file that is meant for testing.
    test: Source | None = None


def open_source(data: str | Path, expected: Sequence[str], reading: Reading) -> Source:
    """Read a file, or else a built-in table. `expected` names help to choose a workbook's sheet."""
    path = Path(data).expanduser()
    try:
        if path.is_file():
            return _convert(path.name, _unpacked(path), expected, reading)
    except SpikefrontError, MemoryError:
        raise
    except Exception as error:  # the readers have no common error for a damaged file
        problem = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise DataError(f"{data} is damaged or cannot be read: {problem}.") from error
    if str(data) in BUILT_IN:
        if isinstance(content := built_in(str(data)), Described):
            return _of_signals(str(data), reading, content)
        return Source(str(data), content, reading, kind="built-in")
    problem = "not a regular file" if path.exists() else "no such file"
    raise DataError(f"{data}: {problem}. Give a file, or one of: {', '.join(BUILT_IN)}.")


def _unpacked(path: Path) -> bytes:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            # macOS adds a folder __MACOSX of hidden files.
            files = [one for one in archive.infolist() if not one.is_dir()]
            files = [one for one in files if not Path(one.filename).name.startswith(".")]
            if len(files) != 1:
                names = listed(one.filename for one in files) or "no file"
                raise DataError(f"{path.name} must hold one file, but holds {names}. Unpack it.")
            limits.TABLE_BYTES.check(files[0].file_size, path.name)
            return archive.read(files[0])
    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        limits.TABLE_BYTES.check(file.seek(0, io.SEEK_END), path.name)
        file.seek(0)
        return bytes(file.read())


def _of_signals(
    name: str, reading: Reading, part: Described, test: Described | None = None
) -> Source:
    # The first column keeps a sample with no label from being a blank line.
    columns = pd.DataFrame(part.columns, pd.RangeIndex(len(part.samples), name="#"))
    as_written = reading.replace(quote="double", header=1, decimal=None)
    source = Source(name, columns.to_csv().encode(), as_written, (), "sheet", part.samples)
    return replace(source, test=test and _of_signals(f"the test part of {name}", reading, test))


def _convert(name: str, content: bytes, expected: Sequence[str], reading: Reading) -> Source:
    as_written = reading.replace(quote="double", header=1, decimal=None)
    # Formats go by content, because programs export text under the name .xls.
    members = zipfile.ZipFile(io.BytesIO(content)).infolist() if content.startswith(_ZIP) else []
    limits.TABLE_BYTES.check(sum(member.file_size for member in members), name)
    if content.startswith(_NPY) or any(member.filename.endswith(".npy") for member in members):
        return _of_signals(name, reading, *read_arrays(name, content, reading.time_axis))
    if content.startswith((_ZIP, _XLS)):
        text, notes = _read_sheet(name, content, expected)
        return Source(name, text.encode(), reading.replace(quote="double"), notes, "sheet")
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        frame = pd.read_parquet(io.BytesIO(content))
        text = frame.to_csv(index=any(frame.index.names))
        return Source(name, text.encode(), as_written, kind="sheet")
    text, notes = _decode(name, content, reading.encoding)
    if TS.match(text):
        return replace(_of_signals(name, reading, read_ts(name, text)), notes=notes)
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
    file = io.BytesIO(content)
    with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs store a wrong size
                yield sheet.title, sheet.iter_rows(values_only=True)
