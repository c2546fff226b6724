"""Independent jobs, on this machine's cores or on a Dask cluster."""

import warnings
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from typing import Any, Self

import joblib
from tqdm import tqdm

from spikefront import processes, thread_warnings
from spikefront.errors import check_whole
from spikefront.runs.cluster import Cluster


class Workers:
    """Where jobs run. Use it in a ``with`` block, which holds the connection to a cluster.

    Parameters
    ----------
    jobs
        The cores to use on this machine; by default all that this process may use.
    scheduler
        The address of a Dask scheduler, whose workers then run the jobs. They need spikefront, but
        no shared disk. A job whose worker dies runs again on another.

    Examples
    --------
    >>> with Workers(jobs=1) as workers:
    ...     workers.map(pow, [3, 4], shared=[2])
    [8, 16]
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None):
        if jobs is not None:
            check_whole("jobs", jobs, least=1)
        self.jobs: int = jobs or joblib.cpu_count()
        self._cluster = None if scheduler is None else Cluster(scheduler)
        self._warned: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._cluster:
            self._cluster.close()

    def in_process(self, n_tasks: int) -> bool:
        """Whether this many tasks run one after another in the calling process."""
        return self._cluster is None and min(self.jobs, n_tasks) <= 1

    def threads(self, n_tasks: int) -> int:
        """Return the threads that each of so many tasks may use without crowding the cores."""
        if self._cluster:
            return 1  # Dask gives each of a worker's cores a task of its own.
        return max(1, min(self.jobs, int(joblib.cpu_count())) // max(1, n_tasks))

    def evenly(self, n_tasks: int) -> int:
        """Return how many of so many equally long tasks leave no core of this machine waiting."""
        return n_tasks if self._cluster or n_tasks < self.jobs else n_tasks - n_tasks % self.jobs

    def map[Result](
        self,
        function: Callable[..., Result],
        tasks: Iterable[Any],
        shared: Iterable[Any] = (),
        progress: str | None = None,
    ) -> list[Result]:
        """Return ``function(*shared, task)`` for each task, in order.

        `shared` is for what is large, such as a table: a cluster is sent it only once. `progress`
        labels a bar on standard error, if that is a terminal.
        """
        tasks = list(tasks)
        with closing(self.as_completed(function, tasks, shared)) as results:
            hidden = None if progress else True
            done = dict(tqdm(results, progress, len(tasks), leave=False, disable=hidden))
        return [done[place] for place in range(len(tasks))]

    def as_completed[Result](
        self, function: Callable[..., Result], tasks: Iterable[Any], shared: Iterable[Any] = ()
    ) -> Generator[tuple[int, Result]]:
        """Like `map`, but yield each task's place and result as soon as it ends."""
        numbered = list(enumerate(tasks))
        if self.in_process(len(numbered)):
            yield from enumerate(map(partial(function, *shared), (task for _, task in numbered)))
            return
        job = partial(_with_warnings, function)
        if self._cluster:
            results = self._cluster.as_completed(job, numbered, list(shared))
        else:
            sizes = min(self.jobs, len(numbered)), self.threads(len(numbered))
            results = processes.as_completed(partial(job, *shared), numbered, *sizes)
        with closing(results):
            for place, result, raised in results:
                for message in raised:
                    if message not in self._warned:
                        self._warned.add(message)
                        warnings.warn(message, RuntimeWarning, stacklevel=2)
                yield place, result


def run_jobs[Result](
    function: Callable[[Any], Result],
    tasks: Iterable[Any],
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: str | None = None,
) -> list[Result]:
    """Return ``function(task)`` for each task, in order. See `Workers` and `Workers.map`."""
    with Workers(jobs, scheduler) as workers:
        return workers.map(function, tasks, progress=progress)


def _with_warnings[Result](
    function: Callable[..., Result], *arguments: Any
) -> tuple[int, Result, list[str]]:
    """Run a numbered task, and bring back the warnings that would be lost in a worker's log."""
    *shared, (place, task) = arguments
    raised: dict[str, None] = {}
    with thread_warnings.redirected(raised.setdefault):
        result = function(*shared, task)
    return place, result, list(raised)
