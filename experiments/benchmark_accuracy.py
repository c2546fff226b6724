"""Test error, size and time of the default search beside other classifiers, over five seeds.

--tables is a folder with NAME-train.csv and NAME-test.csv for cancer1, glass1, heart1, thyroid1 and
yinyang, each with its label last; without it only scikit-learn's tables are used. Those hold out a
stratified quarter, drawn anew for each seed but for digits. Every fit has one core, and all use the
same defaults, except that Yin-Yang is held to 35 connections.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, options, peers, positive
from common.machine import hardware
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import spikefront as sf
from spikefront.runs import run_jobs

FILES = ["cancer1", "glass1", "heart1", "thyroid1", "yinyang"]
BUILT_IN = ["iris", "wine", "breast_cancer", "digits"]
#: The tables over which the mean error is taken.
SMALL = ["cancer1", "glass1", "heart1", "thyroid1", "iris", "wine", "breast_cancer"]
OURS, NEAT, OURS_AS_SMALL = "spikefront", "neat-python", "spikefront at neat-python's size"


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


def compare(task: tuple[str, int, Path | None, dict[str, Any]]) -> list[dict[str, Any]]:
    """Return a row for each method on one table and seed."""
    name, seed, folder, settings = task
    X, X_test, y, y_test = split(name, seed, folder)
    scaler = StandardScaler().fit(X)
    scaled = scaler.transform(X), y, scaler.transform(X_test), seed
    rows: list[dict[str, Any]] = []

    def timed(method: str, run: Callable[[], peers.Result]) -> dict[str, Any]:
        began = time.perf_counter()
        with threadpool_limits(1):
            predicted, size = run()
        measures = {"error": np.mean(predicted != y_test), "connections": size}
        seconds = time.perf_counter() - began
        rows.append({"table": name, "seed": seed, "method": method, **measures, "seconds": seconds})
        return rows[-1]

    def result(model: sf.ParetoSpikingClassifier) -> peers.Result:
        return model.predict(X_test), model.network_.n_connections

    model = sf.ParetoSpikingClassifier(random_state=seed, **settings)
    model.set_params(max_connections=35 if name == "yinyang" else None)
    ours = timed(OURS, lambda: result(model.fit(X, y)))
    ours.update(model.classifier_.measure(X_test, y_test), error=ours["error"])
    timed("MLP", lambda: peers.mlp(*scaled))
    timed("L1 logistic", lambda: peers.sparse_logistic(*scaled, ours["connections"]))
    size = timed(NEAT, lambda: peers.neat_python(*scaled, ours["seconds"]))["connections"]
    as_small = model.select(max_connections=max(size, model.front_["connections"].min()))
    timed(OURS_AS_SMALL, lambda: result(as_small))["seconds"] = ours["seconds"]
    if y.max() == 1:
        timed("preset jin2007", lambda: result(model.set_params(preset="jin2007").fit(X, y)))
    return rows


def claims(summary: pd.DataFrame, runs: pd.DataFrame) -> Iterator[Claim]:
    among = summary["table"].isin(SMALL)
    small = (summary[among] if among.any() else summary).groupby("method")
    error, size = small["error"].mean(), small["connections"].median()
    both = {method: f"{error[method]:.2%} with {size[method]:g}" for method in error.index}
    yield Claim(
        "The mean test error is no worse than the MLP's, with a median of at most 40 connections",
        "target",
        f"{both[OURS]}; MLP {both['MLP']}",
        error[OURS] <= error["MLP"] and size[OURS] <= 40,
    )
    for method in (OURS, OURS_AS_SMALL):
        yield Claim(
            f"{method} has a lower mean error than neat-python, and is no larger",
            "target",
            f"{both[method]}; neat-python {both[NEAT]}",
            error[method] < error[NEAT] and size[method] <= size[NEAT],
        )
    for name, most_error, most, published in (
        ("yinyang", 0.0459, 35, "4.6% with 35 synapses (DelGrad)"),
        ("thyroid1", 0.015, 40, "2.32% with 794 weights (Proben1)"),
        ("digits", 0.05, 250, "target"),
    ):
        if len(own := runs[(runs["table"] == name) & (runs["method"] == OURS)]):
            median, largest = own["error"].median(), own["connections"].max()
            yield Claim(
                f"{name}: a median error of at most {most_error:.2%}, within {most} connections",
                published,
                f"{median:.2%} with at most {largest}",
                median <= most_error and largest <= most,
            )


def main(experiment: Experiment) -> None:
    args = experiment.args
    names = args.only or [*(FILES if args.tables else []), *BUILT_IN]
    if not args.tables and set(names) & set(FILES):
        raise sf.SpikefrontError(f"Give --tables, the folder that holds {', '.join(FILES)}.")
    seeds, settings = range(args.seeds), {"neuron": args.neuron, "augment": not args.no_augment}
    if experiment.quick:
        names, seeds = ["iris"], range(1)
        settings |= {"generations": 0, "population_size": 4}
    sf.ParetoSpikingClassifier(args.neuron, generations=0).fit([[0], [1]], [0, 1])  # compiles
    tasks = [(name, seed, args.tables, settings) for name in reversed(names) for seed in seeds]
    results = run_jobs(compare, tasks, jobs=args.jobs, progress="Fitting")
    runs = pd.DataFrame([row for rows in results for row in rows])
    summary = runs.groupby(["table", "method"], sort=False, as_index=False).agg(
        error=("error", "mean"),
        connections=("connections", "median"),
        seconds=("seconds", "median"),
        tied=("tied", "mean"),
        silent=("silent", "mean"),
    )
    experiment.table("hardware", hardware(), show=True)
    experiment.table("runs", runs)
    experiment.table("summary", summary, show=True)
    experiment.claims(claims(summary, runs))


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--tables", type=Path, help="the folder of the tables in files")
    parser.add_argument("--only", nargs="+", choices=FILES + BUILT_IN, help="some of the tables")
    parser.add_argument("--seeds", type=positive, default=5, help="seeds from 0 (%(default)s)")
    parser.add_argument("--no-augment", action="store_true", help="search without made-up rows")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)
