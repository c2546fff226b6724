"""The genome of the default search: the network itself, which inherits what refinement gains."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from spikefront.evolution.genome import NetworkGenome
from spikefront.evolution.sparse import growth, pruning
from spikefront.evolution.sparse.landscape import Landscape, Point, one_blas_thread
from spikefront.evolution.sparse.refinement import Refiner
from spikefront.hardware import Constraints
from spikefront.network import Network, Population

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
#: Samples times connections for each thread. With less, threads only wait for the interpreter.
_WORK_A_THREAD = 200_000


@dataclass(frozen=True)
class GraphGenome(NetworkGenome):
    """Makes and mutates sparse feed-forward graphs on a landscape."""

    landscape: Landscape
    refiner: Refiner
    #: What a connection must save of the loss to be worth having.
    price: float
    n_threads: int = 1

    def initial(self, size: int, rng: np.random.Generator) -> list[Network]:
        networks: list[Network] = []
        with one_blas_thread():
            while len(networks) < size:
                networks += self._lineage(rng, size - len(networks))
        return networks

    def vary(self, parents: list[Network], rng: np.random.Generator) -> list[Network]:
        """Children may outgrow the best parent by a third."""
        work = len(self.landscape.task.labels) * np.mean([len(one.source) for one in parents])
        n_threads = int(np.clip(work // _WORK_A_THREAD, 1, self.n_threads))
        distinct = {id(parent): parent for parent in parents}
        with one_blas_thread(), ThreadPoolExecutor(n_threads) as pool:
            each: Any = pool.map if n_threads > 1 else map
            points = dict(zip(distinct, each(self.landscape.at, distinct.values()), strict=True))
            best = min(points.values(), key=lambda p: p.loss + self.price * len(p.network.source))
            room = int(1.3 * len(best.network.source)) + 5 + best.network.n_outputs
            child = partial(self._child, self.landscape.constraints.narrowed(room))
            return list(each(child, [points[id(one)] for one in parents], rng.spawn(len(parents))))

    def decode(self, stored: Any) -> Network:
        """A checkpoint of an earlier release may know fewer inputs: new ones come last."""
        network, n_inputs = super().decode(stored), len(self.landscape.task.inputs)
        more, inner = n_inputs - network.n_inputs, network.source >= network.n_inputs
        source = np.where(inner, network.source + more, network.source.clip(max=n_inputs - 1))
        return network.replace(n_inputs=n_inputs, source=source, target=network.target + more)

    def _lineage(self, rng: np.random.Generator, length: int) -> list[Network]:
        """Return up to `length` networks, each grown from the last for as long as that pays."""
        most = self.landscape.constraints.most
        point = self.landscape.at(growth.first_network(self.landscape, rng, most))
        networks = [point.network]
        while len(networks) < length and point.loss < np.inf:
            size = len(point.network.source)
            count = max(1, min(most - size, 1 + int(size * rng.uniform(0.15, 0.45))))
            wider = self.landscape.at(growth.add_connections(point, rng, count))
            grown = self._finished(wider, self.landscape.constraints, rng)
            networks.append(self.refiner.rounded(grown).network)
            if point.loss - grown.loss < self.price * count / 2:
                break
            point = grown
        return networks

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
                network = growth.add_neuron(point, rng, fan_in=int(rng.integers(2, 4)))
            case "remove connections":
                network = pruning.remove_connections(point, rng, count)
            case "remove a feature":
                network = pruning.remove_feature(point, rng)
            case "remove a neuron" if parent.n_hidden:
                network = pruning.remove_neuron(point, rng)
            case "remove, then add":
                smaller = self.landscape.at(pruning.remove_connections(point, rng, count))
                smaller = self.refiner.refined(smaller, 2)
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
        finished = self.refiner.rounded(self._finished(start, within, rng))
        return self.refiner.polished(finished, rng, network is parent).network

    def _finished(self, point: Point, within: Constraints, rng: np.random.Generator) -> Point:
        """Refine, and trim to the limits."""
        refiner, at = self.refiner, self.landscape.at
        crowded = within.surplus(Population.of([point.network])).any()
        if (crowded or len(point.network.source) > within.most) and point.loss < np.inf:
            point = refiner.refined(point, 3)
            if crowded:
                point = at(pruning.remove_surplus(point))
            if (excess := len(point.network.source) - within.most) > 0 and point.loss < np.inf:
                point = at(pruning.remove_connections(point, rng, excess))
        return refiner.refined(point, _REFINING_STEPS)
