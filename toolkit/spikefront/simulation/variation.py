"""What differs from sample to sample besides the inputs: the chip that a sample runs on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikefront.arrays import Ints
from spikefront.equations import ParameterSets
from spikefront.errors import SpikefrontError
from spikefront.network import Population


@dataclass(frozen=True, eq=False, kw_only=True)
class Variation:
    """Lets each sample of a simulation run on a chip of its own.

    A table is read where it lies, so one large table can serve many calls at no cost. Its rows
    may overlap, as those of a sliding window do.
    """

    #: A terminal's weight on a sample is ``weight * gain[draw[terminal], sample]``.
    gain: NDArray[np.float32] | None = None
    draw: NDArray[np.integer] | None = None
    #: A neuron's parameters on a sample are set ``choice[neuron_draw[neuron], sample]``. The hidden
    #: neurons and outputs of all networks are numbered through.
    parameters: ParameterSets | None = None
    choice: Ints | None = None
    neuron_draw: NDArray[np.integer] | None = None
    #: Noise follows from the seed, a sample's stream, and a neuron's number within its network.
    #: They are by default the simulator's seed and the sample's index.
    seed: int | None = None
    stream: NDArray[np.integer] | None = None

    @classmethod
    def of_values(
        cls, values: Mapping[str, ArrayLike], population: Population, n_samples: int
    ) -> Variation:
        """Return the variation for the argument ``parameters`` of `Simulator.first_spikes`."""
        if not values or not n_samples:
            return NO_VARIATION
        sizes = np.diff(population.neuron_starts)
        try:
            given = np.broadcast_arrays(
                *(np.atleast_2d(np.asarray(v, float)) for v in values.values())
            )
            shared = given[0].shape[1] in (1, sizes[0]) and (sizes == sizes[0]).all()
            shape = n_samples, sizes[0] if shared else sizes.sum()
            np.broadcast_to(given[0], shape)
        except TypeError, ValueError, AttributeError:
            raise SpikefrontError(
                f"parameters must give each name numbers in SI units: one for each of "
                f"{sizes.sum()} hidden neurons and outputs, or (samples, neurons)."
            ) from None
        sets, choice = np.unique(np.reshape(given, (len(given), -1)), axis=1, return_inverse=True)
        return cls(
            parameters=ParameterSets(dict(zip(values, sets, strict=True))),
            choice=np.broadcast_to(choice.astype(np.int32).reshape(given[0].shape), shape).T,
            neuron_draw=np.arange(sizes.sum()) % shape[1],
        )

    def completed(self, population: Population, n_samples: int, seed: int) -> Self:
        """Fill in the defaults, and refuse tables outside of which a kernel would read."""
        _check("gain", self.gain, self.draw, len(population.source), n_samples)
        if any(part is not None for part in (self.parameters, self.choice, self.neuron_draw)):
            choice = () if self.parameters is None or self.choice is None else self.choice
            _check("choice", choice, self.neuron_draw, population.neuron_starts[-1], n_samples)
        stream = np.arange(n_samples) if self.stream is None else self.stream
        if np.shape(stream) != (n_samples,):
            raise SpikefrontError(f"stream must have a number for each of {n_samples} samples.")
        return replace(self, seed=seed if self.seed is None else self.seed, stream=stream)

    def part(self, population: Population, first: int, stop: int, samples: Any) -> Self:
        """Return what holds for ``population.part(first, stop)`` on some of the samples."""
        if self is NO_VARIATION:
            return self
        terminals, neurons = (
            population.starts[[first, stop]],
            population.neuron_starts[[first, stop]],
        )
        gain, draw = _part(self.gain, self.draw, terminals, samples)
        choice, own = _part(self.choice, self.neuron_draw, neurons, samples)
        stream = None if self.stream is None else self.stream[samples]
        return replace(self, gain=gain, draw=draw, choice=choice, neuron_draw=own, stream=stream)


#: Every sample runs on the network as it is written.
NO_VARIATION = Variation()


def _check(name: str, table: Any, rows: Any, n_rows: int, n_samples: int) -> None:
    if table is None and rows is None:
        return
    fits = np.shape(table)[1:] == (n_samples,) and np.shape(rows) == (n_rows,)
    if not fits or (n_rows and not 0 <= rows.min() <= rows.max() < len(table)):
        raise SpikefrontError(
            f"{name} must have the shape (draws, {n_samples}), with {n_rows} numbers of its rows."
        )


def _part(table: Any, rows: Any, span: NDArray[np.integer], samples: Any) -> tuple[Any, Any]:
    if table is None:
        return None, None
    used, rows = np.unique(rows[slice(*span)], return_inverse=True)
    return table[:, samples][used] if isinstance(samples, slice) else table[used][:, samples], rows
