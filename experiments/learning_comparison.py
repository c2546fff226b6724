"""Compare the supervised classifiers, with their defaults, on the same folds of iris and cancer.

It prints its table as Markdown. The preset jin2007 tells two classes apart, so it sits out iris.
"""

from collections.abc import Callable
from typing import Any

import pandas as pd
from common import Claim, Experiment, options, positive
from common.learning import Fit, cross_validate, panels, pooled_error

import spikefront as sf
from spikefront.plots.style import BLUE, GREEN, GREY, INK, ORANGE

DEFAULT, PRESET = "default search", "preset jin2007"
MARKS = (("s", ORANGE), ("^", GREEN), ("v", GREY), ("o", BLUE), ("D", INK))


def methods(quick: bool) -> dict[str, Fit]:
    def estimator(kind: Callable[..., Any], **settings: Any) -> Fit:
        return lambda X, y, seed: kind(random_state=seed, **settings).fit(X, y).classifier_

    short: dict[str, Any] = {"generations": 1} if quick else {}
    small = {**short, "population_size": 8} if quick else {}
    return {
        "SpikeProp": (sf.SpikeProp(updates=5) if quick else sf.SpikeProp()).fit,
        "evolution strategy": sf.EvolutionStrategy(**short).fit,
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


def markdown(table: pd.DataFrame) -> str:
    lines = [
        "| table | method | test error | connections | spikes a sample | training (CPU s) |",
        "| --- | --- | ---: | ---: | ---: | ---: |",
    ]
    for name, method, error, spread, connections, spikes, seconds in table.to_numpy():
        lines.append(
            f"| {name} | {method} | {100 * error:.1f} ± {spread:.1%} | {connections:.0f} "
            f"| {spikes:.1f} | {seconds:.2f} |"
        )
    return "\n".join(lines)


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
    print(markdown(table), end="\n\n")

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
                f"On {name}, it has fewer connections than any network of a fixed shape",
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
