"""What the text of a cell means: nothing, a number or a word."""

import re
import unicodedata
from collections.abc import Sequence

MISSING = frozenset(
    {"", "?", "NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "#N/A", "<NA>"}
)
# Among words these can be categories, so they mean "missing" only among numbers.
_NO_NUMBER = re.compile(
    r"none|null|nan|missing|n/?a|n\.a\.|[-.\u2013\u2014]+|#[a-z/0]+[!?]", re.IGNORECASE
)
_TRUTHS = {"false": "0", "true": "1"}
_DECORATION = re.compile(r"^([-+]?)[$€£¥] ?| ?[$€£¥%]$")
_NUMBER = {
    decimal: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}([{group} '\u2019]\d{{3}})+|\d+)([{decimal}]\d*)?|[{decimal}]\d+)"
        r"(e[-+]?\d+)?|[-+]?inf(inity)?",
        re.IGNORECASE | re.ASCII,
    )
    for decimal, group in (".,", ",.")
}


class CellError(ValueError):
    """A cell cannot be read as a number."""

    def __init__(self, cell: str, problem: str) -> None:
        super().__init__(f"{cell!r} {problem}")
        self.cell = cell


def plain_numbers(cells: Sequence[str], decimal: str, is_sure: bool) -> list[str]:
    """Respell the numbers of a column as Python does, or raise `CellError`.

    The mark is `decimal`, unless only the other one fits the column. If `decimal` is a guess, it
    does not turn the other mark into a thousands separator.
    """
    # A column of booleans, as pandas, R and spreadsheets write one.
    if all(cell.strip().lower() in _TRUTHS for cell in cells):
        return [_TRUTHS[cell.strip().lower()] for cell in cells]
    other = "." if decimal == "," else ","
    readings = [[plain_number(cell, decimal) for cell in cells]]
    if not (is_sure and all(readings[0])):
        readings.append([plain_number(cell, other) for cell in cells])
    best = min(readings, key=lambda reading: reading.count(None))
    if None in best:
        problem = "is not a number. Write a plain number with no unit, or leave the cell empty."
        raise CellError(cells[best.index(None)], problem)
    if len(readings) > 1 and all(map(all, readings)):
        for cell, whole, fraction in zip(cells, *readings, strict=True):
            if other in cell:
                raise CellError(
                    cell,
                    f"may mean {whole} or {fraction}. Save the table without thousands separators, "
                    "with decimal points, and with commas between its columns.",
                )
    return list(map(str, best))


def plain_number(cell: str, decimal: str) -> str | None:
    """Respell a number whose decimal mark is `decimal` as Python does; None if it is no number."""
    text = unicodedata.normalize("NFKC", cell).strip().replace("\u2212", "-")
    text = _DECORATION.sub(r"\1", text.replace("\u221e", "inf"))
    if not _NUMBER[decimal].fullmatch(text):
        return None
    return re.sub(rf"[^-+\w{decimal}]", "", text).replace(",", ".")


def decimal_marks(cell: str) -> str:
    """Return the decimal marks under which the cell is a number: none, one or both."""
    return "".join(mark for mark in _NUMBER if plain_number(cell, mark))


def is_number(cell: str) -> bool:
    """Tell whether the cell is a number under either decimal mark."""
    return any(plain_number(cell, mark) for mark in _NUMBER)


def is_gap(cell: str) -> bool:
    """Tell whether the cell stands for a missing value in a column of numbers."""
    return cell.strip() in MISSING or bool(_NO_NUMBER.fullmatch(cell.strip()))


def is_word(cell: str) -> bool:
    """Tell whether the cell has no place in a column of numbers."""
    return not is_gap(cell) and not is_number(cell)
