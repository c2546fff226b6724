"""Add connections and neurons to a network where the model of its loss expects most of them.

A new connection has weight 0, so the network behaves as before until it is refined.
"""

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Floats, Steps
from spikefront.evolution.sparse.landscape import Landscape, Point
from spikefront.learning.gradient import spikes_of
from spikefront.network import Network, Population

Numbers = NDArray[np.integer]

_CANDIDATES = 48
#: The share of candidates whose spike comes too late for some samples: a kink in the boundary.
_KINKED = 0.35
#: Samples times inputs on which all inputs are screened.
_MOST_SCREENED = 1 << 20


def first_network(landscape: Landscape, rng: np.random.Generator, most: int) -> Network:
    """Return a network in which the reference input alone fires up to `most` outputs together."""
    task = landscape.task
    n_inputs, outputs = len(task.inputs), np.array(task.readout.priority[:most])
    weight = np.full(len(outputs), rng.uniform(1.2, 2) * landscape.firing_weight)
    zeros = np.zeros(len(outputs))
    return Network(
        n_inputs, 0, len(task.readout.priority), zeros, n_inputs + outputs, weight, zeros
    )


def add_connections(point: Point, rng: np.random.Generator, count: int) -> Network:
    """Add the `count` most promising of some candidate connections."""
    network, local, half = point.network, point.local, _CANDIDATES // 2 + count
    screened, their_neurons = _screened(point, rng, half)
    neuron = rng.integers(len(local.spikes), size=half)
    n_earlier = np.minimum(neuron, network.n_hidden)
    hidden = network.n_inputs + (rng.random(half) * n_earlier).astype(int)
    from_hidden = (rng.random(half) < 0.3) & (n_earlier > 0)
    source = np.append(screened, np.where(from_hidden, hidden, _some_inputs(point, rng, half)))
    target = np.append(their_neurons, neuron) + network.n_inputs
    pair = source * network.n_neurons + target
    new = ~np.isin(pair, network.source * np.int64(network.n_neurons) + network.target)
    source, target = source[new], target[new]
    fired = spikes_of(source, point.landscape.task.inputs, point.spikes.neurons, local.samples)
    chosen, delay_ms = _most_promising(point, rng, fired, target, pair[new], count)
    return _with_terminals(point, network, source[chosen], target[chosen], 0 * delay_ms, delay_ms)


def add_neuron(point: Point, rng: np.random.Generator, fan_in: int) -> Network:
    """Add the most promising of some random hidden neurons, each of which feeds one neuron."""
    network, landscape, count = point.network, point.landscape, _CANDIDATES
    source = _some_inputs(point, rng, count * fan_in).reshape(count, fan_in)
    weight = rng.normal(1, 1, source.shape)
    weight += (rng.uniform(1.3, 3, (count, 1)) - weight.sum(axis=1, keepdims=True)) / fan_in
    # Inhibition comes first: it can do nothing once the neuron has fired.
    delay_ms = (rng.uniform(0, 0.5, source.shape) + 0.5 * (weight > 0)) * landscape.window_ms
    delay_ms *= min(1, landscape.constraints.max_delay_ms / landscape.window_ms)
    weight *= landscape.firing_weight
    candidates = Population.of_neurons(weight, delay_ms)
    inputs = landscape.task.inputs[source.ravel()].take(point.local.samples, axis=1)
    fired = landscape.task.simulator.first_steps(candidates, inputs)
    repeats_an_input = (np.diff(np.sort(source)) == 0).any(axis=1)
    fired[np.isnan(fired) | repeats_an_input[:, None]] = np.inf
    target = network.n_inputs + rng.integers(network.n_hidden + network.n_outputs, size=count)
    chosen, onward_ms = _most_promising(point, rng, fired, target, np.arange(count), 1)
    if not len(chosen):
        return network
    best, new = chosen[0], network.n_inputs  # It becomes the first hidden neuron.
    widened = network.replace(
        n_hidden=network.n_hidden + 1,
        source=network.source + (network.source >= new),
        target=network.target + 1,
    )
    return _with_terminals(
        point,
        widened,
        np.append(source[best], new),
        np.append(np.full(fan_in, new), target[best] + 1),
        np.append(weight[best], 0),
        np.append(delay_ms[best], onward_ms),
    )


def rewire(point: Point, rng: np.random.Generator) -> Network:
    """Give one connection another input, with the same mean arrival time.

    This is how the smallest networks change: they have no connection to spare.
    """
    network, task = point.network, point.landscape.task
    inputs, neurons = _screened(point, rng, 4)
    pick = rng.integers(len(inputs))
    (terminals,) = (network.target == network.n_inputs + neurons[pick]).nonzero()
    outer = terminals[network.source[terminals] < network.n_inputs]
    if not len(outer) or inputs[pick] in network.source[terminals]:
        return network
    one, source, delay_ms = rng.choice(outer), network.source.copy(), network.delay_ms.copy()
    later = task.inputs[inputs[pick]].mean() - task.inputs[source[one]].mean()
    source[one], delay_ms[one] = inputs[pick], delay_ms[one] - later * task.simulator.clock.dt_ms
    return point.timed(network.replace(source=source), delay_ms)


