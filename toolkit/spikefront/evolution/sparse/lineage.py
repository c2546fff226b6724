"""The first networks of a search: one is grown, made far too wide, trained, and pruned again.

Growth finds what pays step by step. Only a wide network finds what pays as a whole, such as parity.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from spikefront.evolution.sparse import growth, pruning, refinement
from spikefront.evolution.sparse.landscape import Landscape, Point
from spikefront.hardware import Constraints
from spikefront.network import Network, Population

_REFINING_STEPS, _TRAINING_STEPS = 5, 40
#: What is added to make a network wide: hidden neurons, and the inputs and targets of each.
_WIDE_NEURONS, _WIDE_FAN_IN, _WIDE_FAN_OUT = 16, 4, 4
#: The most times that it is made wide. A round follows one that paid, or any that ended at chance.
_MOST_ROUNDS = 4
#: A cost counts as lower than another below this share of it.
_LOWER = 0.92
#: The shares of the connections that go in one step of pruning: at first, and at least.
_FIRST_CUT, _LEAST_CUT = 0.15, 0.04
#: The part that chance plays in what is cut.
_LUCK = 0.2
#: A very small network is best cut from one of this size.
_LEAST_ROOM = 60


def room(best: Network) -> int:
    """Return the size up to which networks are of interest: a third more than that of the best."""
    return int(1.3 * len(best.source)) + 5 + best.n_outputs


def fitted(point: Point, within: Constraints, rng: np.random.Generator, luck: float = 1.0) -> Point:
    """Refine a network, and trim it to the limits. Its weights are not yet rounded."""
    at, crowded = point.landscape.at, within.surplus(Population.of([point.network])).any()
    if (crowded or _size(point) > within.most) and point.loss < np.inf:
        point = refinement.refined(point, 3)
        if crowded:
            point = at(pruning.remove_surplus(point))
        if (excess := _size(point) - within.most) > 0 and point.loss < np.inf:
            point = at(pruning.remove_connections(point, rng, excess, luck))
    return refinement.refined(point, _REFINING_STEPS)


@dataclass
class Lineage:
    """Networks of all sizes that descend from one."""

    landscape: Landscape
    #: What a connection must save of the loss to be worth having.
    price: float
    rng: np.random.Generator
    _kept: dict[int, Point] = field(default_factory=dict)

    def networks(self) -> list[Network]:
        """Return the best network of each size that it came by, as the hardware allows them."""
        best, limits = self.best(), self.landscape.constraints
        if _size(best) > limits.most:
            self._pruned(best, limits.most)
        most, lowest, networks = min(limits.most, room(best.network)), np.inf, list[Network]()
        for size, point in sorted(self._kept.items()):
            if (point.loss < lowest and size <= most) or not networks:
                lowest = point.loss
                networks.append(refinement.rounded(point).network)
        return networks

    def best(self) -> Point:
        """Return the network of least loss and price. It may pass a very low limit on size."""
        first = growth.first_network(self.landscape, self.rng, self.landscape.constraints.most)
        best = self._grown(self._keep(self.landscape.at(first)))
        for _ in range(_MOST_ROUNDS if best.loss < np.inf else 0):
            before = best
            self._pruned(self._wide(best), self._most)
            best = min(self._kept.values(), key=self._cost)
            if _LOWER * self._cost(before) < self._cost(best) < _LOWER * self.landscape.chance:
                break
        return best

    @property
    def _most(self) -> int:
        return max(self.landscape.constraints.most, _LEAST_ROOM)

    def _grown(self, point: Point) -> Point:
        """Add connections or neurons, whichever pay more, until twice neither does."""
        rng, failures = self.rng, 0
        while failures < 2 and point.loss < np.inf and (size := _size(point)) < self._most:
            count = min(self._most - size, 1 + int(size * rng.uniform(0.15, 0.45)))
            fan_in = int(rng.integers(2, 4))
            choices = (
                growth.add_connections(point, rng, count),
                growth.add_neurons(point, rng, 1 + count // (fan_in + 1), fan_in),
            )
            grown = min((self._fitted(network, self._most) for network in choices), key=self._cost)
            pays = point.loss - grown.loss > self.price * max(1, _size(grown) - size) / 2
            point, failures = (grown, 0) if pays else (point, failures + 1)
        return point

    def _wide(self, point: Point) -> Point:
        fan_in = int(np.clip(len(self.landscape.task.inputs) // 2, 2, _WIDE_FAN_IN))
        fan_out = min(_WIDE_FAN_OUT, point.network.n_outputs)
        wide = growth.add_neurons(point, self.rng, _WIDE_NEURONS, fan_in, fan_out)
        return refinement.trained(self.landscape.at(wide), _TRAINING_STEPS)

    def _pruned(self, point: Point, most: int) -> None:
        """Cut it down step by step, until it has at `most` so many connections and no cut pays."""
        share, lowest = _FIRST_CUT, np.inf
        while point.loss < np.inf and (size := _size(point)) > point.network.n_outputs:
            count = max(1, int(size * share))
            count = min(count, size - most) if size > most else count
            cut = self._fitted(pruning.remove_connections(point, self.rng, count, _LUCK), size)
            if cut.loss - point.loss > 2 * self.price * count and count > 1 and share > _LEAST_CUT:
                share /= 2
            elif _size(cut) >= size or self._cost(cut) > 1.1 * lowest:
                return
            else:
                point, lowest = cut, min(lowest, self._cost(cut) if _size(cut) <= most else np.inf)

    def _fitted(self, network: Network, most: int) -> Point:
        within = replace(self.landscape.constraints, max_connections=most)
        return self._keep(fitted(self.landscape.at(network), within, self.rng, _LUCK))

    def _keep(self, point: Point) -> Point:
        rival = self._kept.get(size := _size(point))
        if size <= self._most and (rival is None or point.loss < rival.loss):
            self._kept[size] = point.bare()
        return point

    def _cost(self, point: Point) -> float:
        return point.loss + self.price * _size(point)


def _size(point: Point) -> int:
    return len(point.network.source)
