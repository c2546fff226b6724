"""Inputs and networks on which to try a learning rule."""

import numpy as np
from numpy.typing import ArrayLike

from spikefront import limits
from spikefront.arrays import Floats
from spikefront.errors import SpikefrontError
from spikefront.network import Network


def temporal_xor() -> tuple[Floats, Floats]:
    """Return the input and target times of XOR, as (4, 3) and (4, 1).

    Input 0 is a reference at 0 ms, and the others fire at 0 or 6 ms. The target is 10 ms if they
    differ and 16 ms if they agree.
    """
    input_ms = np.array([[0.0, 0, 0], [0, 0, 6], [0, 6, 0], [0, 6, 6]])
    return input_ms, np.where(input_ms[:, [1]] == input_ms[:, [2]], 16.0, 10.0)


def lone_neuron(weights: ArrayLike) -> Network:
    """Return one neuron with an input for each weight, and no delays."""
    count = np.size(weights)
    return Network(count, 0, 1, np.arange(count), np.full(count, count), weights, np.zeros(count))


def poisson_trains(
    rates_hz: ArrayLike, duration_ms: float, seed: int | np.random.Generator = 0
) -> Floats:
    """Return the spike times of a Poisson train for each rate, along a new last axis.

    Trains are sorted and filled up with NaN.

    Examples
    --------
    >>> poisson_trains([[20, 0, 5]], duration_ms=400).shape[:2]
    (1, 3)
    """
    expected = np.asarray(rates_hz, dtype=float) * duration_ms / 1000
    if not (duration_ms > 0 and (np.isfinite(expected) & (expected >= 0)).all()):
        raise SpikefrontError("Rates must be finite and not negative, and the duration above 0.")
    limits.RESULT_VALUES.check(expected.size * expected.max(initial=0))
    rng = np.random.default_rng(seed)
    counts = np.asarray(rng.poisson(expected))
    times = np.full((*counts.shape, counts.max(initial=0)), np.nan)
    times[np.arange(times.shape[-1]) < counts[..., None]] = rng.uniform(
        0, duration_ms, counts.sum()
    )
    times.sort()
    return times
