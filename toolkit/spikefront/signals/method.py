"""The settings of the search for signal networks, and the search that they make."""

from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from spikefront import limits
from spikefront.classifier import Task, TrainingSet
from spikefront.errors import DataError
from spikefront.evolution.method import Generations, PopulationSize
from spikefront.evolution.networks import NetworkMethod, NetworkSearch, NeuronSetting, Objectives
from spikefront.evolution.search import Criterion
from spikefront.network import Network
from spikefront.settings import setting
from spikefront.signals.classifier import MostEvidence, SignalClassifier
from spikefront.signals.events import Events, as_samples
from spikefront.signals.genome import PrunedGenome
from spikefront.signals.race import race
from spikefront.signals.recipe import Recipe, Setup
from spikefront.signals.series import Signals
from spikefront.signals.variants import Variety
from spikefront.simulation import Simulator

#: The loss that a terminal must save.
_PRICE = 5e-5
#: The number and the variety of the variants on which networks are scored.
_SCORED, _USUAL = 1024, Variety(0.05, 0.3)
#: The most samples, and readings or events, that the search trains on.
_MOST_SAMPLES, _MOST_VALUES = 50_000, 30_000_000


class SignalSearch(NetworkMethod):
    """The search for signals and events. Its settings suit any data and any neuron as they are."""

    TAKES: ClassVar[str] = "signals or events"
    FIT: ClassVar[str] = "loss"
    SIZE: ClassVar[str] = "terminals"

    name: Literal["signals"] = "signals"
    neuron: NeuronSetting = "lif"  # type: ignore[assignment]
    objectives: Objectives = "terminals"  # type: ignore[assignment]
    population_size: PopulationSize = 24
    generations: Generations = 16
    max_terminals: Annotated[
        int,
        setting(
            "The size of the largest signal network, with its biases and readout weights.",
            "N",
            ge=4,
            le=limits.SIGNAL_TERMINALS.most,
        ),
    ] = 1000
    effort: Annotated[
        float,
        setting("Multiplies the length of each training of a signal network.", "X", gt=0, le=100),
    ] = 1.0
    dt_ms: Annotated[
        float | None, setting("The time step. By default it follows from the neuron.", "MS", gt=0)
    ] = None

    def training_set(self, X: Any, y: Any, sample_weight: Any = None) -> TrainingSet:
        samples = as_samples(X)
        if isinstance(samples, Signals) and samples is not X and len(samples):
            samples.check_axes()
        if np.ndim(y) and len(y) != len(samples):
            hint = " Number the samples from 0, and give n_samples if the last have no events."
            raise DataError(
                f"X has {len(samples)} samples, but y has {len(y)} labels."
                + hint * isinstance(samples, Events)
            )
        return TrainingSet.of(samples, y, sample_weight)

    def search(self, training: TrainingSet, seed: int, n_threads: int) -> "RacedSearch":
        self.chip.check(self.neuron, len(training.classes))
        return RacedSearch(self, training, seed, n_threads)


class RacedSearch(NetworkSearch[Network]):
    """A search whose first step is a race for its `Recipe`, which is then part of its state."""

    def __init__(self, method: SignalSearch, training: TrainingSet, seed: int, n_threads: int):
        samples, weights = training.samples, method.class_weights(training)
        n_values = samples.channel.size if isinstance(samples, Events) else samples.values.size
        most = min(_MOST_SAMPLES, _MOST_VALUES * len(samples) // max(n_values, 1) + 1)
        thinned = training.thinned(most, np.random.default_rng(0)).weighted(weights)
        dt_ms = method.chip.step_ms(method.neuron, method.dt_ms)
        self._setup = Setup(thinned, method.neuron, method.chip, dt_ms)
        self._method, self._n_threads = method, n_threads
        self._priority = training.weighted(weights).priority
        self._most = min(method.max_terminals, method.max_connections or method.max_terminals)
        self.recipe: Recipe | None = None
        # The copies that `anew` makes share these, so a worker does not make them for each slice.
        self._kept_parts = lru_cache(2)(self._parts)
        task, genome = self._parts(Recipe())
        super().__init__(
            method,
            training,
            task,
            genome,
            seed,
            criterion=Criterion("terminals", _PRICE),
            build=SignalClassifier,
        )

    def step(self) -> None:
        if self.recipe is None:
            n_batches = self._setup.n_batches(self._method.effort)
            self._follow(race(self._setup, n_batches, self.seed, self._n_threads))
        super().step()

    def state(self) -> dict[str, Any]:
        return {**super().state(), "recipe": self.recipe and self.recipe.to_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        if state["recipe"]:
            self._follow(Recipe(**state["recipe"]))
        super().restore(state)

    def _follow(self, recipe: Recipe) -> None:
        task, genome = self._kept_parts(recipe)
        self.task, self.genome, self.constraints = task, genome, genome.trainer.constraints
        self.recipe = recipe

    def _parts(self, recipe: Recipe) -> tuple[Task, PrunedGenome]:
        """Networks are scored on variants, which tell them apart where all fit the samples."""
        setup, method, rng = self._setup, self._method, np.random.default_rng(0)
        trainer, training = setup.trainer(recipe), setup.training
        clock, coding = trainer.constraints.clock, trainer.coding
        places = np.resize(
            rng.permutation(len(training)), np.clip(len(training), _SCORED, 4 * _SCORED)
        )
        weights = training.weights[places]
        task = Task(
            Simulator(
                method.neuron, clock.duration_ms, clock.dt_ms, method.backend, self._n_threads
            ),
            coding,
            MostEvidence(priority=self._priority, temperature=1 / trainer.gain),
            setup.variants(coding, training, _USUAL).drive(places, rng),
            training.labels[places],
            (weights / weights.mean()).astype(np.float32),
            coding.features,
        )
        n_batches = setup.n_batches(method.effort)
        return task.on(method.chip), PrunedGenome(trainer, self._most, n_batches, self._n_threads)
