"""Gradients of first-spike times (SpikeProp), for any neuron.

A neuron fires when a margin, such as its potential less its threshold, reaches 0. Implicit
differentiation of that condition gives how its spike moves with each weight, delay and
presynaptic spike, and the chain rule carries this back from the outputs. The margin's own
derivatives come from a `Sensitivity`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Numbers, Singles, Steps
from spikefront.network import Network, Population
from spikefront.simulation import Simulator
from spikefront.simulation.adjoint import Adjoint, Crossings
from spikefront.simulation.build import CannotCompile
from spikefront.simulation.probes import single_input_steps

#: From neurons, and when new terminals would reach them, to a value for each terminal and sample.
OfCandidates = Callable[[Numbers, Steps], Singles]

#: A potential that only grazes the threshold has an unbounded gradient. Its slope is taken to be at
#: least this share of the mean slope of the rising response.
_LEAST_SLOPE = 0.05


class Gradient(NamedTuple):
    """Derivatives of one quantity, for each sample apart. Times are in steps."""

    #: By each terminal's weight and delay: (terminals, samples).
    weight: Singles
    delay: Singles
    #: By the potential of each hidden and output neuron at its spike: (neurons, samples).
    potential: Singles
    #: By the weights of terminals that do not exist yet.
    new_weight: OfCandidates


class Sensitivity(Protocol):
    """How a neuron's margin depends on its inputs, in what a firing weight can add to it."""

    @property
    def least_slope(self) -> float:
        """The least that the margin is taken to gain in a step."""

    def at(
        self, spikes: Steps, target: Numbers, arrival: Steps, weight: Singles
    ) -> tuple[Crossings, OfCandidates]:
        """Take the arguments of `Adjoint.run`; also return how to find candidates' heights."""


def sensitivity_of(simulator: Simulator, firing_weight: float, response_ms: float) -> Sensitivity:
    """Return the quickest exact sensitivity of a neuron or, with no compiler, a rough one."""
    try:
        return ResponseCurve.exact(simulator) or FromEquations.of(
            simulator, firing_weight, response_ms
        )
    except CannotCompile:
        return ResponseCurve.measured(simulator, firing_weight)


@dataclass(frozen=True)
class FromEquations:
    """The sensitivity of any neuron: each is run back from its spike, on each sample."""

    adjoint: Adjoint
    firing_weight: float
    least_slope: float

    @classmethod
    def of(cls, simulator: Simulator, firing_weight: float, response_ms: float) -> Self:
        """Compile the derivatives of the simulator's neuron, without its noise."""
        dt_ms = simulator.clock.dt_ms
        adjoint = Adjoint(simulator.noise_free.neuron, dt_ms, firing_weight)
        return cls(adjoint, firing_weight, _LEAST_SLOPE / max(response_ms / dt_ms, 1))

    def at(
        self, spikes: Steps, target: Numbers, arrival: Steps, weight: Singles
    ) -> tuple[Crossings, OfCandidates]:
        """An upstroke magnifies all derivatives alike, so the largest height sets their scale."""
        height, rise, drift = self.adjoint.run(spikes, target, arrival, weight)
        largest = np.zeros_like(drift)
        for neuron in np.unique(target):
            largest[neuron] = np.abs(height[target == neuron]).max(axis=0)
        largest *= abs(self.firing_weight)
        scale = np.divide(1, largest, out=np.zeros_like(largest), where=largest > 1e-30)

        def heights(neurons: Numbers, new: Steps) -> Singles:
            both = np.append(target, neurons), np.vstack([arrival, new])
            found = self.adjoint.run(spikes, *both, weight).height[len(target) :]
            return np.asarray(found * scale[neurons])

        return Crossings(height * scale[target], rise * scale[target], drift * scale), heights


