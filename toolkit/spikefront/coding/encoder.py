"""What turns samples into the spikes of input neurons."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront.arrays import Floats, Ints, Steps
from spikefront.errors import SpikefrontError
from spikefront.records import Part
from spikefront.simulation.clock import Clock
from spikefront.simulation.drive import Drive
from spikefront.simulation.trains import train_steps


class Samples(Protocol):
    """What an encoder reads, such as the rows of a DataFrame."""

    def __len__(self) -> int: ...

    def __getitem__(self, part: slice, /) -> Self: ...

    def take(self, places: NDArray[np.intp], /) -> Self:
        """Return the samples in these places."""


def fingerprints(n_samples: int, sample: NDArray[np.integer], *parts: Any) -> NDArray[np.uint64]:
    """Hash the `parts` of each event, and add up the events of each `sample`."""
    each = pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(parts))), index=False)
    sums = np.zeros(n_samples, np.uint64)
    np.add.at(sums, sample, each.to_numpy())
    return sums


class Encoder(Part, ABC):
    """Turns samples into the spikes of input neurons. It is stored with the classifier."""

    #: What the inputs do, for a reader of the report.
    WORDS: ClassVar[str] = "Each sample is turned into spikes of the input neurons."

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The name of each input."""

    @property
    @abstractmethod
    def features(self) -> NDArray[np.intp]:
        """The number of the feature that each input reads, or -1 for none."""

    @abstractmethod
    def samples(self, X: Any) -> Any:
        """Check what a user gave, and return it as `Samples`."""

    @abstractmethod
    def spikes_ms(self, samples: Any, clock: Clock) -> Floats:
        """Return the spike times as (samples, inputs, spikes), filled up with NaN."""

    @abstractmethod
    def keeping(self, inputs: Sequence[int] | NDArray[np.integer]) -> Self:
        """Return the encoder of only these inputs."""

    def checked(self, X: Any) -> Any:
        """Like `samples`, for a prediction: it may warn of what is unlike in training."""
        return self.samples(X)

    def table(self, samples: Any) -> pd.DataFrame:
        """Return samples with a column for each feature, or with none if they are not rows."""
        return (
            samples
            if isinstance(samples, pd.DataFrame)
            else pd.DataFrame(index=range(len(samples)))
        )

    def most_spikes(self, clock: Clock) -> int:
        """Return about how many spikes a sample makes at most, which sizes the chunks."""
        return len(self.names)

    def window_ms(self, clock: Clock) -> float:
        """Return the time within which the inputs fire."""
        return clock.duration_ms

    def fingerprints(self, samples: Any, clock: Clock) -> NDArray[np.uint64]:
        """Return a number for each sample that follows from its inputs, and not from its place."""
        times = self.spikes_ms(samples, clock)
        sample, channel, _ = fired = np.nonzero(~np.isnan(times))
        return fingerprints(len(times), sample, channel, times[fired])

    def jittered(self, inputs: Any, share: float, clock: Clock, rng: np.random.Generator) -> Any:
        """Return what `first_steps` or `train_steps` made, with each spike moved at random.

        The deviation is a `share` of the window. No spike comes before the start.
        """
        moved = rng.standard_normal(inputs.shape, np.float32)
        moved *= share * self.window_ms(clock) / clock.dt_ms
        moved += np.where(inputs < clock.n_steps, inputs, np.float32(np.inf))
        np.rint(moved.clip(0, out=moved), out=moved)
        if inputs.ndim == 3:
            return train_steps(clock, moved * clock.dt_ms, len(self.names), "The inputs")
        np.putmask(moved, moved >= clock.n_steps, np.inf)
        return moved

    def first_steps(self, samples: Any, clock: Clock) -> Steps:
        """Return the inputs of neurons that fire at most once: (inputs, samples)."""
        spikes = self.spikes_ms(samples, clock)
        if spikes.shape[2] != 1:
            raise SpikefrontError("A readout of first spikes needs inputs that fire at most once.")
        return clock.spike_steps(spikes[..., 0].T)

    def train_steps(self, samples: Any, clock: Clock) -> Ints | Drive:
        """Return the inputs of neurons that fire again and again: (samples, inputs, spikes)."""
        return train_steps(clock, self.spikes_ms(samples, clock), len(self.names), "The inputs")
