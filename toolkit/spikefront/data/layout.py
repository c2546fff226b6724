"""Work out from a table's first lines how it is laid out."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from spikefront import limits
from spikefront.data.cells import decimal_marks, is_gap, is_number, is_word
from spikefront.data.names import is_made_up, made_up_name, name_key
from spikefront.data.source import Source
from spikefront.errors import DataError

# In order of precedence: a comma in a file of semicolons is a decimal mark.
_DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 100
_LABEL_NAMES = {"class", "label", "target", "outcome", "species", "diagnosis"}

Row = list[str]


@dataclass(frozen=True)
class Layout:
    """How to parse a table."""

    delimiter: str
    decimal: str | None  # None if the first lines do not tell
    names: tuple[str, ...]
    has_header: bool
    fewest_cells: int  # a row may leave off unnamed, empty columns at its end
    lines_before_data: int
    skipped_lines: tuple[int, ...]  # titles and units


def find_layout(source: Source, expected: Sequence[str] = ()) -> Layout:
    """Find the delimiter, header and decimal mark. `expected` names help to find the header."""
    delimiter = "," if source.sheet else _find_delimiter(source)
    sample = [
        (line, [cell.strip() for cell in cells])
        for line, cells in islice(source.records(delimiter), _SAMPLE_ROWS)
        if any(map(str.strip, cells))
    ]
    if not sample:
        raise DataError(f"{source.name} is empty.")
    lines, rows = [line for line, _ in sample], [row for _, row in sample]
    width = _usual_width(rows)
    limits.FEATURES.check(width - 1, source.name)

    header, start = _find_header(rows, width, expected)
    body = rows[start:]
    names = [] if header is None else rows[header]
    used = max(map(_used_width, body), default=0)
    if delimiter.isspace() and names and len(names) == used - 1 == width - 1:
        names = ["", *names]  # R's write.table gives row names no header
    if names:
        fewest = max(_used_width(names), min(used, len(names)))
        width = max(len(names), width if used <= len(names) else 0)
    else:
        fewest = min(used, width)
    names = names + [""] * (width - len(names))
    return Layout(
        delimiter=delimiter,
        decimal=_find_decimal(body, delimiter),
        names=tuple(" ".join(name.split()) or made_up_name(i) for i, name in enumerate(names)),
        has_header=header is not None,
        fewest_cells=fewest,
        lines_before_data=lines[start - 1] if start else 0,
        skipped_lines=tuple(lines[i] for i in range(start) if i != header),
    )


def _usual_width(rows: Sequence[Row]) -> int:
    # Ties go to the later rows, since titles come first.
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def _used_width(row: Row) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell), default=0)


def _find_delimiter(source: Source) -> str:
    """Choose the delimiter that cuts most lines alike. `csv.Sniffer` trips over titles."""

    def agreeing(delimiter: str) -> float:
        with suppress(DataError):
            rows = [row for _, row in islice(source.records(delimiter), _SAMPLE_ROWS)]
            if rows and (width := _usual_width(rows)) > 1:
                return sum(len(row) == width for row in rows) / len(rows)
        return 0

    shares = {delimiter: agreeing(delimiter) for delimiter in _DELIMITERS}
    best = max(shares, key=shares.__getitem__)
    if shares[best]:
        return best
    return " " if agreeing(" ") > 0.5 else ","


def _find_decimal(body: Sequence[Row], delimiter: str) -> str | None:
    votes = Counter(decimal_marks(cell) for row in body for cell in row[:_SAMPLE_COLUMNS])
    if votes["."] or votes[","]:
        return "," if votes[","] > votes["."] else "."
    # Spreadsheets write semicolons where the comma is the decimal mark.
    commas = any("," in cell and is_number(cell) for row in body for cell in row)
    return "," if commas and delimiter == ";" else None


def _find_header(rows: list[Row], width: int, expected: Sequence[str]) -> tuple[int | None, int]:
    """Return the index of the header, if there is one, and that of the first row of data."""
    rows = [(row + [""] * width)[:width] for row in rows]
    numeric = _numeric_columns(rows[len(rows) // 2 :], width)
    header = _row_naming(rows, expected)
    if header is None:
        first = _first_data_row(rows, numeric) if numeric else _first_full_row(rows)
        # Of titles, groups of columns, names and units, the names differ most from each other.
        fullest = max(range(first), key=lambda i: len(set(rows[i]) - {""}), default=None)
        if _are_names(rows[first], rows[first + 1 :], numeric, expected):
            header = first
        elif fullest is not None and _is_full(rows[fullest], rows[first]):
            header = fullest
        else:
            return None, first
    below = rows[header + 1 : header + 2]
    has_units = below and header + 2 < len(rows) and _are_units(below[0], numeric)
    return header, header + (2 if has_units else 1)


def _numeric_columns(rows: Sequence[Row], width: int) -> list[int]:
    return [
        i
        for i in range(width)
        if i < _SAMPLE_COLUMNS or i == width - 1
        if sum(is_number(row[i]) for row in rows) > sum(is_word(row[i]) for row in rows)
    ]


def _row_naming(rows: Sequence[Row], expected: Sequence[str]) -> int | None:
    """Find the row with all the expected names. Numbers name nothing below the first row."""
    keys = set(map(name_key, expected))
    candidates = rows if any(map(is_word, keys)) else rows[: len(keys) > 1]
    return next((i for i, row in enumerate(candidates) if keys <= set(map(name_key, row))), None)


def _first_data_row(rows: Sequence[Row], numeric: Sequence[int]) -> int:
    def is_data(row: Row) -> bool:
        numbers = sum(is_number(row[i]) for i in numeric)
        words = sum(is_word(row[i]) for i in numeric)
        if _is_full(row, rows[-1]):
            return numbers > words or not words
        return not words and not is_word(row[0])

    return next((i for i, row in enumerate(rows) if is_data(row)), 0)


def _first_full_row(rows: Sequence[Row]) -> int:
    return next((i for i, row in enumerate(rows) if _is_full(row, rows[-1])), 0)


def _is_full(row: Row, data: Row) -> bool:
    """Tell whether a row fills more of the table than a title would."""
    return 2 * sum(map(bool, row)) > sum(map(bool, data))


def _are_units(row: Row, numeric: Sequence[int]) -> bool:
    return not any(map(is_number, row)) and sum(is_word(row[i]) for i in numeric) >= 2


def _are_names(row: Row, below: Sequence[Row], numeric: list[int], expected: Sequence[str]) -> bool:
    """Recognise a header that looks like data: words above words, or numbers above numbers."""
    if len(expected) > 1 and all(map(is_made_up, expected)):
        return False
    recurs = [any(other[i] == cell for other in below) for i, cell in enumerate(row) if cell]
    if not numeric:
        return not any(recurs) and not all(map(is_gap, row))
    if name_key(row[-1]) in _LABEL_NAMES or name_key(row[0]) in _LABEL_NAMES:
        return bool(below) and not recurs[-1 if is_word(row[-1]) else 0]
    # pandas numbers the columns of an array from 0.
    numbers = [cell for cell in row if is_number(cell)]
    counts_up = len(numbers) > 1 and numbers == [str(i) for i in range(len(numbers))]
    return counts_up and bool(below) and all("." in other[numeric[-1] - 1] for other in below[:5])
