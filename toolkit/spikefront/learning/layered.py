"""What the rules for first-spike times share: layered networks, target times and tables."""

from abc import ABC, abstractmethod
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from spikefront import limits
from spikefront.arrays import Floats, Steps
from spikefront.classifier import FirstSpikeClassifier, Task, TrainingSet
from spikefront.coding import FirstToFire, fit_coding
from spikefront.coding.columns import training_table
from spikefront.coding.schemes import Schemes
from spikefront.errors import SpikefrontError, check_whole
from spikefront.learning.rule import LearningRule
from spikefront.network import Network
from spikefront.simulation import Simulator
from spikefront.simulation.clock import Clock

#: When the last input of a table's row fires.
_INPUT_MS = 6.0


class Training(NamedTuple):
    """A trained network, and the root mean square error of spike times along the way."""

    network: Network
    rmse_ms: Floats


class LayeredRule(LearningRule, ABC):
    """A rule that trains a fully connected network whose neurons fire at most once."""

    #: The number of neurons in each hidden layer.
    hidden: tuple[pydantic.PositiveInt, ...]
    #: The delay of each terminal of a connection.
    delays_ms: tuple[pydantic.NonNegativeFloat, ...] = pydantic.Field(min_length=1)
    #: The inputs that `fit` makes for each feature: names in ``coding.SCHEMES``, or functions.
    coding: Schemes = pydantic.Field(min_length=1)

    @abstractmethod
    def _train(
        self, simulator: Simulator, network: Network, inputs: Steps, targets: Steps, seed: int
    ) -> Training:
        """Train on (inputs, samples) towards (outputs, samples)."""

    @abstractmethod
    def _fit(self, task: Task, network: Network, seed: int) -> Network:
        """Train so that the output of each sample's class fires first."""

    def network(self, n_inputs: int, n_outputs: int, seed: int = 0) -> Network:
        """Return a random network to start from, in which most neurons fire."""
        check_whole("seed", seed)
        sizes, n_terminals = (n_inputs, *self.hidden, n_outputs), len(self.delays_ms)
        empty = Network(n_inputs, sum(self.hidden), n_outputs, [], [], [], [])
        limits.TERMINALS.check(n_terminals * sum(a * b for a, b in pairwise(sizes)))
        layers = np.split(np.arange(empty.n_neurons), np.cumsum(sizes)[:-1])
        parts = [np.meshgrid(after, before, self.delays_ms) for before, after in pairwise(layers)]
        target, source, delay_ms = np.hstack([np.reshape(part, (3, -1)) for part in parts])
        fan_in = np.bincount(target.astype(int))[target.astype(int)]
        # A neuron's weights add up to about 3 firing weights, and a share of them inhibits.
        spread = np.random.default_rng(seed).uniform(-1, 1, len(source))
        weight = self.firing_weight * (3 / fan_in + 2 * spread / fan_in**0.75)
        return empty.replace(source=source, target=target, weight=weight, delay_ms=delay_ms)

    def train(
        self, network: Network, input_ms: ArrayLike, target_ms: ArrayLike, seed: int = 0
    ) -> Training:
        """Teach any feed-forward network to fire at given times.

        `input_ms` is (samples, inputs), with NaN for no spike, and `target_ms` is (samples,
        outputs). A silent output counts as firing at the end of the simulation.
        """
        check_whole("seed", seed)
        simulator = self.simulator()
        inputs, targets = self._steps(simulator, network, input_ms, target_ms)
        return self._train(simulator, network, inputs, targets, seed)

    def fit(self, X: Any, y: Any, seed: int = 0) -> FirstSpikeClassifier:
        """Train a network with an output for each class on a table. The first to fire wins."""
        rows = TrainingSet.of(training_table(X), y)
        coding = fit_coding(rows.samples, self.coding, (0.0, _INPUT_MS))
        network = self.network(len(coding.channels), len(rows.classes), seed)
        readout = FirstToFire(priority=rows.priority)
        task = Task.of(self.simulator(), coding, readout, rows.samples, rows.labels)
        return FirstSpikeClassifier(
            classes=rows.classes,
            coding=coding,
            duration_ms=self.duration_ms,
            dt_ms=self.dt_ms,
            neuron=self.neuron,
            network=self._fit(task, network, seed),
            readout=readout,
        )

    def _steps(
        self, simulator: Simulator, network: Network, input_ms: ArrayLike, target_ms: ArrayLike
    ) -> tuple[Steps, Steps]:
        shape = simulator.first_spikes([network], input_ms)[0].shape  # which checks the inputs
        targets = np.asarray(target_ms, dtype=float)
        if targets.shape != shape or not targets.size:
            raise SpikefrontError(
                f"target_ms must have the shape (samples, outputs), which is {shape}, and hold a "
                f"sample or more. It has {targets.shape}."
            )
        if not ((targets >= 0) & (targets < self.duration_ms)).all():
            raise SpikefrontError(f"Each target must lie between 0 and {self.duration_ms:g} ms.")
        inputs = simulator.clock.spike_steps(np.transpose(input_ms))
        return inputs, (targets.T / self.dt_ms).astype(np.float32)


def lateness_ms(clock: Clock, spikes: Steps, targets: Steps) -> Floats:
    """Return how long after its target each output fires. Silence counts as the end."""
    steps: Floats = (np.minimum(spikes, clock.n_steps) - targets).astype(np.float64)
    return steps * clock.dt_ms
