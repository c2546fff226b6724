"""Work out from a table's first lines how it is laid out."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Annotated, Any, Literal, TextIO

import pydantic

from spikefront.data.cells import is_gap, is_number, is_word, plain_number
from spikefront.data.names import is_made_up, made_up_name, name_key
from spikefront.records import Record, several

# In order of precedence: a comma in a file of semicolons is a decimal mark.
_DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 100
_FEWEST_SPECTRA = 8
LABEL_NAMES = {"class", "label", "target", "outcome", "species", "diagnosis"}
_DECIMALS = {"point": ".", "comma": ","}
_QUOTES = {"double": {}, "single": {"quotechar": "'"}, "none": {"quoting": csv.QUOTE_NONE}}
_SINGLE_QUOTED = re.compile(rb"(?<![^,;\t| \r\n])'[^'\n]*'(?= *([,;\t|\r\n]|$))")
_COMMENT = re.compile(r"#(?!,[^,])|% |//")  # A first column may be named "#".
OPEN_QUOTE = "Is a quotation mark open? Close it, or read such marks as text with --quote none."

Row = list[str]
# Given a delimiter, reads the table from its start as `records` does.
Reader = Callable[[str], Iterator[tuple[int, Row]]]


class Reading(Record):
    """What the user says about a file. What is None is worked out from the file."""

    encoding: str | None = None
    header: int | None = None  # its line, or 0 if there is none
    decimal: Literal["point", "comma"] | None = None
    quote: Literal["double", "single", "none"] | None = None
    na: Literal["category", "missing"] | None = None
    label_case: Literal["keep", "merge"] | None = None
    form: Literal["table", "wide", "long", "events"] | None = None
    # The columns of a long table, or of events.
    sample: Annotated[tuple[str, ...], pydantic.BeforeValidator(several)] = ()
    time: str | None = None
    channel: Annotated[tuple[str, ...], pydantic.BeforeValidator(several)] = ()
    time_axis: Literal[1, 2] | None = None  # of an array


@dataclass(frozen=True)
class Layout:
    """How to parse a table."""

    delimiter: str
    decimal: str
    is_decimal_sure: bool  # false if the first lines do not tell, and it goes by the delimiter
    names: tuple[str, ...]
    has_header: bool
    has_unnamed_first: bool  # the header's first cell is empty
    fewest_cells: int  # a row may leave off unnamed, empty columns at its end
    lines_before_data: int
    skipped_lines: tuple[int, ...]  # titles and units


def find_quoting(content: bytes, quote: str | None) -> Any:
    """Return the arguments of `csv.reader` and of pandas for a table's quotation marks."""
    head = content[:100_000]
    is_single = 2 * len(_SINGLE_QUOTED.findall(head)) > head.count(b'"')
    return _QUOTES[quote or ("single" if is_single else "double")]


def records(text: TextIO, delimiter: str, quoting: Any) -> Iterator[tuple[int, Row]]:
    """Yield the cells of each line that is not blank, with the number of its last line."""
    # White space is treated as pandas treats it, so that both count the same rows.
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in text)
    else:
        lines = (line if delimiter in line or line.strip(" \t\n") else "" for line in text)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **quoting)
    try:
        for cells in filter(None, reader):
            yield reader.line_num, cells
    except csv.Error as error:
        raise csv.Error(f"line {reader.line_num}: {error}. {OPEN_QUOTE}") from None


