"""Filter and redirect the warnings of one thread. `warnings.catch_warnings` reaches them all."""

import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

_NOTHING = re.compile("(?!)")


class _Pattern(threading.local):
    """The message of a filter. It matches nothing, except in a thread that sets `match`."""

    match = _NOTHING.match
    # scikit-learn reads the filters, and pickles them for its workers.
    pattern = _NOTHING.pattern

    def __reduce__(self) -> tuple[Any, ...]:
        return re.compile, (self.pattern,)


@contextmanager
def filtered(
    action: Literal["ignore", "error", "always"],
    message: str = "",
    category: type[Warning] = Warning,
    append: bool = False,
) -> Iterator[None]:
    """Add a filter as `warnings.filterwarnings` does, but for this block and thread alone."""
    pattern: Any = _Pattern()
    pattern.match = re.compile(message, re.IGNORECASE).match
    entry = action, pattern, category, None, 0
    filters: Any = warnings.filters
    filters.insert(len(filters) if append else 0, entry)
    try:
        yield
    finally:
        del pattern.match  # Another thread's `catch_warnings` may hold a copy of the list.
        in_force: Any = warnings.filters
        for own in (filters, in_force):
            with suppress(ValueError):
                own.remove(entry)


class _Switch:
    """Stands in for `warnings.showwarning` while any thread redirects its warnings."""

    def __init__(self, usual: Callable[..., None]):
        self.usual = usual
        self.receivers: dict[int, Callable[[str], None]] = {}

    def __call__(self, message: Warning | str, *place: Any, **more: Any) -> None:
        if receive := self.receivers.get(threading.get_ident()):
            receive(str(message))
        else:
            self.usual(message, *place, **more)


_lock = threading.Lock()


@contextmanager
def redirected(receive: Callable[[str], None]) -> Iterator[None]:
    """Give `receive` the text of each warning that this thread would show, repeated ones too."""
    thread = threading.get_ident()
    with _lock:
        shown: Any = warnings.showwarning
        if not isinstance(shown, _Switch) or thread in shown.receivers:
            shown = warnings.showwarning = _Switch(shown)
        shown.receivers[thread] = receive
    try:
        with filtered("always", append=True):
            yield
    finally:
        with _lock:
            del shown.receivers[thread]
            usual = shown.usual
            if not shown.receivers and warnings.showwarning is shown:
                warnings.showwarning = usual
