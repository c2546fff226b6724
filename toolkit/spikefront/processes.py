"""Worker processes on this machine, which leave Ctrl-C to their parent and end with it."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from functools import cache
from multiprocessing import resource_tracker
from typing import Any

import joblib

from spikefront import thread_warnings
from spikefront.errors import SpikefrontError

_IDLE_SECONDS = 60


def as_completed(
    function: Callable[[Any], Any], tasks: list[Any], n_processes: int, n_threads: int
) -> Generator[Any]:
    """Yield ``function(task)`` for each task as it ends. Closing the generator stops the others."""
    with joblib.parallel_config(
        "loky", inner_max_num_threads=n_threads, initializer=_follow, initargs=(os.getpid(),)
    ):
        parallel = joblib.Parallel(n_processes, return_as="generator_unordered", batch_size=1)
    with ExitStack() as stack:
        with _holding_ctrl_c():
            results = parallel(joblib.delayed(function)(task) for task in tasks)
            stack.callback(_close_quietly, results)
        with reporting_deaths():
            for result in results:  # noqa: UP028 (`yield from` would close it, and not quietly)
                yield result


def ask_helper(number: int, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """Give a job to a process that stays for later ones, until it has long been idle."""
    with _holding_ctrl_c():
        return _helper(number).submit(function, *arguments)


@cache
def _helper(number: int) -> Executor:
    import loky

    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    executor: Executor = loky.ProcessPoolExecutor(
        1, timeout=_IDLE_SECONDS, initializer=_follow, initargs=(os.getpid(),), env=one_thread
    )
    return executor


@contextmanager
def reporting_deaths() -> Iterator[None]:
    """Say in plain words that a worker has died."""
    try:
        yield
    except BrokenProcessPool as error:
        _helper.cache_clear()
        raise SpikefrontError(
            "A worker process died, perhaps for lack of memory. Try again with fewer jobs."
        ) from error


def _close_quietly(results: Generator[Any]) -> None:
    with thread_warnings.filtered("ignore"):  # joblib warns of results left unused.
        results.close()


@contextmanager
def _holding_ctrl_c() -> Iterator[None]:
    """Put off Ctrl-C until the block ends. Processes that start in it never receive one.

    They inherit the signal mask, which covers them while they still import their modules.
    """
    if os.name != "posix" or threading.current_thread() is not threading.main_thread():
        yield
        return
    resource_tracker.ensure_running()  # Its first start would clear the mask.
    pressed = []
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
    if pressed:
        signal.raise_signal(signal.SIGINT)


def _follow(parent: int) -> None:
    """End this worker when its parent is killed; joblib would keep it for five more minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
