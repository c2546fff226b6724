"""Delimited text that can be read more than once, from a file, a workbook or a built-in table."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from spikefront import limits
from spikefront.data.builtin import BUILT_IN, built_in_csv
from spikefront.data.layout import records
from spikefront.data.workbook import is_workbook, read_sheet
from spikefront.errors import DataError

# What spreadsheets write. Given every code page, a detector misreads tables with few words.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


@dataclass(frozen=True)
class Source:
    """Where a table's text is. `name` opens every message about it."""

    name: str
    content: Path | bytes
    encoding: str = "utf-8"
    sheet: str | None = None
    other_sheets: tuple[str, ...] = ()

    def open(self) -> io.TextIOWrapper:
        """Open the text, with every kind of line end read as one."""
        content = self.content
        stream: BinaryIO = content.open("rb") if isinstance(content, Path) else io.BytesIO(content)
        return io.TextIOWrapper(stream, self.encoding)

    def records(self, delimiter: str) -> Iterator[tuple[int, list[str]]]:
        """Yield the cells of each line that is not blank, with the number of its last line."""
        with self.open() as text:
            yield from records(text, delimiter)


def open_source(data: str | Path, expected: Sequence[str]) -> Source:
    """Find the file or built-in table that `data` names. A file wins over a built-in name.

    `expected` column names help to choose a workbook's sheet.
    """
    path = Path(data).expanduser()
    try:
        if path.is_file():
            return _open_file(path, expected)
        if str(data) in BUILT_IN:
            return Source(str(data), built_in_csv(str(data)))
        problem = "not a regular file" if path.exists() else "no such file"
    except OSError as error:
        raise DataError(f"{data}: {error.strerror}.") from error
    raise DataError(f"{data}: {problem}. Give a table file, or one of: {', '.join(BUILT_IN)}.")


def _open_file(path: Path, expected: Sequence[str]) -> Source:
    limits.TABLE_BYTES.check(path.stat().st_size, path.name)
    if is_workbook(path):
        text, sheet, others = read_sheet(path, expected)
        return Source(path.name, text.encode(), sheet=sheet, other_sheets=others)
    # Rows of digits and punctuation look like noise to the detector, hence no threshold.
    match = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=100).best()
    if match is None or "\0" in str(match):
        raise DataError(f"{path.name} is not a text table. Save it as CSV in UTF-8, or as .xlsx.")
    limits.ROWS.check(str(match).count("\n") - 1, path.name)
    return Source(path.name, path, "utf-8-sig" if match.encoding == "utf_8" else match.encoding)
