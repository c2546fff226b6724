"""Run a population on labelled samples, and measure each of its networks."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Steps
from spikefront.coding import Decisions, NearestTarget, Readout
from spikefront.coding.readouts import lowest, softmin
from spikefront.errors import SpikefrontError
from spikefront.network import Population
from spikefront.simulation import Simulator

Floats = NDArray[np.floating]

#: The least probability that the loss credits, so that one wrong label cannot dominate it.
_LEAST_PROBABILITY = 1e-3


@dataclass(frozen=True)
class Task:
    """Coded samples with their classes, and the simulator and readout that networks face."""

    simulator: Simulator
    readout: Readout
    #: (inputs, samples)
    inputs: Steps
    labels: NDArray[np.intp]
    #: The weight of each sample; their mean is 1.
    weights: NDArray[np.float32]
    #: The column that each input reads, with -1 for the reference.
    features: NDArray[np.intp]

    def rows(self, samples: NDArray[np.intp] | slice) -> Self:
        """Return the task on some of its samples."""
        inputs = (
            self.inputs[:, samples] if isinstance(samples, slice) else self.inputs.take(samples, 1)
        )
        return replace(
            self, inputs=inputs, labels=self.labels[samples], weights=self.weights[samples]
        )


class Trial:
    """A population on a task. Each measure is an array with a value for each network.

    Set `hidden` if `all_steps` will be needed, to simulate only once.
    """

    def __init__(self, task: Task, population: Population, hidden: bool = False):
        self.task, self.population, self._hidden = task, population, hidden
        self._clock = task.simulator.clock

    @cached_property
    def all_steps(self) -> Steps:
        """The spike of each hidden and output neuron: (neurons, samples)."""
        return self.task.simulator.first_steps(self.population, self.task.inputs, hidden=True)

    @cached_property
    def steps(self) -> Steps:
        """The spike of each output: (networks, outputs, samples)."""
        if self._hidden:
            return self.all_steps[self.population.output_neurons]
        steps = self.task.simulator.first_steps(self.population, self.task.inputs)
        return steps.reshape(len(self.population), self.population.n_outputs, -1)

    @property
    def diverged(self) -> NDArray[np.bool_]:
        """The networks in which a neuron's state stopped being a number before it fired."""
        return np.asarray(np.isnan(self.steps[:, -1].min(axis=-1)))

    @cached_property
    def decisions(self) -> Decisions:
        """Each network's answer to each sample."""
        readout = self.task.readout
        return lowest(readout.cost(self.steps, self._clock.dt_ms), readout.priority)

    @property
    def error(self) -> Floats:
        """The weighted share of wrong answers."""
        wrong = self.decisions.label != self.task.labels
        return self._mean(
            wrong | self.decisions.silent if self.task.readout.silence_is_error else wrong
        )

    @property
    def rmse_ms(self) -> Floats:
        """The root mean square distance of the output spike from its target time."""
        if not isinstance(self.task.readout, NearestTarget):
            raise SpikefrontError(
                "The objective 'rmse' needs target times: use the preset jin2007."
            )
        targets = self.task.readout.target_steps(self._clock.dt_ms)[self.task.labels]
        steps: Floats = np.sqrt(self._mean((self._ended[:, 0] - targets) ** 2))
        return steps * self._clock.dt_ms

    @property
    def loss(self) -> Floats:
        """The cross-entropy of the class probabilities, which changes smoothly with spike times."""
        return self._mean(-np.log(self._credit + np.float32(_LEAST_PROBABILITY)))

    @property
    def margin_derivatives(self) -> tuple[Floats, Floats]:
        """The slope of `loss` by each sample's log-odds against its class, and its curvature.

        For a sample that is far on the wrong side, the curvature is raised to keep steps short.
        """
        credit, share = self._credit, self.task.weights / np.float32(len(self.task.weights))
        slope = share * (1 - credit) * credit / (credit + np.float32(_LEAST_PROBABILITY))
        return slope, slope * np.maximum(credit, np.float32(0.3))

    def margin_gradient(self, samples: NDArray[np.intp]) -> Floats:
        """How those log-odds change with each step that an output fires later (`FirstToFire`)."""
        right = self.task.labels[samples] == np.arange(self.population.n_outputs)[:, None]
        rivals = self._probabilities.take(samples, axis=-1) * ~right
        shares: Floats = right - rivals / rivals.sum(axis=1, keepdims=True)
        return shares * np.float32(self._per_step)

    @property
    def decision_ms(self) -> Floats:
        """The mean time of the first output spike."""
        return self._mean(self._ended.min(axis=1)) * self._clock.dt_ms

    @property
    def spikes(self) -> Floats:
        """The mean number of spikes until the first output spike, with those of inputs in use."""
        population, neurons = self.population, self.all_steps
        counts = []
        for index, decided in enumerate(self._ended.min(axis=1)):
            sources = population.source[population.starts[index] : population.starts[index + 1]]
            inputs = self.task.inputs[np.unique(sources[sources < population.n_inputs])]
            own = neurons[population.neuron_starts[index] : population.neuron_starts[index + 1]]
            counts.append((inputs <= decided).sum(axis=0) + (own <= decided).sum(axis=0))
        return self._mean(np.array(counts))

    @cached_property
    def _ended(self) -> Steps:
        """`steps`, in which silence counts as the end of the simulation."""
        return np.minimum(self.steps, np.float32(self._clock.n_steps))

    @property
    def _per_step(self) -> float:
        return self._clock.dt_ms / self.task.readout.temperature_ms

    @cached_property
    def _probabilities(self) -> Floats:
        cost = self.task.readout.cost(self._ended, self._clock.dt_ms)
        return softmin(cost * np.float32(self._per_step))

    @cached_property
    def _credit(self) -> Floats:
        labels = self.task.labels
        flat = self._probabilities.reshape(len(self.population), -1)
        return flat.take(labels * len(labels) + np.arange(len(labels)), axis=1)

    def _mean(self, values: NDArray[Any]) -> Floats:
        # Not a matrix product, whose rounding may depend on the number of threads.
        return np.asarray(np.multiply(values, self.task.weights).mean(axis=-1, dtype=float))


def network_sizes(population: Population, features: NDArray[np.intp]) -> dict[str, Floats]:
    """Return the measures of pruned networks that need no data."""
    feature = np.append(features, -1)[np.minimum(population.source, population.n_inputs)]
    return {
        "connections": population.n_connections,
        "terminals": np.diff(population.starts),
        "delays_ms": population.total_delay_ms,
        "neurons": population.count_distinct(population.target),
        "features": population.count_distinct(feature + 1, feature >= 0),
    }
