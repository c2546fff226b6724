"""The settings of Jin, Wen and Sendhoff (2007), and the search that they make."""

from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import pydantic

from spikefront import limits
from spikefront.classifier import FirstSpikeClassifier, Task, TrainingSet
from spikefront.coding import NearestTarget, fit_coding
from spikefront.errors import DataError
from spikefront.evolution.jin2007.genome import GrayGenome
from spikefront.evolution.made_up_rows import Augment, filled
from spikefront.evolution.method import Generations, PopulationSize
from spikefront.evolution.networks import NetworkMethod, NetworkSearch
from spikefront.hardware.chips import LEAST_CHIPS
from spikefront.settings import setting
from spikefront.simulation import Simulator
from spikefront.simulation.probes import WEIGHT_RANGE


class Jin2007(NetworkMethod):
    """The paper's algorithm for two classes. The defaults are its settings for the cancer table.

    Its four cases are the `objectives` ``"error"`` or ``"rmse"`` with ``"connections"`` or
    ``"delays"``. The last four settings undo the departures from the paper's text.
    """

    FIT: ClassVar[str] = "error"

    name: Literal["jin2007"] = "jin2007"
    population_size: PopulationSize = 100
    generations: Generations = 300
    augment: Augment = False
    n_hidden: Annotated[
        int, setting("The most hidden neurons.", "N", "--hidden", ge=1, le=1000)
    ] = 10
    multiple_terminals: Annotated[
        bool, setting("Whether a connection has several terminals, with delays of 1, 2, 3 ... ms.")
    ] = False
    input_ms: Annotated[
        float, setting("When a feature's largest value fires. Its smallest fires at 0.", "MS", gt=0)
    ] = 6.0
    target_ms: Annotated[
        tuple[pydantic.NonNegativeFloat, pydantic.NonNegativeFloat],
        setting("When the output should fire for each class, in sorted order.", "A,B"),
    ] = (16.0, 10.0)
    duration_ms: Annotated[float, setting("The length of a sample.", "MS", gt=0)] = 50.0
    dt_ms: Annotated[float, setting("The time step.", "MS", gt=0)] = 0.1

    weight_range: Annotated[
        tuple[float, float] | None,
        setting("In the neuron's weight unit. By default -1 to 4 firing weights.", "LOW,HIGH"),
    ] = None
    uniform_start: Annotated[
        bool, setting("Whether each first bit is drawn evenly, which connects 15 of 16 pairs.")
    ] = False
    keep_clones: Annotated[bool, setting("Whether equal networks all keep their rank.")] = False
    survival: Annotated[
        Literal["truncation", "tournament"], setting("How the next generation is chosen.")
    ] = "truncation"

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if self.target_ms[0] == self.target_ms[1] or max(self.target_ms) >= self.duration_ms:
            raise ValueError("target_ms must be two different times before duration_ms")
        if self.input_ms >= self.duration_ms:
            raise ValueError("input_ms must be before duration_ms, or late inputs never arrive")
        return self

    def search(self, training: TrainingSet, seed: int, n_threads: int) -> NetworkSearch[bytes]:
        if len(training.classes) != 2:
            raise DataError(
                "The preset jin2007 tells two classes apart, and this table has "
                f"{len(training.classes)}. Leave out the preset: the default search takes any "
                "number."
            )
        self.chip.check(self.neuron, n_outputs=1)
        dt_ms = self.chip.step_ms(self.neuron, self.dt_ms, usual_ms=0.1)
        simulator = Simulator(self.neuron, self.duration_ms, dt_ms, self.backend, n_threads)
        low, high = self.weight_range or np.multiply(WEIGHT_RANGE, simulator.response.firing_weight)
        coding = fit_coding(training.samples, ["latency"], (0.0, self.input_ms))
        genome = GrayGenome(
            len(coding.channels),
            self.n_hidden,
            (low, high),
            self.multiple_terminals,
            self.uniform_start,
        )
        limits.GENES.check(genome.n_genes * self.population_size)
        class_weights = self.class_weights(training)
        rows = (filled(training, class_weights) if self.augment else training).weighted(
            class_weights
        )
        rows = rows.repeated(LEAST_CHIPS) if self.varies else rows
        readout = NearestTarget(target_ms=self.target_ms)
        return NetworkSearch(
            self,
            training,
            Task.of(simulator, coding, readout, rows.samples, rows.labels, rows.weights).on(
                self.chip
            ),
            genome,
            seed,
            prefix="search" if self.class_weight or self.augment or self.varies else "train",
            build=FirstSpikeClassifier,
            selection={"keep_clones": self.keep_clones, "survival": self.survival},
        )
