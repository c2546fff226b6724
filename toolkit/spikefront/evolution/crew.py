"""Processes that share the jobs of one search. Threads would wait for the interpreter."""

import multiprocessing
import pickle
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import lru_cache
from pathlib import Path
from typing import Any

from spikefront import processes

#: A generation has too few jobs for more helpers, and each takes as much memory as its parent.
_MOST_HELPERS = 5


class Crew:
    """This process and up to ``n_processes - 1`` helpers, which each hold a copy of one owner.

    Helpers take jobs once they have started, so a short search never waits for them.
    """

    def __init__(self, n_processes: int = 1):
        may_start = not multiprocessing.current_process().daemon
        self._n_helpers = min(n_processes - 1, _MOST_HELPERS) * may_start
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        with processes.reporting_deaths():
            self._ready = [processes.ask_helper(n, _import) for n in range(self._n_helpers)]

    def __reduce__(self) -> tuple[Any, ...]:
        return Crew, ()

    def map[Result](
        self, function: Callable[[Any, Any], Result], owner: Any, jobs: Sequence[Any]
    ) -> list[Result]:
        """Return ``function(owner, job)`` for each job. The owner is the same in every call."""
        if not self._n_helpers:
            return [function(owner, job) for job in jobs]
        if self._folder is None:
            self._folder = tempfile.TemporaryDirectory(prefix="spikefront-")
            Path(self._folder.name, "owner").write_bytes(pickle.dumps(owner, protocol=-1))
        path, places, results = Path(self._folder.name, "owner"), iter(range(len(jobs))), {}
        ended: Future[None] = Future()

        def feed(number: int) -> None:
            wait([self._ready[number], ended], return_when="FIRST_COMPLETED")
            while not ended.done() and (place := next(places, None)) is not None:
                asked = processes.ask_helper(number, _do, function, path, jobs[place])
                results[place] = asked.result()

        with processes.reporting_deaths(), ThreadPoolExecutor(self._n_helpers) as feeders:
            feeding = [feeders.submit(feed, number) for number in range(self._n_helpers)]
            try:
                for place in places:
                    results[place] = function(owner, jobs[place])
            finally:
                ended.set_result(None)
            for one in feeding:
                one.result()
        return [results[place] for place in range(len(jobs))]


def _import() -> None:
    import scipy.linalg  # noqa: F401 (a search needs it, and it is slow to import)


def _do[Result](function: Callable[[Any, Any], Result], path: Path, job: Any) -> Result:
    return function(_owner(path), job)


@lru_cache(maxsize=1)
def _owner(path: Path) -> Any:
    return pickle.loads(path.read_bytes())  # written by the parent, in a folder of its own
