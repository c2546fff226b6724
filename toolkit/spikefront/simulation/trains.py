"""Spike trains: what goes into a simulation, and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from spikefront import limits
from spikefront.arrays import Floats, Ints
from spikefront.errors import SpikefrontError
from spikefront.network import refuse_quantities
from spikefront.simulation.circuit import Circuit
from spikefront.simulation.clock import Clock
from spikefront.simulation.drive import Drive
from spikefront.simulation.variation import NO_VARIATION, Variation


class TrainJob(NamedTuple):
    """What a backend is asked to run. Trains are as `train_steps` returns them."""

    circuit: Circuit
    #: A `Drive` needs plain terminals and no teacher. Each of its samples has its own length.
    inputs: Ints | Drive
    teacher: Ints | None = None
    #: In the place of the circuit's own.
    fields: Floats | None = None
    #: Whether each neuron fires at most once. For a single sample.
    once: bool = False
    #: Which parts of `TrainResult` are needed. Traces are for a single sample.
    keep_spikes: bool = False
    keep_fields: bool = False
    keep_traces: bool = False
    #: Gains act on the weights at the start of a sample.
    variation: Variation = NO_VARIATION
    #: Whether a state that is not finite is left to the caller, in place of an error.
    may_diverge: bool = False

    def clock(self, usual: Clock) -> Clock:
        """Return the simulator's clock, or for a drive one as long as its longest sample."""
        if not isinstance(self.inputs, Drive):
            return usual
        return Clock(max(1, self.inputs.n_steps) * usual.dt_ms, usual.dt_ms)


class TrainResult(NamedTuple):
    """What a backend returns, for hidden neurons and outputs. Parts not asked for may be empty."""

    #: (samples, neurons); -1 where the state diverged.
    counts: Ints
    #: The steps of all trains end to end, in the order of `counts`.
    spikes: Ints
    #: The synapses after their last event: (samples, terminals, fields).
    fields: Floats
    #: (neurons, steps, variables)
    traces: Floats

    @classmethod
    def joined(cls, parts: Sequence[TrainResult]) -> TrainResult:
        """Return the results for consecutive samples as one."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def padded(self, filler: int) -> Ints:
        """Return the steps as (samples, neurons, spikes)."""
        longest = int(self.counts.max(initial=0))
        limits.RESULT_VALUES.check(self.counts.size * longest)
        steps = np.full((*self.counts.shape, longest), filler, np.int32)
        steps[np.arange(longest) < self.counts[..., None]] = self.spikes
        return steps


@dataclass(frozen=True, eq=False)
class Trains:
    """The result of `Simulator.spike_trains`. Its neurons are the hidden ones, then the outputs."""

    _result: TrainResult
    _circuit: Circuit
    _clock: Clock

    @property
    def counts(self) -> Ints:
        """The number of spikes: (samples, neurons)."""
        return self._result.counts

    @cached_property
    def spikes_ms(self) -> Floats:
        """The spike times, filled up with NaN: (samples, neurons, spikes)."""
        steps = self._result.padded(-1)
        return np.where(steps < 0, np.nan, steps * self._clock.dt_ms)

    def train(self, sample: int = 0, neuron: int = -1) -> Floats:
        """Return the spike times of one neuron, by default the last output, in ms."""
        return np.asarray(self.spikes_ms[sample, neuron, : self.counts[sample, neuron]])

    @property
    def weights(self) -> Floats:
        """The weights at the end of each sample: (samples, terminals)."""
        return self._result.fields[..., 0]

    @cached_property
    def state(self) -> list[dict[str, Floats]]:
        """Each pathway's variables after each synapse's last event: (samples, terminals)."""
        return self._circuit.state(self._result.fields)


@dataclass(frozen=True, eq=False)
class Traces:
    """The result of `Simulator.traces`. Its neurons are the hidden ones, then the outputs."""

    time_ms: Floats
    #: Each state variable in SI units, as the threshold saw it in each step: (neurons, steps).
    state: dict[str, Floats]
    #: The spike times, filled up with NaN: (neurons, spikes).
    spikes_ms: Floats


def train_steps(clock: Clock, time_ms: ArrayLike, n_trains: int, name: str) -> Ints:
    """Return (samples, trains, spikes) as rising steps, filled up with ``clock.n_steps``.

    Spikes of one train that fall on one step become one, as Brian2 allows no more.
    """
    expected = f"{name} must have the shape (samples, {n_trains}, spikes), with NaN for no spike"
    refuse_quantities(time_ms)
    try:
        times = np.asarray(time_ms, dtype=float)
    except TypeError, ValueError:
        raise SpikefrontError(f"{expected}.") from None
    if times.ndim not in (2, 3) or times.shape[1] != n_trains:
        raise SpikefrontError(f"{expected}, not {times.shape}.")
    if (times < 0).any():
        raise SpikefrontError(f"{name} cannot hold spikes before 0 ms. Write NaN for no spike.")
    end = clock.n_steps
    steps = np.fmin(clock.steps(np.atleast_3d(times)), end).astype(np.int32, order="C")
    if ((steps[..., 1:] <= steps[..., :-1]) & (steps[..., 1:] < end)).any():
        steps.sort()
        steps[..., 1:][steps[..., 1:] == steps[..., :-1]] = end
        steps.sort()
    return steps
