"""Column names: making them up and matching them."""

import re
import unicodedata

from spikefront.coding import category_key


def made_up_name(position: int) -> str:
    """Name a column that has no header after its position, counting from 1 for the reader."""
    return f"column_{position + 1}"


def is_made_up(name: str) -> bool:
    """Tell whether a name has the form that `made_up_name` gives."""
    return bool(re.fullmatch(r"column_\d+", name))


def name_key(name: str) -> str:
    """Return what is compared when names are matched, by the same rule as for categories."""
    return category_key(unicodedata.normalize("NFC", name))
