"""The method of Jin, Wen and Sendhoff (2007)."""

from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pydantic

from spikefront import limits
from spikefront.classifier.trial import Task
from spikefront.coding import NearestTarget, fit_coding
from spikefront.errors import DataError
from spikefront.evolution.gray import GrayGenome
from spikefront.evolution.networks import NetworkMethod, NetworkSearch
from spikefront.evolution.nsga2 import Nsga2
from spikefront.network import Population
from spikefront.simulation import Simulator
from spikefront.simulation.probes import WEIGHT_RANGE


class Jin2007(NetworkMethod):
    """The paper's algorithm for two classes. The defaults are its settings for the cancer table.

    Its four cases are the `objectives` ``"error"`` or ``"rmse"`` with ``"connections"`` or
    ``"delays"``. The last four settings undo the departures from the paper's text.
    """

    FIT: ClassVar[str] = "error"

    name: Literal["jin2007"] = "jin2007"
    population_size: Annotated[int, pydantic.Field(ge=1, le=limits.POPULATION.most)] = 100
    generations: pydantic.NonNegativeInt = 300
    n_hidden: Annotated[int, pydantic.Field(ge=1, le=1000)] = 10
    multiple_terminals: bool = False
    #: When the largest training value of a feature fires. The smallest fires at 0.
    input_ms: pydantic.PositiveFloat = 6.0
    #: When the output should fire for each class, in sorted order.
    target_ms: tuple[pydantic.NonNegativeFloat, pydantic.NonNegativeFloat] = (16.0, 10.0)
    duration_ms: pydantic.PositiveFloat = 50.0
    dt_ms: pydantic.PositiveFloat = 0.1

    #: In the neuron's weight unit. By default -1 to 4 times its firing weight.
    weight_range: tuple[float, float] | None = None
    #: Draw each bit of the first population evenly, which connects 15 of 16 pairs.
    uniform_start: bool = False
    keep_clones: bool = False
    survival: Literal["truncation", "tournament"] = "truncation"

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if self.target_ms[0] == self.target_ms[1] or max(self.target_ms) >= self.duration_ms:
            raise ValueError("target_ms must be two different times before duration_ms")
        if self.input_ms >= self.duration_ms:
            raise ValueError("input_ms must be before duration_ms, or late inputs never arrive")
        return self

    def start(self, X: Any, y: Any, seed: int = 0, n_threads: int = 1) -> "Jin2007Search":
        return Jin2007Search(self, X, y, seed, n_threads)


class Jin2007Search(NetworkSearch[bytes]):
    """The paper's algorithm at work on one table."""

    def __init__(self, method: Jin2007, X: Any, y: Any, seed: int, n_threads: int):
        super().__init__(method, X, y)
        if len(self.classes) != 2:
            raise DataError(
                "The preset jin2007 tells two classes apart, and this table has "
                f"{len(self.classes)}. Leave out the preset: the default search takes any number."
            )
        simulator = Simulator(
            method.neuron, method.duration_ms, method.dt_ms, method.backend, n_threads
        )
        low, high = method.weight_range or np.multiply(
            WEIGHT_RANGE, simulator.response.firing_weight
        )
        self.coding = fit_coding(self.table, ["latency"], (0.0, method.input_ms))
        self.task = Task(
            simulator,
            NearestTarget(target_ms=method.target_ms),
            simulator.clock.spike_steps(self.coding.apply(self.table).T),
            self.labels,
            self.class_weights[self.labels].astype(np.float32),
            self.coding.features,
        )
        self._genome = genome = GrayGenome(
            len(self.coding.channels),
            method.n_hidden,
            (low, high),
            method.multiple_terminals,
            method.uniform_start,
        )
        limits.GENES.check(genome.n_genes * method.population_size)
        self.initial, self.vary = genome.initial, genome.vary
        self.encode, self.decode = genome.encode, genome.decode
        self.loop = Nsga2(self, method.population_size, seed, method.keep_clones, method.survival)

    def express(self, genomes: list[bytes]) -> Population:
        return self._genome.express(genomes)
