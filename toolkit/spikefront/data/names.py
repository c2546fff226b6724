"""Column names: making them up, matching them and listing them in messages."""

import re
import unicodedata
from collections.abc import Iterable

from spikefront.coding import category_key

_MOST_LISTED = 8


def made_up_name(position: int) -> str:
    """Name a column that has no header after its position, counting from 1 for the reader."""
    return f"column_{position + 1}"


def is_made_up(name: str) -> bool:
    """Tell whether a name has the form that `made_up_name` gives."""
    return bool(re.fullmatch(r"column_\d+", name))


def name_key(name: str) -> str:
    """Return what is compared when names are matched, by the same rule as for categories."""
    return category_key(unicodedata.normalize("NFC", name))


def listed(items: Iterable[object]) -> str:
    """Quote the first few items for a message."""
    quoted = [repr(item) for item in items]
    more = len(quoted) - _MOST_LISTED
    return ", ".join(quoted[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def counted(number: int, noun: str) -> str:
    """Return, for example, "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
