"""What every learning rule has: a neuron, a time step, and the unit of its weights."""

from functools import lru_cache
from typing import Literal

import pydantic

from spikefront.classifier.stored import StoredNeuron
from spikefront.equations import Neuron
from spikefront.records import Record
from spikefront.simulation import Simulator

#: How long a neuron is given to answer one input.
_PROBE_MS = 50.0


class LearningRule(Record):
    """The settings of a learning rule. Its rates and bounds are in firing weights."""

    #: A `Neuron`, a built-in name or a model file.
    neuron: StoredNeuron = pydantic.Field(default="srm_alpha", validate_default=True)
    #: The length of a sample or presentation, and of a time step.
    duration_ms: pydantic.PositiveFloat = 50.0
    dt_ms: pydantic.PositiveFloat = 0.1
    backend: Literal["compiled", "brian2"] = "compiled"

    @property
    def firing_weight(self) -> float:
        """The weakest single input that makes the neuron fire."""
        return _firing_weight(self.neuron, self.dt_ms, self.backend)

    def simulator(self) -> Simulator:
        """Return a simulator with this rule's neuron and clock."""
        return Simulator(self.neuron, self.duration_ms, self.dt_ms, self.backend)


@lru_cache(maxsize=32)
def _firing_weight(neuron: Neuron, dt_ms: float, backend: str) -> float:
    return Simulator(neuron, _PROBE_MS, dt_ms, backend).response.firing_weight
