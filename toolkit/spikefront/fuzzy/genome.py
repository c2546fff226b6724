"""Which rules and conditions to keep, and how wide: the genome of a rule base.

A genome holds a factor on the width of each condition, as (rules, inputs). A negative factor is a
condition that is switched off, and it comes back with the width that it had.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from spikefront.arrays import Floats
from spikefront.evolution import Expressed, Genome
from spikefront.fuzzy.clustering import Prototypes
from spikefront.fuzzy.design import Design, RuleBase
from spikefront.network import Population

_CROSSOVER = 0.3
#: The deviation of a width's logarithm in one mutation, and how far widths may go in all.
_STEP, _FARTHEST = 0.25, 2.0
#: Tuned rule bases that are kept, for children that differ from a parent only in widths.
_REMEMBERED = 128


class RuleGenome(Genome[Floats]):
    """Makes and varies parts of one full rule base. All share its learned output weights."""

    def __init__(self, prototypes: Prototypes, design: Design, learn: Callable[[RuleBase], Floats]):
        shape = prototypes.clusters.centres.shape

        @lru_cache(maxsize=_REMEMBERED)
        def tuned(kept: bytes) -> RuleBase:
            return prototypes.rules(np.frombuffer(kept, bool).reshape(shape))

        self._tuned, self._design = tuned, design
        #: The rule base with all conditions, and its output weights.
        self.full = self._rules(np.ones(shape))
        self._weights = learn(self.full)

    def express(self, individuals: Sequence[Floats]) -> Expressed:
        wired = [
            self._design.wire(self._rules(genes), self._weights[(genes > 0).any(axis=1)])
            for genes in individuals
        ]
        networks = Population.of([one.network for one in wired])
        return Expressed(networks, [[one.conditions] for one in wired])

    def _rules(self, genome: Floats) -> RuleBase:
        """Return the rules that have a condition left."""
        kept = genome > 0
        rules = self._tuned(kept.tobytes())
        return replace(rules, width_hz=rules.width_hz * np.abs(genome[kept.any(axis=1)]))

    def initial(self, size: int, rng: np.random.Generator) -> list[Floats]:
        """Return the full rule base, then ones on ever fewer inputs that set the rules apart."""
        full = self.full
        contrast = full.centre_hz.std(axis=0) / full.width_hz.mean(axis=0)
        genomes = [np.ones(full.kept.shape)]
        for count in np.geomspace(len(contrast), 1, size)[1:].round():
            rank = np.argsort(np.argsort(-contrast * rng.lognormal(0, 0.3, len(contrast))))
            genomes.append(genomes[0] * np.where(rank < count, 1, -1))
        return genomes

    def vary(self, parents: list[Floats], rng: np.random.Generator) -> list[Floats]:
        """Return a child for each parent, with one or more mutations."""
        children = []
        for parent in parents:
            child = parent.copy()
            if rng.random() < _CROSSOVER:
                whole = (len(child), 1) if rng.random() < 0.5 else (1, child.shape[1])
                mate = parents[rng.integers(len(parents))]
                child = np.where(rng.random(whole) < 0.5, child, mate)
            for _ in range(rng.geometric(0.6)):
                _mutate(child, rng)
            children.append(child if (child > 0).any() else parent)
        return children

    def encode(self, genes: Floats) -> Any:
        return genes.tolist()

    def decode(self, stored: Any) -> Floats:
        """Rules and inputs that a checkpoint of an earlier release lacks are switched off."""
        n_rules, n_inputs = self.full.kept.shape
        old = np.array(stored, dtype=float)[:n_rules, :n_inputs]
        lacking = (0, n_rules - old.shape[0]), (0, n_inputs - old.shape[1])
        return np.pad(old, lacking, constant_values=-1)


def _mutate(genome: Floats, rng: np.random.Generator) -> None:
    """Switch off, switch on or resize one condition, one rule, or one input in all rules."""
    action, kept = str(rng.choice(["off", "on", "resize"], p=[0.35, 0.25, 0.4])), genome > 0
    places = np.argwhere(kept != (action == "on"))
    if not len(places):
        return
    rule, column = places[rng.integers(len(places))]
    part = np.zeros_like(kept)
    match rng.integers(3):
        case 0:
            part[rule, column] = True
        case 1:
            part[rule] = kept.any(axis=0)
        case 2:
            part[:, column] = kept.any(axis=1)
    size = np.abs(genome[part])
    if action == "resize":
        size = (size * rng.lognormal(0, _STEP)).clip(1 / _FARTHEST, _FARTHEST)
    genome[part] = size * {"off": -1, "on": 1}.get(action, np.sign(genome[part]))
