"""Errors whose message is meant for the user. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral
from typing import Any


class SpikefrontError(ValueError):
    """Something that the user gave cannot be used; the message says why."""


class FieldError(SpikefrontError):
    """A record, such as the settings of a method, cannot have the value that a field was given."""

    def __init__(self, field: str, problem: str):
        super().__init__(field, problem)
        self.field, self.problem = field, problem

    def __str__(self) -> str:
        return f"{self.field}: {self.problem}" if self.field else self.problem


class ModelError(SpikefrontError):
    """A neuron or synapse model is wrong, or unfit for the job."""


class DataError(SpikefrontError):
    """Samples cannot be read or classified."""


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


def check_whole(name: str, value: object, least: int = 0) -> None:
    """Refuse an argument that is not a whole number of at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise SpikefrontError(f"{name} must be a whole number from {least}, not {value!r}.")


def first_problem(error: Any, keys: Iterable[str] = ()) -> FieldError:
    """Return the first complaint of a Pydantic ``ValidationError`` about a record with `keys`."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden" and keys:
        return FieldError("", f"unknown key {place!r}. {suggestion(place, keys)}")
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] != "value_error":  # Our own messages already say what was given.
        message += f" (got {problem['input']!r:.60})" if place else ""
    message += "" if message.endswith((".", "?")) else "."
    return FieldError(place, message)
