"""Choose the kernel for a model: compiled if possible, and in single precision if that is safe."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache, partial

import numpy as np

from spikefront.arrays import Steps
from spikefront.codegen.integer import integer_form
from spikefront.codegen.program import first_spike_program
from spikefront.equations import Neuron
from spikefront.errors import DivergenceError, ModelError
from spikefront.network import Population
from spikefront.simulation import probes
from spikefront.simulation.build import CannotCompile
from spikefront.simulation.clock import Clock
from spikefront.simulation.compiled import CompiledFirstSpikes
from spikefront.simulation.stock import StockFirstSpikes
from spikefront.simulation.variation import NO_VARIATION, Variation

#: The share of spikes that single precision may move on the probe: a third of what is promised.
TOLERANCE = 1e-3 / 3
#: The same in a search, whose weights are in any case drawn with some mismatch.
ROUGH_TOLERANCE = 0.02
_PROBE_STEPS = 10_000_000


class CompiledBackend:
    """The compiled kernels of one neuron, each made when it is first needed.

    If `single`, the double-precision kernel takes only the samples whose state overflows.
    """

    def __init__(self, neuron: Neuron, clock: Clock, single: bool):
        self.single = single
        self.kernel = lru_cache(maxsize=16)(partial(CompiledFirstSpikes, neuron, clock))

    def first_steps(
        self,
        population: Population,
        inputs: Steps,
        hidden: bool,
        n_threads: int,
        variation: Variation = NO_VARIATION,
    ) -> Steps:
        """See `Simulator.first_steps`."""
        kernel = self.kernel(self.single, variation.parameters)
        spikes = kernel.first_steps(population, inputs, hidden, n_threads, variation)
        if self.single and np.isnan(spikes.min(initial=0)):
            outputs = np.arange(len(population) + 1) * population.n_outputs
            starts = population.neuron_starts if hidden else outputs
            for index in np.flatnonzero(np.isnan(spikes[starts[1:] - 1]).any(axis=1)).tolist():
                rows = spikes[starts[index] : starts[index + 1]]
                again = np.isnan(rows[-1])
                network = population.part(index, index + 1)
                own = variation.part(population, index, index + 1, again)
                rows[:, again] = self.kernel(False, variation.parameters).first_steps(
                    network, inputs[:, again], hidden, n_threads, own
                )
        return spikes


FirstSpikeKernel = CompiledBackend | StockFirstSpikes


def kernel_for(neuron: Neuron, clock: Clock, backend: str, tolerance: float) -> FirstSpikeKernel:
    """Return the kernel of `backend`, or Brian2's if it has to stand in."""
    if backend == "compiled":
        try:
            return _compiled(neuron, clock, _moved(neuron, clock) < tolerance)
        except CannotCompile as error:
            announce_stand_in(str(error))
    return StockFirstSpikes(neuron, clock)


@cache
def announce_stand_in(reason: str) -> None:
    """Say, once for each reason, that stock Brian2 runs in place of a compiled kernel."""
    warnings.warn(
        f"Using stock Brian2, which is far slower: {reason}. Install g++ or clang++, or set CXX.",
        RuntimeWarning,
        stacklevel=2,
    )


_compiled = lru_cache(maxsize=64)(CompiledBackend)


@lru_cache(maxsize=32)
def _moved(neuron: Neuron, clock: Clock) -> float:
    """Return the share of spikes that single precision moves; 1 if it must not be used."""
    if neuron.is_noisy:
        return _moved(neuron.without_noise(), clock)
    backend = _compiled(neuron, clock, not _needs_double(neuron, clock.dt_ms))
    with ThreadPoolExecutor() as pool:
        double, *_ = pool.map(backend.kernel, sorted({False, backend.single}), [None, None])
    return _differing(backend, double, clock) if backend.single else 1.0


def _needs_double(neuron: Neuron, dt_ms: float) -> bool:
    """Whether single precision would err at an edge, too seldom for a probe to show it."""
    integer = integer_form(neuron, dt_ms)
    return bool(integer and integer.rounds_weights) or first_spike_program(neuron, dt_ms).timed


def _differing(fast: CompiledBackend, exact: CompiledFirstSpikes, clock: Clock) -> float:
    """Return the share of spikes that differ on fixed random networks, dense and sparse."""
    run_exact = partial(exact.first_steps, hidden=False, n_threads=1)
    try:
        firing_weight = probes.measure_response(run_exact, clock, "").firing_weight
    except ModelError, DivergenceError:
        return 1.0
    rng = np.random.default_rng(0)
    sizes = [97, 30] + [10] * 6
    population = Population.of(
        [n for size in sizes for n in probes.random_networks(8, firing_weight, rng, size)]
    )
    n_samples = int(np.clip(_PROBE_STEPS // (8 * clock.n_steps), 64, 512))
    inputs = clock.spike_steps(rng.uniform(0, min(10, clock.duration_ms / 2), (10, n_samples)))
    expected = run_exact(population, inputs)
    moved = fast.first_steps(population, inputs, False, 1) != expected
    moved &= ~np.isnan(expected)
    n_spikes = np.isfinite(expected).sum()
    return float(moved.sum() / n_spikes) if n_spikes else 1.0
