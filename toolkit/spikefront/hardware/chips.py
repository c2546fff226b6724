"""Chips that differ from each other, one for each sample."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from spikefront.equations import Neuron, ParameterSets
from spikefront.hardware.profile import Hardware
from spikefront.network import Population
from spikefront.simulation.variation import NO_VARIATION, Variation

#: The fewest chips that a search trains on. It takes fewer samples several times.
LEAST_CHIPS = 1500
#: The different series of draws, each a step further along one list of them. A prime.
_SERIES = 65_521
#: The different sets of parameter values that a neuron may get.
_PARAMETER_SETS = 256


@dataclass(frozen=True, eq=False)
class Chips:
    """A chip for each sample. A mean over the samples is so a mean over chips, at no extra cost.

    A terminal's gains follow from its two neurons alone, and a neuron's parameters from its number.
    So a child is compared with its parent on the same chips, and no network wins by a luckier draw.
    """

    #: Its tables are (series, samples), and no network has yet been given its rows of them.
    tables: Variation = NO_VARIATION

    @classmethod
    def drawn(
        cls, hardware: Hardware, neuron: Neuron, n_samples: int, rng: np.random.Generator
    ) -> Chips:
        """Draw the chips, and the seed of the neuron's noise."""
        lists: dict[str, Any] = {}
        length, sets = _SERIES + n_samples - 1, None
        if hardware.weight_mismatch:
            lists["gain"] = rng.normal(1, hardware.weight_mismatch, length).astype(np.float32)
        if shares := {name: share for name, share in hardware.parameter_mismatch.items() if share}:
            values = {
                name: neuron.code.constants[name] * (1 + share * _even_normal(rng))
                for name, share in sorted(shares.items())
            }
            sets = ParameterSets(values)
            lists["choice"] = rng.integers(_PARAMETER_SETS, size=length, dtype=np.int32)
        seed = int(rng.integers(2**62)) if neuron.is_noisy else None
        return _from_lists(Variation(parameters=sets, seed=seed), lists)

    def __reduce__(self) -> tuple[Any, ...]:
        """A table travels as its list of draws, which is thousands of times smaller."""
        tables = {"gain": self.tables.gain, "choice": self.tables.choice}
        lists = {
            name: np.append(table[:, 0], table[-1, 1:])
            for name, table in tables.items()
            if table is not None
        }
        return _from_lists, (replace(self.tables, gain=None, choice=None), lists)

    def variation(self, population: Population) -> Variation:
        """Return the chips as the simulator takes them."""
        rows: dict[str, Any] = {}
        if self.tables.gain is not None:
            rows["draw"] = _terminal_draws(population) % _SERIES
        if self.tables.choice is not None:
            starts = population.neuron_starts
            from_last = np.repeat(starts[1:], np.diff(starts)) - np.arange(starts[-1])
            rows["neuron_draw"] = from_last * 104_729 % _SERIES
        return replace(self.tables, **rows) if rows else self.tables


def _from_lists(rest: Variation, lists: dict[str, Any]) -> Chips:
    tables: Any = {
        name: sliding_window_view(own, len(own) + 1 - _SERIES) for name, own in lists.items()
    }
    return Chips(replace(rest, **tables))


def _even_normal(rng: np.random.Generator) -> NDArray[np.float64]:
    """Return evenly spaced quantiles of N(0, 1), shuffled. They end at 2.9 deviations."""
    from scipy.special import ndtri

    return np.asarray(ndtri((rng.permutation(_PARAMETER_SETS) + 0.5) / _PARAMETER_SETS))


def _terminal_draws(population: Population) -> NDArray[np.int64]:
    # Counted from the last, neurons keep their numbers when a first hidden one is added.
    last = (population.n_inputs + population.n_hidden + population.n_outputs)[population.owner]
    source = np.where(
        population.source < population.n_inputs, population.source, population.source - last
    )
    pair = source.astype(np.int64) * 7_919 + (last - population.target) * 104_729
    # The terminals of one connection follow each other.
    first = np.flatnonzero(np.diff(pair, prepend=-1) | np.diff(population.owner, prepend=-1))
    within = np.arange(len(pair)) - np.repeat(first, np.diff(first, append=len(pair)))
    return np.asarray(pair + 1_009 * within)
