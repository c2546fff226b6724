"""Add connections and neurons to a network where the model of its loss expects most of them.

A new connection has weight 0, so the network behaves as before until it is refined.
"""

import numpy as np

from spikefront.arrays import Floats, Numbers, Steps
from spikefront.evolution.sparse.landscape import Landscape, Point
from spikefront.learning.gradient import spikes_of
from spikefront.network import Network, Population

_CANDIDATES = 48
#: The share of candidates whose spike comes too late for some samples: a kink in the boundary.
_KINKED = 0.35
#: Samples times inputs on which all inputs are screened.
_MOST_SCREENED = 1 << 20
#: The most inputs, and samples, among which pairs are screened.
_PAIRED_INPUTS, _PAIRED_SAMPLES = 256, 1500
#: The range of a new neuron's excitation, in firing weights. Strong inputs make a sharp bend.
_DRIVE = 2, 8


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
    return _connected(
        point, rng, source, np.append(their_neurons, neuron) + network.n_inputs, count
    )


def _connected(
    point: Point, rng: np.random.Generator, source: Numbers, target: Numbers, count: int
) -> Network:
    """Add the `count` most promising of these connections."""
    network, local = point.network, point.local
    pair = source * network.n_neurons + target
    new = ~np.isin(pair, network.source * np.int64(network.n_neurons) + network.target)
    source, target = source[new], target[new]
    fired = spikes_of(source, point.landscape.task.inputs, point.spikes.neurons, local.samples)
    chosen, delay_ms = _most_promising(point, rng, fired, target, pair[new], count)
    return _with_terminals(point, network, source[chosen], target[chosen], 0 * delay_ms, delay_ms)


