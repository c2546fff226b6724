"""The spikes of a population on samples. It is simulated once, whatever is then asked of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Bools, Ints, Steps
from spikefront.network import Network, Population
from spikefront.simulation.circuit import Circuit, Pathway
from spikefront.simulation.drive import Drive
from spikefront.simulation.simulator import Simulator
from spikefront.simulation.trains import TrainJob
from spikefront.simulation.variation import NO_VARIATION, Variation


@dataclass(eq=False)
class FirstSpikes:
    """Of neurons that fire at most once. Without `hidden`, only the outputs' spikes are kept."""

    simulator: Simulator
    population: Population
    #: (inputs, samples)
    inputs: Steps
    hidden: bool
    variation: Variation = NO_VARIATION

    def __post_init__(self) -> None:
        population = self.population
        #: The spike of each neuron that is kept: (neurons, samples).
        self.neurons = self.simulator.first_steps(
            population, self.inputs, self.hidden, self.variation
        )
        #: (networks, outputs, samples)
        self.outputs: Steps = (
            self.neurons[population.output_neurons]
            if self.hidden
            else self.neurons.reshape(len(population), population.n_outputs, -1)
        )

    @property
    def diverged(self) -> Bools:
        """The networks in which a neuron's state stopped being a number before it fired."""
        return np.asarray(np.isnan(self.outputs[:, -1].min(axis=-1, initial=0)))

    @property
    def ended(self) -> Steps:
        """`outputs`, in which silence counts as the end of the simulation."""
        return np.minimum(self.outputs, np.float32(self.simulator.clock.n_steps))

    @property
    def count(self) -> NDArray[np.integer]:
        """The spikes up to the first of an output, with those of inputs in use. Needs `hidden`."""
        population, counts = self.population, []
        for index, decided in enumerate(self.ended.min(axis=1)):
            sources = population.source[population.starts[index] : population.starts[index + 1]]
            inputs = self.inputs[np.unique(sources[sources < population.n_inputs])]
            own = self.neurons[slice(*population.neuron_starts[index : index + 2])]
            counts.append((inputs <= decided).sum(axis=0) + (own <= decided).sum(axis=0))
        return np.array(counts)


@dataclass(eq=False)
class SpikeTrains:
    """Of neurons that fire again and again, with the `pathways` of each network if it has any."""

    simulator: Simulator
    population: Population
    #: (samples, inputs, spikes)
    inputs: Ints
    pathways: Sequence[Sequence[Pathway]] = ()
    variation: Variation = NO_VARIATION

    def __post_init__(self) -> None:
        population, n_samples = self.population, len(self.inputs)
        shape = len(population), population.n_outputs, n_samples
        #: Each output's number of spikes, and its last step: (networks, outputs, samples).
        self.outputs, self.last_steps = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
        #: The simulator raises an error instead.
        self.diverged = np.zeros(len(population), bool)
        self._counts = np.zeros((len(population), n_samples), np.int64)
        for index, network in enumerate(population):
            own = self.variation.part(population, index, index + 1, slice(None))
            weights = None if own.gain is None else network.weight * own.gain[own.draw].T
            pathways = self.pathways[index] if self.pathways else ()
            circuit = Circuit.of(network, pathways, weights, n_samples)
            rest = replace(own, gain=None, draw=None)
            job = TrainJob(circuit, self.inputs, keep_spikes=True, variation=rest)
            result = self.simulator.run_trains(job)
            ends = result.counts.cumsum().reshape(result.counts.shape)[:, network.n_hidden :]
            self.outputs[index] = result.counts[:, network.n_hidden :].T
            self.last_steps[index] = np.pad(result.spikes, (0, 1))[ends - 1].T
            self._counts[index] = result.counts.sum(axis=1)

    @cached_property
    def count(self) -> NDArray[np.integer]:
        """All spikes, with those of the inputs: (networks, samples)."""
        inputs = (self.inputs < self.simulator.clock.n_steps).sum(axis=(1, 2))
        return np.asarray(self._counts + inputs)


def firing_part(network: Network) -> Network:
    """Return the hidden neurons of a network whose outputs only add up, with their terminals.

    The last of them stands as the output. Without any, that is a neuron which hears nothing.
    """
    own = network.target < network.n_inputs + network.n_hidden
    arrays = network.source, network.target, network.weight, network.delay_ms
    return Network(network.n_inputs, max(network.n_hidden - 1, 0), 1, *(a[own] for a in arrays))


@dataclass(eq=False)
class SummedSpikes:
    """Of hidden neurons that fire again and again. An output adds up what its terminals send."""

    simulator: Simulator
    population: Population
    inputs: Drive
    variation: Variation = NO_VARIATION

    def __post_init__(self) -> None:
        population, n_samples = self.population, len(self.inputs)
        #: The sums at each sample's end: (networks, outputs, samples).
        self.outputs = np.zeros((len(population), population.n_outputs, n_samples))
        #: The spikes of the hidden neurons: (networks, samples).
        self.count = np.zeros((len(population), n_samples), np.int64)
        self.diverged = np.zeros(len(population), bool)
        for index, network in enumerate(population):
            variation = self.variation.part(population, index, index + 1, slice(None))
            reads = network.target >= network.n_inputs + network.n_hidden
            counts = self._counts(network, variation, ~reads)
            self.count[index], self.diverged[index] = counts.sum(axis=0), (counts < 0).any()
            sources = network.source[reads]
            inputs = np.unique(sources[sources < network.n_inputs])
            totals = dict(zip(inputs, self.inputs.totals(inputs), strict=True))
            totals |= enumerate(counts, network.n_inputs)
            for terminal in np.flatnonzero(reads):
                weight = network.weight[terminal]
                if variation.gain is not None and variation.draw is not None:
                    weight = weight * variation.gain[variation.draw[terminal]]
                output = network.target[terminal] - network.n_inputs - network.n_hidden
                self.outputs[index, output] += weight * totals[network.source[terminal]]

    def _counts(self, network: Network, variation: Variation, firing: Bools) -> Ints:
        if not network.n_hidden:
            return np.zeros((0, len(self.inputs)), np.int32)
        if variation.draw is not None:
            variation = replace(variation, draw=variation.draw[firing])
        if variation.neuron_draw is not None:
            variation = replace(variation, neuron_draw=variation.neuron_draw[: network.n_hidden])
        circuit = Circuit.of(firing_part(network))
        job = TrainJob(circuit, self.inputs, variation=variation, may_diverge=True)
        return self.simulator.run_trains(job).counts.T


Spikes = FirstSpikes | SpikeTrains | SummedSpikes
