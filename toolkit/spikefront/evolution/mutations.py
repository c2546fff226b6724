"""Changes to the graph of a network.

Each takes a point on the loss landscape and returns a network that behaves much like it, for
refinement to finish. The quadratic model of the loss says which changes are worth trying.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.learning.refinement import Landscape, Point, earliest_delays
from spikefront.network import Network, Population
from spikefront.simulation.clock import Steps
from spikefront.tuning import H

Numbers = NDArray[np.integer]
Floats = NDArray[np.floating]


def first_network(landscape: Landscape, rng: np.random.Generator, most: int) -> Network:
    """Return a network in which the reference input alone fires up to `most` outputs together."""
    task = landscape.task
    n_inputs, outputs = len(task.inputs), np.array(task.readout.priority[:most])
    weight = np.full(len(outputs), rng.uniform(1.2, 2) * landscape.firing_weight)
    zeros = np.zeros(len(outputs))
    return Network(n_inputs, 0, task.readout.n_outputs, zeros, n_inputs + outputs, weight, zeros)


def add_connections(point: Point, rng: np.random.Generator, count: int) -> Network:
    """Add, with weight 0, the `count` most promising of some candidate connections."""
    network, local = point.network, point.local
    n_candidates = H.pool + 2 * count
    inputs, targets = _correlated(point, rng, n_candidates // 2)
    target = rng.integers(len(local.spikes), size=n_candidates - len(inputs))
    hidden = (rng.random(len(target)) * np.minimum(target, network.n_hidden)).astype(int)
    from_hidden = (rng.random(len(target)) < 0.3) & (np.minimum(target, network.n_hidden) > 0)
    source = np.where(from_hidden, network.n_inputs + hidden, _some_inputs(point, rng, len(target)))
    source, target = np.append(inputs, source), np.append(targets, target) + network.n_inputs
    new = ~np.isin(
        source * network.n_neurons + target,
        network.source * np.int64(network.n_neurons) + network.target,
    )
    source, target = source[new], target[new]
    fired = local.inputs[np.minimum(source, network.n_inputs - 1)]
    inner = source >= network.n_inputs
    fired[inner] = local.spikes[source[inner] - network.n_inputs]
    chosen, delay_ms = _most_promising(
        point, rng, fired, target, count, source * network.n_neurons + target
    )
    return _with_rows(network, source[chosen], target[chosen], np.zeros(len(chosen)), delay_ms)


def add_neuron(point: Point, rng: np.random.Generator, fan_in: int) -> Network:
    """Add the most promising of some random hidden neurons, joined with weight 0 to a later one."""
    network, landscape, count = point.network, point.landscape, H.pool
    source = _some_inputs(point, rng, count * fan_in).reshape(count, fan_in)
    weight = rng.normal(1, 1, source.shape)
    weight += (rng.uniform(1.3, 3, (count, 1)) - weight.sum(axis=1, keepdims=True)) / fan_in
    weight *= landscape.firing_weight
    delay_ms = (
        rng.uniform(0, 0.5, source.shape) + 0.5 * (weight * landscape.firing_weight > 0)
    ) * landscape.window_ms
    candidates = Population(
        network.n_inputs, 1, np.zeros(count, np.int32), np.arange(count + 1) * fan_in,
        source.ravel().astype(np.int32), np.full(source.size, network.n_inputs, np.int32),
        weight.ravel(), delay_ms.ravel(),
    )  # fmt: skip
    fired = landscape.task.simulator.first_steps(candidates, point.local.inputs)
    fired[np.isnan(fired) | (np.diff(np.sort(source)) == 0).any(axis=1)[:, None]] = np.inf
    target = network.n_inputs + rng.integers(network.n_hidden + network.n_outputs, size=count)
    chosen, onward_ms = _most_promising(point, rng, fired, target, 1, np.arange(count))
    if not len(chosen):
        return network
    best, first = chosen[0], network.n_inputs
    widened = network.replace(
        n_hidden=network.n_hidden + 1,
        source=network.source + (network.source >= first),
        target=network.target + 1,
    )
    return _with_rows(
        widened,
        np.append(source[best], first),
        np.append(np.full(fan_in, first), target[best] + 1),
        np.append(weight[best], 0),
        np.append(delay_ms[best], onward_ms),
    )


def remove_connections(point: Point, rng: np.random.Generator, count: int) -> Network:
    """Remove connections that the others can best make up for (optimal brain surgeon)."""
    network, n_rows = point.network, len(point.network.source)
    inverse = point.local.solve(np.eye(2 * n_rows), H.damping)
    weight = network.weight / point.landscape.firing_weight
    step, kept = np.zeros(2 * n_rows), np.ones(n_rows, dtype=bool)
    chance = rng.lognormal(0, 1, n_rows)
    for _ in range(count):
        left = weight + step[:n_rows]
        harm = left**2 / np.maximum(inverse.diagonal()[:n_rows], 1e-30) * chance
        # The model cannot see that a neuron falls silent without its last input.
        last = np.bincount(network.target[kept], minlength=network.n_neurons)[network.target] == 1
        if not (free := kept & ~last).any():
            break
        row = np.where(free, harm, np.inf).argmin()
        column = inverse[:, row] / max(inverse[row, row], 1e-30)
        step -= left[row] * column
        inverse -= np.outer(column, inverse[row])
        kept[row] = False
    return _keeping(point.moved(step), kept)


def remove_neuron(point: Point, rng: np.random.Generator) -> Network:
    """Remove a hidden neuron; its strongest input takes over its connections."""
    network = point.network
    neuron = network.n_inputs + rng.integers(network.n_hidden)
    (rows,) = (network.target == neuron).nonzero()
    heir = network.source[rows[np.abs(network.weight[rows]).argmax()]]
    spikes = np.vstack(
        [
            point.landscape.task.inputs[: network.n_inputs][heir]
            if heir < network.n_inputs
            else point.trial.all_steps[heir - network.n_inputs],
            point.trial.all_steps[neuron - network.n_inputs],
        ]
    )
    both = np.isfinite(spikes).all(axis=0)
    lag_ms = (
        np.mean(np.diff(spikes[:, both], axis=0)) * point.landscape.task.simulator.clock.dt_ms
        if both.any()
        else 0.0
    )
    onward = network.source == neuron
    taken = np.isin(network.target, network.target[network.source == heir])
    moved = network.replace(
        source=np.where(onward, heir, network.source), delay_ms=network.delay_ms + onward * lag_ms
    )
    return _keeping(moved, ~(onward & taken) & (network.target != neuron))


def jolt(point: Point, rng: np.random.Generator) -> Network:
    """Move all weights and delays at random, to leave a poor minimum."""
    weight = point.network.weight / point.landscape.firing_weight
    size = H.jolt * rng.lognormal(0, 0.7)
    return point.moved(
        rng.normal(0, size, 2 * len(weight)) * np.append(weight, np.ones(len(weight)))
    )


def _some_inputs(point: Point, rng: np.random.Generator, count: int) -> Numbers:
    """Draw inputs, half of them from the features that the network already uses."""
    features, source = point.landscape.task.features, point.network.source
    (known,) = np.isin(features, [-1, *features[source[source < len(features)]]]).nonzero()
    return np.where(
        rng.random(count) < 0.5, rng.choice(known, count), rng.integers(len(features), size=count)
    )


def _correlated(point: Point, rng: np.random.Generator, count: int) -> tuple[Numbers, Numbers]:
    """Return inputs and neurons such that the input's time explains what the neuron gets wrong."""
    local = point.local
    power = local.potential**2
    total = power.sum(axis=1, keepdims=True) + 1e-30
    mean, wish = power @ local.inputs.T / total, local.potential * local.residual
    spread = power @ (local.inputs**2).T - total * mean**2
    gain = (wish @ local.inputs.T - wish.sum(axis=1, keepdims=True) * mean) ** 2 / (
        np.abs(spread) + total
    )
    best = np.argsort(-gain * rng.lognormal(0, 0.5, gain.shape), axis=None)[:count]
    neurons, inputs = np.unravel_index(best, gain.shape)
    return inputs, neurons