def add_neurons(
    point: Point, rng: np.random.Generator, count: int, fan_in: int, fan_out: int = 1
) -> Network:
    """Add the `count` most promising of some candidate hidden neurons.

    Each has up to `fan_in` inputs, and feeds the neuron that it suits and ``fan_out - 1`` outputs.
    """
    network, landscape, n_candidates = point.network, point.landscape, _CANDIDATES + 2 * count
    if not len(point.local.samples):
        return network
    source = _some_inputs(point, rng, n_candidates * fan_in).reshape(n_candidates, fan_in)
    neuron = _needy_neurons(point, rng, n_candidates)
    pairs = _interacting(point, rng, neuron[0], n_candidates // 2)
    source[: len(pairs), :2], neuron[: len(pairs)] = pairs, neuron[0]
    weight = rng.normal(1, 0.7, source.shape)
    weight[: len(pairs)] = np.abs(weight[: len(pairs)]) * 0.3
    weight[: len(pairs), :2] = rng.lognormal(0, 0.2, (len(pairs), 2))
    total = rng.uniform(*_DRIVE, (n_candidates, 1))
    weight *= total / np.maximum(weight.clip(0).sum(axis=1, keepdims=True), 0.1)
    weight *= landscape.firing_weight
    inputs = landscape.task.inputs[source.ravel()].take(point.local.samples, axis=1)
    # A neuron's time bends where its inputs change order, so they about meet in some sample.
    meeting = np.repeat(rng.integers(inputs.shape[1], size=n_candidates), fan_in)
    met = inputs[np.arange(len(inputs)), meeting].reshape(source.shape)
    early_ms = (met.max(axis=1, keepdims=True) - met) * landscape.task.simulator.clock.dt_ms
    delay_ms = np.nan_to_num(early_ms, posinf=0) * rng.random((n_candidates, 1))
    # Inhibition comes first: it can do nothing once the neuron has fired.
    delay_ms = (delay_ms + 0.1 * landscape.window_ms * (weight > 0)).clip(
        max=landscape.constraints.max_delay_ms
    )
    fired = landscape.task.simulator.first_steps(Population.of_neurons(weight, delay_ms), inputs)
    repeats_an_input = (np.diff(np.sort(source)) == 0).any(axis=1)
    fired[np.isnan(fired) | repeats_an_input[:, None]] = np.inf
    target = network.n_inputs + neuron
    chosen, onward_ms = _most_promising(point, rng, fired, target, np.arange(n_candidates), count)
    if not len(chosen):
        return network
    # They become the first hidden neurons.
    new, n_new = network.n_inputs + np.arange(len(chosen)), len(chosen)
    widened = network.replace(
        n_hidden=network.n_hidden + n_new,
        source=network.source + n_new * (network.source >= network.n_inputs),
        target=network.target + n_new,
    )
    grown = _with_terminals(
        point,
        widened,
        np.append(source[chosen], new),
        np.append(np.repeat(new, fan_in), target[chosen] + n_new),
        np.append(weight[chosen], np.zeros(n_new)),
        np.append(delay_ms[chosen], onward_ms),
    )
    return _fanned_out(point.landscape.at(grown), rng, new, fan_out - 1) if fan_out > 1 else grown


def _fanned_out(point: Point, rng: np.random.Generator, hidden: Numbers, count: int) -> Network:
    """Connect `hidden` neurons to more outputs, `count` each on average."""
    network = point.network
    outputs = np.arange(network.n_neurons - network.n_outputs, network.n_neurons)
    source, target = (part.ravel() for part in np.meshgrid(hidden, outputs))
    return _connected(point, rng, source, target, count * len(hidden))


def _needy_neurons(point: Point, rng: np.random.Generator, count: int) -> Numbers:
    """Draw neurons, and the more often the more the loss pulls at them. Most are outputs."""
    local = point.local
    need = np.abs(local.potential * local.residual).sum(axis=1, dtype=float) + 1e-30
    need[: point.network.n_hidden] *= 0.1
    return rng.choice(len(need), count, p=need / need.sum())


def _interacting(point: Point, rng: np.random.Generator, neuron: int, count: int) -> Numbers:
    """Return pairs of inputs whose product explains what a neuron gets wrong: (pairs, 2)."""
    local, task = point.local, point.landscape.task
    inputs = np.unique(_some_inputs(point, rng, _PAIRED_INPUTS))
    some = np.argsort(-np.abs(local.potential[neuron]) * rng.random(len(local.samples)))[
        :_PAIRED_SAMPLES
    ]
    potential = local.potential[neuron, some]
    times = np.nan_to_num(task.inputs[inputs].take(local.samples[some], axis=1), posinf=0)
    times -= (times @ potential**2 / (potential @ potential + 1e-30))[:, None]
    covariance = (times * (potential * local.residual[some])) @ times.T
    squares = times**2 * potential
    power = squares @ squares.T
    gain = np.triu(covariance**2 / (power + 0.01 * power.mean() + 1e-30), 1)
    gain *= rng.lognormal(0, 0.3, gain.shape)
    best = np.argsort(-gain, axis=None)[: min(count, np.count_nonzero(gain))]
    return inputs[np.column_stack(np.unravel_index(best, gain.shape))]


def rewire(point: Point, rng: np.random.Generator) -> Network:
    """Give one connection another input, with the same mean arrival time.

    This is how the smallest networks change: they have no connection to spare.
    """
    network, task = point.network, point.landscape.task
    inputs, neurons = _screened(point, rng, 4)
    if not (outer := inputs < network.n_inputs).any():
        return network
    pick = rng.choice(outer.nonzero()[0])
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
    hidden = local.spikes[: point.network.n_hidden, some]
    times = np.vstack([inputs.take(local.samples[some], axis=1), hidden])
    times = np.minimum(times, np.float32(point.landscape.task.simulator.clock.n_steps)).T
    potential = local.potential[:, some]
    power, wish = potential**2, potential * local.residual[some]
    total = power.sum(axis=1, keepdims=True) + 1e-30
    mean = power @ times / total
    covariance = wish @ times - wish.sum(axis=1, keepdims=True) * mean
    gain = covariance**2 / (np.abs(power @ times**2 - total * mean**2) + total)
    neuron, source = np.indices(gain.shape)
    gain *= rng.lognormal(0, 0.5, gain.shape) * (source < len(inputs) + neuron)
    best = np.argsort(-gain, axis=None)[: min(count, np.count_nonzero(gain))]
    return source.ravel()[best], neuron.ravel()[best]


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
