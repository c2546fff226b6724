"""What the scripts on learning rules share: folds, temporal XOR and panels."""

import argparse
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.model_selection import StratifiedKFold

import spikefront as sf
from common.experiment import Claim, Experiment, options, positive
from common.fuzzy import whole_table
from spikefront import plots
from spikefront.learning import temporal_xor
from spikefront.plots import BLUE, axes


def seed_options(doc: str | None, neuron: str) -> argparse.ArgumentParser:
    """Return the options of a script that repeats a training with several seeds."""
    parser = options(doc, neuron=neuron, jobs=False)
    parser.add_argument("--seeds", type=positive, default=10, help="trainings (%(default)s)")
    return parser


def seeds(experiment: Experiment) -> range:
    """Return the seeds to measure on. Defaults were chosen on seeds from 100."""
    return range(1 if experiment.quick else experiment.args.seeds)


def nine_in_ten(claim: str, published: str, passed: Any, detail: str) -> Claim:
    """Return a claim that holds if at least 9 in 10 seeds have `passed`."""
    count, total = int(np.sum(passed)), len(passed)
    measured = f"{count} of {total}; {detail}"
    return Claim(f"{claim}, in at least 9 of 10 seeds", published, measured, count >= 0.9 * total)


def panels(count: int) -> tuple[Figure, list[Axes]]:
    """Return a figure with a row of axes."""
    figure = plots.new_figure(figsize=(7.5, 2.7))
    return figure, [axes(ax) for ax in figure.subplots(1, count, squeeze=False)[0]]


def cross_validate(
    table: str, rule: sf.SpikeProp | sf.EvolutionStrategy, quick: bool
) -> pd.DataFrame:
    """Return a row for each fold in 5 repeats of 5 stratified folds of a built-in table."""
    X, y = whole_table(table)
    repeats = (StratifiedKFold(5, shuffle=True, random_state=repeat) for repeat in range(5))
    folds = [fold for repeat in repeats for fold in repeat.split(X, y)][: 2 if quick else None]
    found = sf.compare(
        X, y, {"rule": rule}, folds=folds, by_row=True, baselines=False, progress=False
    )
    return found.folds.drop(columns=["method", "hypervolume"]).assign(
        rows=[len(t) for _, t in folds]
    )


def pooled_error(folds: pd.DataFrame) -> float:
    """Return the share of all test rows that were wrong."""
    return float(np.average(folds["error"], weights=folds["rows"]))


def xor_and_table(
    experiment: Experiment, rule: sf.SpikeProp | sf.EvolutionStrategy, table: str, least: float
) -> tuple[Figure, list[Claim]]:
    """Train on temporal XOR and cross-validate on a table, which should reach `least` accuracy."""
    figure, (curves, errors) = panels(2)
    input_ms, target_ms = temporal_xor()
    worst_ms = []
    for seed in seeds(experiment):
        network, rmse_ms = rule.train(rule.network(3, 1, seed), input_ms, target_ms, seed)
        miss_ms = np.abs(rule.simulator().first_spikes([network], input_ms)[0] - target_ms)
        worst_ms.append(np.nan_to_num(miss_ms, nan=np.inf).max())
        curves.plot(rmse_ms, color=BLUE, lw=0.7)
    step = "update" if isinstance(rule, sf.SpikeProp) else "generation"
    curves.set(title="temporal XOR, each seed", xlabel=step, ylabel="RMSE (ms)")
    experiment.table("xor", pd.DataFrame({"seed": seeds(experiment), "worst_ms": worst_ms}))

    folds = cross_validate(table, rule, experiment.quick)
    experiment.table(table, folds)
    accuracy = 1 - pooled_error(folds)
    repeats = [1 - pooled_error(own) for _, own in folds.groupby(folds["fold"] // 5)]
    errors.plot(folds["fold"], 100 * folds["error"], "o", color=BLUE, ms=4)
    errors.axhline(100 * (1 - accuracy), color=BLUE, lw=0.7)
    errors.set(title=f"{table}, with the mean", xlabel="fold", ylabel="test error (%)")
    return figure, [
        nine_in_ten(
            "All four XOR outputs end within 1 ms of their targets",
            "no figure in the review",
            np.less_equal(worst_ms, 1),
            f"the worst is {max(worst_ms):.1f} ms off",
        ),
        Claim(
            f"The accuracy on {table} is at least {least:.0%} in 5 repeats of 5 folds",
            "no figure in the review",
            f"{accuracy:.2%}; the repeats span {min(repeats):.1%} to {max(repeats):.1%}",
            accuracy >= least,
        ),
    ]
