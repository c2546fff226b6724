"""The settings of the search for signal networks, and the search that they make."""

from functools import cache, lru_cache
from itertools import chain, product
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from spikefront import limits
from spikefront.classifier import Classifier, Task, TrainingSet
from spikefront.errors import DataError
from spikefront.evolution.method import Generations, PopulationSize
from spikefront.evolution.networks import (
    NetworkMethod,
    NetworkSearch,
    NeuronSetting,
    Objectives,
    TimeStep,
)
from spikefront.evolution.search import Criterion
from spikefront.network import Network
from spikefront.settings import setting
from spikefront.signals.classifier import MostEvidence, SignalClassifier
from spikefront.signals.events import Events, training_samples
from spikefront.signals.genome import PrunedGenome
from spikefront.signals.race import CLOCKS, VARIETIES, race
from spikefront.signals.recipe import Recipe, Setup
from spikefront.signals.variants import Variety
from spikefront.simulation import Clock, Simulator

#: The loss that a terminal must save.
_PRICE = 3e-5
#: The fewest variants on which networks are scored, and their blend beyond that of training.
_SCORED, _HARDER = 1024, 0.3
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
    dt_ms: TimeStep = None

    def training_set(self, X: Any, y: Any, sample_weight: Any = None) -> TrainingSet:
        samples = training_samples(X)
        if np.ndim(y) and len(y) != len(samples):
            hint = " Number the samples from 0, and give n_samples if the last have no events."
            raise DataError(
                f"X has {len(samples)} samples, but y has {len(y)} labels."
                + hint * isinstance(samples, Events)
            )
        return TrainingSet.of(samples, y, sample_weight)

    def search(self, training: TrainingSet, seed: int, n_threads: int) -> RacedSearch:
        self.chip.check(self.neuron, len(training.classes))
        return RacedSearch(self, training, seed, n_threads)


def _nearest(setup: Setup, clock: Clock) -> Recipe:
    """Return the recipe whose step and number of steps are most like those of a clock."""

    def distance(recipe: Recipe) -> float:
        own = setup.pace(recipe).dt_ms / clock.dt_ms, setup.coding(recipe)[1] / clock.n_steps
        return float(np.abs(np.log(own)).sum())

    each = product(*([getattr(Recipe(), name), *chain(*ways)] for name, ways in CLOCKS.items()))
    return min(
        (Recipe().replace(**dict(zip(CLOCKS, own, strict=True))) for own in each), key=distance
    )


class RacedSearch(NetworkSearch[Network]):
    """A search whose first step is a race for its `Recipe`, which is then part of its state.

    The race is the same for all seeds, so that their losses compare.
    """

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
        self._kept_parts, self._raced = lru_cache(2)(self._parts), cache(self._race)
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
            self._follow(self._raced())
        super().step()

    def state(self) -> dict[str, Any]:
        return {**super().state(), "recipe": self.recipe and self.recipe.to_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        if state["recipe"]:
            self._follow(Recipe(**state["recipe"]))
        super().restore(state)

    def _race(self) -> Recipe:
        setup, first, ways = self._setup, Recipe(), {**VARIETIES, **CLOCKS}
        for start in self._method.start_from[:1]:
            if isinstance(start, Classifier):  # It would not work on another clock.
                first, ways = _nearest(setup, start.clock), {**VARIETIES}
        return race(setup, first, ways, setup.n_batches(self._method.effort, True), self._n_threads)

    def _follow(self, recipe: Recipe) -> None:
        task, genome = self._kept_parts(recipe)
        self.task, self.genome, self.constraints = task, genome, genome.trainer.constraints
        self.recipe = recipe

    def _parts(self, recipe: Recipe) -> tuple[Task, PrunedGenome]:
        """Networks are scored on variants, which tell them apart where all fit the samples."""
        setup, method, rng = self._setup, self._method, np.random.default_rng(0)
        (trainer,) = setup.trainers(recipe, [training := setup.training])
        clock, coding = trainer.constraints.clock, trainer.coding
        places = np.resize(
            rng.permutation(len(training)), np.clip(len(training), _SCORED, 4 * _SCORED)
        )
        weights, harder = training.weights[places], Variety(recipe.warp, recipe.blend + _HARDER)
        task = Task(
            Simulator(
                method.neuron, clock.duration_ms, clock.dt_ms, method.backend, self._n_threads
            ),
            coding,
            MostEvidence(
                priority=self._priority, temperature=1 / (trainer.gain * recipe.confidence)
            ),
            setup.variants(coding, training, harder).drive(places, rng),
            training.labels[places],
            (weights / weights.mean()).astype(np.float32),
            coding.features,
        )
        n_batches = setup.n_batches(method.effort)
        return task.on(method.chip), PrunedGenome(trainer, self._most, n_batches, self._n_threads)
