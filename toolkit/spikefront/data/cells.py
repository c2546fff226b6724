"""What the text of a cell means: nothing, a number or a word."""

import re
import unicodedata

MISSING = frozenset(
    {"", "?", "NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "#N/A", "<NA>"}
)
# Among words these can be categories, so they mean "missing" only among numbers.
_NO_NUMBER = re.compile(
    r"none|null|nan|missing|n/?a|n\.a\.|[-.\u2013\u2014]+|#[a-z/0]+[!?]", re.IGNORECASE
)
_DECORATION = re.compile(r"^([-+]?)[$€£¥] ?| ?[$€£¥%]$")
_NUMBER = {
    decimal: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}([{group} '\u2019]\d{{3}})+|\d+)([{decimal}]\d*)?|[{decimal}]\d+)"
        r"(e[-+]?\d+)?|[-+]?inf(inity)?",
        re.IGNORECASE | re.ASCII,
    )
    for decimal, group in (".,", ",.")
}


def plain_number(cell: str, decimal: str) -> str | None:
    """Respell a number whose decimal mark is `decimal` as Python does; None if it is no number."""
    text = unicodedata.normalize("NFKC", cell).strip().replace("\u2212", "-")
    text = _DECORATION.sub(r"\1", text.replace("\u221e", "inf"))
    if not _NUMBER[decimal].fullmatch(text):
        return None
    return re.sub(rf"[^-+\w{decimal}]", "", text).replace(",", ".")


def is_number(cell: str) -> bool:
    """Tell whether the cell is a number under either decimal mark."""
    return any(plain_number(cell, mark) for mark in _NUMBER)


def is_gap(cell: str) -> bool:
    """Tell whether the cell stands for a missing value in a column of numbers."""
    return cell.strip() in MISSING or bool(_NO_NUMBER.fullmatch(cell.strip()))


def is_word(cell: str) -> bool:
    """Tell whether the cell has no place in a column of numbers."""
    return not is_gap(cell) and not is_number(cell)
