"""Ruf and Schmitt's rule moves the spike of a neuron with one input to a target time."""

from itertools import product

import numpy as np
import pandas as pd
from common import Claim, Experiment, options
from common.learning import panels

import spikefront as sf
from spikefront.learning import lone_neuron
from spikefront.plots import BLUE, GREEN, GREY, ORANGE

#: In firing weights. The first leaves the neuron silent.
STARTS = (0.5, 1.2, 4.0)
#: In response times of the neuron, since one input can fire it only while its potential rises.
TARGETS = {0.4: BLUE, 0.7: ORANGE, 1.0: GREEN}


def main(experiment: Experiment) -> None:
    rule = sf.RufSchmitt(neuron=experiment.args.neuron, epochs=10 if experiment.quick else 500)
    response = rule.simulator().response
    figure, (times, weights) = panels(2)
    rows = []
    for start, (share, colour) in product(STARTS, TARGETS.items()):
        target_ms = round(share * response.response_ms, 1)
        course = rule.train(lone_neuron([start * rule.firing_weight]), [0.0], [target_ms])
        spike_ms = np.array([np.append(spikes, np.nan)[0] for spikes in course.spikes_ms])
        rows.append({"start": start, "target_ms": target_ms, "spike_ms": spike_ms[-1]})
        times.axhline(target_ms, color=GREY, lw=0.5, ls=":")
        times.plot(spike_ms, color=colour, lw=1)
        weights.plot(course.weights / rule.firing_weight, color=colour, lw=1)
    times.set(xlabel="presentation", ylabel="output spike (ms)", title="targets are dotted")
    weights.set(xlabel="presentation", ylabel="weight (firing weights)")
    experiment.figure("ruf_schmitt", figure)
    table = pd.DataFrame(rows)
    experiment.table("spikes", table, show=True)
    worst_ms = (table["spike_ms"] - table["target_ms"]).abs().fillna(np.inf).max()
    claim = Claim(
        "From each start, silent or not, the spike ends within a time step of each target",
        "the weight changes by eta * (t_out - t_d)",
        f"the worst of {len(table)} is {worst_ms:.2f} ms off",
        worst_ms < 1.5 * rule.dt_ms,
    )
    experiment.claims([claim])


if __name__ == "__main__":
    with Experiment(options(__doc__, jobs=False).parse_args()) as experiment:
        main(experiment)
