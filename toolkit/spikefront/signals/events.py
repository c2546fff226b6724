"""Spikes that a user has recorded, held one by one."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from spikefront import limits
from spikefront.arrays import Floats, Ints
from spikefront.coding.timed import TimedSamples
from spikefront.errors import DataError, check_whole
from spikefront.network import refuse_quantities
from spikefront.signals.series import Signals
from spikefront.simulation.drive import starts_of, stretches


class Events(TimedSamples):
    """Spikes in any order, each with its sample, its channel and its time.

    Parameters
    ----------
    sample
        The number of each event's sample, from 0: its place among the labels.
    channel
        A whole number or a name.
    time_ms
        The time since the start of the sample.
    n_samples
        Needed only if the last samples have no events.

    Examples
    --------
    >>> Events(sample=[0, 1, 0], channel=["left", "left", "right"], time_ms=[3.0, 1.5, 0.2])
    <Events: 2 samples, 2 channels, 3 events>
    """

    #: For each event, in the order of samples and then of time: its place in `names`, and its time.
    channel: Ints
    time_ms: Floats

    def __init__(
        self,
        sample: ArrayLike,
        channel: ArrayLike,
        time_ms: ArrayLike,
        n_samples: int | None = None,
    ):
        refuse_quantities(time_ms)
        shapes = [np.shape(one) for one in (sample, channel, time_ms)]
        if len(set(shapes)) > 1 or len(shapes[0]) != 1:
            raise DataError(
                f"sample, channel and time_ms must be lists of one length, not of shapes {shapes}."
            )
        limits.EVENTS.check(shapes[0][0])
        sample, time_ms = _from_zero(sample, "sample"), _from_zero(time_ms, "time_ms")
        if (sample % 1).any():
            raise DataError("sample must hold whole numbers: each label's place, from 0.")
        least = int(sample.max(initial=-1)) + 1
        if n_samples is not None:
            check_whole("n_samples", n_samples, least)
        limits.ROWS.check(n_samples or least, "sample must count the samples from 0")
        sample = sample.astype(np.int32)
        codes, labels = pd.factorize(np.asarray(channel), sort=True)
        if (codes < 0).any():
            raise DataError(f"Event {codes.argmin()} has no channel.")
        if labels.dtype.kind == "f":
            if (labels % 1).any():
                raise DataError("channel must hold whole numbers or names. Are these the times?")
            labels = labels.astype(np.int64)
        limits.CHANNELS.check(len(labels))
        order = np.lexsort([codes, time_ms, sample])
        self.channel, self.time_ms = codes.astype(np.int32)[order], time_ms[order]
        self.starts = starts_of(np.bincount(sample, minlength=n_samples or 0))
        self.names = tuple(map(str, labels))

    @classmethod
    def of_tonic(cls, samples: Sequence[NDArray[np.void]]) -> Self:
        """Read a structured array for each sample: ``t`` in microseconds, ``x``, ``y`` and ``p``.

        Each combination of those of the last three that are there is a channel.
        """
        names = [getattr(getattr(one, "dtype", None), "names", None) or () for one in samples]
        fields = [name for name in "xyp" if name in names[0]]
        for place, own in enumerate(names):
            if not fields or not {"t", *fields} <= set(own):
                raise DataError(
                    f"Sample {place} has the fields {own}, but needs t in microseconds, and x, y "
                    "or p as the other samples have them."
                )
        counts = [len(one) for one in samples]
        limits.EVENTS.check(sum(counts))
        time_us, *columns = (
            np.concatenate([one[name] for one in samples]) for name in ["t", *fields]
        )
        places = pd.DataFrame(dict(zip(fields, columns, strict=True)), dtype=np.int64)
        groups = places.groupby(fields, as_index=False)
        sample = np.arange(len(samples)).repeat(counts)
        events = cls(sample, groups.ngroup(), time_us / 1000, len(samples))
        events.names = tuple(
            " ".join(f"{name}{value}" for name, value in zip(fields, place, strict=True))
            for place in groups.size()[fields].to_numpy()
        )
        return events

    def __repr__(self) -> str:
        counts = f"{len(self)} samples, {len(self.names)} channels, {len(self.channel)} events"
        return f"<Events: {counts}>"

    @property
    def sample(self) -> NDArray[np.intp]:
        """The number of each event's sample."""
        return np.arange(len(self)).repeat(np.diff(self.starts))

    @property
    def last_ms(self) -> Floats:
        """The time of each sample's last event, or 0."""
        return np.where(np.diff(self.starts), np.append(self.time_ms, 0)[self.starts[1:] - 1], 0)

    def take(self, places: NDArray[np.intp]) -> Self:
        """Return the samples in these places."""
        taken = copy.copy(self)
        taken.starts, members = stretches(self.starts, np.asarray(places))
        taken.channel, taken.time_ms = self.channel[members], self.time_ms[members]
        return taken


def _from_zero(values: ArrayLike, name: str) -> Floats:
    array = np.asarray(values)
    if array.dtype.kind == "m" and name == "time_ms":
        array = array / np.timedelta64(1, "ms")
    try:
        if array.dtype.kind not in "iufO":
            raise TypeError
        numbers = array.astype(float)
    except TypeError, ValueError:
        raise DataError(f"{name} must hold numbers, counted from 0.") from None
    if (wrong := ~(np.isfinite(numbers) & (numbers >= 0))).any():
        start = "the start of each sample" if name == "time_ms" else "0"
        raise DataError(
            f"Event {wrong.argmax()} has {name} = {numbers[wrong][0]:g}. It must be finite and "
            f"not negative: count from {start}."
        )
    return numbers


def as_samples(X: Any) -> Signals | Events:
    """Return whatever a user gave as signals or as events."""
    if isinstance(X, Signals | Events):
        return X
    listed = isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.dtype == object)
    if listed and len(X) and getattr(getattr(X[0], "dtype", None), "names", None):
        return Events.of_tonic(X)
    if isinstance(X, np.ndarray) and X.dtype.names:
        raise DataError("Give a list with an array of events for each sample, as in [events].")
    return Signals(X)


def training_samples(X: Any) -> Signals | Events:
    """Like `as_samples`. With no network to compare it to, an array's axes are checked too."""
    if isinstance(samples := as_samples(X), Signals) and samples is not X and len(samples):
        samples.check_axes()
    return samples
