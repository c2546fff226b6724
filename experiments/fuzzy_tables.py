"""Fuzzy networks on real tables, with the defaults, in five repeats of 5-fold cross-validation.

The full rule base, and the smaller ones that NSGA-II evolves from it. Silence counts as an error.
Rule bases are chosen on training rows alone. None of these tables helped to choose the defaults.
"""

from argparse import Namespace
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, options, positive
from common.fuzzy import TABLES, whole_table
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.model_selection import RepeatedStratifiedKFold

import spikefront as sf
from spikefront import plots
from spikefront.plots import BLUE, GREY, ORANGE

#: Limits on the conditions, as shares of those of the full rule base.
SHARES = (0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1.0)
#: The accuracy that a smaller rule base may lose and still be said to keep it.
TOLERANCE = 0.01


def rule_bases(name: str, args: Namespace, generations: int) -> Iterator[dict[str, Any]]:
    """Yield the sizes and test measures of each fold's full rule base, and of the evolved ones."""
    X, y = whole_table(name)
    methods = {"full": sf.FuzzySpikingClassifier(args.neuron)}
    if generations:
        methods["chosen"] = sf.FuzzySpikingClassifier(args.neuron, generations=generations)
    splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=args.seed).split(X, y)
    folds = list(islice(splits, 2 if args.quick else None))
    found = sf.compare(X, y, methods, folds=folds, by_row=True, baselines=False, jobs=args.jobs)
    for fold in range(len(folds)):
        full = found.front("full", fold).table.iloc[0]
        rows = {"full": full}
        if generations:
            front = found.front("chosen", fold)
            rows["chosen"] = front.table.iloc[front.choose()]
            for share in SHARES:
                if front.table["conditions"].min() <= (most := share * full["conditions"]):
                    rows[str(share)] = front.table.iloc[front.choose(max_conditions=most)]
        for key, row in rows.items():
            own = {column: row[column] for column in ("conditions", "rules", "features")}
            own |= {measure: row[f"test_{measure}"] for measure in ("error", "silent")}
            yield {"table": name, "fold": fold, "rule_base": key, **own}


def draw(means: pd.DataFrame) -> Figure:
    tables = list(means.query("rule_base == 'chosen'")["table"])
    figure = plots.new_figure(figsize=(1 + 3.2 * len(tables), 3))
    for ax, name in zip(figure.subplots(1, len(tables), squeeze=False)[0], tables, strict=True):
        own = means[means["table"] == name].set_index("rule_base")
        limited = own.drop(["full", "chosen"]).sort_values("conditions")
        ax.plot(limited["conditions"], limited["error"], ".-", c=GREY, label="within a limit")
        for key, mark, colour in (("chosen", "o", BLUE), ("full", "s", ORANGE)):
            ax.plot(own.at[key, "conditions"], own.at[key, "error"], mark, c=colour, label=key)
        ax.set(title=name, xlabel="conditions", ylabel="test error", xlim=0, ylim=0)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(frameon=False, loc="lower left")
    return figure


def claims(rows: pd.DataFrame) -> Iterator[Claim]:
    for name, own in rows.groupby("table", sort=False):
        full, half = (own[own["rule_base"] == key].set_index("fold") for key in ("full", "0.5"))
        accuracy, silent = 1 - full["error"].mean(), full["silent"].mean()
        yield Claim(
            f"The full rule base gets 95% of {name} right, with at most 2% silent",
            "target",
            f"{accuracy:.1%}, {silent:.1%} silent, {full['conditions'].mean():.0f} conditions",
            accuracy >= 0.95 and silent <= 0.02,
        )
        if len(half):
            lost = (half["error"] - full["error"]).mean(skipna=False)
            yield Claim(
                f"At most half the conditions get 95% of {name} right, and lose at most a point",
                "target",
                f"{accuracy - lost:.1%} with {half['conditions'].mean():.1f} conditions",
                lost <= TOLERANCE and accuracy - lost >= 0.95,
            )


def main(experiment: Experiment) -> None:
    args, quick = experiment.args, experiment.quick
    names, evolved = (["iris"], ["iris"]) if quick else (args.tables, args.evolve)
    generations = 1 if quick else args.generations
    rows = pd.DataFrame(
        row
        for name in dict.fromkeys([*names, *evolved])
        for row in rule_bases(name, args, generations * (name in evolved))
    )
    means = rows.groupby(["table", "rule_base"], sort=False, as_index=False).agg(
        {**dict.fromkeys(["error", "silent", "conditions", "rules", "features"], "mean")}
    )
    experiment.table("folds", rows)
    experiment.table("means", means[np.isin(means["rule_base"], ["full", "chosen", "0.5"])], True)
    if evolved:
        experiment.figure("fronts", draw(means))
    experiment.claims(claims(rows))


if __name__ == "__main__":
    parser = options(__doc__, neuron="lif")
    parser.add_argument("--tables", nargs="+", default=TABLES, help="names or files (%(default)s)")
    parser.add_argument("--evolve", nargs="*", default=["wine", "cancer"], help="(%(default)s)")
    parser.add_argument("--generations", type=positive, default=20, help="(%(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of the folds (%(default)s)")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)
