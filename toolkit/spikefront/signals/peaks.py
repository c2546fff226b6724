"""Gain control, for a channel on which one scale would squash many samples to nothing."""

import numpy as np
import pandas as pd
import pydantic

from spikefront.arrays import Floats
from spikefront.records import Record
from spikefront.signals.series import Signals
from spikefront.simulation.drive import Starts

#: It takes a quarter of the samples to be so many times smaller than the largest tenth.
_SPAN = 20


class Peak(Record):
    """A channel's level and change are divided by the largest of them in the sample so far.

    The logarithm of that peak is a third measure, the size.
    """

    channel: pydantic.NonNegativeInt
    #: The reading from which the level counts.
    origin: float
    #: The peak with which a sample begins.
    least: pydantic.PositiveFloat
    #: Those of the size.
    centre: float = 0.0
    scale: pydantic.PositiveFloat = 1.0

    def divide(self, measures: Floats, starts: Starts) -> Floats:
        """Divide the channel's own columns of (frames, measures) in place. Return the size."""
        own = measures[:, 2 * self.channel : 2 * self.channel + 2]
        own[:, 0] -= self.origin
        largest = pd.Series(np.fmax.reduce(np.abs(own), axis=1, initial=self.least))
        peak = largest.groupby(np.arange(len(starts) - 1).repeat(np.diff(starts))).cummax()
        own /= peak.to_numpy(float)[:, None]
        return np.where(np.isnan(own[:, 0]), np.nan, np.log(peak.to_numpy()))

    def levelled(self, signals: Signals) -> Signals:
        """Return the samples with this channel at its usual size in each."""
        samples = [signals.sample(place).astype(float) for place in range(len(signals))]
        own = [sample[self.channel] - self.origin for sample in samples]
        sizes = np.array([np.fmax.reduce(np.abs(one), initial=self.least) for one in own])
        for sample, one, gain in zip(samples, own, np.median(sizes) / sizes, strict=True):
            sample[self.channel] = self.origin + gain * one
        return Signals(samples, signals.names)


def peaks_of(signals: Signals) -> list[Peak]:
    """Return a `Peak` for each channel whose samples differ vastly in size.

    Sizes count from 0 or, for a sensor with an offset, from the middle of the quietest sample.
    """
    lows, highs = (
        extreme.reduceat(signals.values, signals.starts[:-1]).astype(float).T
        for extreme in (np.fmin, np.fmax)
    )
    found = []
    for channel, (low, high) in enumerate(zip(lows, highs, strict=True)):
        quietest = np.nan_to_num(high - low, nan=np.inf).argmin()
        for origin in (0.0, (low[quietest] + high[quietest]) / 2):
            sizes = np.maximum(high - origin, origin - low)
            # Silence needs no gain, nor does what differs from it only by rounding.
            sizes = sizes[sizes > 4 * np.finfo(signals.values.dtype).eps * abs(origin)]
            least, small, large = np.quantile(sizes if len(sizes) else 1, [0.02, 0.25, 0.9])
            if large > _SPAN * small:
                found.append(Peak(channel=channel, origin=origin, least=least / 4))
                break
    return found
