"""Exact gradients of first-spike times (SpikeProp), from the response of a linear neuron.

A neuron fires when the sum of ``w * response(t - t_pre - delay)`` reaches its threshold. Implicit
differentiation of that condition gives how its spike moves with each weight, delay and
presynaptic spike, and the chain rule carries this back from the outputs.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Steps
from spikefront.errors import ModelError
from spikefront.network import Network
from spikefront.simulation import Simulator
from spikefront.simulation.probes import single_input_steps

Values = NDArray[np.float32]

#: A potential that only grazes the threshold has an unbounded gradient. Its slope is taken to be at
#: least this share of the mean slope of the rising response.
_LEAST_SLOPE = 0.05


class Gradient(NamedTuple):
    """Derivatives of one quantity, for each sample apart. Times are in steps."""

    #: By each terminal's weight and delay: (terminals, samples).
    weight: Values
    delay: Values
    #: By the potential of each hidden and output neuron at its spike: (neurons, samples).
    potential: Values


@dataclass(frozen=True)
class ResponseCurve:
    """The potential that an input of weight 1 causes, as a share of the threshold.

    Entry ``n`` stands for the middle of the ``n``-th step after the input: a spike that is seen at
    the end of a step happened within it.
    """

    height: Values
    slope: Values
    least_slope: float

    @classmethod
    def exact(cls, simulator: Simulator) -> Self | None:
        """Return the neuron's own curve, or None if its equations allow no exact gradients."""
        linear = simulator.linear
        if linear is None or linear.gain is None or linear.readout @ linear.gain != 0:
            return None  # The last: an input that moves the potential at once fixes the spike time.
        return cls._of(linear.readouts(simulator.clock.n_steps) @ linear.gain / linear.level)

    @classmethod
    def required(cls, simulator: Simulator) -> Self:
        """Return the `exact` curve, or refuse the neuron."""
        if (curve := cls.exact(simulator)) is None:
            raise ModelError(
                f"{simulator.neuron.origin}: spike-time gradients need a linear neuron that rests "
                "without input, and whose inputs add to a current and not to the potential itself."
            )
        return curve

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

    def lags(self, spike: Steps, arrival: Steps) -> NDArray[np.intp]:
        """Return places in `height` and `slope`; 0, where both are 0, for no spike or no input."""
        with np.errstate(invalid="ignore"):
            lag = np.where(spike < np.inf, spike, np.float32(0)) - arrival
        return np.asarray(np.maximum(lag, 0, out=lag), dtype=np.intp)


def spikes_of(
    neurons: NDArray[np.integer],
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
    curve: ResponseCurve,
    network: Network,
    inputs: Steps,
    spikes: Steps,
    pull: Values,
    samples: NDArray[np.intp] | None = None,
    gain: Values | None = None,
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
    arrival += simulator.clock.steps(network.delay_ms).astype(np.float32)[:, None]
    lag = curve.lags(spikes[target], arrival)
    height, rise = curve.height.take(lag), curve.slope.take(lag)
    if gain is not None:
        height *= gain
        rise *= gain
    rise *= network.weight.astype(np.float32)[:, None]
    into = (np.arange(len(spikes))[:, None] == target).astype(np.float32)
    per_potential = -1 / np.maximum(into @ rise, np.float32(curve.least_slope))
    per_potential[spikes == np.inf] = 0
    by_time = np.zeros_like(spikes)
    by_time[network.n_hidden :] = pull
    potential = by_time * per_potential
    for neuron in np.unique(source[inner])[::-1]:
        onward = source == neuron
        by_time[neuron] -= (potential[target[onward]] * rise[onward]).sum(axis=0)
        potential[neuron] = by_time[neuron] * per_potential[neuron]
    at_target = potential[target]
    return Gradient(at_target * height, -at_target * rise, potential)
