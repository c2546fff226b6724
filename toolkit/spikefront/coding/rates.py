"""Rates as regular spike trains."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from spikefront import limits
from spikefront.arrays import Floats
from spikefront.coding.channels import Coding
from spikefront.coding.encoder import Encoder
from spikefront.errors import SpikefrontError
from spikefront.simulation.clock import Clock


def regular_trains(rates_hz: ArrayLike, duration_ms: float) -> Floats:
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


class RateCoding(Coding):
    """A coding whose values are rates in Hz, at which the inputs fire regularly."""

    WORDS = (
        "Each input neuron reads one feature and fires regularly: faster for a larger value, and "
        "fast where a category holds."
    )

    kind: str = "rate"

    @classmethod
    def like(cls, coding: Coding) -> Self:
        """Return a coding that takes the values of another for rates."""
        return cls(**{name: value for name, value in coding if name != "kind"})

    def spikes_ms(self, samples: Any, clock: Clock) -> Floats:
        return regular_trains(self.apply(samples), clock.duration_ms)

    first_steps = Encoder.first_steps

    def window_ms(self, clock: Clock) -> float:
        """The mean interval between spikes, since it is the intervals that carry the values."""
        return 1000 / float(np.mean([rate for one in self.channels for rate in one.values]))

    @property
    def fastest_hz(self) -> float:
        """The highest rate of any input."""
        return max(max(channel.missing, *channel.values) for channel in self.channels)

    def most_spikes(self, clock: Clock) -> int:
        return len(self.channels) * math.ceil(self.fastest_hz * clock.duration_ms / 1000)
