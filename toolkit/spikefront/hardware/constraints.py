"""The limits that every network of a search obeys."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Bools, Floats
from spikefront.hardware.profile import Hardware
from spikefront.network import Population
from spikefront.simulation import Clock, Simulator

#: An integer neuron that fires on a smaller weight is not meant for whole ones.
_LEAST_WHOLE_FIRING_WEIGHT = 8


@dataclass(frozen=True)
class Constraints:
    """The limits on networks that run on a `clock`: it tests them, and projects onto them."""

    clock: Clock
    hardware: Hardware = field(default_factory=Hardware)
    max_connections: int | None = None
    #: Whether weights are whole numbers, on a grid whose step is a power of two.
    whole: bool = False
    #: The bits of a weight, where the hardware does not say.
    usual_bits: int | None = None

    @classmethod
    def of(cls, simulator: Simulator, hardware: Hardware, most: int | None = None) -> Self:
        """Return the limits of the hardware, and those of the simulator's neuron."""
        whole = simulator.integer is not None and (
            abs(simulator.response.firing_weight) >= _LEAST_WHOLE_FIRING_WEIGHT
        )
        return cls(simulator.clock, hardware, most, whole)

    @property
    def binding(self) -> bool:
        """Whether `project` may change a network."""
        return bool(self.top_level or self.hardware.limits)

    def narrowed(self, max_connections: int) -> Self:
        """Return these limits with at most so many connections."""
        return replace(self, max_connections=min(max_connections, self.most))

    @property
    def most(self) -> int:
        """The most connections, as a number even if there is no limit."""
        return self.max_connections or np.iinfo(np.int32).max

    @property
    def top_level(self) -> int | None:
        """The largest weight of a network, in steps of its grid; None if weights are free."""
        bits = self.hardware.weight_bits or self.usual_bits
        return 2 ** ((bits or 32) - 1) - 1 if bits or self.whole else None

    def grid_step(self, largest: Floats) -> Floats:
        """Return the step of the finest grid that reaches each of these weights."""
        step = np.where(largest > 0, largest / (self.top_level or 1), 1)
        return np.asarray(2 ** np.ceil(np.log2(step)).clip(0)) if self.whole else step

    @property
    def max_delay_ms(self) -> float:
        """The longest delay."""
        steps = self.hardware.max_delay_steps
        return np.inf if steps is None else round(steps * self.clock.dt_ms, 12)

    def obeyed(self, population: Population) -> Bools:
        """Mark the networks that are not too large. `project` sees to all other limits."""
        if self.max_connections is None:
            return np.ones(len(population), bool)
        return population.n_connections <= self.most

    def project(self, population: Population, worth: Floats | None = None) -> Population:
        """Return the nearest pruned networks that the hardware allows.

        Of too many terminals, those of least `worth` go; by default the weakest.
        """
        if not self.binding:
            return population
        delay_ms = np.minimum(population.delay_ms, self.max_delay_ms)
        population, kept = replace(population, delay_ms=delay_ms), ~self.surplus(population, worth)
        while True:  # Pruning may take a network's largest weight, and so change its grid.
            population = population.keeping(kept).pruned()
            population = replace(population, weight=self.rounded(population))
            if (kept := population.weight != 0).all():
                return population

    def rounded(self, population: Population) -> Floats:
        """Return the weights on each network's grid, which its largest decides."""
        if self.top_level is None:
            return population.weight
        largest = np.zeros(len(population))
        np.maximum.at(largest, population.owner, np.abs(population.weight))
        scale = self.grid_step(largest)[population.owner]
        return np.asarray(np.rint(population.weight / scale) * scale)

    def surplus(self, population: Population, worth: Floats | None = None) -> Bools:
        """Mark the terminals of least `worth` without which the wiring would be allowed."""
        hardware, weight = self.hardware, population.weight
        worth = np.abs(weight) if worth is None else worth
        span = population.owner * np.int64(population.target.max(initial=0) + 1)
        out = np.zeros(len(weight), bool)
        if hardware.dale or hardware.max_inputs:
            _, first, source = np.unique(span + population.source, True, True)
        if hardware.dale:
            out |= weight * np.copysign(1, np.bincount(source, np.sign(weight) * worth))[source] < 0
        if hardware.max_inputs:
            is_input = population.source[first] < population.n_inputs
            each = np.where(is_input, np.bincount(source, worth * ~out), -1)
            out |= (is_input & (_rank(population.owner[first], each) >= hardware.max_inputs))[
                source
            ]
        for most, neuron in (
            (hardware.max_fan_in, population.target),
            (hardware.max_fan_out, population.source),
        ):
            if most:
                out |= _rank(span + neuron, np.where(out, -1, worth)) >= most
        return out


def _rank(group: NDArray[Any], worth: Floats) -> NDArray[np.intp]:
    """Return how many members of its group are worth more than each."""
    order = np.lexsort([-worth, group])
    rank = np.empty(len(order), np.intp)
    rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return rank
