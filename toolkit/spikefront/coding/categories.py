"""Which values of a text column are one category."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront.errors import DataError

#: The category of the input that tells whether a value is missing. No value is spelled so.
MISSING = ""
#: The keys of what a missing value becomes when NumPy or pandas turn it into text.
GAPS = ("", "nan", "<na>")
#: A spelling is a slip if it has one row, or this few and another is so many times as common.
_MOST_SLIPS, _SLIP_RATIO = 9, 15
_TRUTH_VALUES = {"false": "0", "true": "1", "0": "false", "1": "true"}


def category_key(value: object) -> str:
    """Return the form in which texts are compared: without regard to case and spacing."""
    return spaced(value).casefold()


def spaced(value: object) -> str:
    """Return a value as text with single spaces."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)  # pandas makes floats of whole numbers beside a missing value
    return " ".join(str(value).split())


def decoded(value: Any) -> Any:
    """Return bytes as text, and any other value as it is."""
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


def synonyms(text: str) -> Iterator[str]:
    """Yield the keys that the same whole number or truth value has in other Python types."""
    key = text.casefold()
    whole = _TRUTH_VALUES[key] if key in ("false", "true") else key.removesuffix(".0")
    if whole.removeprefix("-").isdecimal():
        yield from (whole, f"{whole}.0")
    if whole in ("0", "1"):
        yield _TRUTH_VALUES[whole]


def distinct(column: pd.Series[Any]) -> tuple[NDArray[np.intp], list[Any]]:
    """Return each row's place among a column's different values (-1 if missing), and these."""
    try:
        places, values = pd.factorize(column)
    except TypeError as error:
        raise DataError(
            f"The column {column.name!r} must hold one number or text in each row: {error}."
        ) from None
    return places, list(values)


def learn_categories(column: pd.Series[Any]) -> Counter[str]:
    """Count the rows of each category, with the commonest spelling of a word before its others.

    A category is its `category_key`, unless several common spellings differ only in case.
    """
    places, values = distinct(column)
    words: dict[str, Counter[str]] = {}
    for value, count in zip(values, np.bincount(places + 1)[1:].tolist(), strict=True):
        text = spaced(decoded(value))
        words.setdefault(text.casefold(), Counter())[text] += count
    counts, slips = Counter[str](), []
    for key in sorted(words.keys() - GAPS):
        (usual, most), *others = sorted(words[key].items(), key=lambda item: (-item[1], item[0]))
        few = max(1, min(most // _SLIP_RATIO, _MOST_SLIPS))
        apart = {text: count for text, count in others if count > few}
        slips += [f"{text!r} as {usual!r}" for text, _ in others if text not in apart]
        counts.update({usual if apart else key: words[key].total() - sum(apart.values()), **apart})
    if slips:
        warnings.warn(
            f"The column {column.name!r} has rare spellings that differ only in case from another. "
            f"It reads {', '.join(slips[:3])}{', and so on' * (len(slips) > 3)}.",
            stacklevel=1,
        )
    return counts


def spellings(categories: Iterable[str]) -> dict[str, str | None]:
    """Return the category for which each text stands, or None if it stands for a missing value."""
    table: dict[str, str | None] = {category: category for category in categories}
    for category in list(table):
        for text in synonyms(category):
            table.setdefault(text, category)
    return table | dict.fromkeys(GAPS) | {"none": table.get("none")}


def matched(
    column: pd.Series[Any], table: Mapping[str, str | None], decode: bool = True
) -> tuple[NDArray[np.intp], list[str | None]]:
    """Return each row's place among a column's values (-1 if missing), and their categories.

    A value takes the entry of `table` that has its text, or else the first that has it in another
    case. With no entry it stands for itself.
    """
    places, values = distinct(column)
    texts = map(spaced, map(decoded, values) if decode else values)
    any_case = {text.casefold(): category for text, category in reversed(list(table.items()))}
    return places, [table.get(text, any_case.get(text.casefold(), text)) for text in texts]
