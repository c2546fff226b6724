"""ReSuMe teaches one neuron a random train of 10 spikes in 400 ms.

The input is 800 neurons that fire once each, or 400 Poisson trains of 10 Hz.
"""

import numpy as np
import pandas as pd
from common import Experiment, Floats
from common.learning import nine_in_ten, panels, seed_options, seeds

import spikefront as sf
from spikefront.learning import Course, lone_neuron, poisson_trains
from spikefront.plots import BLUE, ORANGE

INPUTS = ("single spikes", "Poisson trains")
#: Changes below this are the rounding of an addition and a subtraction that cancel.
ROUNDING = 1e-12


def teach(rule: sf.ReSuMe, inputs: str, seed: int) -> tuple[Course, Floats]:
    rng = np.random.default_rng(seed)
    target_ms = np.sort(rng.uniform(20, 300, 10)) + 10 * np.arange(10)  # 10 ms or more apart
    once = inputs == INPUTS[0]
    input_ms = rng.uniform(0, 400, 800) if once else poisson_trains(np.full(400, 10), 400, rng)
    network = lone_neuron(rng.normal(0, 0.01, len(input_ms)) * rule.firing_weight)
    return rule.train(network, input_ms, [target_ms]), target_ms


def main(experiment: Experiment) -> None:
    rule = sf.ReSuMe(neuron=experiment.args.neuron)
    rule = rule.replace(epochs=10) if experiment.quick else rule
    figure, (raster, changes) = panels(2)
    rows = []
    for inputs in INPUTS:
        for seed in seeds(experiment):
            course, target_ms = teach(rule, inputs, seed)
            (last,) = course.spikes_ms[-1]
            change = np.abs(np.diff(course.weights, axis=0)).max(axis=1) / rule.firing_weight
            worst_ms = np.abs(last - target_ms).max() if len(last) == len(target_ms) else np.inf
            moving = int(np.flatnonzero(change > ROUNDING).max(initial=-1)) + 1
            rows.append((inputs, seed, len(last), worst_ms, moving))
            if inputs == INPUTS[0]:
                changes.plot(change[:60], color=BLUE, lw=0.7)
            if len(rows) == 1:
                raster.vlines(target_ms, 0, 60, color=ORANGE, lw=3, alpha=0.35)
                raster.eventplot([s[0] for s in course.spikes_ms[:60]], colors=BLUE, linewidths=1)
    raster.set(xlabel="time (ms)", ylabel="presentation", title="output on its targets, one seed")
    changes.set(xlabel="presentation", ylabel="firing weights", title="largest change, each seed")
    experiment.figure("resume", figure)
    table = pd.DataFrame(rows, columns=["inputs", "seed", "spikes", "worst_ms", "last_change"])
    experiment.table("trains", table, show=True)
    claims = []
    for name, own in table.groupby("inputs", sort=False):
        claims += [
            nine_in_ten(
                f"From {name}, each spike ends within 2 ms of its target, with no extra one",
                "high learning ability",
                own["worst_ms"] <= 2,
                f"the median seed's worst spike is {own['worst_ms'].median():.2f} ms off",
            ),
            nine_in_ten(
                f"From {name}, no weight moves in the last tenth of the presentations",
                "avoids the endless updates of supervised Hebbian learning",
                own["last_change"] <= 0.9 * rule.epochs,
                f"the last change is in presentation {own['last_change'].min()} to "
                f"{own['last_change'].max()} of {rule.epochs}",
            ),
        ]
    experiment.claims(claims)


if __name__ == "__main__":
    with Experiment(seed_options(__doc__, "lif").parse_args()) as experiment:
        main(experiment)