def _most_promising(
    point: Point,
    rng: np.random.Generator,
    fired: Steps,
    target: Numbers,
    count: int,
    identity: Numbers,
) -> tuple[Numbers, Floats]:
    """Choose candidates one by one, by how far each lowers the model beyond all before it.

    Candidate ``i`` carries the spikes ``fired[i]`` to the neuron ``target[i]``. Return those
    chosen and their delays. A delay lets the spike come too late for some share of the samples,
    which is what makes a network nonlinear.
    """
    local, landscape = point.local, point.landscape
    if not fired.size:
        return np.zeros(0, int), np.zeros(0)
    neuron = target - point.network.n_inputs
    spikes, dt_ms = local.spikes[neuron], landscape.task.simulator.clock.dt_ms
    some = rng.integers(fired.shape[1], size=32)
    with np.errstate(invalid="ignore"):
        leads = np.nan_to_num(
            spikes[:, some] - fired[:, some], nan=np.inf, neginf=np.inf, posinf=np.inf
        )
    leads.sort(axis=1)
    late = rng.uniform(0, 0.8, len(fired)) * (rng.random(len(fired)) < H.kink)
    delay = leads[np.arange(len(fired)), (late * np.isfinite(leads).sum(axis=1)).astype(int)]
    delay = np.where(delay < np.inf, delay, 0) - (late == 0) * np.float32(
        0.1 * landscape.window_ms / dt_ms
    )
    lags = landscape.kernel.lags(spikes, fired + delay[:, None])
    columns = landscape.kernel.height.take(lags, mode="clip") * local.potential[neuron]
    columns *= np.float32(landscape.firing_weight)
    overlap = local.jacobian @ columns.T
    explained = local.solve(overlap, H.damping)
    gram = columns @ columns.T
    floor = (
        H.damping * (H.marq * gram.diagonal() + H.lev * local.curvature.diagonal().mean()) + 1e-12
    )
    gram = gram - overlap.T @ explained + np.diag(floor)
    slope = columns @ local.residual - explained.T @ local.slope
    chosen, free = [], np.ones(len(fired), dtype=bool)
    for _ in range(count):
        gain = slope**2 / np.maximum(gram.diagonal(), floor) * free
        if gain[best := gain.argmax()] <= 0:
            break
        chosen.append(best)
        free &= identity != identity[best]
        share = gram[:, best] / max(gram[best, best], floor[best])
        slope, gram = slope - share * slope[best], gram - np.outer(share, gram[best])
    return np.array(chosen, dtype=int), delay[chosen] * dt_ms


def _with_rows(network: Network, *rows: Any) -> Network:
    source, target, weight, delay_ms = (
        np.append(old, new)
        for old, new in zip(
            (network.source, network.target, network.weight, network.delay_ms), rows, strict=True
        )
    )
    grown = network.replace(source=source, target=target, weight=weight, delay_ms=np.abs(delay_ms))
    return grown.replace(delay_ms=earliest_delays(grown, delay_ms))


def _keeping(network: Network, rows: NDArray[np.bool_]) -> Network:
    return Population.of([network]).keeping(rows).pruned()[0]