@dataclass(frozen=True)
class ResponseCurve:
    """The sensitivity of a linear neuron, which is the same on all samples.

    It is the potential that an input of weight 1 causes, as a share of the threshold. Entry ``n``
    stands for the middle of the ``n``-th step after the input: a spike that is seen at the end of a
    step happened within it.
    """

    height: Singles
    slope: Singles
    least_slope: float

    @classmethod
    def exact(cls, simulator: Simulator) -> Self | None:
        """Return the neuron's own curve, or None if it has none."""
        linear = simulator.linear
        if linear is None or linear.gain is None or linear.readout @ linear.gain != 0:
            return None  # The last: an input that moves the potential at once fixes the spike time.
        return cls._of(linear.readouts(simulator.clock.n_steps) @ linear.gain / linear.level)

    @classmethod
    def measured(cls, simulator: Simulator, firing_weight: float) -> Self:
        """Return the curve of a linear neuron that answers single inputs as this one does.

        If a weight ``w`` fires the neuron after ``n`` steps, the curve is ``1 / w`` there.
        """
        # Rising, because of the weights that fire in one step it is the weakest that just suffices.
        weights = firing_weight * np.geomspace(1.02, 64, 256)
        latency = single_input_steps(simulator.first_steps, weights)
        steps, first = np.unique(latency[np.isfinite(latency)], return_index=True)
        heights = 1 / weights[np.isfinite(latency)][first]
        lags = np.arange(simulator.clock.n_steps + 1)
        return cls._of(np.interp(lags, [0, *np.maximum(steps, 1)], [0, *heights]))

    @classmethod
    def _of(cls, response: NDArray[np.float64]) -> Self:
        before = np.concatenate([response[:1], response[:-1]])
        peak = int(np.abs(response).argmax())
        height, slope = (response + before) / 2, response - before
        return cls(height.astype(np.float32), slope.astype(np.float32), _LEAST_SLOPE / max(peak, 1))

    def at(
        self, spikes: Steps, target: Numbers, arrival: Steps, weight: Singles
    ) -> tuple[Crossings, OfCandidates]:
        """See `Sensitivity.at`."""
        ends = np.where(spikes < np.inf, spikes, np.float32(0))

        def lags(neurons: Numbers, steps: Steps) -> NDArray[np.intp]:
            """Return 0, where `height` and `slope` are 0, for no spike or no input."""
            lag = ends[neurons] - steps
            return np.asarray(np.maximum(lag, 0, out=lag), dtype=np.intp)

        lag = lags(target, arrival)
        rise = self.slope.take(lag)
        rise *= weight
        found = Crossings(self.height.take(lag), rise, np.zeros((len(spikes), 1), np.float32))
        return found, lambda neurons, new: self.height.take(lags(neurons, new), mode="clip")


def spikes_of(
    neurons: Numbers,
    inputs: Steps,
    spikes: Steps,
    samples: NDArray[np.intp] | None = None,
) -> Steps:
    """Return the spikes of `neurons`, be they inputs or not, on `samples` (by default all)."""
    distinct, places = np.unique(neurons, return_inverse=True)
    n_outer = np.searchsorted(distinct, len(inputs))
    rows = np.vstack([inputs[distinct[:n_outer]], spikes[distinct[n_outer:] - len(inputs)]])
    return np.asarray((rows if samples is None else rows.take(samples, axis=1))[places])


def spike_time_gradient(
    simulator: Simulator,
    sensitivity: Sensitivity,
    network: Network,
    inputs: Steps,
    spikes: Steps,
    pull: Singles,
    samples: NDArray[np.intp] | None = None,
    gain: Singles | None = None,
) -> Gradient:
    """Carry the derivatives of a quantity by the outputs' spike times back through a network.

    Parameters
    ----------
    inputs, spikes
        The argument and the result of ``simulator.first_steps(..., hidden=True)``.
    pull
        The derivative by each output's spike step: (outputs, samples). A silent neuron passes
        nothing back.
    samples
        The samples that `pull` and the result are for; by default all.
    gain
        What each weight was multiplied by on those samples: (terminals, samples).
    """
    source, target = network.source - network.n_inputs, network.target - network.n_inputs
    inner = source >= 0
    arrival = spikes_of(network.source, inputs, spikes, samples)
    spikes = spikes if samples is None else spikes.take(samples, axis=1)
    delay = simulator.clock.steps(network.delay_ms)
    arrival += delay.astype(np.float32)[:, None]
    weight = network.weight.astype(np.float32)[:, None] * (1 if gain is None else gain)
    order: slice | Numbers = slice(None)
    back = order
    if not simulator.neuron.inputs_commute:
        order = Population.of([network]).delivery_order(delay)
        back = np.argsort(order)
    found, heights = sensitivity.at(spikes, target[order], arrival[order], weight[order])
    height, rise = found.height[back], found.rise[back]
    if gain is not None:
        height *= gain
    into = (np.arange(len(spikes))[:, None] == target).astype(np.float32)
    per_potential = -1 / np.maximum(into @ rise + found.drift, np.float32(sensitivity.least_slope))
    per_potential[spikes == np.inf] = 0
    by_time = np.zeros_like(spikes)
    by_time[network.n_hidden :] = pull
    potential = by_time * per_potential
    for neuron in np.unique(source[inner])[::-1]:
        onward = source == neuron
        by_time[neuron] -= (potential[target[onward]] * rise[onward]).sum(axis=0)
        potential[neuron] = by_time[neuron] * per_potential[neuron]
    at_target = potential[target]
    return Gradient(
        at_target * height,
        -at_target * rise,
        potential,
        lambda neurons, new: heights(neurons, new) * potential[neurons],
    )
