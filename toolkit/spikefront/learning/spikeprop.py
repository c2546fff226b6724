"""SpikeProp: gradient descent on the squared error of first-spike times."""

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from spikefront import limits
from spikefront.arrays import Floats, Steps
from spikefront.classifier import Task
from spikefront.coding.schemes import Schemes
from spikefront.errors import SpikefrontError
from spikefront.learning.gradient import Sensitivity, sensitivity_of, spike_time_gradient
from spikefront.learning.layered import LayeredRule, Training, lateness_ms
from spikefront.network import Network, Population
from spikefront.simulation import Simulator


class SpikeProp(LayeredRule):
    """Backpropagation through spike times. It learns weights, not delays.

    Examples
    --------
    >>> from spikefront.learning import temporal_xor
    >>> rule = SpikeProp()
    >>> bool(rule.train(rule.network(3, 1), *temporal_xor()).rmse_ms[-1] < 0.5)
    True
    """

    hidden: tuple[pydantic.PositiveInt, ...] = (6,)
    delays_ms: tuple[pydantic.NonNegativeFloat, ...] = pydantic.Field(
        default=(1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0), min_length=1
    )
    coding: Schemes = pydantic.Field(default=("population",), min_length=1)
    #: The number of updates, and the most samples in each.
    updates: pydantic.NonNegativeInt = 1000
    batch_size: pydantic.PositiveInt = 32
    #: In squared firing weights for each squared ms.
    rate: pydantic.PositiveFloat = 0.02
    #: The longest step, in firing weights. A spike that barely happens has a huge gradient.
    longest_step: pydantic.PositiveFloat = 0.05
    #: What an update adds to the sum of a silent neuron's weights, in firing weights.
    recovery: pydantic.NonNegativeFloat = 0.1
    #: When `fit` wants the output of a row's class to fire, and when the others.
    target_ms: tuple[pydantic.NonNegativeFloat, pydantic.NonNegativeFloat] = (10.0, 16.0)

    def gradient(self, network: Network, input_ms: ArrayLike, target_ms: ArrayLike) -> Floats:
        """Return the derivative by each weight of half the squared error in ms, a sample."""
        simulator = self.simulator()
        inputs, targets = self._steps(simulator, network, input_ms, target_ms)
        return _backward(simulator, _sensitivity(simulator), network, inputs, targets)[0]

    def _train(
        self, simulator: Simulator, network: Network, inputs: Steps, targets: Steps, seed: int
    ) -> Training:
        sensitivity, unit = _sensitivity(simulator), self.firing_weight
        rng, n_samples = np.random.default_rng([seed, 1]), inputs.shape[1]
        neuron = network.target - network.n_inputs
        boost = self.recovery / np.bincount(neuron)[neuron]
        errors = []
        for _ in range(self.updates):
            batch = rng.choice(n_samples, min(self.batch_size, n_samples), replace=False)
            slope, late_ms, spikes = _backward(
                simulator, sensitivity, network, inputs.take(batch, 1), targets.take(batch, 1)
            )
            errors.append(np.sqrt(np.mean(late_ms**2)))
            step = -self.rate * unit * slope
            step /= max(1.0, float(np.linalg.norm(step)) / self.longest_step)
            # Silence has no gradient. An output must answer each sample, a hidden neuron only some.
            silent = (spikes == np.inf).mean(axis=1)
            silent[: network.n_hidden] = silent[: network.n_hidden] == 1
            step += boost * silent[neuron]
            network = network.replace(weight=network.weight + unit * step)
        return Training(network, np.array(errors))

    def _fit(self, task: Task, network: Network, seed: int) -> Network:
        early, late = self.target_ms
        if not early < late < self.duration_ms:
            raise SpikefrontError(
                f"target_ms must rise and end before {self.duration_ms:g} ms, not {self.target_ms}."
            )
        right = task.labels == np.arange(network.n_outputs)[:, None]
        targets = (np.where(right, early, late) / self.dt_ms).astype(np.float32)
        return self._train(task.simulator, network, task.inputs, targets, seed).network


def _sensitivity(simulator: Simulator) -> Sensitivity:
    response = simulator.response
    return sensitivity_of(simulator, response.firing_weight, response.response_ms)


def _backward(
    simulator: Simulator, sensitivity: Sensitivity, network: Network, inputs: Steps, targets: Steps
) -> tuple[Floats, Floats, Steps]:
    """Return the gradient, the outputs' errors, and the spikes of hidden neurons and outputs."""
    limits.RESULT_VALUES.check(len(network.weight) * inputs.shape[1])
    spikes = simulator.first_steps(Population.of([network]), inputs, hidden=True)
    late_ms = lateness_ms(simulator.clock, spikes[network.n_hidden :], targets)
    pull = (late_ms * simulator.clock.dt_ms).astype(np.float32)
    gradient = spike_time_gradient(simulator, sensitivity, network, inputs, spikes, pull)
    return gradient.weight.mean(axis=1, dtype=float), late_ms, spikes
