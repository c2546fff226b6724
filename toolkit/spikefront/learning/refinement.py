"""Lower a network's loss by moving its weights and delays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from spikefront.classifier.trial import Task, Trial
from spikefront.learning.gradient import Kernel, Values, spike_time_gradient
from spikefront.learning.one_plus_lambda import one_plus_lambda
from spikefront.network import Network, Population

Floats = NDArray[np.float64]

#: The damping of a first step, as a share of each parameter's curvature.
DAMPING = 0.01
#: A penalty on squared firing weights, which keeps weights finite where classes separate.
_DECAY = 1e-5
#: Refinement ends when a step promises less than this share of the loss.
_TOLERANCE = 1e-3
#: Samples that pull less than this do not enter the quadratic model, and no more than so many do.
_LEAST_PULL, _MOST_SAMPLES = 0.01, 4096


@dataclass(frozen=True)
class Landscape:
    """A task, with the neuron's kernel and the sizes in which weights and delays are measured."""

    task: Task
    kernel: Kernel
    firing_weight: float
    #: The time from the earliest input spike to the latest.
    window_ms: float

    def at(self, network: Network) -> "Point":
        """Return a network with its loss and its surroundings."""
        return Point(self, network)


class Point:
    """A network on a landscape. Steps from it are in firing weights, then in windows of delay."""

    def __init__(self, landscape: Landscape, network: Network):
        self.landscape, self.network = landscape, network
        self.trial = Trial(landscape.task, Population.of([network]), hidden=True)
        decay = _DECAY * np.sum((network.weight / landscape.firing_weight) ** 2)
        self.loss = float(np.nan_to_num(self.trial.loss[0] + decay, nan=np.inf))

    @cached_property
    def local(self) -> "Quadratic":
        """A model of the loss around this point."""
        return Quadratic(self)

    def moved(self, step: Floats) -> Network:
        """Return the network after `step`."""
        network, landscape, n_rows = self.network, self.landscape, len(self.network.weight)
        return self.timed(
            network.replace(weight=network.weight + step[:n_rows] * landscape.firing_weight),
            network.delay_ms + step[n_rows:] * landscape.window_ms,
        )

    def timed(self, network: Network, delay_ms: Floats) -> Network:
        """Return `network` with the shortest whole delays that differ as `delay_ms` do.

        A neuron whose inputs all come later fires that much later, and its targets can make up for
        it. So `delay_ms` may be negative, and no step of a search ever meets a bound.
        """
        clock = self.landscape.task.simulator.clock
        delay, shift = clock.steps(delay_ms), np.zeros(network.n_neurons)
        layer = np.minimum(network.target, network.n_inputs + network.n_hidden)  # outputs as one
        for neuron in np.unique(layer):
            rows = layer == neuron
            shift[neuron] = (shift[network.source[rows]] - delay[rows]).max()
        delay += shift[layer] - shift[network.source]
        return network.replace(delay_ms=(delay * clock.dt_ms).round(12))

    def refined(self, n_steps: int) -> "Point":
        """Return the best point that up to `n_steps` damped Gauss-Newton steps find.

        A step is kept only if the simulated loss falls, so an approximate kernel does no harm.
        """
        best, damping = self, DAMPING
        for _ in range(n_steps if self.loss < np.inf else 0):
            step = best.local.step(damping)
            if -step @ best.local.slope < _TOLERANCE * best.loss:
                break
            tried = self.landscape.at(best.moved(step))
            best, damping = (tried, damping / 4) if tried.loss < best.loss else (best, damping * 8)
        return best

    def evolved(self, rng: np.random.Generator, generations: int) -> Network:
        """Return the best network that the evolution strategy finds, which needs no gradient."""
        landscape, size = self.landscape, rng.lognormal(np.log(0.02), 0.8)
        network, _ = one_plus_lambda(
            self.network,
            lambda population: Trial(landscape.task, population).loss,
            rng,
            size * np.hypot(self.network.weight, landscape.firing_weight / 4),
            size * landscape.window_ms,
            generations,
            n_children=4,
        )
        return self.timed(network, network.delay_ms)


class Quadratic:
    """The loss after a step, as half the square of ``residual + step @ jacobian``.

    Each sample's loss is taken as a function of one margin, so a single pass backwards gives both
    slope and curvature, and only samples near or past a class boundary take part.
    """

    def __init__(self, point: Point):
        landscape, network, task = point.landscape, point.network, point.landscape.task
        pull, stiffness = (values[0] for values in point.trial.margin_derivatives)
        (near,) = (pull > _LEAST_PULL / len(pull)).nonzero()
        stride = max(1, -(-len(near) // _MOST_SAMPLES))
        #: The samples that take part, and the spikes of the network's neurons on them.
        self.samples = near[::stride]
        self.spikes = point.trial.all_steps.take(self.samples, axis=1)
        root = np.sqrt(stride * stiffness[self.samples])
        gradient = spike_time_gradient(
            task.simulator,
            landscape.kernel,
            network,
            task.inputs,
            point.trial.all_steps,
            point.trial.margin_gradient(self.samples)[0] * root,
            self.samples,
        )
        self._time_step = task.simulator.clock.dt_ms / landscape.window_ms
        self.potential = gradient.potential
        self.residual: Values = stride * pull[self.samples] / root
        self.jacobian: Values = np.vstack([gradient.weight, gradient.delay])
        weights = np.arange(len(network.weight))
        self.jacobian[: len(weights)] *= np.float32(landscape.firing_weight)
        self.jacobian[len(weights) :] /= np.float32(self._time_step)
        self.slope: Floats = (self.jacobian @ self.residual).astype(float)
        self.slope[weights] += 2 * _DECAY * network.weight / landscape.firing_weight
        self._curvature: Floats = (self.jacobian @ self.jacobian.T).astype(float)
        self._curvature[weights, weights] += 2 * _DECAY

    def step(self, damping: float) -> Floats:
        """Return the step to the minimum. Delays move by whole steps; weights make up the rest."""
        damped, n_rows = self._damped(damping), len(self.slope) // 2
        step = -_solve(damped, self.slope)
        step[n_rows:] = np.rint(step[n_rows:] / self._time_step) * self._time_step
        slope = self.slope[:n_rows] + damped[:n_rows, n_rows:] @ step[n_rows:]
        step[:n_rows] = -_solve(damped[:n_rows, :n_rows], slope)
        return step

    def solve(self, right: NDArray[np.floating]) -> Floats:
        """Return the inverse of the damped curvature times `right`."""
        return _solve(self._damped(DAMPING), right)

    def ridge(self, curvature: NDArray[np.floating], damping: float = DAMPING) -> Floats:
        """Return what damping adds to the curvature of parameters."""
        floor = 0.02 * self._curvature.diagonal().mean()
        return np.asarray((damping + 1e-5) * (curvature + floor), dtype=float)

    def _damped(self, damping: float) -> Floats:
        return self._curvature + np.diag(self.ridge(self._curvature.diagonal(), damping))


def _solve(matrix: Floats, right: NDArray[np.floating]) -> Floats:
    from scipy.linalg import lapack  # slow to import, and prediction needs none

    _, solution, failed = lapack.dposv(matrix, right)
    return np.zeros(right.shape) if failed else np.asarray(solution)
