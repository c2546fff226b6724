"""The settings of the default search, and the search that they make."""

from dataclasses import replace
from functools import partial
from typing import Annotated, ClassVar, Literal

import numpy as np

from spikefront.classifier import Task, TrainingSet
from spikefront.coding import SCHEMES, Coding, FirstToFire, fit_coding
from spikefront.coding.schemes import Schemes
from spikefront.evolution.crew import Crew
from spikefront.evolution.made_up_rows import Augment, is_truth_table
from spikefront.evolution.method import Generations, PopulationSize
from spikefront.evolution.networks import NetworkMethod, NetworkSearch, TimeStep
from spikefront.evolution.search import Criterion
from spikefront.evolution.sparse.gates import GateGenome
from spikefront.evolution.sparse.genome import GraphGenome
from spikefront.evolution.sparse.landscape import Landscape, one_blas_thread
from spikefront.evolution.sparse.rows import Rows
from spikefront.evolution.sparse.timing import Timing
from spikefront.hardware import Constraints
from spikefront.hardware.chips import LEAST_CHIPS
from spikefront.learning.gradient import sensitivity_of
from spikefront.network import Network
from spikefront.settings import setting
from spikefront.simulation.native import BLOCK

#: On a small table: the loss that a connection must save, times the number of classes, and the
#: share by which `patience` generations must improve the front. More rows resolve finer gains.
_PRICE, _STALL = 5e-3, 0.02
_SMALL_TABLE, _LARGE_TABLE = 500, 5000
#: Any search trains on chips that differ by this much, and so prefers the sturdier network.
#: Unless the hardware says otherwise, weights have so many bits.
_LEAST_MISMATCH, _USUAL_BITS = 0.01, 8
#: Numbers of classes, and the `Timing.sharpness` for each: a winner must lead all the others.
_SHARPNESS = (3, 8), (2, 4)
#: Without `max_connections`, networks stop at so many connections, or so many for each class.
_USUAL_MOST, _MOST_A_CLASS = 250, 12
#: Fewer rows are taken several times, or a network could lean on the chip that each one has.
_LEAST_ROWS = 200
#: On few real rows, the price rises by up to this factor.
_DEAREST = 6


class SparseSearch(NetworkMethod):
    """The default search. Its settings suit any table and any neuron as they are."""

    FIT: ClassVar[str] = "loss"

    name: Literal["sparse"] = "sparse"
    population_size: PopulationSize = 24
    generations: Generations = 100
    patience: Annotated[
        int, setting("The search ends once its front has stood still for so long.", "N", ge=1)
    ] = 8
    coding: Annotated[
        Schemes | None,
        setting(
            f"The inputs on offer for each feature: {', '.join(SCHEMES)}, or in Python functions. "
            "By default all of these; on a small table all but the last.",
            "NAME,NAME",
        ),
    ] = None
    augment: Augment = True
    dt_ms: TimeStep = None

    def search(self, training: TrainingSet, seed: int, n_threads: int) -> NetworkSearch[Network]:
        n_classes, chip = len(training.classes), self.chip
        chip.check(self.neuron, n_classes)
        # Fine differences in time are of no use where chips differ by more, or delays are short.
        coarse = self.varies or chip.max_delay_steps is not None
        sharpness = 1 if coarse else np.interp(n_classes, *_SHARPNESS)
        step_ms = chip.step_ms(self.neuron, self.dt_ms)
        timing = Timing.of(self.neuron, step_ms, self.backend, float(sharpness))
        crew = Crew(n_threads)  # Its helpers start while the rows are prepared.
        with one_blas_thread():
            rows = Rows.of(training, self.class_weights(training), self.augment)
            coding = fit_coding(rows.real.samples, self._schemes(rows), (0.0, timing.window_ms))
            genome_for = partial(self._genome, training, timing, coding)
            rows = rows.decided(genome_for)
            genome = replace(genome_for(rows.searched, rows.made_up), crew=crew)
        task = genome.landscape.task
        # Fine gains on made-up rows are not worth waiting for.
        stall = _STALL * _coarseness(training) * (2 if rows.made_up else 1)
        return NetworkSearch(
            self,
            training,
            replace(task, simulator=task.simulator.on_threads(n_threads)),
            genome,
            seed,
            constraints=genome.landscape.constraints,
            criterion=Criterion("connections", genome.price, self.patience, stall),
            expected_error=rows.held_out_error,
            build=rows.calibrated,
        )

    def _schemes(self, rows: Rows) -> Schemes:
        if self.coding is not None:
            return self.coding
        return tuple(name for name in SCHEMES if name != "population" or not rows.small)

    def _genome(
        self,
        training: TrainingSet,
        timing: Timing,
        coding: Coding,
        rows: TrainingSet,
        made_up: bool,
    ) -> GraphGenome:
        """Return the genome for a search on weighted `rows`, of which some may be `made_up`."""
        simulator, chip, n_classes = timing.simulator, self.chip, len(training.classes)
        most = self.max_connections or max(_USUAL_MOST, _MOST_A_CLASS * n_classes)
        price = _PRICE * _coarseness(training) / n_classes
        if not made_up and not is_truth_table(rows.samples, rows.labels):
            # The best of many inputs gains about this much by chance; a feature's are much alike.
            by_chance = 1.5 * np.log(len(coding.channels) / 12) / len(rows)
            price = np.clip(by_chance, price, _DEAREST * price)
        priority = training.weighted(self.class_weights(training)).priority
        # With fewer connections than classes, the rarest get none. If their rows counted, a network
        # that never fires would have the lowest loss.
        rows = rows.weighted(np.isin(np.arange(n_classes), priority[:most]).astype(float))
        rows = rows.repeated(LEAST_CHIPS if self.varies else _LEAST_ROWS)
        # Rows of weight 0 fill the last block, so that the simulator never copies the inputs.
        places = np.arange(len(rows) + -len(rows) % BLOCK)
        rows = rows.take(places % len(rows), places < len(rows))
        readout = FirstToFire(priority=priority, temperature_ms=timing.temperature_ms)
        task = Task.of(simulator, coding, readout, rows.samples, rows.labels, rows.weights)
        task = task.on(chip.replace(weight_mismatch=max(chip.weight_mismatch, _LEAST_MISMATCH)))
        sensitivity = sensitivity_of(simulator, timing.firing_weight, timing.response_ms)
        constraints = replace(Constraints.of(simulator, chip, most), usual_bits=_USUAL_BITS)
        scales = timing.firing_weight, timing.window_ms
        landscape = Landscape(task, sensitivity, *scales, constraints, timing.gate_weights)
        kind = GateGenome if timing.gate_weights else GraphGenome
        return kind(landscape, float(price))


def _coarseness(training: TrainingSet) -> float:
    return float(np.sqrt(_SMALL_TABLE / np.clip(len(training), _SMALL_TABLE, _LARGE_TABLE)))
