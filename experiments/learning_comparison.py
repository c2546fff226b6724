"""Compare the supervised classifiers, with their defaults, on the same folds of iris and cancer.

SpikeProp and the evolution strategy have no stopping rule, so they also run four times as long.
It prints its table as Markdown. The preset jin2007 tells two classes apart, so it sits out iris.
"""

from typing import Any

import pandas as pd
from common import Claim, Experiment, formatted, options, positive
from common.fuzzy import whole_table
from common.learning import panels

import spikefront as sf
from spikefront.plots import BLUE, GREEN, GREY, INK, ORANGE

DEFAULT, PRESET = "default search", "preset jin2007"
MARKS = (
    ("o", BLUE),
    ("s", ORANGE),
    ("^", GREEN),
    ("P", ORANGE),
    ("X", GREEN),
    ("D", INK),
    ("v", GREY),
)


def methods(table: str, quick: bool) -> dict[str, Any]:
    """Return what is compared on a table. The others are set against the first."""
    short: dict[str, Any] = {"generations": 1} if quick else {}
    small = {**short, "population_size": 8} if quick else {}
    fixed: list[tuple[str, Any, str]] = [
        ("SpikeProp", sf.SpikeProp(updates=5) if quick else sf.SpikeProp(), "updates"),
        ("evolution strategy", sf.EvolutionStrategy(**short), "generations"),
    ]
    return {
        DEFAULT: sf.SparseSearch(**small),
        **{name: rule for name, rule, _ in fixed},
        **{
            f"{name}, 4 times as long": rule.replace(**{length: 4 * getattr(rule, length)})
            for name, rule, length in fixed
        },
        "fuzzy network": sf.FuzzySpikingClassifier(),
        **({} if table == "iris" else {PRESET: sf.Jin2007(**small)}),
    }


def for_the_manual(table: pd.DataFrame) -> pd.DataFrame:
    ends = table[["error", "error_low", "error_high"]].to_numpy()
    columns = {
        "table": ("table", "{}"),
        "method": ("method", "{}"),
        "error": ("test error, %", "{}"),
        "verdict": ("against the default search", "{}"),
        "connections": ("connections", "{:.0f}"),
        "spikes": ("spikes a sample", "{:.1f}"),
        "seconds": ("training (CPU s)", "{:.2f}"),
    }
    errors = ["{:.1f} ({:.1f} to {:.1f})".format(*own) for own in 100 * ends]
    return formatted(table.assign(error=errors), columns)


def main(experiment: Experiment) -> None:
    quick, folds, summaries = experiment.quick, {}, {}
    design: dict[str, Any] = (
        {"folds": 2, "repeats": 1} if quick else {"repeats": experiment.args.repeats}
    )
    for name in ("iris", "cancer"):
        found = sf.compare(*whole_table(name), methods(name, quick), baselines=False, **design)
        # The median leaves out a first fit's compiling.
        seconds = found.folds.groupby("method", sort=False)["seconds"].median().to_numpy()
        folds[name], summaries[name] = found.folds, found.summary.assign(seconds=seconds)
    experiment.table("folds", pd.concat(folds, names=["table"]).reset_index(0))
    table = pd.concat(summaries, names=["table"]).reset_index(0)
    experiment.table("comparison", table)
    experiment.markdown("comparison", for_the_manual(table))

    figure, both = panels(2)
    marks, claims = dict(zip(methods("cancer", quick), MARKS, strict=True)), []
    for ax, (name, rows) in zip(both, summaries.items(), strict=True):
        own = rows.set_index("method")
        for method, row in own.iterrows():
            marker, colour = marks[str(method)]
            mean, low, high = 100 * row[["error", "error_low", "error_high"]].to_numpy()
            spread = [[mean - low], [high - mean]]
            ax.errorbar(row["connections"], mean, spread, fmt=marker, color=colour, label=method)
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
