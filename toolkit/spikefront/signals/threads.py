"""Trainings side by side. They spend their time in kernels, which let other threads run."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar

import numpy as np

_given_up: ContextVar[threading.Event | None] = ContextVar("given_up", default=None)


def side_by_side[Job, Result](
    work: Callable[[Job, np.random.Generator], Result],
    jobs: Sequence[Job],
    rng: np.random.Generator,
    n_threads: int,
) -> list[Result]:
    """Do each job with random numbers of its own, so that threads change nothing."""
    if n_threads == 1:
        return list(map(work, jobs, rng.spawn(len(jobs)), strict=True))
    given_up = threading.Event()
    with ThreadPoolExecutor(n_threads, initializer=_given_up.set, initargs=(given_up,)) as pool:
        try:
            return list(pool.map(work, jobs, rng.spawn(len(jobs))))
        finally:
            given_up.set()


def check_wanted() -> None:
    """End a job of `side_by_side` whose caller has left, as after Ctrl-C."""
    if (given_up := _given_up.get()) and given_up.is_set():
        raise CancelledError
