"""Additive and multiplicative STDP on 200 Poisson inputs of 15 Hz, for 600 simulated seconds."""

import numpy as np
import pandas as pd
from common import Experiment, Floats
from common.learning import nine_in_ten, panels, seed_options, seeds

import spikefront as sf
from spikefront.learning import lone_neuron, poisson_trains
from spikefront.plots import BLUE, GREY


def learn(rule: sf.STDP, presentations: int, seed: int) -> Floats:
    """Return the weights at the start and at the end, as shares of the largest."""
    rng, most = np.random.default_rng(seed), rule.w_max * rule.firing_weight
    inputs = (poisson_trains(np.full(200, 15), rule.duration_ms, rng) for _ in range(presentations))
    return rule.train(lone_neuron(rng.uniform(0, most, 200)), inputs).weights[[0, -1]] / most


def main(experiment: Experiment) -> None:
    figure, histograms = panels(2)
    rows = []
    for ax, name in zip(histograms, ("additive", "multiplicative"), strict=True):
        rule = sf.STDP(neuron=experiment.args.neuron, multiplicative=name == "multiplicative")
        runs = np.array([learn(rule, 1 if experiment.quick else 60, s) for s in seeds(experiment)])
        for seed, end in enumerate(runs[:, 1]):
            rows.append((name, seed, np.mean(end < 0.2), np.mean(end > 0.8), end.mean(), end.std()))
        ax.hist(runs[:, 1].ravel(), 40, range=(0, 1), color=BLUE, label="end")
        ax.hist(runs[:, 0].ravel(), 40, range=(0, 1), color=GREY, histtype="step", label="start")
        ax.set(title=name, xlabel="weight / w_max", ylabel="synapses of all seeds")
    histograms[0].legend(frameon=False)
    experiment.figure("stdp", figure)
    table = pd.DataFrame(rows, columns=["rule", "seed", "low", "high", "mean", "deviation"])
    experiment.table("weights", table)
    split, single = (own for _, own in table.groupby("rule"))
    low, high = split["low"], split["high"]
    claims = [
        nine_in_ten(
            "Additive STDP leaves 80% of weights in the outer fifths, and 10% or more in each",
            "stable between limits on the weights",
            (low + high >= 0.8) & (np.minimum(low, high) >= 0.1),
            f"on average {low.mean():.0%} are low and {high.mean():.0%} high",
        ),
        nine_in_ten(
            "Multiplicative STDP leaves none there, and a deviation under 0.05 w_max",
            "updates shrink as learning goes on",
            (single["low"] + single["high"] == 0) & (single["deviation"] < 0.05),
            f"mean {single['mean'].mean():.2f}, deviation {single['deviation'].mean():.3f}",
        ),
    ]
    experiment.claims(claims)


if __name__ == "__main__":
    with Experiment(seed_options(__doc__, "lif").parse_args()) as experiment:
        main(experiment)
