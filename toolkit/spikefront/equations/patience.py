"""Stop SymPy where it would work for minutes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import CO_GENERATOR
from types import FrameType

#: The calls that SymPy may take where there is another way, and where there is none.
BRIEF, PATIENT = 4_000_000, 20_000_000


class TooSlow(BaseException):
    """The work was given up. It is no `Exception`, which SymPy and Brian2 would catch."""


@contextmanager
def at_most(n_calls: int) -> Iterator[None]:
    """Raise `TooSlow` after so many calls of Python functions in this thread.

    Unlike a time, that does not depend on the machine or its load. A second is about two million.
    """
    left, before = n_calls, sys.gettrace()

    def count(frame: FrameType, *_: object) -> None:
        nonlocal left
        left -= 1
        # Not in a generator, which may be closing, where Python would only print the error.
        if left < 0 and not frame.f_code.co_flags & CO_GENERATOR:
            raise TooSlow

    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(before)
