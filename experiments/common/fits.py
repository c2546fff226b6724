"""The fits of the accuracy benchmark, each made once and kept in a file."""

import json
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import spikefront as sf
from common import peers

FILES = ["cancer1", "glass1", "heart1", "thyroid1", "yinyang"]
BUILT_IN = ["iris", "wine", "breast_cancer", "digits"]
#: The tables over which the mean error is taken.
SMALL = ["cancer1", "glass1", "heart1", "thyroid1", "iris", "wine", "breast_cancer"]
#: Each method's name in options and files, and its heading.
METHODS = {
    "ours": "default search",
    "mlp": "MLP",
    "boosted": "boosted trees",
    "logistic": "L1 logistic",
    "tree": "decision tree",
    "preset": "preset",
    "neat": "neat-python",
}
#: The default search's best network that is no larger than neat-python's, or else its smallest.
AS_SMALL = "ours at its size"
#: neat-python's CPU time in times ours: what it is given, and the least that counts as fair.
NEAT_TIME, LEAST_NEAT_TIME = 15, 10
NEAT_SEEDS = 3

Fit = dict[str, Any]


class Task(NamedTuple):
    """One table and seed."""

    table: str
    seed: int
    folder: Path | None
    settings: dict[str, Any]
    methods: list[str]
    fits: Path

    def path(self, method: str) -> Path:
        """Return where a method's fit is kept."""
        return self.fits / f"{self.table}-{self.seed}-{method}.json"


def split(name: str, seed: int, folder: Path | None) -> list[Any]:
    """Return training rows, test rows, and the class numbers of each."""
    if folder and name in FILES:
        data = sf.load_dataset(folder / f"{name}-train.csv", test=folder / f"{name}-test.csv")
        classes = np.unique(data.y_train)
        labels = [np.searchsorted(classes, y) for y in (data.y_train, data.y_test)]
        return [data.X_train.to_numpy(), data.X_test.to_numpy(), *labels]
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    draw = 0 if name == "digits" else seed
    return list(train_test_split(X, y, test_size=0.25, stratify=y, random_state=draw))


@cache
def compile_kernel(neuron: str) -> None:
    sf.ParetoSpikingClassifier(neuron, generations=0).fit([[0], [1]], [0, 1])


def search(task: Task, rows: list[Any], preset: str | None = None) -> Fit:
    """Fit spikefront; keep the test error that `select` gives at each size of the front."""
    X, X_test, y, y_test = rows
    settings = {k: v for k, v in task.settings.items() if not (preset and k == "augment")}
    model = sf.ParetoSpikingClassifier(preset=preset, random_state=task.seed, **settings)
    model.set_params(max_connections=35 if task.table == "yinyang" else None)
    compile_kernel(task.settings["neuron"])
    began = time.process_time()
    predicted = model.fit(X, y).predict(X_test)
    seconds, measures = time.process_time() - began, model.classifier_.measure(X_test, y_test)
    fit = {"error": np.mean(predicted != y_test), "size": model.network_.n_connections}
    smaller = (model.select(max_connections=n) for n in sorted(set(model.front_["connections"])))
    front = [[s.network_.n_connections, np.mean(s.predict(X_test) != y_test)] for s in smaller]
    return (
        fit
        | {name: measures[name] for name in ("tied", "silent")}
        | {
            "seconds": seconds,
            "front": front,
        }
    )


def rival(task: Task, rows: list[Any], peer: Callable[..., peers.Result], *limit: float) -> Fit:
    X, X_test, y, y_test = rows
    scaler, began = StandardScaler().fit(X), time.process_time()
    predicted, size = peer(scaler.transform(X), y, scaler.transform(X_test), task.seed, *limit)
    seconds = time.process_time() - began
    return {"error": np.mean(predicted != y_test), "size": size, "seconds": seconds}


def kept(path: Path, make: Callable[[], Fit], **given: Any) -> Fit:
    """Return the fit in `path`. Make it first if there is none, or if it was `given` otherwise."""
    if not path.exists() or json.loads(path.read_text())["given"] != given:
        with threadpool_limits(1):
            path.with_suffix(".part").write_text(json.dumps({**make(), "given": given}))
        path.with_suffix(".part").replace(path)
    return dict(json.loads(path.read_text()))


def compare(task: Task) -> list[Fit]:
    """Return a row for each method on one table and seed."""
    rows = split(task.table, task.seed, task.folder)
    ours = kept(task.path("ours"), partial(search, task, rows), **task.settings)
    size, peer = ours["size"], partial(partial, rival, task, rows)
    plans: dict[str, tuple[Callable[[], Fit], dict[str, Any]]] = {
        "mlp": (peer(peers.mlp), {}),
        "boosted": (peer(peers.boosted_trees), {}),
        "logistic": (peer(peers.sparse_logistic, size), {"most": size}),
        "tree": (peer(peers.tree, size), {"most": size}),
    }
    if rows[2].max() == 1:
        plans["preset"] = partial(search, task, rows, "jin2007"), task.settings
    if task.table in SMALL and task.seed < NEAT_SEEDS:
        plans["neat"] = peer(peers.neat_python, NEAT_TIME * ours["seconds"]), {}
    fits = {METHODS["ours"]: ours} | {
        METHODS[method]: kept(task.path(method), make, **given)
        for method, (make, given) in plans.items()
        if method in task.methods
    }
    if neat := fits.get(METHODS["neat"]):
        neat["times_ours"] = neat["seconds"] / ours["seconds"]
        within = [point for point in ours["front"] if point[0] <= neat["size"]]
        size, error = (within or ours["front"][:1])[-1]
        fits[AS_SMALL] = {"error": error, "size": size}
    return [{"table": task.table, "seed": task.seed, "method": m, **fit} for m, fit in fits.items()]
