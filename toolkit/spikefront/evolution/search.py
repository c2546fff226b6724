"""A search from a table to a front, one generation at a time."""

from abc import ABC, abstractmethod
from typing import Annotated, Any, Generic, Literal

import numpy as np
import pandas as pd
import pydantic

from spikefront import limits
from spikefront.classifier import Classifier
from spikefront.coding.columns import training_table
from spikefront.coding.labels import number_classes
from spikefront.errors import DivergenceError, SpikefrontError, check_whole
from spikefront.evolution.front import Front
from spikefront.evolution.nsga2 import Genome, Individual, Nsga2
from spikefront.records import Record


class Method(Record, ABC):
    """The settings of a search, shared by the API, the command line and the stored run."""

    #: Tells the methods apart in a file.
    name: str
    population_size: Annotated[int, pydantic.Field(ge=1, le=limits.POPULATION.most)]
    generations: pydantic.NonNegativeInt
    backend: Literal["compiled", "brian2"] = "compiled"

    @abstractmethod
    def start(self, X: Any, y: Any, seed: int = 0, n_threads: int = 1) -> "Search[Any]":
        """Return a search on these training rows that has not yet taken a step."""


class Search(ABC, Generic[Genome]):
    """A method at work on one table. Subclasses set `loop` and `objectives`."""

    loop: Nsga2[Genome]
    #: The columns of the front's table that are minimised.
    objectives: tuple[str, ...]

    def __init__(self, method: Method, X: Any, y: Any):
        self.generations = method.generations
        self.table = training_table(X)
        self.y = np.asarray(y)
        self.classes, self.labels = number_classes(self.y, len(self.table))
        self.history: list[dict[str, float]] = []

    @abstractmethod
    def classifier(self, genome: Genome) -> Classifier:
        """Return the classifier of a genome."""

    @property
    def generation(self) -> int:
        """The number of the present generation: 0 for the first population, -1 before it."""
        return len(self.history) - 1

    @property
    def done(self) -> bool:
        """Whether the search has ended."""
        return self.generation >= self.generations

    def step(self) -> None:
        """Make the next generation. If this is interrupted, the last one is left whole."""
        if self.loop.generation == self.generation:
            self.loop.step()
        self.history.append(
            {"generation": self.loop.generation, **self.progress(self.loop.front())}
        )

    def progress(self, front: list[Individual[Genome]]) -> dict[str, float]:
        """Return what the history keeps of a generation."""
        return {"fit": min((one.scores[0] for one in front), default=1.0), "front_size": len(front)}

    def front(self) -> Front:
        """Return the best classifiers so far."""
        best = self.loop.front()
        if not best:
            raise DivergenceError(
                "No network is usable: each was empty or too large, had an infinite objective, or "
                "had a neuron whose state became NaN or infinite before it fired. Check the "
                "neuron, or search for longer."
            )
        classifiers = [self.classifier(one.genome) for one in best]
        table = pd.DataFrame([one.sizes() for one in classifiers])
        front = Front(
            classifiers, table, self.objectives, len(self.table), pd.DataFrame(self.history)
        )
        front = front.scored(self.table, self.y, prefix="train")
        for name, values in zip(
            self.objectives, np.transpose([one.scores for one in best]), strict=True
        ):
            if name not in front.table:
                front.table[name] = values
        return front

    def state(self) -> dict[str, Any]:
        """Return, as JSON, all that `restore` needs to go on exactly as this search would."""
        return {"loop": self.loop.state(), "history": list(self.history)}

    def restore(self, state: dict[str, Any]) -> None:
        """Go back to the `state` of a search with the same method, table and seed."""
        self.loop.restore(state["loop"])
        self.history = list(state["history"])


def evolve(X: Any, y: Any, method: Method, seed: int = 0, n_threads: int = 1) -> Front:
    """Run `method` on training rows to its end. The result does not depend on `n_threads`."""
    if not isinstance(method, Method):
        raise SpikefrontError(
            f"method must be settings such as SparseSearch() or Jin2007(), not {method!r}."
        )
    check_whole("seed", seed)
    check_whole("n_threads", n_threads, least=1)
    search = method.start(X, y, seed, n_threads)
    while not search.done:
        search.step()
    return search.front()
