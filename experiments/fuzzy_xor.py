"""XOR at 60 and 100 Hz (Raza et al., section 4): each layer's spikes, and how the weights learn.

The settings were chosen on seeds below 20. This script uses the seeds from 1000.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from common import Claim, Experiment, options, xor
from common.xor import LABELS, RATES_HZ, RULES, VARIANTS
from matplotlib.figure import Figure

from spikefront import plots
from spikefront.coding import regular_trains
from spikefront.fuzzy import Design, WeightHistory
from spikefront.plots import BLUE, GREEN, GREY, ORANGE

FIRST_SEED = 1000
#: The most that a weight may move after the goal, for a rule that is said to stop.
AT_REST = 0.01


def learn(design: Design, seed: int, epochs: int) -> WeightHistory:
    start = np.random.default_rng(seed).random((4, 2))
    return xor.modified(epochs).train(design, RULES, RATES_HZ, LABELS, start, seed)


def outcome(design: Design, learning: WeightHistory) -> dict[str, int]:
    return {
        "least_lead": xor.least_lead(design, learning.weights),
        "last_unmet_epoch": xor.last_epoch(learning.unmet),
        "last_change_epoch": xor.last_change(learning),
        "negative_updates": int((learning.depression < 0).sum()),
        "last_negative_epoch": xor.last_epoch(learning.depression),
    }


def rasters(designs: dict[str, Design], runs: dict[str, WeightHistory]) -> Figure:
    figure = plots.new_figure(figsize=(9, 4.8))
    names = ["x1", "x2", "H1", "H2", "H3", "H4", "same", "differ"]
    colours = [GREY] * 2 + [GREEN] * 4 + [BLUE, ORANGE]
    panels = figure.subplots(2, 4, sharex=True, sharey=True)
    for row, (variant, design) in zip(panels, designs.items(), strict=True):
        trains = design.wire(RULES, runs[variant].weights).spike_trains(RATES_HZ)
        for sample, ax in enumerate(row):
            inputs = regular_trains(RATES_HZ[sample], design.duration_ms)
            spikes = [train[~np.isnan(train)] for train in (*inputs, *trains.spikes_ms[sample])]
            ax.eventplot(spikes, colors=colours, linelengths=0.7, linewidths=0.6)
            ax.set_yticks(range(8), names)
            for place, count in enumerate(trains.counts[sample], start=2):
                ax.text(1.02 * design.duration_ms, place, str(count), size=8, va="center")
            ax.set(xlim=(0, design.duration_ms), ylim=(7.6, -0.6))
            panels[0, sample].set_title("{:g} and {:g} Hz".format(*RATES_HZ[sample]))
        row[0].set_ylabel(variant)
    figure.supxlabel("time (ms); spike counts on the right", size="medium")
    return figure


def weights_over_time(runs: dict[str, WeightHistory]) -> Figure:
    figure = plots.new_figure(figsize=(9, 2.9))
    panels = figure.subplots(1, len(runs), sharey=True)
    for ax, (title, learning) in zip(panels, runs.items(), strict=True):
        epochs, own = np.arange(len(learning.history)) / 4, LABELS[:, None] == np.arange(2)
        right = ax.plot(epochs, learning.history[:, own], color=BLUE, lw=1)
        wrong = ax.plot(epochs, learning.history[:, ~own], color=ORANGE, lw=1)
        goal = ax.axvline(xor.last_epoch(learning.unmet), color=GREY, ls=":")
        ax.set(title=title, xlabel="epoch", ylim=(-0.03, 1.03))
    panels[0].set_ylabel("output weight")
    labels = ["to the rule's own class", "to the other class", "goal reached"]
    figure.legend(
        [right[0], wrong[0], goal], labels, loc="outside lower center", ncols=3, frameon=False
    )
    return figure


def from_weak_weights(
    design: Design, seed: int, epochs: int
) -> dict[tuple[str, bool], WeightHistory]:
    """Train both rules with and without the stopping margin.

    Plain learning weakens no wrong weight, so it must start from weak ones.
    """
    weak = np.random.default_rng(seed).uniform(0.1, 0.3, (4, 2))
    return {
        (name, stops): rule.replace(stops=stops).train(design, RULES, RATES_HZ, LABELS, weak, seed)
        for name, rule in (("plain", xor.plain(epochs)), ("modified", xor.modified(epochs)))
        for stops in (False, True)
    }


def drift(learning: WeightHistory) -> dict[str, float]:
    """Return the last epoch that missed the goal, and how far a weight moved after it."""
    goal = xor.last_epoch(learning.unmet)
    moved = np.abs(learning.weights - learning.history[4 * goal]).max()
    return {"goal_epoch": goal, "drift": moved, "last_change_epoch": xor.last_change(learning)}


def drift_claims(drifts: pd.DataFrame, epochs: int) -> Iterator[Claim]:
    for (rule, stops), own in drifts.groupby(["rule", "stops"], sort=False):
        reached, margin = own["goal_epoch"] < epochs, "with" if stops else "without"
        if rule == "plain" and not stops:
            words, published = "still changes a weight in the last epoch", "it goes on"
            good = reached & (own["last_change_epoch"] == epochs)
        else:
            words = f"then moves no weight by more than {AT_REST}"
            published = "the paper has no margin" if stops else "its updates end"
            good = reached & (own["drift"] <= AT_REST)
        yield Claim(
            f"The {rule} rule {margin} our margin reaches the goal and {words}, in 49 of 50 seeds",
            published,
            f"{good.sum()} of {len(own)}; medians: goal in epoch {own['goal_epoch'].median():g}, "
            f"a weight then moves by {own['drift'].median():.2f}, and the last change is in epoch "
            f"{own['last_change_epoch'].median():g} of {epochs}",
            good.mean() >= 0.98,
        )


def claims(designs: dict[str, Design], seeds: pd.DataFrame, epochs: int) -> Iterator[Claim]:
    for (variant, design), wanted in zip(designs.items(), (3, 1), strict=True):
        answered = (design.wire(RULES).spike_trains(RATES_HZ).counts > 0).sum(axis=0)
        yield Claim(
            f"Each hidden neuron answers {wanted} of the four patterns {variant}",
            str(wanted),
            ", ".join(map(str, answered)),
            bool((answered == wanted).all()),
        )
        own = seeds[seeds["variant"] == variant]
        good = (own["least_lead"] >= xor.MARGIN) & (own["last_change_epoch"] <= epochs * 0.8)
        yield Claim(
            f"From random weights, the modified rule with our margin learns and stops, {variant}",
            "no figure; target: 49 of 50 seeds",
            f"{good.sum()} of {len(own)}; the last change is in epoch "
            f"{own['last_change_epoch'].median():g} (median) of {epochs}",
            good.mean() >= 0.98,
        )
        negative, expected = own["negative_updates"] > 0, variant == VARIANTS[0]
        yield Claim(
            f"There are {'' if expected else 'no '}negative updates {variant}",
            "some" if expected else "none",
            f"in {negative.sum()} of {len(own)} seeds, until epoch "
            f"{own['last_negative_epoch'].median():g} (median)",
            negative.any() == expected,
        )
    design, silent = designs[VARIANTS[1]], np.zeros((4, 2))
    rules = [xor.modified(epochs).replace(rescue=None), xor.modified(epochs)]
    leads = [
        xor.least_lead(design, rule.train(design, RULES, RATES_HZ, LABELS, silent).weights)
        for rule in rules
    ]
    yield Claim(
        "Outputs that start silent learn, and only with the rescue term",
        "they cannot learn",
        "the right output leads by {} spikes without the term and by {} with it".format(*leads),
        leads[0] <= 0 and leads[1] >= xor.MARGIN,
    )


def main(experiment: Experiment) -> None:
    n_seeds, epochs = (2, 15) if experiment.quick else (50, 100)
    designs = {variant: xor.design(variant, experiment.args.neuron) for variant in VARIANTS}
    runs = {
        (variant, seed): learn(design, seed, epochs)
        for variant, design in designs.items()
        for seed in range(FIRST_SEED, FIRST_SEED + n_seeds)
    }
    seeds = pd.DataFrame(
        {"variant": variant, "seed": seed, **outcome(designs[variant], learning)}
        for (variant, seed), learning in runs.items()
    )
    experiment.table("seeds", seeds)
    first = {variant: runs[variant, FIRST_SEED] for variant in VARIANTS}
    weak = [from_weak_weights(designs[VARIANTS[1]], FIRST_SEED + n, epochs) for n in range(n_seeds)]
    drifts = pd.DataFrame(
        {"rule": rule, "stops": stops, "seed": seed, **drift(learning)}
        for seed, own in enumerate(weak, start=FIRST_SEED)
        for (rule, stops), learning in own.items()
    )
    experiment.table("drift", drifts)
    experiment.figure("rasters", rasters(designs, first))
    titled = {
        f"{rule}, {'with' if stops else 'no'} margin": one for (rule, stops), one in weak[0].items()
    }
    experiment.figure("weights", weights_over_time(titled))
    experiment.claims([*claims(designs, seeds, epochs), *drift_claims(drifts, epochs)])


if __name__ == "__main__":
    with Experiment(options(__doc__, neuron="lif", jobs=False).parse_args()) as experiment:
        main(experiment)
