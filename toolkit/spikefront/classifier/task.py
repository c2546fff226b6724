"""Encoded samples, on which networks are simulated and measured."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Floats
from spikefront.classifier.stored import StoredPathway
from spikefront.coding import Encoder, Readout, Samples
from spikefront.errors import SpikefrontError
from spikefront.hardware import Chips, Hardware
from spikefront.network import Population
from spikefront.simulation import Simulator
from spikefront.simulation.spikes import FirstSpikes, Spikes, SpikeTrains, SummedSpikes


@dataclass(frozen=True, eq=False)
class Task:
    """Encoded samples with their classes, and the simulator and readout that networks face."""

    simulator: Simulator
    coding: Encoder
    readout: Readout
    #: What the encoder made of the samples, for this readout.
    inputs: Any
    labels: NDArray[np.intp]
    #: The weight of each sample; their mean is 1.
    weights: NDArray[np.float32]
    #: ``coding.features``
    features: NDArray[np.intp]
    #: The chip that each sample runs on.
    chips: Chips = field(default_factory=Chips)

    @classmethod
    def of(
        cls,
        simulator: Simulator,
        coding: Encoder,
        readout: Readout,
        samples: Samples,
        labels: NDArray[np.intp] | None = None,
        weights: Floats | None = None,
    ) -> Self:
        """Encode samples. Without `labels`, networks can be simulated and not measured."""
        inputs = (coding.first_steps if readout.ONCE else coding.train_steps)(
            samples, simulator.clock
        )
        labels = np.empty(0, np.intp) if labels is None else labels
        weights = np.ones(len(labels)) if weights is None else weights / weights.mean()
        return cls(
            simulator, coding, readout, inputs, labels, weights.astype(np.float32), coding.features
        )

    def on(self, hardware: Hardware, rng: np.random.Generator | None = None) -> Self:
        """Return this task with each sample on a chip of its own: by default, those of searches."""
        inputs, clock, rng = self.inputs, self.simulator.clock, rng or np.random.default_rng(0)
        if hardware.jitter:
            inputs = self.coding.jittered(inputs, hardware.jitter, clock, rng)
        chips = Chips.drawn(hardware, self.simulator.neuron, len(self.labels), rng)
        return replace(self, inputs=inputs, chips=chips)

    def spikes(
        self,
        population: Population,
        pathways: Sequence[Sequence[StoredPathway]] = (),
        hidden: bool = False,
    ) -> Spikes:
        """Simulate networks, each with its `pathways`. Counting spikes needs `hidden`."""
        variation = self.chips.variation(population)
        if self.readout.ONCE:
            return FirstSpikes(self.simulator, population, self.inputs, hidden, variation)
        if self.readout.SUMS:
            return SummedSpikes(self.simulator, population, self.inputs, variation)
        each = [[stored.pathway for stored in own] for own in pathways]
        return SpikeTrains(self.simulator, population, self.inputs, each, variation)

    def measure(self, name: str, spikes: Spikes) -> NDArray[np.floating]:
        """Return one of the readout's measures for each network."""
        measures = self.readout.measures(spikes, self.labels)
        if name not in measures:
            raise SpikefrontError(
                f"The readout {self.readout.kind} has no measure {name!r}, only: "
                f"{', '.join(measures)}. Target times, for rmse, belong to the preset jin2007."
            )
        return self.readout.mean(name, measures[name](), self.weights)

    def loss(self, population: Population) -> NDArray[np.floating]:
        """Simulate networks for their loss alone."""
        return self.measure("loss", self.spikes(population))