def find_layout(read: Reader, expected: Sequence[str], given: Reading, is_csv: bool) -> Layout:
    """Find the delimiter, header and decimal mark. `expected` names help to find the header."""
    delimiter = "," if is_csv else _find_delimiter(read)
    filled = (record for record in read(delimiter) if any(map(str.strip, record[1])))
    sample = list(islice(filled, _SAMPLE_ROWS))
    if not sample:
        raise csv.Error("the table is empty.")
    lines = [line for line, _ in sample]
    rows = [[cell.strip() for cell in cells] for _, cells in sample]
    width = _usual_width(rows)
    if delimiter == " ":  # NumPy's savetxt writes the header as a comment.
        rows = [row[1:] if row[0] == "#" and len(row) == width + 1 else row for row in rows]

    if given.header is None:
        header, start = _below_comments(rows, width, expected)
    elif given.header and given.header not in lines:
        raise csv.Error(f"line {given.header} holds no header.")
    else:
        header, start = (i := lines.index(given.header), i + 1) if given.header else (None, 0)
    body = rows[start:]
    names = [] if header is None else rows[header]
    used = max(map(_used_width, body), default=0)
    row_names = {row[0] for row in body if row[0].isdecimal() or is_word(row[0])}
    has_row_names = delimiter.isspace() or len(row_names) == len(body) > 1
    if has_row_names and len(names) == used - 1 == width - 1 > 0:
        names = ["", *names]  # R's write.table gives row names no header
    if names:
        fewest = max(_used_width(names), min(used, len(names)))
        width = max(len(names), width if used <= len(names) else 0)
    else:
        fewest = min(used, width)
    names = names + [""] * (width - len(names))
    decimal = _DECIMALS[given.decimal] if given.decimal else _find_decimal(body)
    return Layout(
        delimiter=delimiter,
        # Spreadsheets write semicolons where the comma is the decimal mark.
        decimal=decimal or ("," if delimiter == ";" else "."),
        is_decimal_sure=decimal is not None,
        names=tuple(" ".join(name.split()) or made_up_name(i) for i, name in enumerate(names)),
        has_header=header is not None,
        has_unnamed_first=header is not None and not names[0],
        fewest_cells=fewest,
        lines_before_data=lines[start - 1] if start else 0,
        skipped_lines=tuple(lines[i] for i in range(start) if i != header),
    )


def _usual_width(rows: Sequence[Row]) -> int:
    # Ties go to the later rows, since titles come first.
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def _used_width(row: Row) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell), default=0)


def _find_delimiter(read: Reader) -> str:
    """Choose the delimiter that cuts most lines alike. `csv.Sniffer` trips over titles."""

    def sample(delimiter: str) -> list[Row]:
        with suppress(csv.Error):
            return [row for _, row in islice(read(delimiter), _SAMPLE_ROWS)]
        return []

    def agreeing(rows: Sequence[Row]) -> float:
        width = _usual_width(rows) if rows else 0
        return sum(len(row) == width for row in rows) / len(rows) if width > 1 else 0

    shares = {delimiter: agreeing(sample(delimiter)) for delimiter in _DELIMITERS}
    if shares[best := max(shares, key=shares.__getitem__)]:
        return best
    rows = sample(" ")
    # One column of words such as "dark red", under its name.
    is_one_column = rows and len(rows[0]) == 1 and not any(map(is_number, rows[-1]))
    return " " if agreeing(rows) > 0.5 and not is_one_column else ","


def _find_decimal(body: Sequence[Row]) -> str | None:
    cells = [cell for row in body for cell in row[:_SAMPLE_COLUMNS]]
    votes = Counter(bool(plain_number(c, ",")) - bool(plain_number(c, ".")) for c in cells)
    return "," if votes[1] > votes[-1] else "." if votes[-1] else None


def _below_comments(rows: list[Row], width: int, expected: Sequence[str]) -> tuple[int | None, int]:
    """Find the header as `_find_header` does, but in a leading comment only if none is below."""
    n = next((i for i, row in enumerate(rows) if not _COMMENT.match(",".join(row))), 0)
    header, start = _find_header(rows[n:], width, expected)
    return _find_header(rows, width, expected) if header is None else (header + n, start + n)


