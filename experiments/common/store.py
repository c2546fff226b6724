"""Finished runs, kept so that no script evolves what another already has."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import spikefront as sf
from spikefront.data import Dataset
from spikefront.runs import run_jobs


class Job(NamedTuple):
    """One run."""

    data: Dataset
    method: sf.Jin2007
    seed: int

    def key(self) -> str:
        """Return a name that changes with the settings, the rows, the seed and the code."""
        data = self.data
        tables = (data.X_train, data.y_train, data.X_test, data.y_test)
        parts = [self.method.to_dict(), self.seed, _code(), *(t.to_csv() for t in tables)]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def fronts(jobs: Sequence[Job], folder: Path, n_processes: int = 1) -> list[sf.Front]:
    """Return each job's front, scored on its test rows. Those not in `folder` are run and kept."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{job.key()}.json" for job in jobs]
    found = {path: _read(path) for path in paths}
    missing = {path: job for path, job in zip(paths, jobs, strict=True) if found[path] is None}
    evolved = run_jobs(_evolve, missing.items(), n_processes, progress="runs")
    ready = {path: front for path, front in found.items() if front is not None}
    ready.update(zip(missing, evolved, strict=True))
    return [ready[path] for path in paths]


def _evolve(task: tuple[Path, Job]) -> sf.Front:
    path, (data, method, seed) = task
    front = sf.evolve(data.X_train, data.y_train, method, seed).scored(data.X_test, data.y_test)
    stored = {
        "classifiers": [one.to_dict() for one in front.classifiers],
        "table": front.table.to_dict("list"),
        "objectives": front.objectives,
        "n_rows": front.n_rows,
        "history": front.history.to_dict("list"),
    }
    path.write_text(json.dumps(stored), encoding="utf-8")
    return front


def _read(path: Path) -> sf.Front | None:
    with suppress(FileNotFoundError, ValueError, KeyError):  # What is damaged is run again.
        stored = json.loads(path.read_text(encoding="utf-8"))
        return sf.Front(
            [sf.FirstSpikeClassifier(**one) for one in stored["classifiers"]],
            pd.DataFrame(stored["table"]),
            tuple(stored["objectives"]),
            stored["n_rows"],
            pd.DataFrame(stored["history"]),
        )
    return None


@cache
def _code() -> list[str]:
    """The package's source, since a version number misses edits, and what it draws numbers from."""
    files = sorted(Path(sf.__file__).parent.rglob("*"))
    source = b"".join(f.read_bytes() for f in files if f.suffix in (".py", ".hpp", ".j2"))
    return [hashlib.sha256(source).hexdigest(), *map(metadata.version, ("brian2", "deap", "numpy"))]
