"""The loss of networks on a task, and a quadratic model of it around each."""

import copy
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from spikefront.arrays import Bools, Floats, Singles
from spikefront.classifier import Task
from spikefront.coding.readouts import LEAST_PROBABILITY, credit, cross_entropy
from spikefront.hardware import Constraints
from spikefront.learning.gradient import Sensitivity, spike_time_gradient
from spikefront.network import Network, Population

#: The damping of a first step, as a share of each parameter's curvature.
DAMPING = 0.01
#: A penalty on squared firing weights, which keeps weights finite where classes separate.
_DECAY = 1e-5
#: Samples that pull less than this do not enter the quadratic model, and no more than so many do.
_LEAST_PULL, _MOST_SAMPLES = 0.01, 4096
#: The shares of the largest weight at which the top of a grid is tried.
_CUTS = np.geomspace(1, 0.5, 12)


@dataclass(frozen=True)
class Landscape:
    """A task, with the neuron's response and the sizes in which weights and delays count."""

    task: Task
    sensitivity: Sensitivity
    firing_weight: float
    #: The time from the earliest input spike to the latest.
    window_ms: float
    constraints: Constraints
    #: If the neurons are gates: the weights for each number of inputs, which then do not move.
    gate_weights: tuple[float, ...] = ()

    @property
    def chance(self) -> float:
        """The loss of knowing how common each class is, and no more."""
        share = np.bincount(self.task.labels, self.task.weights) / len(self.task.labels)
        return float(-share @ np.log(share + 1e-300))

    def at(self, network: Network) -> Point:
        """Return a network with its loss and its surroundings."""
        return Point(self, network)

    def within(self, network: Network, known: Point | None = None) -> Point:
        """Like `at`, for the nearest network that the hardware allows; it may be a `known` one."""
        if self.constraints.binding:
            nearest = self.constraints.project(Population.of([network]))[0]
            network = nearest if len(nearest.source) else network
        return known if known and known.network == network else Point(self, network)


class Point:
    """A network on a landscape. Steps from it are in firing weights, then in windows of delay."""

    def __init__(self, landscape: Landscape, network: Network):
        self.landscape, self.network = landscape, network
        task = landscape.task
        self.spikes: Any = task.spikes(Population.of([network]), hidden=True)
        #: Of each class, and of each sample's own.
        self.probabilities = task.readout.probabilities(self.spikes)
        self.credit = credit(self.probabilities, task.labels)[0]
        loss = task.readout.mean("loss", cross_entropy(self.credit), task.weights)
        decay = _DECAY * np.sum((network.weight / landscape.firing_weight) ** 2)
        self.loss = float(np.nan_to_num(loss + decay, nan=np.inf))

    @cached_property
    def local(self) -> Quadratic:
        """A model of the loss around this point."""
        return Quadratic(self)

    def bare(self) -> Point:
        """Return this point without the model of its loss, which is large."""
        point = copy.copy(self)
        vars(point).pop("local", None)
        return point

    def moved(self, step: Floats) -> Network:
        """Return the network after `step`."""
        network, landscape, size = self.network, self.landscape, len(self.network.weight)
        return self.timed(
            network.replace(weight=network.weight + step[:size] * landscape.firing_weight),
            network.delay_ms + step[size:] * landscape.window_ms,
        )

    def timed(self, network: Network, delay_ms: Floats) -> Network:
        """Return `network` with the shortest whole delays that differ as `delay_ms` do.

        A neuron whose inputs all come later fires that much later, and its targets can make up for
        it. So `delay_ms` may be negative. Where delays are limited, no neuron is made earlier than
        it need be, since its targets might not wait, and what is still too long is cut.
        """
        clock, most_ms = self.landscape.constraints.clock, self.landscape.constraints.max_delay_ms
        delay, shift = clock.steps(delay_ms), np.zeros(network.n_neurons)
        outputs = network.n_inputs + network.n_hidden
        layer = np.minimum(network.target, outputs)  # outputs as one
        for neuron in np.unique(layer):
            own = layer == neuron
            shift[neuron] = (shift[network.source[own]] - delay[own]).max()
            if most_ms < np.inf and neuron < outputs:
                shift[neuron] = shift[neuron].clip(0)
        delay += shift[layer] - shift[network.source]
        return network.replace(delay_ms=np.minimum((delay * clock.dt_ms).round(12), most_ms))


