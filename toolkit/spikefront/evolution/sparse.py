"""The default search: sparse graphs for any number of classes, refined as they evolve."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pydantic
from threadpoolctl import ThreadpoolController

from spikefront import limits
from spikefront.classifier import FirstSpikeClassifier
from spikefront.classifier.trial import Task, Trial
from spikefront.coding import SCHEMES, FirstToFire, fit_coding
from spikefront.coding.labels import by_frequency
from spikefront.coding.schemes import Schemes
from spikefront.evolution import samples
from spikefront.evolution.front import Front
from spikefront.evolution.graph import GraphGenome
from spikefront.evolution.networks import NetworkMethod, NetworkSearch
from spikefront.evolution.nsga2 import Individual, Nsga2, Scores
from spikefront.learning.gradient import Kernel
from spikefront.learning.refinement import Landscape
from spikefront.network import Network, Population
from spikefront.simulation import Response, Simulator
from spikefront.simulation.native import BLOCK

#: The input window in response times of the neuron; then, in that window, the number of time steps
#: and of factors of e between two classes' probabilities.
_WINDOW, _STEPS, _CONTRAST = 0.6, 128, 40
#: On a small table: the loss that a connection must save, times the number of classes, and the
#: share by which `patience` generations must improve the front. More rows resolve finer gains.
_PRICE, _STALL = 5e-3, 0.02
_SMALL_TABLE, _LARGE_TABLE = 500, 5000
#: The most rows, and rows times features, that the search trains on.
_MOST_ROWS, _MOST_CELLS = 20_000, 5_000_000
#: Rows times connections for each thread. With less, threads only wait for the interpreter.
_WORK_A_THREAD = 200_000


class SparseSearch(NetworkMethod):
    """The default search. Its settings suit any table and any neuron as they are."""

    FIT: ClassVar[str] = "loss"

    name: Literal["sparse"] = "sparse"
    population_size: Annotated[int, pydantic.Field(ge=1, le=limits.POPULATION.most)] = 24
    #: At most; the search ends earlier once its front has stood still for `patience` generations.
    generations: pydantic.NonNegativeInt = 100
    patience: pydantic.PositiveInt = 12
    #: The inputs on offer for each feature: names in ``coding.SCHEMES``, or functions like them.
    #: By default all of those; on a small table all but ``"population"``, which overfits there.
    coding: Schemes | None = None
    #: Whether a small table is filled up with made-up rows, which guard against overfitting.
    augment: bool = True
    #: By default this follows from the neuron's response time, and is at most 0.1.
    dt_ms: pydantic.PositiveFloat | None = None

    def start(self, X: Any, y: Any, seed: int = 0, n_threads: int = 1) -> "GraphSearch":
        with _one_blas_thread():
            return GraphSearch(self, X, y, seed, n_threads)


class GraphSearch(NetworkSearch[Network]):
    """The default search at work on one table."""

    def __init__(self, method: SparseSearch, X: Any, y: Any, seed: int, n_threads: int):
        super().__init__(method, X, y, own_rows=True)
        self._patience, self._n_threads = method.patience, n_threads
        self._most = method.max_connections or max(250, 12 * len(self.classes))
        response = _response(method)
        firing_weight, window_ms = (
            response.firing_weight,
            float(f"{_WINDOW * response.response_ms:.2g}"),
        )
        dt_ms = method.dt_ms or min(0.1, float(f"{window_ms / _STEPS:.2g}"))
        simulator = Simulator(method.neuron, 10 * window_ms, dt_ms, method.backend)
        # Every seed gets the same rows, so that the losses of several runs can be compared.
        self._set_task(method, simulator, window_ms, np.random.default_rng(0))
        exact = Kernel.exact(simulator)
        kernel = exact or Kernel.measured(simulator, firing_weight)
        landscape = Landscape(self.task, kernel, firing_weight, window_ms)
        coarseness = np.sqrt(_SMALL_TABLE / np.clip(len(self.table), _SMALL_TABLE, _LARGE_TABLE))
        price, self._stall = float(_PRICE * coarseness / len(self.classes)), _STALL * coarseness
        self._genome = GraphGenome(landscape, price, exact is not None)
        self.loop = Nsga2(self, method.population_size, seed)

    def _set_task(
        self, method: SparseSearch, simulator: Simulator, window_ms: float, rng: np.random.Generator
    ) -> None:
        n_features = max(1, self.table.shape[1])
        rows, share = samples.thinned(self.labels, min(_MOST_ROWS, _MOST_CELLS // n_features), rng)
        tables, labels = [self.table.iloc[rows]], self.labels[rows]
        lacking = samples.rows_wanted(n_features) - len(self.table)
        usual = [name for name in SCHEMES if name != "population" or lacking <= 0]
        schemes = usual if method.coding is None else method.coding
        self.coding = fit_coding(tables[0], schemes, (0.0, window_ms))
        self._real = slice(len(rows))
        if method.augment and lacking > 0 and not samples.is_truth_table(tables[0], labels):
            table, made_up = samples.made_up_rows(
                tables[0], labels, self.class_weights, lacking, rng
            )
            tables, labels = [*tables, table], np.append(labels, made_up)
            share = np.append(share, np.ones(lacking))
        priority = by_frequency(self.labels, self.class_weights)
        # With fewer connections than classes, the rarest get none. If their rows counted, a network
        # that never fires would have the lowest loss.
        served = np.isin(labels, priority[: self._most])
        # Rows of weight 0 fill the last block, so that the simulator never copies the inputs.
        spare = (0, -len(labels) % BLOCK)
        weights = np.pad(share * self.class_weights[labels] * served, spare)
        inputs = np.zeros((len(self.coding.channels), len(weights)), np.float32)
        for row, *parts in zip(inputs, *map(self.coding.each, tables), strict=True):
            row[: len(labels)] = simulator.clock.spike_steps(np.concatenate(parts))
        self.task = Task(
            simulator,
            FirstToFire(priority=priority, temperature_ms=window_ms / _CONTRAST),
            inputs,
            np.pad(labels, spare),
            (weights / weights.mean()).astype(np.float32),
            self.coding.features,
        )

    def initial(self, size: int, rng: np.random.Generator) -> list[Network]:
        """See `Problem.initial`."""
        networks: list[Network] = []
        while len(networks) < size:
            networks += self._genome.lineage(rng, size - len(networks), self._most)
        return networks

    def vary(self, parents: list[Network], rng: np.random.Generator) -> list[Network]:
        """See `Problem.vary`. Networks may outgrow the best one so far by a third."""
        most = min(self._most, int(1.3 * self.history[-1]["connections"]) + 5 + len(self.classes))
        work = len(self.task.labels) * np.mean([len(parent.source) for parent in parents])
        n_threads = int(np.clip(work // _WORK_A_THREAD, 1, self._n_threads))
        with ThreadPoolExecutor(n_threads) as pool:
            each = pool.map if n_threads > 1 else map
            return list(
                each(self._genome.child, parents, rng.spawn(len(parents)), [most] * len(parents))
            )

    def evaluate(self, genomes: list[Network]) -> Scores:
        scores = super().evaluate(genomes)
        if "connections" not in self.objectives:  # Then nothing else keeps networks sparse.
            scores[:, 0] += [self._genome.price * len(genome.source) for genome in genomes]
        return scores

    def express(self, genomes: list[Network]) -> Population:
        return Population.of(genomes)

    def encode(self, genome: Network) -> Any:
        """See `Problem.encode`."""
        return genome.to_dict()

    def decode(self, stored: Any) -> Network:
        """See `Problem.decode`."""
        return Network(**stored)

    def step(self) -> None:
        with _one_blas_thread():
            super().step()

    def progress(self, front: list[Individual[Network]]) -> dict[str, float]:
        if not front:
            return {**super().progress(front), "criterion": 1e9, "connections": 0}
        best = min(front, key=self._criterion)
        return {
            **super().progress(front),
            "criterion": self._criterion(best),
            "connections": len(best.genome.source),
        }

    @property
    def done(self) -> bool:
        recent = [row["criterion"] for row in self.history[-1 - self._patience :]]
        stalled = len(recent) > self._patience and bool(recent[-1] >= (1 - self._stall) * recent[0])
        return stalled or super().done

    def front(self) -> Front:
        front = super().front()
        front.table["criterion"] = [self._criterion(one) for one in self.loop.front()]
        return front

    def classifier(self, genome: Network) -> FirstSpikeClassifier:
        """Made-up rows are cleaner than real ones, so probabilities are softened to suit those."""
        real, population = self.task.rows(self._real), Population.of([genome])
        readouts = [
            real.readout.replace(temperature_ms=real.readout.temperature_ms * factor)
            for factor in (1, 1.5, 2, 3, 5, 8)
        ]
        losses = [Trial(replace(real, readout=readout), population).loss for readout in readouts]
        return super().classifier(genome).replace(readout=readouts[np.argmin(losses)])

    def _criterion(self, one: Individual[Network]) -> float:
        priced = "connections" not in self.objectives
        return one.scores[0] + (0 if priced else self._genome.price * len(one.genome.source))


def _response(method: SparseSearch) -> Response:
    """Measure the neuron on the first of two clocks that resolves its response."""
    responses = []
    for duration_ms in (200.0, 2.0):
        dt_ms = method.dt_ms or duration_ms / 8000
        responses.append(Simulator(method.neuron, duration_ms, dt_ms, method.backend).response)
        if responses[-1].response_ms > 2 * dt_ms:
            return responses[-1]
        if method.dt_ms:
            break
    # Its inputs move its potential at once, so it has no time scale to go by.
    return replace(responses[0], response_ms=7.0)


def _one_blas_thread() -> Any:
    """Matrices are small here, and their rounding must not depend on the number of threads."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401 (loads its own BLAS, which the controller must see)

    return ThreadpoolController()
