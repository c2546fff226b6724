"""Worker processes on this machine, which leave Ctrl-C to their parent and end with it."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

import joblib

from spikefront.errors import SpikefrontError


def as_completed(
    function: Callable[[Any], Any], tasks: list[Any], n_processes: int, n_threads: int
) -> Generator[Any, None, None]:
    """Yield ``function(task)`` for each task as it ends. Closing the generator stops the others."""
    with joblib.parallel_config(
        "loky", inner_max_num_threads=n_threads, initializer=_follow, initargs=(os.getpid(),)
    ):
        parallel = joblib.Parallel(n_processes, return_as="generator_unordered", batch_size=1)
    with _ignoring_ctrl_c():
        results = parallel(joblib.delayed(function)(task) for task in tasks)
    try:
        for result in results:  # noqa: UP028 (`yield from` would close it before the filter is set)
            yield result
    except BrokenProcessPool as error:
        raise SpikefrontError(
            "A worker process died, perhaps for lack of memory. Try again with fewer jobs."
        ) from error
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of results left unused.
            results.close()


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Processes that start in this block ignore Ctrl-C even while they import their modules."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _follow(parent: int) -> None:
    """End this worker when its parent is killed; joblib would keep it for five more minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
