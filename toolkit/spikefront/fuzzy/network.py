"""A fuzzy network, wired and ready to run: inputs, a hidden neuron a rule, an output a class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from spikefront.arrays import Floats, Ints
from spikefront.coding.rates import count_scores, regular_trains
from spikefront.equations import Neuron, Synapse
from spikefront.network import Network
from spikefront.simulation import Pathway, Simulator, Traces, Trains
from spikefront.simulation.circuit import Circuit
from spikefront.simulation.trains import TrainJob, TrainResult, train_steps

#: The parameters of a receptive field, which each condition holds for itself.
FIELD = ("centre", "width", "inhibition")
#: Input spikes that are made at once, which bounds the memory for a long or wide table.
_CHUNK_SPIKES = 1 << 21


@lru_cache(maxsize=16)
def shared_simulator(
    neuron: Neuron, duration_ms: float, dt_ms: float, backend: str, n_threads: int = 1
) -> Simulator:
    """Return a simulator that is made only once: that takes longer than a small table does."""
    return Simulator(neuron, duration_ms, dt_ms, backend, n_threads)


def input_steps(simulator: Simulator, rates_hz: Floats) -> Ints:
    """Return regular trains of (samples, inputs) rates, as `Simulator.run_trains` takes them."""
    trains = regular_trains(rates_hz, simulator.clock.duration_ms)
    return train_steps(simulator.clock, trains, rates_hz.shape[1], "rates_hz")


def output_scores(result: TrainResult, n_outputs: int, n_steps: int) -> Floats:
    """Return `count_scores` as (samples, outputs), from a result that kept its spikes."""
    ends = result.counts.cumsum().reshape(result.counts.shape)[:, -n_outputs:]
    last = np.pad(result.spikes, (0, 1))[ends - 1]
    return count_scores(result.counts[:, -n_outputs:], last, n_steps)


@dataclass(frozen=True, eq=False)
class FuzzyNetwork:
    """A network whose first rows are conditions, each with a receptive field. Others are plain."""

    simulator: Simulator
    network: Network
    #: The models on each condition.
    synapses: Sequence[Synapse]
    #: The values of `FIELD`, as (3, conditions).
    fields: Floats

    @cached_property
    def pathways(self) -> list[Pathway]:
        """The synapse models, as `Simulator.spike_trains` takes them."""
        values = dict(zip(FIELD, self.fields, strict=True))
        return [Pathway(tuple(self.synapses), slice(self.fields.shape[1]), values)]

    @cached_property
    def circuit(self) -> Circuit:
        """The network with its pathways, as `Simulator.run_trains` takes them."""
        return Circuit.of(self.network, self.pathways)

    def spike_trains(self, rates_hz: ArrayLike) -> Trains:
        """Return the spikes of the rules and the outputs for (samples, inputs) rates."""
        trains = regular_trains(rates_hz, self.simulator.clock.duration_ms)
        return self.simulator.spike_trains(self.network, trains, self.pathways)

    def traces(self, rates_hz: ArrayLike) -> Traces:
        """Return the state of the rules and the outputs for the rates of one sample."""
        trains = regular_trains(rates_hz, self.simulator.clock.duration_ms)
        return self.simulator.traces(self.network, trains, self.pathways)

    def run(self, rates_hz: Floats) -> TrainResult:
        """Return the spikes for (samples, inputs) rates, which are made into trains in parts."""
        per_sample = rates_hz.shape[1] * rates_hz.max(initial=1) * self.simulator.clock.duration_ms
        size = max(32, int(1000 * _CHUNK_SPIKES / per_sample))
        parts = [
            self.run_steps(input_steps(self.simulator, rates_hz[first : first + size]))
            for first in range(0, max(1, len(rates_hz)), size)
        ]
        return parts[0] if len(parts) == 1 else TrainResult.joined(parts)

    def run_steps(self, inputs: Ints) -> TrainResult:
        """Return the spikes for trains from `input_steps`."""
        return self.simulator.run_trains(TrainJob(self.circuit, inputs, keep_spikes=True))

    def scores(self, result: TrainResult) -> Floats:
        """Return the evidence for each class, in spikes, as (samples, classes); 0 is silence."""
        return output_scores(result, self.network.n_outputs, self.simulator.clock.n_steps)