def _some_inputs(point: Point, rng: np.random.Generator, count: int) -> Numbers:
    """Draw inputs, half of them from the features that the network already uses."""
    features, source = point.landscape.task.features, point.network.source
    (used,) = np.isin(features, [-1, *features[source[source < len(features)]]]).nonzero()
    anywhere = rng.integers(len(features), size=count)
    return np.where(rng.random(count) < 0.5, rng.choice(used, count), anywhere)


def _screened(point: Point, rng: np.random.Generator, count: int) -> tuple[Numbers, Numbers]:
    """Return inputs and neurons such that the input's time explains what the neuron gets wrong."""
    local, inputs = point.local, point.landscape.task.inputs
    some = np.sort(rng.permutation(len(local.samples))[: max(512, _MOST_SCREENED // len(inputs))])
    times, potential = inputs.take(local.samples[some], axis=1).T, local.potential[:, some]
    power, wish = potential**2, potential * local.residual[some]
    total = power.sum(axis=1, keepdims=True) + 1e-30
    mean = power @ times / total
    covariance = wish @ times - wish.sum(axis=1, keepdims=True) * mean
    gain = covariance**2 / (np.abs(power @ times**2 - total * mean**2) + total)
    best = np.argsort(-gain * rng.lognormal(0, 0.5, gain.shape), axis=None)[:count]
    return best % len(inputs), best // len(inputs)


def _most_promising(
    point: Point, rng: np.random.Generator, fired: Steps, target: Numbers, pair: Numbers, count: int
) -> tuple[Numbers, Floats]:
    """Choose candidates one by one, by how far each lowers the model beyond all before it.

    Candidate ``i`` carries the spikes ``fired[i]`` to ``target[i]``; of those with the same `pair`
    only one is taken. Return the chosen ones and their delays.
    """
    local, landscape = point.local, point.landscape
    if not fired.size:
        return np.zeros(0, int), np.zeros(0)
    neuron, dt_ms = target - point.network.n_inputs, landscape.task.simulator.clock.dt_ms
    delay = _some_delays(local.spikes[neuron], fired, 0.1 * landscape.window_ms / dt_ms, rng)
    if (most_ms := landscape.constraints.max_delay_ms) < np.inf:
        delay = delay.clip(0, round(most_ms / dt_ms))
    columns = local.new_weight(neuron, fired + delay[:, None])
    columns *= np.float32(landscape.firing_weight)
    # The slope and curvature that are left to the candidates once present parameters have adapted.
    overlap, gram = local.jacobian @ columns.T, columns @ columns.T
    explained, ridge = local.solve(overlap), local.ridge(gram.diagonal())
    curvature = gram - overlap.T @ explained + np.diag(ridge)
    slope = columns @ local.residual - explained.T @ local.slope
    chosen: list[np.intp] = []
    free = columns.any(axis=1)
    while len(chosen) < count and free.any():
        stiffness = np.maximum(curvature.diagonal(), ridge)
        chosen.append(best := np.where(free, slope**2 / stiffness, -1).argmax())
        free &= pair != pair[best]
        share = curvature[:, best] / stiffness[best]
        slope, curvature = slope - share * slope[best], curvature - np.outer(share, curvature[best])
    return np.array(chosen, dtype=int), delay[chosen].astype(float) * dt_ms


def _some_delays(spikes: Steps, fired: Steps, margin: float, rng: np.random.Generator) -> Steps:
    """Return a delay for each candidate: just in time for all samples, or late for some."""
    some, count = rng.integers(fired.shape[1], size=32), len(fired)
    with np.errstate(invalid="ignore"):
        leads = spikes[:, some] - fired[:, some]
    leads = np.sort(np.where(np.isfinite(leads), leads, np.inf))
    late = rng.uniform(0, 0.8, count) * (rng.random(count) < _KINKED)
    delay = leads[np.arange(count), (late * np.isfinite(leads).sum(axis=1)).astype(int)]
    return np.asarray(np.where(delay < np.inf, delay, 0) - (late == 0) * np.float32(round(margin)))


def _with_terminals(
    point: Point,
    network: Network,
    source: Numbers,
    target: Numbers,
    weight: Floats,
    delay_ms: Floats,
) -> Network:
    delays = np.append(network.delay_ms, delay_ms).astype(float)
    grown = network.replace(
        source=np.append(network.source, source),
        target=np.append(network.target, target),
        weight=np.append(network.weight, weight),
        delay_ms=np.zeros(len(delays)),
    )
    return point.timed(grown, delays)
