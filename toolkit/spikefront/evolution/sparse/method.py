"""The settings of the default search, and the search that they make."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from spikefront.classifier import FirstSpikeClassifier, Task, TrainingSet
from spikefront.coding import SCHEMES, FirstToFire, fit_coding
from spikefront.coding.schemes import Schemes
from spikefront.evolution.made_up_rows import Augment, filled, rows_wanted
from spikefront.evolution.method import Generations, PopulationSize
from spikefront.evolution.networks import NetworkMethod, NetworkSearch
from spikefront.evolution.search import Criterion
from spikefront.evolution.sparse import refinement
from spikefront.evolution.sparse.genome import GraphGenome
from spikefront.evolution.sparse.landscape import Landscape, one_blas_thread
from spikefront.evolution.sparse.timing import Timing
from spikefront.hardware import Constraints
from spikefront.hardware.chips import LEAST_CHIPS
from spikefront.learning.gradient import sensitivity_of
from spikefront.network import Network, Population
from spikefront.settings import setting
from spikefront.simulation.native import BLOCK

#: On a small table: the loss that a connection must save, times the number of classes, and the
#: share by which `patience` generations must improve the front. More rows resolve finer gains.
_PRICE, _STALL = 5e-3, 0.02
_SMALL_TABLE, _LARGE_TABLE = 500, 5000
#: Any search trains on chips that differ by this much, and so prefers the sturdier network.
_LEAST_MISMATCH = 0.01
#: The most rows, and rows times features, that the search trains on.
_MOST_ROWS, _MOST_CELLS = 20_000, 5_000_000


class SparseSearch(NetworkMethod):
    """The default search. Its settings suit any table and any neuron as they are."""

    FIT: ClassVar[str] = "loss"

    name: Literal["sparse"] = "sparse"
    population_size: PopulationSize = 24
    generations: Generations = 100
    patience: Annotated[
        int, setting("The search ends once its front has stood still for so long.", "N", ge=1)
    ] = 12
    coding: Annotated[
        Schemes | None,
        setting(
            f"The inputs on offer for each feature: {', '.join(SCHEMES)}, or in Python functions. "
            "By default all of these; on a small table all but the last.",
            "NAME,NAME",
        ),
    ] = None
    augment: Augment = True
    dt_ms: Annotated[
        float | None, setting("The time step. By default it follows from the neuron.", "MS", gt=0)
    ] = None

    def search(self, training: TrainingSet, seed: int, n_threads: int) -> NetworkSearch[Network]:
        n_classes, chip = len(training.classes), self.chip
        chip.check(self.neuron, n_classes)
        timing = Timing.of(self.neuron, chip.step_ms(self.neuron, self.dt_ms), self.backend)
        simulator, most = timing.simulator, self.max_connections or max(250, 12 * n_classes)
        constraints = Constraints.of(simulator, chip, most)
        with one_blas_thread():
            task, real = self._task(training, timing, most)
        task = task.on(chip.replace(weight_mismatch=max(chip.weight_mismatch, _LEAST_MISMATCH)))
        sensitivity = sensitivity_of(simulator, timing.firing_weight, timing.response_ms)
        coarseness = np.sqrt(_SMALL_TABLE / np.clip(len(training), _SMALL_TABLE, _LARGE_TABLE))
        price = float(_PRICE * coarseness / n_classes)
        genome = GraphGenome(
            Landscape(task, sensitivity, timing.firing_weight, timing.window_ms, constraints),
            refinement.WithStrategy() if timing.instant else refinement.GaussNewton(),
            price,
            n_threads,
        )
        return NetworkSearch(
            self,
            training,
            task,
            genome,
            seed,
            constraints=constraints,
            criterion=Criterion("connections", price, self.patience, _STALL * coarseness),
            build=partial(_softened, real),
        )

    def _task(self, training: TrainingSet, timing: Timing, most: int) -> tuple[Task, TrainingSet]:
        """Return the task, and its real rows. Every seed gets the same, so that losses compare."""
        n_features, class_weights = training.samples.shape[1], self.class_weights(training)
        real = training.thinned(
            min(_MOST_ROWS, _MOST_CELLS // n_features), np.random.default_rng(0)
        )
        small = len(training) < rows_wanted(n_features)
        usual = [name for name in SCHEMES if name != "population" or not small]
        schemes = usual if self.coding is None else self.coding
        coding = fit_coding(real.samples, schemes, (0.0, timing.window_ms))
        rows = filled(real, class_weights) if self.augment and small else real
        priority = training.weighted(class_weights).priority
        # With fewer connections than classes, the rarest get none. If their rows counted, a network
        # that never fires would have the lowest loss.
        served = np.isin(np.arange(len(priority)), priority[:most])
        rows = rows.repeated(LEAST_CHIPS) if self.varies else rows
        # Rows of weight 0 fill the last block, so that the simulator never copies the inputs.
        places = np.arange(len(rows) + -len(rows) % BLOCK)
        rows = rows.weighted(class_weights * served).take(places % len(rows), places < len(rows))
        readout = FirstToFire(priority=priority, temperature_ms=timing.temperature_ms)
        task = Task.of(timing.simulator, coding, readout, rows.samples, rows.labels, rows.weights)
        return task, real.weighted(class_weights)


def _softened(real: TrainingSet, **parts: Any) -> FirstSpikeClassifier:
    """Made-up rows are cleaner than real ones, so probabilities are softened to suit those."""
    found, readout = FirstSpikeClassifier(**parts), parts["readout"]
    task = found.task(real.samples, real.labels, real.weights)
    spikes = task.spikes(Population.of([found.network]))
    readouts = [
        readout.replace(temperature_ms=readout.temperature_ms * factor)
        for factor in (1, 1.5, 2, 3, 5, 8)
    ]
    losses = [replace(task, readout=one).measure("loss", spikes) for one in readouts]
    return found.replace(readout=readouts[np.argmin(losses)])
