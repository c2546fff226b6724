"""What differs from sample to sample besides the inputs: the chip that a sample runs on."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spikefront.errors import SpikefrontError
from spikefront.network import Population


@dataclass(frozen=True, eq=False, kw_only=True)
class Variation:
    """Lets each sample of `Simulator.first_steps` run on a chip of its own.

    A table is read where it lies, so one large table can serve many calls at no cost. Its rows
    may overlap, as those of a sliding window do.
    """

    #: A terminal's weight on a sample is ``weight * gain[draw[terminal], sample]``.
    gain: NDArray[np.float32] | None = None
    draw: NDArray[np.integer] | None = None

    def check(self, population: Population, n_samples: int) -> None:
        """Refuse tables that do not fit, outside of which a kernel would read."""
        _check("gain", self.gain, self.draw, len(population.source), n_samples)

    def part(self, population: Population, first: int, stop: int, samples: Any) -> Self:
        """Return what holds for ``population.part(first, stop)`` on some of the samples."""
        gain, draw = _part(self.gain, self.draw, population.starts[[first, stop]], samples)
        return replace(self, gain=gain, draw=draw)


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
    return table[used][:, samples], rows
