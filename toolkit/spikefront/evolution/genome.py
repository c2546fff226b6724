"""What a search needs to know about a kind of network: how to make, vary and store one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from spikefront.classifier.stored import StoredPathway
from spikefront.errors import SpikefrontError
from spikefront.network import Network, Population


class Expressed(NamedTuple):
    """Pruned networks, with the pathways of each if they have any."""

    population: Population
    pathways: Sequence[Sequence[StoredPathway]] = ()


class Genome[Genes](ABC):
    """Makes and varies the genes of networks. No method changes genes in place."""

    @abstractmethod
    def initial(self, size: int, rng: np.random.Generator) -> list[Genes]:
        """Return the genes of `size` new individuals."""

    @abstractmethod
    def vary(self, parents: list[Genes], rng: np.random.Generator) -> list[Genes]:
        """Return children of these parents: one for each, or fewer if they are costly."""

    @abstractmethod
    def express(self, individuals: Sequence[Genes]) -> Expressed:
        """Return the network of each individual."""

    @abstractmethod
    def encode(self, genes: Genes) -> Any:
        """Return genes as JSON, exactly."""

    @abstractmethod
    def decode(self, stored: Any) -> Genes:
        """Undo `encode`."""

    def adopt(self, network: Network) -> Genes:
        """Return the genes that come nearest to a network, for a search to start from."""
        raise SpikefrontError(f"{type(self).__name__} cannot start from a network.")


class NetworkGenome(Genome[Network], ABC):
    """A genome that is the network itself, which so inherits all that training gains."""

    def express(self, individuals: Sequence[Network]) -> Expressed:
        return Expressed(Population.of(individuals))

    def encode(self, genes: Network) -> Any:
        return genes.to_dict()

    def decode(self, stored: Any) -> Network:
        return Network(**stored)

    def adopt(self, network: Network) -> Network:
        return Population.of([network]).pruned()[0]
