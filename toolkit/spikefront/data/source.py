"""The text of a table, from a file of any format or from a built-in table."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd

from spikefront import limits
from spikefront.data.builtin import BUILT_IN, built_in_csv
from spikefront.data.layout import Reading
from spikefront.data.workbook import XLS, XLSX, read_sheet
from spikefront.errors import DataError, SpikefrontError

# What spreadsheets write. Given every code page, a detector misreads tables with few words.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_ADVICE = "Name its encoding, as in --encoding shift_jis."
_ARFF = re.compile(r"(\s*%.*\n)*+\s*@relation\b", re.IGNORECASE)
# What KEEL adds to ARFF: lists of inputs and outputs, and a range after a type.
_KEEL = re.compile(r"^@(in|out)puts?\b.*|(?:(?<=real)|(?<=integer)) *\[.*\] *\r?$", re.I | re.M)
_REFUSED = {
    "JSON or JSON Lines": r'[\s\[]*\{\s*"',
    "LIBSVM": r"(#.*\n)*\S+( \w+:[-+.\de]+)+ *\r?\n",
}
_WRITTEN = Reading(quote="double", header=1)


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
            with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
                limits.TABLE_BYTES.check(file.seek(0, io.SEEK_END), path.name)
                file.seek(0)
                return _convert(path.name, file.read(), expected, reading)
    except (SpikefrontError, MemoryError):
        raise
    except Exception as error:  # the readers have no common error for a damaged file
        problem = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise DataError(f"{data} is damaged or cannot be read: {problem}.") from error
    if str(data) in BUILT_IN:
        return Source(str(data), built_in_csv(str(data)), reading, kind="built-in")
    problem = "not a regular file" if path.exists() else "no such file"
    raise DataError(f"{data}: {problem}. Give a table file, or one of: {', '.join(BUILT_IN)}.")


def _open_zip(path: Path, _: str) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.", name)]
        if len(names) != 1:
            raise DataError(f"{path.name} holds {len(names)} files. Unpack it, and give the table.")
        return archive.open(names[0])


_OPENERS: dict[str, Callable[[Path, str], Any]]
_OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _open_zip}


def _convert(name: str, content: bytes, expected: Sequence[str], reading: Reading) -> Source:
    # Formats go by content, because programs export text under the name .xls.
    if content.startswith((XLSX, XLS)):
        text, notes = read_sheet(name, content, expected)
        return Source(name, text.encode(), replace(reading, quote="double"), notes, "sheet")
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        frame = pd.read_parquet(io.BytesIO(content))
        text = frame.to_csv(index=any(frame.index.names))
        return Source(name, text.encode(), _WRITTEN, kind="sheet")
    text, notes = _decode(name, content, reading.encoding)
    if _ARFF.match(text):
        import arff

        table = arff.loads(_KEEL.sub("", text).replace("<null>", "?"))
        names = [name for name, _ in table["attributes"]]
        csv.writer(written := io.StringIO()).writerows([names, *table["data"]])
        return Source(name, written.getvalue().encode(), _WRITTEN, notes, "sheet")
    for kind, start in _REFUSED.items():
        if re.match(start, text):
            raise DataError(f"{name} is in the format {kind}, which is not read. Save it as CSV.")
    return Source(name, text.encode(), reading, notes)


def _decode(name: str, content: bytes, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    if encoding:
        return content.decode(encoding).removeprefix("\ufeff"), ()
    # Rows of digits and punctuation look like noise to the detector, hence no threshold.
    match = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=100).best()
    if match is None or "\0" in str(match):
        raise DataError(f"{name} is in an unknown encoding, or is not a text table. {_ADVICE}")
    note = f"{name} is read as Windows-1252. Do letters look wrong? {_ADVICE}"
    return str(match), (note,) if match.encoding == "cp1252" else ()
