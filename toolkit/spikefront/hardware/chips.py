"""Chips that differ from each other, one for each sample."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from spikefront.hardware.profile import Hardware
from spikefront.network import Population
from spikefront.simulation.variation import Variation

#: The fewest chips that a search trains on. It takes fewer samples several times.
LEAST_CHIPS = 1500
#: The different series of gains, each a step further along one list of draws. A prime.
_SERIES = 65_521


@dataclass(frozen=True, eq=False)
class Chips:
    """A chip for each sample. A mean over the samples is so a mean over chips, at no extra cost.

    A terminal's gains follow from its two neurons alone. So a child is compared with its parent on
    the same chips, and no network wins by a luckier draw.
    """

    #: (series, samples)
    gain: NDArray[np.float32] | None = None

    @classmethod
    def drawn(cls, hardware: Hardware, n_samples: int, rng: np.random.Generator) -> "Chips":
        """Draw the chips."""
        hardware.refuse(["parameter_mismatch"], "This search")
        if not hardware.weight_mismatch:
            return cls(None)
        gains = rng.normal(1, hardware.weight_mismatch, _SERIES + n_samples - 1)
        return cls(sliding_window_view(gains.astype(np.float32), n_samples))

    def variation(self, population: Population) -> Variation:
        """Return the chips as the simulator takes them."""
        if self.gain is None:
            return Variation()
        # Counted from the last, neurons keep their numbers when a first hidden one is added.
        last = (population.n_inputs + population.n_hidden + population.n_outputs)[population.owner]
        source = np.where(
            population.source < population.n_inputs, population.source, population.source - last
        )
        pair = source.astype(np.int64) * 7_919 + (last - population.target) * 104_729
        # The terminals of one connection follow each other.
        first = np.flatnonzero(np.diff(pair, prepend=-1) | np.diff(population.owner, prepend=-1))
        within = np.arange(len(pair)) - np.repeat(first, np.diff(first, append=len(pair)))
        return Variation(gain=self.gain, draw=(pair + 1_009 * within) % _SERIES)
