"""The genome of the default search: the network itself, which inherits what refinement gains."""

from dataclasses import dataclass

import numpy as np

from spikefront.evolution import growth, pruning
from spikefront.learning.refinement import Landscape, Point
from spikefront.network import Network

#: How often each mutation is drawn.
_ODDS = {
    "add connections": 4.0,
    "add a neuron": 1.0,
    "remove connections": 3.0,
    "remove a feature": 0.4,
    "remove a neuron": 0.4,
    "remove, then add": 1.0,
    "add, then remove": 1.0,
    "rewire": 0.5,
    "jolt": 0.5,
    "hasten": 0.4,
    "none": 1.0,
}
_REFINING_STEPS = 5
_STRATEGY_GENERATIONS = 4


@dataclass(frozen=True)
class GraphGenome:
    """Makes and mutates sparse feed-forward graphs on a landscape."""

    landscape: Landscape
    #: What a connection must save of the loss to be worth having.
    price: float
    #: Whether the landscape's kernel gives exact gradients. If not, an evolution strategy joins in.
    exact: bool

    def lineage(self, rng: np.random.Generator, length: int, most: int) -> list[Network]:
        """Return up to `length` networks, each grown from the last for as long as that pays."""
        point = self.landscape.at(growth.first_network(self.landscape, rng, most))
        networks = [point.network]
        while len(networks) < length and point.loss < np.inf:
            size = len(point.network.source)
            count = max(1, min(most - size, 1 + int(size * rng.uniform(0.15, 0.45))))
            grown = self._finished(growth.add_connections(point, rng, count), rng, most)
            networks.append(grown.network)
            if point.loss - grown.loss < self.price * count / 2:
                break
            point = grown
        return networks

    def child(self, parent: Network, rng: np.random.Generator, most: int) -> Network:
        """Return a mutated and refined copy of `parent`, of at most `most` connections."""
        point, size = self.landscape.at(parent), len(parent.source)
        if point.loss == np.inf:
            return growth.first_network(self.landscape, rng, most)
        odds = np.array(list(_ODDS.values()))
        mutation = list(_ODDS)[rng.choice(len(odds), p=odds / odds.sum())]
        if size <= parent.n_outputs and rng.random() < 0.5:
            mutation = "rewire"
        count = int(rng.geometric(1 / (1 + 0.15 * size * rng.random())))
        match mutation:
            case "add connections":
                network = growth.add_connections(point, rng, count)
            case "add a neuron":
                network = growth.add_neuron(point, rng, fan_in=int(rng.integers(2, 4)))
            case "remove connections":
                network = pruning.remove_connections(point, rng, count)
            case "remove a feature":
                network = pruning.remove_feature(point, rng)
            case "remove a neuron" if parent.n_hidden:
                network = pruning.remove_neuron(point, rng)
            case "remove, then add":
                smaller = self.landscape.at(pruning.remove_connections(point, rng, count)).refined(
                    2
                )
                network = growth.add_connections(
                    smaller if smaller.loss < np.inf else point, rng, count
                )
            case "add, then remove":
                network, most = growth.add_connections(point, rng, count), min(most, size)
            case "rewire":
                network = growth.rewire(point, rng)
            case "jolt":  # out of a poor minimum
                scale = np.append(parent.weight / self.landscape.firing_weight, np.ones(size))
                network = point.moved(rng.normal(0, rng.lognormal(-2, 0.7), 2 * size) * scale)
            case "hasten":  # towards short delays and early decisions, which refinement ignores
                haste = rng.uniform(1, 1.6)
                network = point.timed(
                    parent.replace(weight=parent.weight * haste), parent.delay_ms / haste
                )
            case _:
                network = parent
        finished = self._finished(point if network is parent else network, rng, most)
        if not self.exact and (network is parent or rng.random() < 0.1):
            return finished.evolved(rng, _STRATEGY_GENERATIONS)
        return finished.network

    def _finished(self, start: Network | Point, rng: np.random.Generator, most: int) -> Point:
        """Refine, and trim to `most` connections."""
        point = start if isinstance(start, Point) else self.landscape.at(start)
        if (excess := len(point.network.source) - most) > 0 and point.loss < np.inf:
            point = self.landscape.at(pruning.remove_connections(point.refined(3), rng, excess))
        return point.refined(_REFINING_STEPS)
