"""Local rules with a teacher: Ruf and Schmitt's for one spike, and ReSuMe for a train."""

from itertools import repeat
from typing import Any

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from spikefront import limits
from spikefront.classifier.stored import StoredNeuron, StoredSynapse
from spikefront.errors import SpikefrontError
from spikefront.learning.local import Course, LocalRule, check_trains
from spikefront.network import Network
from spikefront.simulation.trains import train_steps


class _TaughtRule(LocalRule):
    #: A `Synapse`, a built-in name or a model file.
    synapse: StoredSynapse
    #: The number of presentations.
    epochs: pydantic.NonNegativeInt

    def _teach(self, network: Network, input_ms: Any, target_ms: Any, **values: float) -> Course:
        if network.n_hidden:
            raise SpikefrontError(
                f"{type(self).__name__} needs a network without hidden neurons: the teacher "
                "reaches only the synapses of outputs."
            )
        limits.RESULT_VALUES.check(self.epochs * len(network.weight))
        clock = self.simulator().clock
        check_trains(target_ms, network.n_outputs, "target_ms", "outputs")
        train_steps(clock, [target_ms], network.n_outputs, "target_ms")
        if (clock.steps(target_ms) >= clock.n_steps).any():
            raise SpikefrontError(f"Each target must lie before the end, {self.duration_ms:g} ms.")
        return self._present(
            self.synapse, network, repeat(input_ms, self.epochs), values, target_ms
        )


class RufSchmitt(_TaughtRule):
    """Each presentation adds ``rate * (output time - target time)`` to an output's weights.

    Examples
    --------
    >>> from spikefront.learning import lone_neuron
    >>> RufSchmitt().train(lone_neuron([20.0]), [0.0], [6.0]).spikes_ms[-1].round(1)
    array([[6.]])
    """

    neuron: StoredNeuron = pydantic.Field(default="srm_alpha", validate_default=True)
    synapse: StoredSynapse = pydantic.Field(default="ruf_schmitt", validate_default=True)
    epochs: pydantic.NonNegativeInt = 300
    #: In firing weights for each ms of error.
    rate: pydantic.PositiveFloat = 0.02

    def train(self, network: Network, input_ms: ArrayLike, target_ms: ArrayLike) -> Course:
        """Move each output's first spike to its target. Give a time for each input and output."""
        if np.ndim(target_ms) != 1 or np.isnan(np.asarray(target_ms, dtype=float)).any():
            raise SpikefrontError("target_ms must hold one time for each output.")
        eta = self.rate * self.firing_weight * 1000
        return self._teach(network, input_ms, target_ms, eta=eta, cycle=self.duration_ms / 1000)


class ReSuMe(_TaughtRule):
    """A teacher spike strengthens the inputs that have just fired; an output spike weakens them."""

    synapse: StoredSynapse = pydantic.Field(default="resume", validate_default=True)
    duration_ms: pydantic.PositiveFloat = 400.0
    epochs: pydantic.NonNegativeInt = 1000
    #: In firing weights. It is divided by the number of input spikes a ms, if that is above 1.
    rate: pydantic.PositiveFloat = 0.04

    def train(self, network: Network, input_ms: ArrayLike, target_ms: ArrayLike) -> Course:
        """Teach the trains (outputs, spikes) as the answer to (inputs, spikes); NaN is no spike."""
        clock = self.simulator().clock
        check_trains(input_ms, network.n_inputs, "input_ms", "inputs")
        samples: Any = [input_ms]
        steps = train_steps(clock, samples, network.n_inputs, "input_ms")
        # An update moves the potential by the sum over all recent inputs.
        crowding = max(1.0, (steps < clock.n_steps).sum() / self.duration_ms)
        eta = self.rate * self.firing_weight / crowding
        return self._teach(network, input_ms, target_ms, eta=eta)
