"""The baseline of a whole run: the preset jin2007 in plain DEAP, on batched stock Brian2."""

import copy
import random
from typing import Any

import numpy as np
from deap import base, tools
from numpy.typing import NDArray

import spikefront as sf
from common import Floats
from common.batched_brian2 import BatchedBrian2


class Fitness(base.Fitness):  # type: ignore[misc]
    weights = (-1.0, -1.0)


class Individual(list[int]):
    """A list of bits, as in DEAP's examples: 4 for each connection, then 10 for each weight."""

    fitness: Any
    #: Minus the rank, then the crowding distance.
    standing: tuple[float, float]


class PlainDeap:
    """Error against connections, with single terminals. `labels` are class numbers."""

    def __init__(
        self, brian2: BatchedBrian2, method: sf.Jin2007, input_ms: Floats, labels: NDArray[Any]
    ):
        self.brian2, self.method, self.input_ms, self.labels = brian2, method, input_ms, labels
        self.firing_weight = sf.Simulator(method.neuron).response.firing_weight
        #: The CPU time that Brian2 has spent in its simulation loop.
        self.loop_s = 0.0

    def generation(self, parents: list[Individual]) -> tuple[list[Individual], list[Individual]]:
        """Return the scored children of ranked `parents`, and the survivors of both."""
        mates = tools.selTournament(parents, len(parents), tournsize=2, fit_attr="standing")
        children = [copy.copy(mate) for mate in mates]
        for first, second in zip(children[::2], children[1::2], strict=False):
            if random.random() < 0.6:
                tools.cxUniform(first, second, indpb=0.5)
        for child in children:
            tools.mutFlipBit(child, indpb=1 / len(child))
        self.evaluate(children)
        return children, survivors(children + parents, len(parents))

    def evaluate(self, individuals: list[Individual]) -> None:
        """Give each individual its fitness, from one Brian2 network for them all."""
        networks = [self._network(bits) for bits in individuals]
        spikes_ms, loop_s = self.brian2.run(networks, self.input_ms)
        self.loop_s += loop_s
        targets = np.array(self.method.target_ms)
        # A tie goes to the later target.
        distance = np.abs(spikes_ms - targets) - 1e-6 * (targets == targets.max())
        wrong = (distance.argmin(axis=-1) != self.labels) | np.isnan(spikes_ms[..., 0])
        for one, error, network in zip(individuals, wrong.mean(axis=1), networks, strict=True):
            one.fitness = Fitness((error, network.n_connections or np.inf))

    def _network(self, bits: Individual) -> sf.Network:
        n_inputs, n_hidden = self.input_ms.shape[1], self.method.n_hidden
        connections, weights = np.split(np.array(bits), [4 * (n_inputs + 1) * n_hidden])
        delay_ms, level = _from_gray(connections, 4), _from_gray(weights, 10)
        (genes,) = delay_ms.nonzero()
        source, hidden = np.divmod(genes, n_hidden)
        to_output = source == n_inputs
        return sf.Network(
            n_inputs,
            n_hidden,
            1,
            source=np.where(to_output, n_inputs + hidden, source),
            target=n_inputs + np.where(to_output, n_hidden, hidden),
            weight=(5 * level[genes] / 1023 - 1) * self.firing_weight,
            delay_ms=delay_ms[genes],
        )


def survivors(pool: list[Individual], size: int) -> list[Individual]:
    """Select and rank by NSGA-II. Of those with equal fitness, all but the first rank last."""
    firsts = {one.fitness.values: one for one in reversed(pool)}
    distinct = [one for values, one in firsts.items() if np.isfinite(values).all()]
    chosen: list[Individual] = tools.selNSGA2(distinct, min(size, len(distinct)), nd="log")
    for one in pool:
        one.standing = (-np.inf, 0.0)
    for rank, front in enumerate(tools.sortLogNondominated(chosen, len(chosen))):
        tools.emo.assignCrowdingDist(front)
        for one in front:
            one.standing = (-rank, one.fitness.crowding_dist)
    return (chosen + [one for one in pool if one.standing[0] == -np.inf])[:size]


def _from_gray(bits: NDArray[np.int64], width: int) -> NDArray[np.int64]:
    binary = np.bitwise_xor.accumulate(bits.reshape(-1, width), axis=1)
    return np.asarray(binary @ 2 ** np.arange(width)[::-1])
