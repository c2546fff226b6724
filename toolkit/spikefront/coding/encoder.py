"""What turns samples into the spikes of input neurons."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront.arrays import Bools, Floats, Ints, Steps
from spikefront.coding.typical import typical_rows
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


class Waveform(NamedTuple):
    """Values at even steps of time, from 0."""

    name: str
    step_ms: float
    values: Floats


def fingerprints(n_samples: int, sample: NDArray[np.integer], *parts: Any) -> NDArray[np.uint64]:
    """Hash the `parts` of each event, and add up the events of each `sample`."""
    each = pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(parts))), index=False)
    sums = np.zeros(n_samples, np.uint64)
    np.add.at(sums, sample, each.to_numpy())
    return sums


class Encoder(Part, ABC):
    """Turns samples into the spikes of input neurons. It is stored with the classifier."""

    #: For a reader of the report: what a sample and a feature are called, and what the inputs do.
    SAMPLE: ClassVar[str] = "row"
    FEATURE: ClassVar[str] = "feature"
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
        is_table = isinstance(samples, pd.DataFrame)
        return samples if is_table else pd.DataFrame(index=range(len(samples)))

    def single(self, sample: Any) -> Any:
        """Like `samples`, for one that may come without the axis of samples."""
        if isinstance(sample, pd.Series | dict):
            sample = pd.DataFrame([dict(sample)])
        return self.samples([sample] if np.ndim(sample) == 1 else sample)

    def typical(
        self,
        samples: Any,
        labels: NDArray[np.intp],
        classes: Sequence[int],
        read: NDArray[np.intp],
        decide: Callable[[Any], NDArray[np.intp]],
    ) -> tuple[Any, dict[int, bool]]:
        """Make up a sample for each of the `classes` that it can, in the features that are `read`.

        Return the samples, and for the class of each whether it comes from that class's own
        samples, and not from the answers of `decide`. None of them is a real one.
        """
        table = self.table(samples)
        found = typical_rows(table, labels, classes, read, decide) if table.shape[1] else {}
        rows = pd.DataFrame([row for row, _ in found.values()], columns=table.columns)
        return rows, {label: is_own for label, (_, is_own) in found.items()}

    @property
    def firing(self) -> Bools:
        """Whether each input sends spikes, and not graded values."""
        return np.ones(len(self.names), bool)

    def waveforms(self, sample: Any, clock: Clock) -> list[Waveform]:
        """Return what is read of one sample over time, if it has a course in time."""
        return []

    def timing(self, clock: Clock) -> str:
        """Say how a sample's time relates to the network's, if it has a time of its own."""
        return ""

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
