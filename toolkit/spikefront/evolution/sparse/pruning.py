"""Take connections, features and neurons out of a network, doing as little harm as possible."""

import numpy as np
from numpy.typing import NDArray

from spikefront.evolution.sparse.landscape import Point
from spikefront.learning.gradient import spikes_of
from spikefront.network import Network, Population


def remove_connections(
    point: Point, rng: np.random.Generator, count: int, luck: float = 1.0
) -> Network:
    """Remove the connections that the others can best make up for, give or take some `luck`."""
    return _without(point, count, rng.lognormal(0, luck, len(point.network.source)))


def remove_surplus(point: Point) -> Network:
    """Remove the connections that matter least, of those that the wiring has no room for."""
    network, size = point.network, len(point.network.source)
    ease = point.local.solve(np.eye(2 * size, size)).diagonal()
    worth = network.weight**2 / np.maximum(ease, 1e-30)
    doomed = point.landscape.constraints.surplus(Population.of([network]), worth)
    return _without(point, int(doomed.sum()), np.where(doomed, 1, np.nan))


def remove_feature(point: Point, rng: np.random.Generator) -> Network:
    """Remove the connections from one column of the table."""
    network = point.network
    feature = np.append(point.landscape.task.features, -1)[
        np.minimum(network.source, network.n_inputs)
    ]
    doomed = feature == rng.choice(np.unique(feature))
    return _without(point, int(doomed.sum()), np.where(doomed, 1, np.nan))


def remove_neuron(point: Point, rng: np.random.Generator) -> Network:
    """Remove a hidden neuron. Its strongest source takes over its connections."""
    network, task = point.network, point.landscape.task
    neuron = network.n_inputs + rng.integers(network.n_hidden)
    incoming, onward = network.target == neuron, network.source == neuron
    heir = network.source[np.where(incoming, np.abs(network.weight), -1).argmax()]
    spikes = spikes_of(np.array([heir, neuron]), task.inputs, point.spikes.neurons)
    lags = np.diff(spikes[:, np.isfinite(spikes).all(axis=0)], axis=0)
    lag_ms = lags.sum() / max(lags.size, 1) * task.simulator.clock.dt_ms
    already_joined = np.isin(network.target, network.target[network.source == heir])
    bridged = network.replace(source=np.where(onward, heir, network.source))
    bridged = point.timed(bridged, network.delay_ms + onward * lag_ms)
    return _keeping(bridged, ~incoming & ~(onward & already_joined))


def _without(point: Point, count: int, bias: NDArray[np.float64]) -> Network:
    """Remove terminals as the optimal brain surgeon does; `bias` scales harm, and NaN spares."""
    network, size = point.network, len(point.network.source)
    inverse = point.local.solve(np.eye(2 * size, size))
    step, kept = np.zeros(2 * size), np.ones(size, dtype=bool)
    for _ in range(count):
        # The model of the loss cannot see that a neuron falls silent without its last input.
        fan_in = np.bincount(network.target[kept], minlength=network.n_neurons)[network.target]
        if not (free := kept & (fan_in > 1) & ~np.isnan(bias)).any():
            break
        weight = network.weight / point.landscape.firing_weight + step[:size]
        ease = np.maximum(inverse.diagonal(), 1e-30)
        worst = np.where(free, weight**2 / ease * bias, np.inf).argmin()
        response = inverse[:, worst] / ease[worst]
        step -= weight[worst] * response
        inverse = inverse - np.outer(response, inverse[worst])
        kept[worst] = False
    return _keeping(point.moved(step), kept)


def _keeping(network: Network, terminals: NDArray[np.bool_]) -> Network:
    return Population.of([network]).keeping(terminals).pruned()[0]
