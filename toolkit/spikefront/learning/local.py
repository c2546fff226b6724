"""What local rules share: a synapse model on each row, and presentations one after another."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pydantic

from spikefront.arrays import Floats
from spikefront.classifier.stored import StoredNeuron
from spikefront.equations import Synapse
from spikefront.errors import ModelError, SpikefrontError
from spikefront.learning.rule import LearningRule
from spikefront.network import Network
from spikefront.simulation import Pathway


class Course(NamedTuple):
    """What happened while a local rule learned."""

    #: With the weights at the end.
    network: Network
    #: At the start and after each presentation: (presentations + 1, rows).
    weights: Floats
    #: For each presentation, the outputs' spikes as (outputs, spikes), filled up with NaN.
    spikes_ms: list[Floats]
    #: For each presentation, the synapses' variables after their last events, in SI units.
    state: list[dict[str, Floats]]


class LocalRule(LearningRule):
    """A rule whose mathematics is all in a synapse model, which the simulator runs."""

    neuron: StoredNeuron = pydantic.Field(default="lif", validate_default=True)

    def _present(
        self,
        synapse: Synapse | str,
        network: Network,
        inputs: Iterable[Any],
        values: Mapping[str, Any],
        teacher_ms: Any = None,
        kept: Sequence[str] = (),
    ) -> Course:
        """Run each of `inputs` from rest. Only the weights and the `kept` variables carry over."""
        simulator, synapse = self.simulator(), Synapse.load(synapse)
        has = {*synapse.parameters, *synapse.code.initial}
        if lacking := [name for name in (*values, *kept) if name not in has]:
            raise ModelError(
                f"{synapse.origin}: {type(self).__name__} needs a synapse model that defines "
                f"{' and '.join(lacking)}, as its own does."
            )
        teacher = None if teacher_ms is None else [teacher_ms]
        weights, spikes_ms, states = [network.weight], [], []
        for input_ms in inputs:
            check_trains(input_ms, network.n_inputs, "Each presentation of input_ms", "inputs")
            pathway = Pathway(synapse, values=values)
            result = simulator.spike_trains(network, [input_ms], [pathway], teacher, weights[-1])
            weights.append(result.weights[0])
            spikes_ms.append(result.spikes_ms[0, network.n_hidden :])
            states.append({name: value[0] for name, value in result.state[0].items()})
            values = {**values, **{name: states[-1][name] for name in kept}}
        return Course(network.replace(weight=weights[-1]), np.array(weights), spikes_ms, states)


def check_trains(time_ms: Any, count: int, name: str, of: str) -> None:
    """Refuse all but `count` spike trains, in words that do not speak of a simulator's samples."""
    try:
        shape = np.shape(time_ms)
    except ValueError:  # trains of several lengths
        shape = ()
    if len(shape) not in (1, 2) or shape[0] != count:
        raise SpikefrontError(
            f"{name} must have the shape ({of}, spikes), which is ({count}, any), with NaN for no "
            f"spike{f', not {shape}' if shape else ''}."
        )