class Quadratic:
    """The loss after a step, as half the square of ``residual + step @ jacobian``.

    Each sample's loss is taken as a function of one margin, so a single pass backwards gives both
    slope and curvature, and only samples near or past a class boundary take part.
    """

    def __init__(self, point: Point):
        landscape, network, task = point.landscape, point.network, point.landscape.task
        # The slope of the loss by each sample's log-odds against its class.
        right, share = point.credit, task.weights / np.float32(len(task.weights))
        pull = share * (1 - right) * right / (right + LEAST_PROBABILITY)
        (near,) = (pull > _LEAST_PULL / len(pull)).nonzero()
        stride = max(1, -(-len(near) // _MOST_SAMPLES))
        #: The samples that take part, and the spikes of the network's neurons on them.
        self.samples = near[::stride]
        self.spikes = point.spikes.neurons.take(self.samples, axis=1)
        # For a sample that is far on the wrong side, the curvature is raised to keep steps short.
        stiffness = pull[self.samples] * np.maximum(right[self.samples], np.float32(0.3))
        root = np.sqrt(stride * stiffness)
        chips = point.spikes.variation
        gradient = spike_time_gradient(
            task.simulator,
            landscape.sensitivity,
            network,
            task.inputs,
            point.spikes.neurons,
            _margin_gradient(point, self.samples) * root,
            self.samples,
            None if chips.gain is None else chips.gain[chips.draw].take(self.samples, axis=1),
        )
        self._weight = network.weight / landscape.firing_weight
        self._bounds, self._landscape = _bounds(point), landscape
        self._time_step = task.simulator.clock.dt_ms / landscape.window_ms
        self.potential, self.new_weight = gradient.potential, gradient.new_weight
        self.residual: Singles = stride * pull[self.samples] / root
        self.jacobian: Singles = np.vstack([gradient.weight, gradient.delay])
        weights = np.arange(len(network.weight))
        self.jacobian[: len(weights)] *= np.float32(landscape.firing_weight)
        self.jacobian[len(weights) :] /= np.float32(self._time_step)
        self.slope: Floats = (self.jacobian @ self.residual).astype(float)
        self.slope[weights] += 2 * _DECAY * network.weight / landscape.firing_weight
        self._curvature: Floats = (self.jacobian @ self.jacobian.T).astype(float)
        self._curvature[weights, weights] += 2 * _DECAY

    def step(self, damping: float) -> Floats:
        """Return the step to the minimum. Delays move by whole steps; weights make up the rest."""
        damped, size = self._damped(damping), len(self._weight)
        step, free = np.zeros(2 * size), np.ones(2 * size, bool)
        if self._bounds is not None:
            free = self._bounds[(self.slope < 0).astype(int), np.arange(2 * size)] != 0
        self._settle(step, free, damped)
        step[size:], free[size:] = np.rint(step[size:] / self._time_step) * self._time_step, False
        self._settle(step, free, damped)
        return step

    def on_grid(self, step: Floats, top_level: int, damping: float) -> Floats:
        """Return `step` such that it ends on whole multiples of one scale, up to `top_level`.

        From the largest down, each weight is rounded, and those after it make up for that (Babai's
        nearest plane). Of a few scales, of which the smaller cut weights off, the best is taken.
        """
        from scipy.linalg import lapack

        size = len(self._weight)
        order = np.argsort(np.abs(self._weight + step[:size]), kind="stable")
        wanted = (self._weight + step[:size])[order]
        root, failed = lapack.dpotrf(self._damped(damping)[np.ix_(order, order)])
        root = np.eye(size) if failed else root
        unit = abs(self._landscape.firing_weight)
        scale = self._landscape.constraints.grid_step(np.abs(wanted[-1]) * unit * _CUTS) / unit
        signs = self._weight[order] + self._bounds[:, order] if self._bounds is not None else None
        low, high = np.sign([[-1] * size, [1] * size] if signs is None else signs) * top_level
        miss, pulls = np.zeros((size, len(scale))), root / root.diagonal()[:, None]
        for place in reversed(range(size)):
            best = (wanted[place] - pulls[place, place + 1 :] @ miss[place + 1 :]) / scale
            level = np.minimum(np.maximum(np.rint(best), low[place]), high[place])
            miss[place] = level * scale - wanted[place]
        rounded = step.copy()
        rounded[order] += miss[:, ((root @ miss) ** 2).sum(axis=0).argmin()]
        return rounded

    def _settle(self, step: Floats, free: Bools, damped: Floats) -> None:
        """Move the `free` parameters to the minimum. Those that meet a bound stay there."""
        for _ in range(3):
            if free.any():
                rows, fixed = (damped, 0) if free.all() else (damped[free], np.where(free, 0, step))
                pull = self.slope[free] + np.dot(rows, fixed) if np.ndim(fixed) else self.slope
                step[free] = -_solve(rows if free.all() else rows[:, free], pull)
            if self._bounds is None:
                return
            within = step.clip(*self._bounds)
            stopped, step[:] = within != step, within
            if not stopped.any():
                return
            free &= ~stopped

    def solve(self, right: NDArray[np.floating]) -> Floats:
        """Return the inverse of the damped curvature times `right`."""
        return _solve(self._damped(DAMPING), right)

    def ridge(self, curvature: NDArray[np.floating], damping: float = DAMPING) -> Floats:
        """Return what damping adds to the curvature of parameters."""
        floor = 0.02 * self._curvature.diagonal().mean()
        return np.asarray((damping + 1e-5) * (curvature + floor), dtype=float)

    def _damped(self, damping: float) -> Floats:
        return self._curvature + np.diag(self.ridge(self._curvature.diagonal(), damping))


def _bounds(point: Point) -> Floats | None:
    """Return the least and the greatest step of each parameter, if the hardware limits any."""
    network, landscape = point.network, point.landscape
    limits, size = landscape.constraints, len(network.weight)
    if limits.max_delay_ms == np.inf and not limits.hardware.dale and not landscape.gate_weights:
        return None
    bounds = np.tile([[-np.inf], [np.inf]], 2 * size)
    if limits.hardware.dale:
        sign = np.sign(np.bincount(network.source, network.weight))[network.source]
        for bound, side in zip(bounds, (1, -1), strict=True):
            bound[:size][sign == side] = -network.weight[sign == side] / landscape.firing_weight
    if landscape.gate_weights:
        bounds[:, :size] = 0
    if limits.max_delay_ms < np.inf:
        bounds[:, size:] = np.subtract([[0.0], [limits.max_delay_ms]], network.delay_ms)
        bounds[:, size:] /= landscape.window_ms
    return bounds


def _margin_gradient(point: Point, samples: NDArray[np.intp]) -> Singles:
    """Return how the log-odds against each sample's class change as an output fires later."""
    task: Any = point.landscape.task
    right = task.labels[samples] == np.arange(point.network.n_outputs)[:, None]
    rivals = point.probabilities[0].take(samples, axis=1) * ~right
    shares: Singles = right - rivals / rivals.sum(axis=0)
    return shares * np.float32(task.simulator.clock.dt_ms / task.readout.temperature_ms)


def one_blas_thread() -> Any:
    """Matrices are small here, and their rounding must not depend on the number of threads."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401 (loads its own BLAS, which the controller must see)

    return ThreadpoolController()


def _solve(matrix: Floats, right: NDArray[np.floating]) -> Floats:
    from scipy.linalg import lapack  # slow to import, and prediction needs none

    _, solution, failed = lapack.dposv(matrix, right)
    return np.zeros(right.shape) if failed else np.asarray(solution)
