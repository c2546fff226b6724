"""The one NSGA-II loop. A `Problem` supplies the genome and the objectives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from deap import tools
from numpy.typing import NDArray

from spikefront.seeded_deap import SeededDeap, fitness_class

Scores = NDArray[np.float64]


class Problem[Genes](Protocol):
    """What the loop needs to know about a kind of genome. No method changes a genome in place."""

    def initial(self, size: int, rng: np.random.Generator) -> list[Genes]:
        """Return `size` new genomes."""

    def vary(self, parents: list[Genes], rng: np.random.Generator) -> list[Genes]:
        """Return children of these parents: one for each, or fewer if they are costly."""

    def evaluate(self, genomes: list[Genes]) -> Scores:
        """Return (genomes, objectives), all to be minimised; NaN marks a genome as unusable."""

    def encode(self, genome: Genes) -> Any:
        """Return a genome as JSON, exactly."""

    def decode(self, stored: Any) -> Genes:
        """Undo `encode`."""


@dataclass(eq=False)
class Individual[Genes]:
    """A genome with its objectives."""

    genome: Genes
    scores: tuple[float, ...]
    #: Minus the rank, then the crowding distance: the greater wins a tournament.
    standing: tuple[float, float] = (-np.inf, 0.0)

    def __post_init__(self) -> None:
        # DEAP's fast sorting fails on a single objective.
        values = self.scores * 2 if len(self.scores) == 1 else self.scores
        self.fitness = fitness_class(len(values))(values)

    @property
    def usable(self) -> bool:
        """Whether all objectives are numbers. DEAP would put NaN in the first front."""
        return bool(np.isfinite(sum(self.scores)))


class Nsga2[Genes]:
    """NSGA-II on DEAP's sorting, crowding and tournament.

    Each generation draws its random numbers from the seed and its own number, so the population
    is all that a run needs in order to go on.

    Parameters
    ----------
    keep_clones
        By default, of individuals with equal objectives all but one rank last, and a child wins
        that tie against a parent.
    survival
        ``"truncation"`` keeps the best; ``"tournament"`` is the text of Jin et al. (2007).
    """

    def __init__(
        self,
        problem: Problem[Genes],
        size: int,
        seed: int,
        keep_clones: bool = False,
        survival: Literal["truncation", "tournament"] = "truncation",
    ):
        self.problem, self.size, self.seed = problem, size, seed
        self.keep_clones, self.survival = keep_clones, survival
        #: The number of generations bred so far; the first population is generation 0.
        self.generation = -1
        self.population: list[Individual[Genes]] = []

    def step(self) -> None:
        """Make the next generation. If this is interrupted, the last one is left whole."""
        rng = np.random.default_rng([self.seed, self.generation + 1])
        if self.population:
            parents = self._tournament(self.population, rng)
            genomes = self.problem.vary([parent.genome for parent in parents], rng)
        else:
            genomes = self.problem.initial(self.size, rng)
        pool = self._scored(genomes)
        pool += [Individual(old.genome, old.scores) for old in self.population]
        self.population, self.generation = self._survivors(pool, rng), self.generation + 1

    def front(self) -> list[Individual[Genes]]:
        """Return the individuals that no other dominates, one for each set of objectives."""
        usable = {one.scores: one for one in reversed(self.population) if one.usable}
        best = non_dominated(list(usable))
        return sorted(
            (one for one, kept in zip(usable.values(), best, strict=True) if kept),
            key=lambda one: (*one.scores[1:], one.scores[0]),
        )

    def state(self) -> dict[str, Any]:
        """Return, as JSON, all that `restore` needs to go on exactly as this run would."""
        return {
            "generation": self.generation,
            "population": [
                [
                    self.problem.encode(one.genome),
                    [*map(repr, one.scores)],
                    [*map(repr, one.standing)],
                ]
                for one in self.population
            ],
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Go back to a `state`."""
        self.generation = int(state["generation"])
        self.population = [
            Individual(
                self.problem.decode(genome), tuple(map(float, scores)), (float(rank), float(room))
            )
            for genome, scores, (rank, room) in state["population"]
        ]

    def rescore(self) -> None:
        """Score and rank the population anew."""
        pool = self._scored([one.genome for one in self.population])
        self.population = self._survivors(pool, np.random.default_rng(self.seed))

    def _scored(self, genomes: list[Genes]) -> list[Individual[Genes]]:
        scores = self.problem.evaluate(genomes).tolist()
        return [Individual(genome, tuple(own)) for genome, own in zip(genomes, scores, strict=True)]

    def _survivors(
        self, pool: list[Individual[Genes]], rng: np.random.Generator
    ) -> list[Individual[Genes]]:
        firsts = {one.scores: one for one in reversed(pool)}
        ranked = [
            one for one in pool if one.usable and (self.keep_clones or firsts[one.scores] is one)
        ]
        if self.survival == "tournament":
            _rank(ranked)
            return self._tournament(pool, rng)
        chosen = tools.selNSGA2(ranked, min(self.size, len(ranked)), nd="log") if ranked else []
        _rank(chosen)
        left_out = set(pool).difference(ranked)
        rest = sorted((one for one in pool if one in left_out), key=lambda one: not one.usable)
        return [*chosen, *rest][: self.size]

    def _tournament(
        self, pool: list[Individual[Genes]], rng: np.random.Generator
    ) -> list[Individual[Genes]]:
        select = SeededDeap(rng)(tools.selTournament)
        return list(select(pool, self.size, tournsize=2, fit_attr="standing"))


def _rank[Genes](individuals: list[Individual[Genes]]) -> None:
    fronts = tools.sortLogNondominated(individuals, len(individuals))
    for rank, front in enumerate(fronts):
        tools.emo.assignCrowdingDist(front)
        for one in front:
            one.standing = (float(-rank), one.fitness.crowding_dist)


def non_dominated(scores: Sequence[Sequence[float]] | Scores) -> NDArray[np.bool_]:
    """Mark the rows of (points, objectives) that are finite and that no other row dominates."""
    points = [Individual(place, tuple(row)) for place, row in enumerate(scores)]
    usable = [point for point in points if point.usable]
    best = tools.sortLogNondominated(usable, len(usable), first_front_only=True)
    return np.isin(np.arange(len(points)), [point.genome for point in best])
