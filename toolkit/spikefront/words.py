"""Numbers, lists and users' names within a message."""

from collections.abc import Iterable

_MOST_LISTED = 8


def listed(items: Iterable[object]) -> str:
    """Quote the first few items."""
    quoted = [repr(item) for item in items]
    more = len(quoted) - _MOST_LISTED
    return ", ".join(quoted[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def counted(number: int, noun: str) -> str:
    """Return, for example, "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_line(text: str) -> str:
    """Return text with single spaces in the place of all that cannot be printed."""
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else " " for letter in text)
    return " ".join(text.split())
