"""The (1 + λ) strategy: lower any loss by mutating the weights and delays of a fixed network."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from deap import cma
from numpy.typing import NDArray

from spikefront.network import Network, Population
from spikefront.seeded_deap import SeededDeap, fitness_class

#: DEAP counts a tie as a success, so on a plateau its mutations would grow until they overflow.
_MOST_GROWTH = 10.0


class _Candidate(list[float]):
    def __init__(self, values: NDArray[np.float64], loss: float | None = None):
        super().__init__(values)
        self.fitness = fitness_class(1)(() if loss is None else (loss,))


def one_plus_lambda(
    network: Network,
    loss: Callable[[Population], NDArray[np.floating]],
    rng: np.random.Generator,
    weight_step: float | NDArray[np.float64],
    delay_step_ms: float,
    generations: int,
    n_children: int = 8,
) -> tuple[Network, list[float]]:
    """Lower `loss` with DEAP's (1 + λ) strategy, which works by mutation alone.

    It adapts the size and the covariance of its mutations, which start at `weight_step` and
    `delay_step_ms`. Return the best network, and its loss at the start and after each generation.
    """
    n_rows, copies = len(network.source), Population.of([network] * n_children)
    start = np.concatenate([network.weight, network.delay_ms])
    scale = np.concatenate([np.broadcast_to(weight_step, n_rows), np.full(n_rows, delay_step_ms)])

    def arrays(candidates: list[_Candidate]) -> dict[str, Any]:
        values = start + scale * np.array(candidates)
        return {
            "weight": values[:, :n_rows].ravel(),
            "delay_ms": np.abs(values[:, n_rows:]).ravel(),
        }

    history = [float(np.nan_to_num(loss(copies.part(0, 1))[0], nan=np.inf))]
    parent = _Candidate(np.zeros(2 * n_rows), history[0])
    strategy = cma.StrategyOnePlusLambda(parent, sigma=1.0, lambda_=n_children)
    for _ in range(generations):
        children = SeededDeap(rng)(cma.StrategyOnePlusLambda.generate)(strategy, _Candidate)
        losses = np.nan_to_num(loss(replace(copies, **arrays(children))), nan=np.inf)
        for child, value in zip(children, losses, strict=True):
            child.fitness.values = (float(value),)
        strategy.update(children)
        strategy.sigma = min(strategy.sigma, _MOST_GROWTH)
        history.append(strategy.parent.fitness.values[0])
    return network.replace(**arrays([strategy.parent])), history
