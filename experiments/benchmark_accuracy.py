"""Test error, size and CPU time of the default search beside other classifiers, over five seeds.

--tables is a folder with NAME-train.csv and NAME-test.csv for cancer1, glass1, heart1, thyroid1 and
yinyang, each with its label last; without it only scikit-learn's tables are used. Those hold out a
stratified quarter, drawn anew for each seed but for digits. Every fit has one core, and all use the
same defaults, except that Yin-Yang is held to 35 connections. neat-python gets 15 times the time of
the default search, so it runs on the seven small tables and the first three seeds only.

Each fit is kept in OUT/fits, and is not made again unless --redo names its method. After a change
to spikefront, "--redo ours" also renews the rivals that are held to its size.
"""

import json
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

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


def overall(runs: pd.DataFrame) -> pd.DataFrame:
    """Return each method's mean error and median size over the small tables, if it ran on all."""
    each = summarise(runs[runs["table"].isin(SMALL)])
    methods = each.groupby("method", sort=False)
    means = methods.agg(error=("error", "mean"), size=("size", "median"))
    return means[methods.size() == each["table"].nunique()]


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    how = {"error": "mean", "size": "median", "seconds": "median", "tied": "mean", "silent": "mean"}
    return runs.groupby(["table", "method"], sort=False, as_index=False).agg(how)


def cell(fit: "pd.Series[Any]") -> str:
    return f"{fit['error']:.1%}" + ("" if np.isnan(fit["size"]) else f" / {fit['size']:,.0f}")


def errors_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Return "error / size" for each table and method."""
    means = overall(runs).reset_index().assign(table="**mean of the small tables**")
    rows = pd.concat([summarise(runs), means], ignore_index=True)
    rows["cell"] = rows.apply(cell, axis=1)
    order = [
        name for name in [*SMALL, *means["table"][:1], *runs["table"]] if name in set(rows["table"])
    ]
    cells = rows.pivot(index="table", columns="method", values="cell")
    return cells.loc[list(dict.fromkeys(order)), runs["method"].unique()].reset_index()


def with_neat(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the runs of the default search and neat-python on the splits that both have."""
    splits = runs.loc[runs["method"] == METHODS["neat"], ["table", "seed"]]
    return runs[runs["method"].isin([METHODS["ours"], METHODS["neat"], AS_SMALL])].merge(splits)


def ahead(means: pd.DataFrame, ours: str, other: str, strictly: bool = False) -> tuple[str, bool]:
    """Return both methods' figures, and whether the error of `ours` is no higher, or lower."""
    lead = means.loc[other, "error"] - means.loc[ours, "error"]
    figures = f"{cell(means.loc[ours])} against {cell(means.loc[other])}"
    return figures, lead > 0 if strictly else lead >= 0


def claims(runs: pd.DataFrame) -> Iterator[Claim]:
    ours, means = METHODS["ours"], overall(runs)
    if METHODS["mlp"] in means.index:
        figures, holds = ahead(means, ours, METHODS["mlp"])
        yield Claim(
            "The mean test error is no worse than the MLP's, at a median of 40 connections or less",
            "target",
            figures,
            holds and means.loc[ours, "size"] <= 40,
        )
    for other in (METHODS[method] for method in ("boosted", "logistic", "tree")):
        if other in means.index:
            claim = f"The mean test error is no worse than that of {other}"
            yield Claim(claim, "target", *ahead(means, ours, other))
    if len(paired := with_neat(runs)):
        means, neat, least = overall(paired), METHODS["neat"], paired["times_ours"].min()
        yield Claim(
            f"On each split, neat-python had at least {LEAST_NEAT_TIME} times our CPU time",
            "target",
            f"{least:.1f} to {paired['times_ours'].max():.1f} times",
            least >= LEAST_NEAT_TIME,
        )
        for method in (ours, AS_SMALL):
            figures, holds = ahead(means, method, neat, strictly=True)
            yield Claim(
                f"{method}: a lower mean error than neat-python, and no larger a median size",
                "target",
                figures,
                holds and means.loc[method, "size"] <= means.loc[neat, "size"],
            )
    for name, most_error, most, published in (
        ("yinyang", 0.0459, 35, "4.6% with 35 synapses (DelGrad)"),
        ("thyroid1", 0.015, 40, "2.32% with 794 weights (Proben1)"),
        ("digits", 0.05, 250, "target"),
    ):
        if len(own := runs[(runs["table"] == name) & (runs["method"] == ours)]):
            median, largest = own["error"].median(), own["size"].max()
            yield Claim(
                f"{name}: a median error of at most {most_error:.2%}, within {most} connections",
                published,
                f"{median:.2%} with at most {largest:g}",
                median <= most_error and largest <= most,
            )


def main(experiment: Experiment) -> None:
    args = experiment.args
    names = args.only or [*(FILES if args.tables else []), *BUILT_IN]
    if not args.tables and set(names) & set(FILES):
        raise sf.SpikefrontError(f"Give --tables, the folder that holds {', '.join(FILES)}.")
    seeds, settings = range(args.seeds), {"neuron": args.neuron, "augment": not args.no_augment}
    fits = experiment.out / ("quick-fits" if experiment.quick else "fits")
    if experiment.quick:
        names, seeds = ["iris"], range(1)
        settings |= {"generations": 0, "population_size": 4}
    fits.mkdir(exist_ok=True)
    tasks = [
        Task(name, s, args.tables, settings, args.methods, fits) for s in seeds for name in names
    ]
    for task in tasks:
        for method in args.redo:
            task.path(method).unlink(missing_ok=True)
    results = run_jobs(compare, tasks, jobs=args.jobs, progress="Fitting")
    runs = pd.DataFrame([row for rows in results for row in rows]).drop(columns=["front", "given"])
    summary = summarise(runs)
    experiment.table("hardware", hardware(), show=True)
    experiment.table("runs", runs)
    experiment.table("summary", summary)
    experiment.markdown(
        "errors", errors_table(runs[~runs["method"].isin([METHODS["neat"], AS_SMALL])])
    )
    if len(paired := with_neat(runs)):
        experiment.markdown("neat", errors_table(paired))
    seconds = summary.pivot_table("seconds", "method", "table", sort=False).map(
        "{:.2g}".format, "ignore"
    )
    experiment.markdown("seconds", seconds.reset_index())
    experiment.claims(claims(runs))


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--tables", type=Path, help="the folder of the tables in files")
    parser.add_argument("--only", nargs="+", choices=FILES + BUILT_IN, help="some of the tables")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=[*METHODS], help="(all)")
    parser.add_argument("--redo", nargs="+", choices=METHODS, default=[], help="fit these again")
    parser.add_argument("--seeds", type=positive, default=5, help="seeds from 0 (%(default)s)")
    parser.add_argument("--no-augment", action="store_true", help="search without made-up rows")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)
