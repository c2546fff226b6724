"""Signal networks as a genome whose operators are training and pruning."""

from dataclasses import dataclass

import numpy as np

from spikefront.evolution import NetworkGenome
from spikefront.network import Network, Population
from spikefront.signals.threads import side_by_side
from spikefront.signals.trainer import Trainer
from spikefront.signals.wide import wide_network

#: The networks that a generation trains.
BROOD = 2
#: The terminals of a new network: at least, and for each that the largest of the front may have.
WIDE, _SPARE = 1500, 2.5
#: Pruning halves a network in so many generations.
_RUNGS_TO_HALF = 2


@dataclass(eq=False)
class PrunedGenome(NetworkGenome):
    """Networks start wide. A child is its parent, pruned to the next of a ladder of sizes."""

    trainer: Trainer
    #: The terminals on the top rung.
    most: int
    #: The batches of one training.
    n_batches: int
    n_threads: int

    @property
    def rungs(self) -> list[int]:
        """The sizes, from the largest down to about one terminal for each class."""
        least = max(8, len(self.trainer.variants.training.classes))
        count = int(_RUNGS_TO_HALF * np.log2(max(1, self.most / least)))
        return [int(self.most / 2 ** (rung / _RUNGS_TO_HALF)) for rung in range(count + 1)]

    def initial(self, size: int, rng: np.random.Generator) -> list[Network]:
        return side_by_side(self._founder, range(min(size, BROOD)), rng, self.n_threads)

    def vary(self, parents: list[Network], rng: np.random.Generator) -> list[Network]:
        """Prune the smallest parents, which extends the front, or on the last rung any others."""
        able = [one for one in parents if len(one.source) > self.rungs[-1]]
        chosen = (able or parents)[:BROOD]
        if len(able) == len(parents):
            chosen = sorted(parents, key=lambda one: len(one.source))[:BROOD]
        return side_by_side(self._child, chosen, rng, self.n_threads)

    def _founder(self, _: int, rng: np.random.Generator) -> Network:
        trainer, width = self.trainer, max(WIDE, int(_SPARE * self.most))
        network = trainer.trained(wide_network(trainer, width, rng), 2 * self.n_batches, rng)
        halvings = max(1, round(np.log2(width / self.most)))
        for size in np.geomspace(width, self.most, halvings + 1)[1:]:
            network = trainer.trained(network, self.n_batches, rng, round(size))
        return network[0]

    def _child(self, parent: Network, rng: np.random.Generator) -> Network:
        # A parent that has lost a few terminals with a neuron still stands on its rung.
        size = next(
            (rung for rung in self.rungs if rung < 0.95 * len(parent.source)), self.rungs[-1]
        )
        return self.trainer.trained(Population.of([parent]), self.n_batches, rng, size)[0]
