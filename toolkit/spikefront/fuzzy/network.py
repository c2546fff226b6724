"""A fuzzy network, wired and ready to run: inputs, a hidden neuron a rule, an output a class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from spikefront.arrays import Floats, Ints
from spikefront.classifier.stored import StoredPathway
from spikefront.coding.rates import regular_trains
from spikefront.equations import Synapse
from spikefront.network import Network
from spikefront.simulation import Pathway, Simulator, Traces, Trains
from spikefront.simulation.circuit import Circuit
from spikefront.simulation.trains import TrainJob, TrainResult, train_steps

#: The parameters of a receptive field, which each condition holds for itself.
FIELD = ("centre", "width", "inhibition")
#: Input spikes that are made at once, which bounds the memory for a long or wide table.
_CHUNK_SPIKES = 1 << 21


def input_steps(simulator: Simulator, rates_hz: Floats) -> Ints:
    """Return regular trains of (samples, inputs) rates, as `Simulator.run_trains` takes them."""
    trains = regular_trains(rates_hz, simulator.clock.duration_ms)
    return train_steps(simulator.clock, trains, rates_hz.shape[1], "rates_hz")


@dataclass(frozen=True, eq=False)
class FuzzyNetwork:
    """A network whose first terminals are conditions, each with a receptive field."""

    simulator: Simulator
    network: Network
    #: The models on each condition.
    synapses: tuple[Synapse, ...]
    #: The values of `FIELD`, as (3, conditions).
    fields: Floats

    @cached_property
    def conditions(self) -> StoredPathway:
        """The synapse models, as a classifier holds them."""
        values = dict(zip(FIELD, self.fields.tolist(), strict=True))
        terminals = 0, self.fields.shape[1]
        return StoredPathway(models=self.synapses, terminals=terminals, values=values)

    @cached_property
    def pathways(self) -> list[Pathway]:
        """The synapse models, as `Simulator.spike_trains` takes them."""
        return [self.conditions.pathway]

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
            self.simulator.run_trains(
                TrainJob(self.circuit, input_steps(self.simulator, part), keep_spikes=True)
            )
            for part in np.split(rates_hz, range(size, len(rates_hz), size))
        ]
        return parts[0] if len(parts) == 1 else TrainResult.joined(parts)
