"""The limits that every network of a search obeys."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from spikefront.arrays import Bools
from spikefront.network import Population


@dataclass(frozen=True)
class Constraints:
    """The limits on a network."""

    max_connections: int | None = None

    def narrowed(self, max_connections: int) -> Self:
        """Return these limits with at most so many connections."""
        return replace(self, max_connections=min(max_connections, self.most))

    @property
    def most(self) -> int:
        """The most connections, as a number even if there is no limit."""
        return self.max_connections or np.iinfo(np.int32).max

    def obeyed(self, population: Population) -> Bools:
        """Mark the networks that are within the limits."""
        if self.max_connections is None:
            return np.ones(len(population), bool)
        return population.n_connections <= self.most
