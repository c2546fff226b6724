"""Errors whose message is meant for the user. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class SpikefrontError(ValueError):
    """Something that the user gave cannot be used; the message says why."""


class ModelError(SpikefrontError):
    """A neuron or synapse model is wrong, or unfit for the job."""


class DataError(SpikefrontError):
    """A table cannot be read or classified."""


class FormatError(SpikefrontError):
    """A stored file is damaged, edited or from a newer release."""


class LimitError(SpikefrontError):
    """An input is larger than a stated limit."""


class DivergenceError(SpikefrontError):
    """A neuron's state stopped being a number before it fired."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that says what to write instead of `word`."""
    known = sorted(choices)
    by_lower_case = {choice.lower(): choice for choice in known}
    if close := get_close_matches(word.lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[close[0]]!r}?"
    shown = ", ".join(known[:20]) + (", ..." if len(known) > 20 else "")
    return f"Choose from: {shown}."


def first_problem(error: Any) -> str:
    """Return the first complaint of a Pydantic ``ValidationError`` as one sentence."""
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if not problem["loc"]:
        return f"{message}."
    return f"{'.'.join(map(str, problem['loc']))}: {message} (got {problem['input']!r:.60})."
