"""Inputs that have a value in every step: graded readings, or numbers of spikes."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikefront.arrays import Floats, Ints, Singles
from spikefront.errors import SpikefrontError

Starts = NDArray[np.int64]


def starts_of(counts: ArrayLike) -> Starts:
    """Return where each of some stretches begins when they lie end to end, and where all end."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def stretches(starts: Starts, places: NDArray[Any]) -> tuple[Starts, NDArray[np.int64]]:
    """Return the `starts_of` the stretches in these places, and the members of all of them.

    Examples
    --------
    >>> stretches(np.array([0, 2, 3, 6]), np.array([2, 0]))
    (array([0, 3, 5]), array([3, 4, 5, 0, 1]))
    """
    counts = starts[places + 1] - starts[places]
    own = starts_of(counts)
    return own, np.arange(own[-1]) + np.repeat(starts[places] - own[:-1], counts)


@dataclass(frozen=True, eq=False)
class Drive:
    """What the inputs carry in each step of each sample. Samples may differ in length.

    An input of value ``x`` acts like a spike that arrives with ``x`` times the terminal's weight.
    The first inputs count events, and the others are the columns of `values`.
    """

    n_inputs: int
    #: The steps of each sample that count.
    lengths: Ints
    #: (steps of all samples, last inputs), and the step at which each sample begins.
    values: Singles
    starts: Starts
    #: The input and the step of each event, and the `starts_of` each sample's events. One whose
    #: input is -1, or whose step lies outside its sample, is left out.
    event_input: Ints | None = None
    event_step: Ints | None = None
    event_starts: Starts | None = None
    #: Whether the events of one input in one step count as one.
    merged: bool = False

    @classmethod
    def of(cls, values: ArrayLike, lengths: ArrayLike | None = None) -> Self:
        """Return the drive of (samples, steps, inputs), of which the first `lengths` count."""
        values = np.ascontiguousarray(values, np.float32)
        if values.ndim != 3:
            raise SpikefrontError(f"Give (samples, steps, inputs), not the shape {values.shape}.")
        n_samples, n_steps, n_inputs = values.shape
        lengths = np.broadcast_to(n_steps if lengths is None else lengths, n_samples)
        flat, starts = values.reshape(n_samples * n_steps, n_inputs), np.arange(n_samples) * n_steps
        return cls(n_inputs, lengths.clip(0, n_steps).astype(np.int32), flat, starts)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, part: slice) -> Self:
        """Return consecutive samples, with no copy."""
        first, stop, _ = part.indices(len(self))
        events = None if self.event_starts is None else self.event_starts[first : stop + 1]
        return replace(
            self, lengths=self.lengths[part], starts=self.starts[part], event_starts=events
        )

    @property
    def n_steps(self) -> int:
        """The length of the longest sample."""
        return int(self.lengths.max(initial=0))

    def totals(self, inputs: NDArray[np.integer]) -> Floats:
        """Return the sums of these inputs over each sample's steps: (inputs, samples)."""
        columns = inputs - (self.n_inputs - self.values.shape[1])
        if (columns < 0).any():
            return np.asarray(self.dense()[..., inputs].sum(axis=1, dtype=float).T)
        before = np.pad(self.values[:, columns].cumsum(axis=0, dtype=float), ((1, 0), (0, 0)))
        return np.asarray((before[self.starts + self.lengths] - before[self.starts]).T)

    def dense(self, least_steps: int = 0) -> Singles:
        """Return (samples, steps, inputs), with zeros after a sample's end."""
        result = np.zeros((len(self), max(self.n_steps, least_steps), self.n_inputs), np.float32)
        sample, step = np.nonzero(np.arange(self.n_steps) < self.lengths[:, None])
        first_column = self.n_inputs - self.values.shape[1]
        if (starts := self.event_starts) is not None:
            assert self.event_step is not None
            assert self.event_input is not None
            own, owner = slice(starts[0], starts[-1]), np.arange(len(self)).repeat(np.diff(starts))
            steps, inputs = self.event_step[own], self.event_input[own]
            kept = (inputs >= 0) & (steps >= 0) & (steps < self.lengths[owner])
            np.add.at(result, (owner[kept], steps[kept], inputs[kept]), 1)
            result = result.clip(max=1) if self.merged else result
        result[sample, step, first_column:] = self.values[self.starts[sample] + step]
        return result
