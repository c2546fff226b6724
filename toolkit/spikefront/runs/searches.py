"""Independent searches that advance in slices of time, with a checkpoint after each.

A slice takes a search's state and returns the next, so a worker needs no disk, and nothing but one
slice is lost when it dies. It keeps only the samples that it last prepared.
"""

import secrets
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import Any, NamedTuple

from tqdm import tqdm

from spikefront.errors import DivergenceError
from spikefront.evolution import Front, Method, Search
from spikefront.progress import progress_bar
from spikefront.runs.workers import Workers

State = dict[str, Any]

#: How long a search runs between checkpoints, unless one generation takes longer.
SLICE_SECONDS = 2.0
#: A slice for which a worker must prepare the samples lasts at least so many such set-ups.
_SET_UPS_A_SLICE = 5
#: For each thread: a search that is only ever copied, under its problem, threads and seed.
_PREPARED = threading.local()


class _Problem(NamedTuple):
    X: Any
    y: Any
    method: Method
    #: Tells a worker that it has met these samples and this method before.
    token: str


class _Slice(NamedTuple):
    state: State
    generation: int
    #: None until the search has ended.
    front: Front | None


class Searches:
    """One method on the same samples, once for each seed. No front depends on the workers.

    Parameters
    ----------
    states
        For each seed that has begun, the state to go on from.
    checkpoint
        Called with a seed and its state after each slice.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        method: Method,
        seeds: Sequence[int],
        states: dict[int, State] | None = None,
        checkpoint: Callable[[int, State], None] | None = None,
    ):
        self._problem = _Problem(X, y, method, secrets.token_hex(16))
        self._generations = method.generations
        self._seeds, self._states, self._checkpoint = seeds, dict(states or {}), checkpoint
        self._fronts: dict[int, Front] = {}
        self._running: dict[int, Search[Any]] = {}
        self._reached = {seed: len(state["history"]) - 1 for seed, state in self._states.items()}

    def run(self, workers: Workers, progress: bool = False) -> list[Front]:
        """Run each search to its end, and return their fronts in the order of the seeds."""
        total, done = self._generations * len(self._seeds), sum(self._reached.values())
        with progress_bar("Evolving", "gen", total, done, progress) as bar:
            while left := [seed for seed in self._seeds if seed not in self._fronts]:
                if workers.in_process(len(left)):
                    self._finish_here(left[0], workers.threads(1), bar)
                else:
                    left.sort(key=lambda seed: self._reached.get(seed, -1))
                    self._advance_on(workers, left[: workers.evenly(len(left))], bar)
        vars(_PREPARED).clear()
        return [self._fronts[seed] for seed in self._seeds]

    def so_far(self) -> dict[int, Front]:
        """Return the front of each seed that has one, after `run` was interrupted."""
        fronts = dict(self._fronts)
        for seed in (self._states.keys() | self._running.keys()) - fronts.keys():
            search = self._running.get(seed) or _resume(self._problem, seed, self._states[seed], 1)
            with suppress(DivergenceError):
                if search.generation >= 0:
                    fronts[seed] = search.front()
        vars(_PREPARED).clear()
        return dict(sorted(fronts.items()))

    def _finish_here(self, seed: int, n_threads: int, bar: tqdm[Any]) -> None:
        search = _resume(self._problem, seed, self._states.get(seed), n_threads)
        self._running[seed] = search
        while seed not in self._fronts:
            made = _advance(search, SLICE_SECONDS, lambda: self._show(seed, search.generation, bar))
            self._keep(seed, made, bar)
        del self._running[seed]

    def _advance_on(self, workers: Workers, seeds: list[int], bar: tqdm[Any]) -> None:
        n_threads = workers.threads(len(seeds))
        tasks = [(seed, self._states.get(seed), n_threads, SLICE_SECONDS) for seed in seeds]
        with closing(workers.as_completed(_work, tasks, [self._problem])) as slices:
            for place, made in slices:
                self._keep(seeds[place], made, bar)

    def _keep(self, seed: int, made: _Slice, bar: tqdm[Any]) -> None:
        self._states[seed] = made.state
        if self._checkpoint:
            self._checkpoint(seed, made.state)
        if made.front is not None:
            self._fronts[seed] = made.front
            # It may have stopped early.
            bar.total = (bar.total or 0) - (self._generations - made.generation)
        self._show(seed, made.generation, bar)

    def _show(self, seed: int, generation: int, bar: tqdm[Any]) -> None:
        bar.update(generation - self._reached.get(seed, 0))
        self._reached[seed] = generation


def _resume(problem: _Problem, seed: int, state: State | None, n_threads: int) -> Search[Any]:
    X, y, method, token = problem
    key = repr((token, n_threads, method.PREPARES_ALIKE or seed))
    if key not in (prepared := vars(_PREPARED)):
        prepared.clear()
        prepared[key] = method.start(X, y, seed, n_threads)
    search: Search[Any] = prepared[key].anew(seed)
    if state is not None:
        search.restore(state)
    return search


def _advance(search: Search[Any], seconds: float, stepped: Callable[[], None]) -> _Slice:
    deadline = time.monotonic() + seconds
    while not search.done:
        search.step()
        stepped()
        if time.monotonic() >= deadline:
            break
    return _Slice(search.state(), search.generation, search.front() if search.done else None)


def _work(problem: _Problem, task: tuple[int, State | None, int, float]) -> _Slice:
    seed, state, n_threads, seconds = task
    before = time.thread_time()  # Not the wall time, which would count a first compilation.
    search = _resume(problem, seed, state, n_threads)
    if state is not None:
        seconds = max(seconds, _SET_UPS_A_SLICE * (time.thread_time() - before))
    return _advance(search, seconds, lambda: None)