def _find_header(rows: list[Row], width: int, expected: Sequence[str]) -> tuple[int | None, int]:
    """Return the index of the header, if there is one, and that of the first row of data."""
    rows = [(row + [""] * width)[:width] for row in rows]
    numeric = _numeric_columns(rows[len(rows) // 2 :], width)
    header = _row_naming(rows, expected)
    if header is None:
        first = _first_data_row(rows, numeric)
        # Of titles, groups of columns, names and units, the names differ most from each other.
        fullest = max(range(first), key=lambda i: len(set(rows[i]) - {""}), default=None)
        if _are_names(rows[first], rows[first + 1 :], numeric, expected):
            header = first
        elif fullest is not None and _is_full(rows[fullest], rows[first]):
            header = fullest
        else:
            return None, first
    below = rows[header + 1 :]
    has_units = len(below) > 1 and _are_units(below[0], below[1:], numeric)
    return header, header + (2 if has_units else 1)


def _numeric_columns(rows: Sequence[Row], width: int) -> list[int]:
    columns = {i: [row[i] for row in rows] for i in (*range(width)[:_SAMPLE_COLUMNS], width - 1)}
    return [i for i, c in columns.items() if sum(map(is_number, c)) > sum(map(is_word, c))]


def _row_naming(rows: Sequence[Row], expected: Sequence[str]) -> int | None:
    """Find the row with all the expected names. Numbers name nothing below the first row."""
    keys = set(map(name_key, expected))
    candidates = rows if any(map(is_word, keys)) else rows[: len(keys) > 1]
    return next((i for i, row in enumerate(candidates) if keys <= set(map(name_key, row))), None)


def _first_data_row(rows: Sequence[Row], numeric: Sequence[int]) -> int:
    def is_data(row: Row, below: Sequence[Row]) -> bool:
        numbers = sum(is_number(row[i]) for i in numeric)
        words = sum(is_word(row[i]) for i in numeric)
        if (is_full := _is_full(row, rows[-1])) or not numeric:
            return is_full and (numbers > words or not words)
        # A title is words in the first column, unless that is a category of the rows below.
        full = [other for other in below if _is_full(other, rows[-1])]
        return not words and (not is_word(row[0]) or _recurs(row, full[1:], 0))

    return next((i for i, row in enumerate(rows) if is_data(row, rows[i + 1 :])), 0)


def _recurs(row: Row, below: Sequence[Row], column: int) -> bool:
    return any(other[column] == row[column] for other in below)


def _is_full(row: Row, data: Row) -> bool:
    """Tell whether a row fills more of the table than a title would."""
    return 2 * sum(map(bool, row)) > sum(map(bool, data))


def _are_units(row: Row, below: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Recognise words above numbers, in a row that holds no number and no category."""
    words = [i for i, cell in enumerate(row) if is_word(cell)]
    if any(map(is_number, row)) or any(_recurs(row, below, i) for i in words):
        return False
    units = [row[i] for i in words if i in numeric]
    # A lone word may have strayed into a row of data, unless it is in brackets as units are.
    return len(units) > 1 or any(unit[0] + unit[-1] in ("()", "[]") for unit in units)


def _are_names(row: Row, below: Sequence[Row], numeric: list[int], expected: Sequence[str]) -> bool:
    """Recognise a header that looks like data: words above words, or numbers above numbers."""
    if len(expected) > 1 and all(map(is_made_up, expected)):
        return False
    recurs = [_recurs(row, below, i) for i, cell in enumerate(row) if cell]
    if not numeric:
        return not any(recurs) and not all(map(is_gap, row))
    if name_key(row[-1]) in LABEL_NAMES or name_key(row[0]) in LABEL_NAMES:
        return bool(below) and not recurs[-1 if is_word(row[-1]) else 0]
    numbers = [cell for cell in row if is_number(cell)]
    if is_word(row[-1]) and not recurs[-1] and _head_spectra(numbers, below):
        return True
    # pandas numbers the columns of an array from 0.
    counts_up = len(numbers) > 1 and numbers == [str(i) for i in range(len(numbers))]
    return counts_up and bool(below) and all("." in other[numeric[-1] - 1] for other in below[:5])


def _head_spectra(numbers: Row, below: Sequence[Row]) -> bool:
    """Recognise rising whole numbers, such as wavelengths or times, above rows of a few classes."""
    if len(numbers) < 3 or len(below) < _FEWEST_SPECTRA or not all(map(str.isdecimal, numbers)):
        return False
    has_classes = 2 * len({row[-1] for row in below}) < len(below)
    return has_classes and all(int(a) < int(b) for a, b in pairwise(numbers))
