"""Recordings with a reading on every channel at a steady rate, from the forms that people have."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront import limits
from spikefront.coding.timed import TimedSamples
from spikefront.errors import DataError
from spikefront.simulation.drive import Starts, starts_of, stretches

_FORMS = "Give an array of (samples, channels, steps), or a list of (channels, steps)"
_SWAP = "swap the last two axes, as with X.transpose(0, 2, 1)"


class Signals(TimedSamples):
    """Series of readings, which may differ in length.

    Parameters
    ----------
    X
        An array of (samples, channels, steps) or, for one channel, (samples, steps); a list of
        such samples; or one of sktime's frames. NaN is a gap, or at a sample's end padding.
    names
        A name for each channel. By default they are a frame's columns, or else numbers.

    Examples
    --------
    >>> Signals([[1.0, 2.0, 3.0], [4.0, np.nan, 6.0, np.nan]]).lengths
    array([3, 3])
    """

    #: (readings of all samples, channels). A gap repeats the last reading; before any, it is NaN.
    values: NDArray[np.floating]
    #: Whether the channels came with these names.
    named: bool

    def __init__(self, X: Any, names: Sequence[str] | None = None):
        X, columns = _from_frames(X)
        values, lengths = _end_to_end(X)
        limits.CHANNELS.check(values.shape[1])
        names = columns if names is None else names
        self.named = names is not None
        self.names = tuple(map(str, range(values.shape[1]) if names is None else names))
        if len(set(self.names)) != len(self.names) or len(self.names) != values.shape[1]:
            raise DataError(f"The {values.shape[1]} channels need as many different names.")
        self.values, self.starts = _without_gaps(values, starts_of(lengths))

    def __repr__(self) -> str:
        return f"<Signals: {len(self)} samples, {len(self.names)} channels>"

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The number of readings in each sample."""
        return np.diff(self.starts)

    def sample(self, place: int) -> NDArray[np.floating]:
        """Return one sample as (channels, steps)."""
        place = range(len(self))[place]
        return self.values[self.starts[place] : self.starts[place + 1]].T

    def take(self, places: NDArray[np.intp]) -> Self:
        """Return the samples in these places."""
        if np.array_equal(places, np.arange(len(self))):
            return self
        taken = copy.copy(self)
        taken.starts, members = stretches(self.starts, np.asarray(places))
        taken.values = self.values.take(members, axis=0)
        return taken

    def with_channels(self, places: Sequence[int]) -> Self:
        """Return only the channels in these places."""
        taken = copy.copy(self)
        taken.names = tuple(self.names[place] for place in places)
        taken.values = self.values.take(places, axis=1)
        return taken

    def check_axes(self) -> None:
        """Refuse what looks like (samples, steps, channels), as Keras and tslearn shape it."""
        n_channels, longest = len(self.names), int(self.lengths.max())
        if n_channels <= longest:
            return
        some = self[:: len(self) // 200 + 1]
        # A recording changes less from step to step than from channel to channel.
        table = pd.DataFrame(some.values, dtype=float)
        step = np.arange(len(table)) - some.starts[:-1].repeat(some.lengths)
        along = table.diff()[step > 0].abs().mean().mean()
        across = table.diff(axis=1).abs().mean().mean()
        if longest == 1 or across < 0.85 * along:
            raise DataError(
                f"X has {n_channels} channels of {longest} steps, and looks as if time ran along "
                f"the channels. If so, {_SWAP}. If not, pass spikefront.Signals(X)."
            )


def _from_frames(X: Any) -> tuple[Any, Sequence[Any] | None]:
    """Return sktime's forms as a list of samples, with their columns; all else as it is."""
    if isinstance(X, pd.Series):
        return X.tolist(), None
    if isinstance(X, pd.DataFrame) and X.index.nlevels > 1:
        levels = list(range(X.index.nlevels - 1))
        groups = X.groupby(level=levels if len(levels) > 1 else 0, sort=False)
        X = [own.sort_index() for _, own in groups]
    elif isinstance(X, pd.DataFrame):
        nested = X.size and np.ndim(X.to_numpy()[0, 0]) == 1
        return (X.to_numpy().tolist(), list(X.columns)) if nested else (X.to_numpy(), None)
    if isinstance(X, list | tuple) and X and all(isinstance(one, pd.DataFrame) for one in X):
        columns = list(X[0].columns)
        for place, one in enumerate(X):
            if set(one.columns) != set(columns):
                raise DataError(f"Sample {place} has other columns than sample 0.")
        return [one[columns].T for one in X], columns
    return X, None


def _numbers(values: Any, what: str) -> NDArray[np.floating]:
    try:
        array = (
            np.ma.filled(values.astype(float), np.nan)
            if isinstance(values, np.ma.MaskedArray)
            else values
        )
        array = np.asarray(array)
        if array.dtype.kind not in "biufO":
            raise TypeError
        if array.dtype == object:
            return np.where(pd.isna(array), np.nan, array).astype(float)
    except TypeError, ValueError:
        raise DataError(
            f"{what} must hold real numbers, and as many on each channel. {_FORMS}."
        ) from None
    return array.astype(np.result_type(array, np.float32), copy=False)


def _end_to_end(X: Any) -> tuple[NDArray[np.floating], NDArray[np.int64]]:
    """Return the readings of all samples as (readings, channels), and the length of each."""
    ragged = isinstance(X, np.ndarray) and X.dtype == object and X.ndim == 1
    if not (ragged or isinstance(X, list | tuple)):
        shape = np.shape(X)
        if len(shape) not in (2, 3):
            raise DataError(f"{_FORMS}, not {f'the shape {shape}' if shape else type(X).__name__}.")
        limits.READINGS.check(np.prod(shape, dtype=float))
        array = _numbers(X, "X")
        array = array if array.ndim == 3 else array[:, None]
        flat = array.transpose(0, 2, 1).reshape(shape[0] * shape[-1], array.shape[1])
        return flat, np.full(shape[0], shape[-1])
    samples = [_numbers(one, f"Sample {place}") for place, one in enumerate(X)]
    if not samples:
        raise DataError("X has no samples.")
    limits.READINGS.check(sum(one.size for one in samples))
    for place, one in enumerate(samples):
        if one.ndim not in (1, 2):
            raise DataError(f"Sample {place} has the shape {one.shape}. {_FORMS}.")
        if not one.size:
            raise DataError(f"Sample {place} is empty.")
    samples = [np.atleast_2d(one) for one in samples]
    n_channels, lengths = np.transpose([one.shape for one in samples])
    if place := int(np.argmax(n_channels != n_channels[0])):
        hint = "" if np.ptp(lengths) else " If these are their steps, pass [x.T for x in X]."
        raise DataError(
            f"Sample {place} has {n_channels[place]} channels, but sample 0 has "
            f"{n_channels[0]}.{hint}"
        )
    return np.concatenate([one.T for one in samples]), lengths


def _without_gaps(
    values: NDArray[np.floating], starts: Starts
) -> tuple[NDArray[np.floating], Starts]:
    """Cut off what is missing at each sample's end, and fill gaps as a device would."""
    lengths = np.diff(starts)
    if len(lengths) and not values.size:
        raise DataError("Sample 0 is empty.")
    if np.isfinite(values).all():
        return values, starts
    owner = np.arange(len(lengths)).repeat(lengths)
    if (infinite := np.isinf(values).any(axis=1)).any():
        raise DataError(f"Sample {owner[infinite][0]} holds infinity. Write NaN for a gap.")
    place = np.arange(len(values))
    ends = np.maximum.reduceat(np.where(np.isnan(values).all(axis=1), -1, place), starts[:-1])
    if (ends < 0).any():
        raise DataError(f"Sample {ends.argmin()} is empty: all its readings are NaN.")
    kept = place <= ends[owner]
    filled = pd.DataFrame(values[kept]).groupby(owner[kept]).ffill().to_numpy()
    return np.ascontiguousarray(filled), starts_of(ends + 1 - starts[:-1])
