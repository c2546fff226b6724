"""Rates to regular spike trains, and spike counts to classes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikefront import limits
from spikefront.errors import SpikefrontError


def regular_trains(rates_hz: ArrayLike, duration_ms: float) -> NDArray[np.float64]:
    """Return spike times from 0 ms with intervals of ``1 / rate``, along a new last axis.

    Slower trains are filled up with NaN, and a rate of 0 gives no spike.

    Examples
    --------
    >>> regular_trains([100, 50], duration_ms=30).tolist()
    [[0.0, 10.0, 20.0], [0.0, 20.0, nan]]
    """
    rates = np.asarray(rates_hz, dtype=float)
    if not (np.isfinite(rates) & (rates >= 0)).all():
        raise SpikefrontError("Rates must be finite and not negative.")
    longest = np.ceil(rates.max(initial=0) * duration_ms / 1000)
    limits.RESULT_VALUES.check(rates.size * longest)
    interval_ms = 1000 / np.where(rates > 0, rates, np.nan)
    times = interval_ms[..., None] * np.arange(longest)
    np.putmask(times, times >= duration_ms, np.nan)
    return np.asarray(times)


def count_scores(
    counts: NDArray[np.integer], last_steps: NDArray[np.integer], n_steps: int
) -> NDArray[np.float64]:
    """Return each output's spike count, less under half a spike for the lateness of its last one.

    So the most spikes win, and among equal counts the output that got there first.
    """
    return np.asarray(np.where(counts > 0, counts - last_steps / (2 * n_steps), 0.0))
