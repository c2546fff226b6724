"""The one search, from a task and a genome to a front, a generation at a time."""

import copy
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from spikefront.arrays import Floats
from spikefront.classifier import Classifier, Task, TrainingSet
from spikefront.errors import DivergenceError
from spikefront.evolution import objectives
from spikefront.evolution.front import Front
from spikefront.evolution.genome import Expressed, Genome
from spikefront.evolution.nsga2 import Individual, Nsga2, Scores
from spikefront.hardware import Constraints

#: Outputs times samples in one simulation, which bounds the memory of a generation.
_MOST_SPIKES = 1 << 22
#: The share of tied samples from which the user is told.
_MANY_TIES = 0.05
#: The standard errors by which a network must beat the commonest class.
_CLEARLY = 2


@dataclass(frozen=True)
class Criterion:
    """What chooses a network, and ends a search early: its fit plus a `price` times its `size`."""

    size: objectives.Objective
    price: float
    #: The search ends once so many generations have lowered it by less than the share `stall`.
    patience: int | None = None
    stall: float = 0.0


@dataclass(eq=False)
class Search[Genes]:
    """NSGA-II on the networks of a `genome`, which are scored by `objectives` on a `task`."""

    #: What the front is measured on. The task may hold other samples, or other weights.
    training: TrainingSet
    task: Task
    genome: Genome[Genes]
    #: A measure of fit, then the others.
    objectives: Sequence[objectives.Objective]
    population_size: int
    generations: int
    seed: int
    constraints: Constraints
    criterion: Criterion | None = None
    #: Opens the columns of the objectives: "train" if the task is the plain training set.
    prefix: str = "search"
    #: What a sample of each class counts for in the task.
    class_weights: Floats | float = 1.0
    #: The error that cross-validation leads one to expect of new samples, if any was made.
    expected_error: float = 0.0
    #: Makes a classifier of its parts.
    build: Callable[..., Classifier] = Classifier
    #: Further arguments of `Nsga2`.
    selection: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.loop = Nsga2(self, self.population_size, self.seed, **self.selection)
        self.history: list[dict[str, float]] = []
        self._warned = False

    def anew(self, seed: int) -> Self:
        """Return a search that has taken no step, with the task and the genome of this one."""
        search = copy.copy(self)
        search.seed = seed
        search.__post_init__()
        return search

    def initial(self, size: int, rng: np.random.Generator) -> list[Genes]:
        """See `Problem.initial`."""
        return self.genome.initial(size, rng)

    def vary(self, parents: list[Genes], rng: np.random.Generator) -> list[Genes]:
        """See `Problem.vary`."""
        return self.genome.vary(parents, rng)

    def encode(self, genome: Genes) -> Any:
        """See `Problem.encode`."""
        return self.genome.encode(genome)

    def decode(self, stored: Any) -> Genes:
        """See `Problem.decode`."""
        return self.genome.decode(stored)

    def evaluate(self, genomes: list[Genes]) -> Scores:
        """See `Problem.evaluate`."""
        size = max(1, _MOST_SPIKES // (len(self.task.labels) * len(self.training.classes)))
        parts = (genomes[first : first + size] for first in range(0, len(genomes), size))
        return np.vstack([self._scores(part) for part in parts])

    def classifier(self, genes: Genes) -> Classifier:
        """Return the classifier of an individual. It encodes only the inputs that are in use."""
        (network,), pathways = self._expressed([genes])
        simulator = self.task.simulator
        used = np.unique(network.source[network.source < network.n_inputs])
        numbers = np.concatenate([used, np.arange(network.n_inputs, network.n_neurons)])
        return self.build(
            classes=self.training.classes,
            coding=self.task.coding.keeping(used),
            duration_ms=simulator.clock.duration_ms,
            dt_ms=simulator.clock.dt_ms,
            neuron=simulator.neuron,
            network=network.replace(
                n_inputs=len(used),
                source=np.searchsorted(numbers, network.source),
                target=np.searchsorted(numbers, network.target),
            ),
            pathways=pathways[0] if pathways else (),
            readout=self.task.readout,
            hardware=hardware if (hardware := self.constraints.hardware).limits else None,
        )

    @property
    def generation(self) -> int:
        """The number of the present generation: 0 for the first population, -1 before it."""
        return len(self.history) - 1

    @property
    def done(self) -> bool:
        """Whether the search has ended."""
        rule = self.criterion
        if rule and rule.patience and self.generation >= rule.patience:
            then, now = (self.history[n].get("criterion") for n in (-1 - rule.patience, -1))
            if then is not None and now is not None and now >= (1 - rule.stall) * then:
                return True
        return self.generation >= self.generations

    def step(self) -> None:
        """Make the next generation. If this is interrupted, the last one is left whole."""
        if self.loop.generation == self.generation:
            self.loop.step()
        front = self.loop.front()
        fit = min((one.scores[0] for one in front), default=1.0)
        progress = {"generation": self.loop.generation, "fit": fit, "front_size": len(front)}
        if self.criterion:
            progress["criterion"] = min(map(self._priced, front), default=1e9)
        self.history.append(progress)

    def front(self) -> Front:
        """Return the best classifiers so far."""
        best, training = self.loop.front(), self.training
        if not best:
            raise DivergenceError(
                "No network is usable: each was empty or too large, had an infinite objective, or "
                "had a neuron whose state became NaN or infinite before it fired. Check the "
                "neuron, or search for longer."
            )
        classifiers = [self.classifier(one.genome) for one in best]
        table = pd.DataFrame([one.sizes() for one in classifiers])
        names = objectives.columns(self.objectives, self.prefix)
        front = Front(classifiers, table, names, len(training), pd.DataFrame(self.history))
        front = front.scored(training.samples, training.y, "train", training.weights)
        for name, values in zip(names, np.transpose([one.scores for one in best]), strict=True):
            if name not in front.table:
                front.table[name] = values
        if self.criterion:
            front.table["criterion"] = list(map(self._priced, best))
        for doubt in self._doubts(front):
            warnings.warn(doubt, stacklevel=2)
        return front

    def state(self) -> dict[str, Any]:
        """Return, as JSON, all that `restore` needs to go on exactly as this search would."""
        return {"loop": self.loop.state(), "history": list(self.history)}

    def restore(self, state: dict[str, Any]) -> None:
        """Go back to the `state` of a search with the same method, samples and seed.

        One that is marked ``outdated`` was scored otherwise: only its networks are taken.
        """
        self.loop.restore(state["loop"])
        self.history = list(state["history"])
        if state.get("outdated"):
            self.loop.rescore()
            kept = ("generation", "fit", "front_size")
            self.history = [{name: row[name] for name in kept} for row in self.history]

    def _doubts(self, front: Front) -> Iterator[str]:
        """Yield what a user must be told about the chosen network."""
        row = front.table.iloc[front.choose()]
        rows, error = self.training, row["train_error"]
        if np.ptp(self.class_weights):
            rows = rows.weighted(np.asarray(self.class_weights))
            error = front.chosen.measure(rows.samples, rows.y, rows.weights)["error"]
        guess = 1 - np.bincount(rows.labels, rows.weights).max() / rows.weights.sum()
        # The choice among many networks gains more than one standard error by chance.
        clear = guess - _CLEARLY * np.sqrt(guess * (1 - guess) / len(rows))
        if error > guess / 2 and max(error, self.expected_error) > clear:
            errors = f"{error:.1%} error in training"
            if error <= clear:
                errors += f", and {self.expected_error:.1%} in cross-validation,"
            yield (
                "The chosen network is no better than always naming the commonest class, "
                f"{rows.classes[rows.priority[0]]!r}, to within chance: {errors} against "
                f"{guess:.1%}. Either the features do not tell the classes apart, or the search "
                "did not find how."
            )
        if row["train_tied"] > _MANY_TIES:
            yield (
                f"The outputs of the chosen network tie on {row['train_tied']:.0%} of the training "
                "samples, where the rule for ties decides. If steps of "
                f"{self.task.simulator.clock.dt_ms:g} ms are long for this neuron, make them "
                "shorter or the neuron slower."
            )

    def _expressed(self, individuals: list[Genes]) -> Expressed:
        """Return networks as the hardware allows them. Terminals with pathways must all stay."""
        population, pathways = self.genome.express(individuals)
        if pathways:
            return Expressed(
                replace(population, weight=self.constraints.rounded(population)), pathways
            )
        return Expressed(self.constraints.project(population))

    def _scores(self, individuals: list[Genes]) -> Scores:
        population, pathways = self._expressed(individuals)
        spikes = self.task.spikes(population, pathways, hidden="spikes" in self.objectives)
        each = [objectives.score(objective, self.task, spikes) for objective in self.objectives]
        scores = np.column_stack(each).astype(float)
        if (rule := self.criterion) and rule.size not in self.objectives:
            # Nothing else would keep networks sparse.
            scores[:, 0] += rule.price * objectives.score(rule.size, self.task, spikes)
        empty = np.diff(population.starts) == 0
        scores[spikes.diverged | empty | ~self.constraints.obeyed(population)] = np.nan
        if spikes.diverged.any() and not self._warned:
            self._warned = True
            warnings.warn(
                f"{self.task.simulator.neuron.origin}: in some networks a neuron's state "
                "became NaN or infinite before it fired. They are left out of the search.",
                RuntimeWarning,
                stacklevel=2,
            )
        return scores

    def _priced(self, one: Individual[Genes]) -> float:
        rule = self.criterion
        if rule is None or rule.size not in self.objectives:
            return one.scores[0]
        return one.scores[0] + rule.price * one.scores[self.objectives.index(rule.size)]
