"""Test error, size and CPU time of the default search beside other classifiers, over five seeds.

--tables is a folder with NAME-train.csv and NAME-test.csv for cancer1, glass1, heart1, thyroid1 and
yinyang, each with its label last; without it only scikit-learn's tables are used. Those hold out a
stratified quarter, drawn anew for each seed but for digits. Every fit has one core, and all use the
same defaults, except that Yin-Yang is held to 35 connections. neat-python gets 15 times the time of
the default search, so it runs on the seven small tables and the first three seeds only.

Each fit is kept in OUT/fits, and is not made again unless --redo names its method. After a change
to spikefront, "--redo ours" also renews the rivals that are held to its size.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, options, positive
from common.fits import AS_SMALL, BUILT_IN, FILES, LEAST_NEAT_TIME, METHODS, SMALL, Task, compare
from common.machine import hardware

import spikefront as sf
from spikefront.runs import run_jobs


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
    order = dict.fromkeys([*SMALL, *means["table"], *runs["table"]])
    cells = rows.pivot(index="table", columns="method", values="cell")
    cells = cells.reindex(index=list(order), columns=runs["method"].unique())
    return cells.dropna(how="all").reset_index()


def with_neat(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the runs of the default search and neat-python on the splits that both have."""
    splits = runs.loc[runs["method"] == METHODS["neat"], ["table", "seed"]]
    return runs[runs["method"].isin([METHODS["ours"], METHODS["neat"], AS_SMALL])].merge(splits)


def ahead(means: pd.DataFrame, ours: str, other: str, strictly: bool = False) -> tuple[str, bool]:
    """Return both methods' figures, and whether the error of `ours` is no higher, or lower."""
    lead = means["error"][other] - means["error"][ours]
    figures = " against ".join(means.loc[[ours, other]].apply(cell, axis=1))
    return figures, lead > 0 if strictly else lead >= 0


def claims(runs: pd.DataFrame) -> Iterator[Claim]:
    ours, means = METHODS["ours"], overall(runs)
    if METHODS["mlp"] in means.index:
        figures, holds = ahead(means, ours, METHODS["mlp"])
        yield Claim(
            "The mean test error is no worse than the MLP's, at a median of 40 connections or less",
            "target",
            figures,
            holds and means["size"][ours] <= 40,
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
                holds and means["size"][method] <= means["size"][neat],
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
