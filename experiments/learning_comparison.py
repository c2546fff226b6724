"""Compare the supervised classifiers, with their defaults, on the same folds of iris and cancer.

SpikeProp and the evolution strategy have no stopping rule, so they also run four times as long.
It prints its table as Markdown. The preset jin2007 tells two classes apart, so it sits out iris.
"""

from collections.abc import Callable
from typing import Any

import pandas as pd
from common import Claim, Experiment, formatted, options, positive
from common.learning import Fit, cross_validate, panels, pooled_error

import spikefront as sf
from spikefront.plots import BLUE, GREEN, GREY, INK, ORANGE

DEFAULT, PRESET = "default search", "preset jin2007"
MARKS = (
    ("s", ORANGE),
    ("^", GREEN),
    ("P", ORANGE),
    ("X", GREEN),
    ("v", GREY),
    ("o", BLUE),
    ("D", INK),
)


def methods(quick: bool) -> dict[str, Fit]:
    def estimator(kind: Callable[..., Any], **settings: Any) -> Fit:
        return lambda X, y, seed: kind(random_state=seed, **settings).fit(X, y).classifier_

    short: dict[str, Any] = {"generations": 1} if quick else {}
    small = {**short, "population_size": 8} if quick else {}
    fixed: list[tuple[str, Any, str]] = [
        ("SpikeProp", sf.SpikeProp(updates=5) if quick else sf.SpikeProp(), "updates"),
        ("evolution strategy", sf.EvolutionStrategy(**short), "generations"),
    ]
    return {
        **{name: rule.fit for name, rule, _ in fixed},
        **{
            f"{name}, 4 times as long": rule.replace(**{length: 4 * getattr(rule, length)}).fit
            for name, rule, length in fixed
        },
        PRESET: estimator(sf.ParetoSpikingClassifier, preset="jin2007", **small),
        DEFAULT: estimator(sf.ParetoSpikingClassifier, **small),
        "fuzzy network": estimator(sf.FuzzySpikingClassifier),
    }


def summary(folds: pd.DataFrame) -> dict[str, float]:
    return {
        "error": pooled_error(folds),
        # Repeats test the same rows again, so only the 5 folds of one count as independent.
        "standard_error": folds["error"].std() / 5**0.5,
        "connections": folds["connections"].mean(),
        "spikes": folds["spikes"].mean(),
        # The median leaves out a first fit's compiling.
        "cpu_s": folds["cpu_s"].median(),
    }


def for_the_manual(table: pd.DataFrame) -> pd.DataFrame:
    error = (100 * table["error"]).map("{:.1f} ± ".format) + table["standard_error"].map(
        "{:.1%}".format
    )
    columns = {
        "table": ("table", "{}"),
        "method": ("method", "{}"),
        "error": ("test error", "{}"),
        "connections": ("connections", "{:.0f}"),
        "spikes": ("spikes a sample", "{:.1f}"),
        "cpu_s": ("training (CPU s)", "{:.2f}"),
    }
    return formatted(table.assign(error=error), columns)


def main(experiment: Experiment) -> None:
    fits = methods(experiment.quick)
    folds = {
        (name, method): cross_validate(name, fit, experiment.args.repeats, experiment.quick)
        for name in ("iris", "cancer")
        for method, fit in fits.items()
        if (name, method) != ("iris", PRESET)
    }
    experiment.table("folds", pd.concat(folds, names=["table", "method"]).reset_index([0, 1]))
    table = pd.DataFrame(
        {"table": name, "method": method, **summary(own)} for (name, method), own in folds.items()
    )
    experiment.table("comparison", table)
    experiment.markdown("comparison", for_the_manual(table))

    figure, both = panels(2)
    marks, claims = dict(zip(fits, MARKS, strict=True)), []
    for ax, (name, rows) in zip(both, table.groupby("table", sort=False), strict=True):
        own = rows.set_index("method")
        for method, row in own.iterrows():
            marker, colour = marks[str(method)]
            error, spread = 100 * row[["error", "standard_error"]]
            ax.errorbar(row["connections"], error, spread, fmt=marker, color=colour, label=method)
        ax.set(title=name, xscale="log", xlabel="connections", ylabel="test error (%)")
        ax.set_ylim(bottom=0)
        ax.set_xticks([10, 30, 100, 300], ["10", "30", "100", "300"])
        ax.minorticks_off()
        error, size = own["error"], own["connections"]
        fixed = size.drop([DEFAULT, PRESET], errors="ignore").min()
        claims += [
            Claim(
                f"On {name}, the default search is within 2 points of the lowest error",
                "not in the papers",
                f"{error[DEFAULT]:.1%}; the lowest is {error.min():.1%} ({error.idxmin()})",
                error[DEFAULT] <= error.min() + 0.02,
            ),
            Claim(
                f"On {name}, it has fewer connections than all here but the preset",
                "not in the papers",
                f"{size[DEFAULT]:.1f} against {fixed:.1f} or more",
                size[DEFAULT] < fixed,
            ),
        ]
    figure.legend(*both[1].get_legend_handles_labels(), loc="outside right center", frameon=False)
    experiment.figure("comparison", figure)
    experiment.claims(claims)


if __name__ == "__main__":
    parser = options(__doc__, neuron=None, jobs=False)
    parser.add_argument("--repeats", type=positive, default=2, help="of 5 folds (%(default)s)")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)
