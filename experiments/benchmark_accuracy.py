"""Test error, size and CPU time of the default search beside other classifiers.

--tables is a folder with NAME-train.csv and NAME-test.csv for cancer1, glass1, heart1, thyroid1,
yinyang, gene and soybean, each with its label last. scikit-learn's tables, and KEEL's from the
extra "diabetes", hold out a stratified quarter, drawn anew for each seed but for digits. Every fit
has one core, and all use the same defaults, except that Yin-Yang is held to 20 connections and gene
to 100. neat-python gets 12 times the time of the default search, so it runs on the seven small
tables and the first two seeds only.

Each fit is kept in OUT/fits, and is not made again unless --redo names its method.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, options, positive
from common.fits import (
    AS_SMALL,
    BUILT_IN,
    FILES,
    KEEL,
    LEAST_NEAT_TIME,
    METHODS,
    SMALL,
    Task,
    compare,
    within,
)
from common.machine import hardware
from common.peers import SIZES
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import spikefront as sf
from spikefront import plots
from spikefront.runs import run_jobs

OURS, BOOSTED = METHODS["ours"], METHODS["boosted"]
#: The rows of means, and the tables of each.
GROUPS = {"**these seven**": SMALL, "**these twelve**": KEEL}


def overall(runs: pd.DataFrame, tables: list[str] = SMALL) -> pd.DataFrame:
    """Return each method's mean error and median size over `tables`, if it ran on all."""
    each = summarise(runs[runs["table"].isin(tables)])
    methods = each.groupby("method", sort=False)
    means = methods.agg(error=("error", "mean"), size=("size", "median"))
    return means[methods.size() == each["table"].nunique()]


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    how = dict.fromkeys(["error", "tied", "silent", "log_loss", "logistic_log_loss"], "mean")
    how |= dict.fromkeys(["size", "hidden", "seconds"], "median")
    return runs.groupby(["table", "method"], sort=False, as_index=False).agg(how)


def cell(fit: pd.Series[Any]) -> str:
    return f"{fit['error']:.1%}" + ("" if np.isnan(fit["size"]) else f" / {fit['size']:,.0f}")


def errors_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Return "error / size" for each table and method."""
    means = [overall(runs, own).reset_index().assign(table=row) for row, own in GROUPS.items()]
    rows = pd.concat([summarise(runs), *filter(len, means)], ignore_index=True)
    rows["cell"] = rows.apply(cell, axis=1)
    order = dict.fromkeys([*(name for row, own in GROUPS.items() for name in (*own, row))])
    order |= dict.fromkeys(runs["table"])
    cells = rows.pivot(index="table", columns="method", values="cell")
    cells = cells.reindex(index=list(order), columns=runs["method"].unique())
    return cells.dropna(how="all").reset_index()


def by_size(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the mean error over all tables at each size, for the methods that have a front."""
    fits = runs[runs["method"].isin([OURS, METHODS["logistic"], METHODS["tree"]])]
    errors = {n: [within({"front": front}, n)["error"] for front in fits["front"]] for n in SIZES}
    return pd.DataFrame(errors, fits.index).groupby(fits["method"], sort=False).mean()


def curves(errors: pd.DataFrame) -> Figure:
    figure = plots.new_figure(figsize=(5.5, 3.3))
    ax = figure.subplots()
    for (method, row), colour in zip(
        errors.iterrows(), (plots.BLUE, plots.ORANGE, plots.GREEN), strict=False
    ):
        ax.plot(row, "o-", label=method, color=colour)
    ax.set(xscale="log", xlabel="at most so many connections, weights or splits", ylim=0)
    ax.set_xticks(SIZES, map(str, SIZES))
    ax.set_ylabel("mean test error")
    ax.minorticks_off()
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(frameon=False)
    return figure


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
    ours, means, each = OURS, overall(runs), summarise(runs).set_index(["method", "table"])
    if METHODS["mlp"] in means.index:
        claim = "On the seven small tables, the mean test error is no worse than the MLP's"
        yield Claim(claim, "target", *ahead(means, ours, METHODS["mlp"]))
    for name, tables in ("all tables", [*runs["table"]]), ("KEEL's tables", KEEL):
        if BOOSTED in (means := overall(runs, tables)).index:
            figures, holds = ahead(means, ours, BOOSTED)
            claim = f"On {name}: no more error than boosted trees, at a median size of 50 or less"
            yield Claim(claim, "target", figures, holds and means["size"][ours] <= 50)
    if BOOSTED in each.index:
        behind = each["error"][ours] - each["error"][BOOSTED]
        worst = ", ".join(f"{name} {100 * gap:+.1f}" for name, gap in behind.nlargest(3).items())
        claim = "No table is more than 3 points behind boosted trees"
        yield Claim(claim, "target", worst, behind.max() <= 0.03)
    for other in (sized := by_size(runs).T).columns.drop(ours):
        leads = sized[other] - sized[ours]
        figures = ", ".join(f"{100 * lead:+.1f} at {size}" for size, lead in leads.items())
        claim = f"At each size, the mean error is lower than that of {other}"
        yield Claim(claim, "target", f"points ahead: {figures}", all(leads > 0))
    for table in each.loc[ours].index.intersection(["wine", "breast_cancer", "digits"]):
        loss, theirs = each.loc[ours].loc[table, ["log_loss", "logistic_log_loss"]]
        claim = f"{table}: a log loss within 1.25 times that of logistic regression"
        yield Claim(claim, "target", f"{loss:.3f} against {theirs:.3f}", loss <= 1.25 * theirs)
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
        ("yinyang", 0.018, 20, "1.8% with 210 synapses (DelGrad)"),
        ("thyroid1", 0.015, 40, "2.32% with 794 weights (Proben1)"),
        ("gene", 0.07, 100, "target"),
        ("digits", 0.03, 250, "target"),
    ):
        if len(own := runs[(runs["table"] == name) & (runs["method"] == ours)]):
            error, largest = own["error"].mean(), own["size"].max()
            yield Claim(
                f"{name}: a mean error of at most {most_error:.1%}, within {most} connections",
                published,
                f"{error:.2%} with at most {largest:g}",
                error <= most_error and largest <= most,
            )


def main(experiment: Experiment) -> None:
    args = experiment.args
    names = args.only or [*(FILES if args.tables else []), *BUILT_IN, *KEEL]
    if not args.tables and set(names) & set(FILES):
        raise sf.SpikefrontError(f"Give --tables, the folder that holds {', '.join(FILES)}.")
    seeds, settings = range(args.seeds), {"neuron": args.neuron}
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
    runs = pd.DataFrame([row for rows in results for row in rows])
    summary = summarise(runs)
    experiment.table("hardware", hardware(), show=True)
    experiment.table("runs", runs.drop(columns=["front", "given"]))
    experiment.figure("sizes", curves(by_size(runs)))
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
    parser.add_argument(
        "--only", nargs="+", choices=FILES + BUILT_IN + KEEL, help="some of the tables"
    )
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=[*METHODS], help="(all)")
    parser.add_argument("--redo", nargs="+", choices=METHODS, default=[], help="fit these again")
    parser.add_argument("--seeds", type=positive, default=5, help="seeds from 0 (%(default)s)")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)
