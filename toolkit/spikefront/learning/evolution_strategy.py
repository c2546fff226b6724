"""The evolution strategy as a learning rule: for target times, and for tables."""

from collections.abc import Callable

import numpy as np
import pydantic
from numpy.typing import NDArray

from spikefront import limits
from spikefront.arrays import Floats, Steps
from spikefront.classifier import Task
from spikefront.coding.schemes import Schemes
from spikefront.learning.layered import LayeredRule, Training, lateness_ms
from spikefront.learning.one_plus_lambda import one_plus_lambda
from spikefront.network import Network, Population
from spikefront.simulation import Simulator


class EvolutionStrategy(LayeredRule):
    """Mutation and selection of the weights and delays of a fixed network, for any neuron.

    Examples
    --------
    >>> from spikefront.learning import temporal_xor
    >>> rule = EvolutionStrategy(generations=50)
    >>> errors = rule.train(rule.network(3, 1), *temporal_xor()).rmse_ms
    >>> bool(errors[-1] < errors[0])
    True
    """

    hidden: tuple[pydantic.PositiveInt, ...] = (5,)
    delays_ms: tuple[pydantic.NonNegativeFloat, ...] = pydantic.Field(
        default=(1.0, 7.0), min_length=1
    )
    coding: Schemes = pydantic.Field(default=("latency",), min_length=1)
    generations: pydantic.NonNegativeInt = 500
    n_children: int = pydantic.Field(default=16, ge=1, le=limits.POPULATION.most)
    #: The first size of mutations, in firing weights and in ms. The strategy adapts it.
    weight_step: pydantic.PositiveFloat = 0.5
    delay_step_ms: pydantic.NonNegativeFloat = 1.0

    def _train(
        self, simulator: Simulator, network: Network, inputs: Steps, targets: Steps, seed: int
    ) -> Training:
        def rmse_ms(population: Population) -> Floats:
            spikes = simulator.first_steps(population, inputs).reshape(-1, *targets.shape)
            late_ms = lateness_ms(simulator.clock, spikes, targets)
            return np.asarray(np.sqrt(np.mean(late_ms**2, axis=(1, 2))))

        network, history = self._evolve(network, rmse_ms, seed)
        return Training(network, np.array(history))

    def _fit(self, task: Task, network: Network, seed: int) -> Network:
        return self._evolve(network, task.loss, seed)[0]

    def _evolve(
        self, network: Network, loss: Callable[[Population], NDArray[np.floating]], seed: int
    ) -> tuple[Network, list[float]]:
        limits.STRATEGY_TERMINALS.check(len(network.weight))
        return one_plus_lambda(
            network,
            loss,
            np.random.default_rng([seed, 1]),
            self.weight_step * self.firing_weight,
            self.delay_step_ms,
            self.generations,
            self.n_children,
        )
