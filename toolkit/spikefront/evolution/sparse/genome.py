"""The genome of the default search: the network itself, which inherits what refinement gains."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from spikefront.evolution.crew import Crew
from spikefront.evolution.genome import NetworkGenome
from spikefront.evolution.sparse import growth, pruning, refinement
from spikefront.evolution.sparse.landscape import Landscape, Point, one_blas_thread
from spikefront.evolution.sparse.lineage import Lineage, fitted, room
from spikefront.hardware import Constraints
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
#: The first population has a lineage for so many of its networks.
_NETWORKS_A_LINEAGE, _MOST_LINEAGES = 12, 8
#: The most children of one parent in a job. They share the model of its loss.
_SIBLINGS = 2

Brood = tuple[Network, Constraints, list[np.random.Generator]]


@dataclass(frozen=True)
class GraphGenome(NetworkGenome):
    """Makes and mutates sparse feed-forward graphs on a landscape."""

    landscape: Landscape
    #: What a connection must save of the loss to be worth having.
    price: float
    crew: Crew = field(default_factory=Crew)
    #: The loss and price of the last parents, most of which breed again.
    _costs: dict[Network, float] = field(default_factory=dict)

    def initial(self, size: int, rng: np.random.Generator) -> list[Network]:
        """A lineage leaves networks of all sizes, so there may be more than were asked for."""
        streams = rng.spawn(min(max(1, size // _NETWORKS_A_LINEAGE), _MOST_LINEAGES))
        return list(chain(*self.crew.map(GraphGenome._founders, self, streams)))

    def lineage(self, rng: np.random.Generator) -> Lineage:
        """Return a new line of networks."""
        return Lineage(self.landscape, self.price, rng)

    def vary(self, parents: list[Network], rng: np.random.Generator) -> list[Network]:
        costs = {one: self._costs.get(one) or self._cost(one) for one in dict.fromkeys(parents)}
        self._costs.clear()
        self._costs.update(costs)
        within = self.landscape.constraints.narrowed(room(min(costs, key=costs.__getitem__)))
        broods: list[Brood] = []
        for parent, count in Counter(parents).items():
            sizes = np.diff([*range(0, count, _SIBLINGS), count])
            broods += [(parent, within, rng.spawn(size)) for size in sizes]
        # The longest jobs go first, so that all processes end together.
        broods.sort(key=lambda brood: -len(brood[0].source) * len(brood[2]))
        return list(chain(*self.crew.map(GraphGenome._children, self, broods)))

    def decode(self, stored: Any) -> Network:
        """A checkpoint of an earlier release may know fewer inputs: new ones come last."""
        network, n_inputs = super().decode(stored), len(self.landscape.task.inputs)
        more, inner = n_inputs - network.n_inputs, network.source >= network.n_inputs
        source = np.where(inner, network.source + more, network.source.clip(max=n_inputs - 1))
        return network.replace(n_inputs=n_inputs, source=source, target=network.target + more)

    def _cost(self, network: Network) -> float:
        return self.landscape.at(network).loss + self.price * len(network.source)

    def _founders(self, rng: np.random.Generator) -> list[Network]:
        with one_blas_thread():
            return self.lineage(rng).networks()

    def _children(self, brood: Brood) -> list[Network]:
        parent, within, streams = brood
        with one_blas_thread():
            point = self.landscape.at(parent)
            return [self._child(within, point, rng) for rng in streams]

    def _child(self, within: Constraints, point: Point, rng: np.random.Generator) -> Network:
        """Return a mutated and refined copy of a parent."""
        parent, size = point.network, len(point.network.source)
        if point.loss == np.inf:
            return growth.first_network(self.landscape, rng, within.most)
        odds = np.array(list(_ODDS.values()))
        mutation = list(_ODDS)[rng.choice(len(odds), p=odds / odds.sum())]
        if size <= parent.n_outputs and rng.random() < 0.5:
            mutation = "rewire"
        count = int(rng.geometric(1 / (1 + 0.15 * size * rng.random())))
        match mutation:
            case "add connections":
                network = growth.add_connections(point, rng, count)
            case "add a neuron":
                network = growth.add_neurons(point, rng, 1 + count // 3, int(rng.integers(2, 4)))
            case "remove connections":
                network = pruning.remove_connections(point, rng, count)
            case "remove a feature":
                network = pruning.remove_feature(point, rng)
            case "remove a neuron" if parent.n_hidden:
                network = pruning.remove_neuron(point, rng)
            case "remove, then add":
                smaller = self.landscape.at(pruning.remove_connections(point, rng, count))
                smaller = refinement.refined(smaller, 2)
                network = growth.add_connections(
                    smaller if smaller.loss < np.inf else point, rng, count
                )
            case "add, then remove":
                network, within = growth.add_connections(point, rng, count), within.narrowed(size)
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
        start = point if network is parent else self.landscape.at(network)
        return refinement.rounded(fitted(start, within, rng)).network
