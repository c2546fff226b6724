"""A run in its folder, from which it goes on after any interruption."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from spikefront import documents, files
from spikefront.errors import FormatError
from spikefront.evolution import Front
from spikefront.runs import results
from spikefront.runs.claiming import claim, claim_numbered, deletable, give_up
from spikefront.runs.results import Writer
from spikefront.runs.run import SETTINGS_FILE, Run, fingerprint
from spikefront.runs.searches import Searches, State
from spikefront.runs.workers import Workers


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    return {**stored, "state": {**stored["state"], "outdated": True}}


CHECKPOINT_FILE = documents.Format("spikefront checkpoint", (_from_version_1,))


class RunFolder:
    """The folder of a run, locked until its ``with`` block ends.

    Parameters
    ----------
    path
        A folder that is new, empty or holds this same run, perhaps with fewer generations or less
        patience; any other is refused. The default is ``runs/DATA``, with a number added if another
        run has that name.
    """

    def __init__(self, run: Run, path: str | Path | None = None):
        self.run = run
        self._is_new = path is None or not Path(path).exists()
        if path is None:
            name = re.sub(r"[^\w.-]+", "-", run.dataset.name).strip(".-")[:60] or "table"
            self.path, self._lock = claim_numbered(Path("runs", name), run)
        else:
            self.path = Path(path)
            self._lock = claim(self.path, run)
        with SETTINGS_FILE.reading(self.path / run.FILE_NAME) as stored:
            self._fingerprint, self._is_longer = fingerprint(stored), bool(run.raised(stored))
        self._checkpoints = self.path / "checkpoints"
        self._searches: Searches | None = None

    def __enter__(self) -> Self:
        files.remove_drafts(self.path, self.path / "networks", self._checkpoints)
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            if not (self.begun or (self.path / results.FRONT_NAME).exists()):
                give_up(self.path, self.run, self._is_new, self._checkpoints.name)
        self._lock.release()

    @property
    def finished(self) -> bool:
        """Whether the run has ended, so that `evolve` only reads its front."""
        with deletable("search again"):
            return results.is_finished(self.path) and not self._is_longer

    @property
    def begun(self) -> bool:
        """Whether there are checkpoints to go on from."""
        return any(self._checkpoints.glob("seed-*.json"))

    def evolve(self, workers: Workers | None = None, progress: bool = False) -> Front:
        """Take the run to its end, and store and return its front, scored on the test rows."""
        run, data = self.run, self.run.dataset
        if self.finished:
            front = results.read_front(self.path)
        else:
            self._lengthen()
            self._searches = Searches(
                data.X_train, data.y_train, run.method, run.seeds, self._states(), self._save
            )
            fronts = self._searches.run(workers or Workers(), progress)
            front = self._store(dict(zip(run.seeds, fronts, strict=True)), finished=True)
        self._searches = None
        self.write_missing(results.writers(front))
        return front

    def store_so_far(self) -> Front | None:
        """After `evolve` was interrupted, store and return the best front so far, if any."""
        fronts = self._searches.so_far() if self._searches and not self.finished else {}
        if not fronts:
            return None
        front = self._store(fronts, finished=False)
        self.write_missing(results.writers(front))
        return front

    def write_missing(self, writers: Mapping[str, Writer]) -> None:
        """Call each writer with the path of its name, unless that file is there."""
        for name, write in writers.items():
            if not (path := self.path / name).exists():
                path.parent.mkdir(exist_ok=True)
                write(path)

    def _lengthen(self) -> None:
        """Make a shorter run this one. After a crash in between, either command goes on."""
        if self._is_longer:
            results.reopen(self.path)
            for seed, state in self._states().items():
                if len(state["history"]) == 1:  # With no generations, a method may begin otherwise.
                    self._checkpoint(seed).unlink()
            SETTINGS_FILE.write(self.path / self.run.FILE_NAME, self.run.settings)
            self._is_longer = False

    def _store(self, fronts: dict[int, Front], finished: bool) -> Front:
        if self.run.n_runs == 1:
            (front,) = fronts.values()
        else:  # An interrupted run may lack some of its searches, which must keep their numbers.
            front = Front.merged(list(fronts.values()))
            numbers = dict(enumerate(seed - self.run.seed for seed in fronts))
            table, history = (
                rows.assign(run=rows["run"].map(numbers)) for rows in (front.table, front.history)
            )
            front = replace(front, table=table, history=history)
        data = self.run.dataset
        rows = (data.X_test, data.y_test) if len(data.y_test) else (data.X_train, data.y_train)
        if len(data.y_test):
            front = front.scored(*rows)
        front = replace(front, tolerance=front.chosen.tolerance(*rows))
        # In this order, a crash leaves files missing, which are made again, and none out of date.
        for path in [path for pattern in results.DERIVED for path in self.path.glob(pattern)]:
            path.unlink()
        results.store_front(self.path, front, finished)
        return front

    def _states(self) -> dict[int, State]:
        states = {}
        for seed in self.run.seeds:
            if (path := self._checkpoint(seed)).exists():
                with deletable("begin that search again"), CHECKPOINT_FILE.reading(path) as kept:
                    if (kept["run"], kept["seed"]) != (self._fingerprint, seed):
                        raise FormatError("it belongs to another run.")
                    states[seed] = kept["state"]
        return states

    def _save(self, seed: int, state: State) -> None:
        self._checkpoints.mkdir(exist_ok=True)
        content = {"run": self._fingerprint, "seed": seed, "state": state}
        CHECKPOINT_FILE.write(self._checkpoint(seed), content)

    def _checkpoint(self, seed: int) -> Path:
        return self._checkpoints / f"seed-{seed}.json"
