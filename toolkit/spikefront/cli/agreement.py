"""Run one model on both backends, in fixed random networks, and count the spikes that agree."""

from typing import NamedTuple

import numpy as np

from spikefront.equations import Neuron, Synapse
from spikefront.network import Population
from spikefront.simulation import Pathway, Simulator, random_networks
from spikefront.simulation.simulator import BACKENDS


class Agreement(NamedTuple):
    """How many of all spikes fall on the same step, and what else there is to say."""

    same: int
    total: int
    remark: str = ""


def duration_ms(neuron: Neuron) -> float:
    """Return how long to try a neuron: longer than usual if it states a long step."""
    return max(50.0, 200 * (neuron.dt_ms or 0))


def of_neuron(neuron: Neuron) -> Agreement:
    """Compare the first spike of each neuron, in dense and in sparse networks."""
    simulators = [Simulator(neuron, duration_ms(neuron), backend=backend) for backend in BACKENDS]
    rng, weight = np.random.default_rng(1), simulators[0].response.firing_weight
    population = Population.of(
        [network for size in (97, 10) for network in random_networks(12, weight, rng, size)]
    )
    inputs = simulators[0].clock.spike_steps(rng.uniform(0, 6, (population.n_inputs, 64)))
    one, other = (each.first_steps(population, inputs, hidden=True) for each in simulators)
    # Divergence shows in a network's last neuron, and leaves the spikes of the others undefined.
    starts = population.neuron_starts
    diverged = (np.isnan(one) & np.isnan(other))[starts[1:] - 1]
    counted = ((one != np.inf) | (other != np.inf)) & ~diverged.repeat(np.diff(starts), axis=0)
    remark = f"; {diverged.mean():.1%} of samples diverge in both" if diverged.any() else ""
    return Agreement(int((one == other)[counted].sum()), int(counted.sum()), remark)


def of_synapse(synapse: Synapse, neuron: Neuron) -> Agreement:
    """Compare whole spike trains and final weights, with random inputs and a random teacher."""
    simulators = [Simulator(neuron, 100, backend=backend) for backend in BACKENDS]
    rng = np.random.default_rng(1)
    (network,) = random_networks(1, simulators[0].response.firing_weight, rng)
    # Trains of 40 to 140 Hz, regular enough to pass a receptive field.
    interval_ms = 1000 / rng.uniform(40, 140, (32, network.n_inputs + 1, 1))
    trains = interval_ms * (np.arange(14) + rng.uniform(0, 0.1, (*interval_ms.shape[:2], 14)))
    inputs, teacher = trains[:, :-1], trains[:, -1:]
    # Of both signs, so that neurons also fire behind a synapse that mostly inhibits.
    weights = network.weight * rng.uniform(-1, 2, (len(inputs), 1))
    one, other = (
        each.spike_trains(network, inputs, [Pathway(synapse)], teacher, weights)
        for each in simulators
    )
    same = sum(
        len(np.intersect1d(one.train(*place), other.train(*place)))
        for place in np.ndindex(one.counts.shape)
    )
    remark = f"; final weights within {np.abs(one.weights - other.weights).max():.1g}"
    return Agreement(same, int(np.maximum(one.counts, other.counts).sum()), remark)
