"""The one interface to both backends."""

import copy
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikefront import limits
from spikefront.arrays import Steps
from spikefront.codegen.integer import IntegerForm, integer_form
from spikefront.codegen.program import LinearForm, first_spike_program
from spikefront.equations import Neuron, ParameterSets
from spikefront.equations.chain import Chain
from spikefront.errors import DivergenceError, ModelError, SpikefrontError, check_whole, suggestion
from spikefront.network import Network, Population, refuse_quantities
from spikefront.simulation.backends import (
    ROUGH_TOLERANCE,
    TOLERANCE,
    FirstSpikeKernel,
    announce_stand_in,
    kernel_for,
)
from spikefront.simulation.build import CannotCompile
from spikefront.simulation.circuit import Circuit, Pathway
from spikefront.simulation.clock import Clock
from spikefront.simulation.compiled_trains import CompiledTrains
from spikefront.simulation.drive import Drive
from spikefront.simulation.probes import Response, measure_response
from spikefront.simulation.stock import StockFirstSpikes
from spikefront.simulation.stock_trains import StockTrains
from spikefront.simulation.trains import Traces, TrainJob, TrainResult, Trains, train_steps
from spikefront.simulation.variation import NO_VARIATION, Variation

BACKENDS = ("compiled", "brian2")
#: Input values that are turned into steps at once, which bounds the memory for a long table.
_CHUNK_VALUES = 1 << 20
_ADVICE = "Check the equations and weights, or choose another method or a shorter time step."


class Simulator:
    """Runs feed-forward networks of one neuron model on many samples.

    Parameters
    ----------
    neuron
        A `Neuron`, a built-in name or a model file.
    duration_ms, dt_ms
        The length of a sample and of a time step. Spike times and delays are rounded to steps.
        The step is by default 0.1 ms. A neuron that states its own runs at no other.
    backend
        ``"compiled"`` builds C++ from the equations; ``"brian2"`` is stock Brian2, which also
        stands in, with a warning, where there is no compiler.
    n_threads
        Threads of the compiled backend. Results do not depend on it.
    seed
        Decides the noise of a model that has any. A sample's noise follows from it and the sample's
        place in the call, so a call gives the same result each time.

    Examples
    --------
    >>> net = Network(1, 0, 1, source=[0], target=[1], weight=[20.0], delay_ms=[1.0])
    >>> Simulator("srm_alpha").first_spikes([net], [[0.0], [2.0]]).round(1).ravel()
    array([3.6, 5.6])
    """

    def __init__(
        self,
        neuron: Neuron | str | Path,
        duration_ms: float = 50.0,
        dt_ms: float | None = None,
        backend: str = "compiled",
        n_threads: int = 1,
        seed: int = 0,
    ):
        if backend not in BACKENDS:
            raise SpikefrontError(
                f"Unknown backend {backend!r}. {suggestion(str(backend), BACKENDS)}"
            )
        check_whole("n_threads", n_threads, least=1)
        check_whole("seed", seed)
        self.neuron = Neuron.load(neuron)
        refuse_quantities(duration_ms, dt_ms)
        self.clock = Clock(float(duration_ms), _time_step(self.neuron, dt_ms))
        self.backend, self.n_threads, self.seed = backend, n_threads, seed
        self._tolerance = TOLERANCE
        self._linear = first_spike_program(self.neuron, self.clock.dt_ms).linear

    @cached_property
    def _kernel(self) -> FirstSpikeKernel:
        limits.FIRST_SPIKE_STEPS.check(self.clock.n_steps)
        return kernel_for(self.neuron, self.clock, self.backend, self._tolerance)

    def rough(self) -> Simulator:
        """Return a copy for searches, in which single precision may move 1 spike in 50."""
        twin = copy.copy(self)  # which has no kernel yet
        twin._tolerance = ROUGH_TOLERANCE
        return twin

    @property
    def is_compiled(self) -> bool:
        """Whether the compiled backend runs, and not Brian2 in its place."""
        return not isinstance(self._kernel, StockFirstSpikes)

    def on_threads(self, n_threads: int) -> Simulator:
        """Return this simulator with another number of threads."""
        simulator = copy.copy(self)
        simulator.n_threads = n_threads
        return simulator

    @cached_property
    def noise_free(self) -> Simulator:
        """This simulator for the neuron without its noise, on which a noisy one is measured."""
        if not self.neuron.is_noisy:
            return self
        settings = self.clock.duration_ms, self.clock.dt_ms, self.backend, self.n_threads
        tried = []
        # With rand() at its mean, an input that passes in a third of cases would never pass.
        for uniform in (0.5, 0.001, 0.999):
            tried.append(Simulator(self.neuron.without_noise(uniform), *settings))
            with suppress(ModelError):
                tried[-1].response  # noqa: B018 (raises unless an input can fire it)
                return tried[-1]
        return tried[0]

    @property
    def linear(self) -> LinearForm | None:
        """The neuron's matrices if it is linear but for noise, which allows exact gradients."""
        return self.noise_free._linear

    @cached_property
    def integer(self) -> IntegerForm | None:
        """How inputs become whole, if the neuron's state stays in whole numbers at this step."""
        return integer_form(self.neuron, self.clock.dt_ms)

    @cached_property
    def response(self) -> Response:
        """The neuron's firing weight and response time, or an error if nothing makes it fire.

        A noisy neuron is measured without its noise.
        """
        if self.neuron.is_noisy:
            return self.noise_free.response
        return measure_response(self.first_steps, self.clock, self.neuron.origin)

    def first_spikes(
        self,
        networks: Sequence[Network] | Population,
        input_ms: ArrayLike,
        parameters: Mapping[str, ArrayLike] = {},
    ) -> NDArray[np.float64]:
        """Return when each output fires, in networks whose neurons fire at most once.

        Parameters
        ----------
        networks
            Networks with the same numbers of inputs and outputs.
        input_ms
            The time of each input's spike, as (samples, inputs); NaN for none.
        parameters
            Values in SI units for parameters that differ between neurons: one for each hidden
            neuron and output, or (samples, neurons). Give them for the networks end to end or, if
            all are of one size, once for all.

        Returns
        -------
        Times in ms, as (networks, samples, outputs); NaN for an output that stays silent.

        Raises
        ------
        DivergenceError
            If the state of a neuron becomes NaN or infinite before it fires.
        """
        population = networks if isinstance(networks, Population) else Population.of(networks)
        refuse_quantities(input_ms)
        input_ms = np.asarray(input_ms, dtype=float)
        if input_ms.ndim != 2 or input_ms.shape[1] != population.n_inputs:
            raise SpikefrontError(
                f"input_ms must have the shape (samples, {population.n_inputs}), "
                f"not {input_ms.shape}."
            )
        if np.fmin.reduce(input_ms, axis=None, initial=0) < 0:
            raise SpikefrontError("Input spikes cannot come before 0 ms. Write NaN for no spike.")
        n_rows = len(population) * population.n_outputs
        limits.RESULT_VALUES.check(n_rows * len(input_ms))
        size = max(1024, _CHUNK_VALUES // population.n_inputs)
        parts = []
        variation = Variation.of_values(parameters, population, len(input_ms))
        variation = self._completed(variation, population, len(input_ms))
        for first in range(0, max(1, len(input_ms)), size):
            samples = slice(first, first + size)
            own = variation.part(population, 0, len(population), samples)
            inputs = self.clock.spike_steps(input_ms[samples].T)
            steps = self.first_steps(population, inputs, variation=own)
            if np.isnan(steps.min(initial=0)):
                row, sample = np.argwhere(np.isnan(steps))[0]
                raise DivergenceError(
                    f"{self.neuron.origin}: a neuron's state became NaN or infinite before it "
                    f"fired (network {row // population.n_outputs}, sample {first + sample}). "
                    f"{_ADVICE}"
                )
            parts.append(self.clock.milliseconds(steps))
        times = parts[0] if len(parts) == 1 else np.hstack(parts)
        return times.reshape(len(population), population.n_outputs, -1).transpose(0, 2, 1)

    def first_steps(
        self,
        population: Population,
        inputs: Steps,
        hidden: bool = False,
        variation: Variation | None = None,
    ) -> Steps:
        """The unchecked form of `first_spikes` that searches use, in steps.

        `inputs` is (inputs, samples), from ``clock.spike_steps``. The result is (neurons, samples),
        for each network's outputs or, with `hidden`, its hidden neurons and outputs. Infinity is
        silence. Where any neuron diverged, the network's last output is NaN. With a `variation`,
        each sample runs on a chip of its own.
        """
        variation = self._completed(variation or NO_VARIATION, population, inputs.shape[1])
        return self._kernel.first_steps(population, inputs, hidden, self.n_threads, variation)

    def spike_trains(
        self,
        network: Network,
        input_ms: ArrayLike | Drive,
        pathways: Sequence[Pathway] = (),
        teacher_ms: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        parameters: Mapping[str, ArrayLike] = {},
    ) -> Trains:
        """Run a network with reset, refractoriness and synapse models. Each sample starts afresh.

        Parameters
        ----------
        network
            The network.
        input_ms
            Spike times as (samples, inputs, spikes), filled up with NaN, or as (samples, inputs).
            Or a `Drive` of graded values, whose samples last as long as it says.
        pathways
            The synapse models of its terminals.
        teacher_ms
            The trains that ``on_teacher`` answers, as (samples, outputs, spikes). They do not reach
            the neurons.
        weights
            The first weights, in the place of the network's: (terminals,) or (samples, terminals).
        parameters
            The neurons' own values, as for `first_spikes`.

        Raises
        ------
        DivergenceError
            If the state of a neuron or a weight becomes NaN or infinite.

        Examples
        --------
        >>> net = Network(1, 0, 1, source=[0], target=[1], weight=[20.0], delay_ms=[1.0])
        >>> Simulator("srm_alpha").spike_trains(net, [[[0.0, 20.0]]]).train().round(1)
        array([ 3.6, 23.6])
        """
        job = self._job(network, input_ms, pathways, teacher_ms, weights, parameters)
        result = self.run_trains(job._replace(keep_spikes=True, keep_fields=True))
        return Trains(result, job.circuit, self.clock)

    def traces(
        self,
        network: Network,
        input_ms: ArrayLike | Drive,
        pathways: Sequence[Pathway] = (),
        teacher_ms: ArrayLike | None = None,
        once: bool = False,
        parameters: Mapping[str, ArrayLike] = {},
        variation: Variation | None = None,
    ) -> Traces:
        """Return the state of every neuron in every step of one sample.

        The arguments are those of `spike_trains` without the axis of samples. With `once`, a neuron
        is reset after its first spike and never fires again, as in `first_spikes`. A `variation`
        stands in the place of `parameters`.
        """
        inputs = input_ms if isinstance(input_ms, Drive) else [input_ms]
        teacher = None if teacher_ms is None else [teacher_ms]
        job = self._job(network, inputs, pathways, teacher, None, parameters)
        job = job._replace(variation=variation or job.variation)
        names, n_steps = self.neuron.code.initial, job.clock(self.clock).n_steps
        if len(job.inputs) != 1 or (once and isinstance(inputs, Drive)):
            raise SpikefrontError("A drive for traces has one sample, and does not go with once.")
        limits.RESULT_VALUES.check((network.n_neurons - network.n_inputs) * n_steps * len(names))
        result = self.run_trains(job._replace(once=once, keep_spikes=True, keep_traces=True))
        return Traces(
            time_ms=self.clock.milliseconds(np.arange(n_steps, dtype=float)),
            state={name: result.traces[..., place] for place, name in enumerate(names)},
            spikes_ms=Trains(result, job.circuit, self.clock).spikes_ms[0],
        )

    def run_trains(self, job: TrainJob) -> TrainResult:
        """The form of `spike_trains` that training loops use: in steps, and unchecked."""
        circuit = job.circuit
        variation = self._completed(job.variation, circuit.population, len(job.inputs), circuit)
        job = job._replace(variation=variation)
        if variation.gain is not None:
            fields = circuit.fields if job.fields is None else job.fields
            fields = np.broadcast_to(fields, (len(job.inputs), *fields.shape[1:])).copy()
            fields[..., 0] *= variation.gain[variation.draw].T
            job = job._replace(fields=fields)
        model = self.neuron, circuit.chains, self.clock, variation.parameters
        result = _train_kernel(*model, isinstance(job.inputs, Drive), self.backend).run(
            job, self.n_threads
        )
        if result.counts.min(initial=0) < 0 and not job.may_diverge:
            sample, neuron = np.argwhere(result.counts < 0)[0]
            raise DivergenceError(
                f"{self.neuron.origin}: the state of neuron "
                f"{neuron + job.circuit.network.n_inputs} became NaN or infinite "
                f"(sample {sample}). {_ADVICE}"
            )
        if job.keep_fields and not np.isfinite(result.fields).all():
            sample, terminal, _ = np.argwhere(~np.isfinite(result.fields))[0]
            raise DivergenceError(
                f"Terminal {terminal} became NaN or infinite (sample {sample}). {_ADVICE}"
            )
        return result

    def _completed(
        self,
        variation: Variation,
        population: Population,
        n_samples: int,
        circuit: Circuit | None = None,
    ) -> Variation:
        noisy = self.neuron.is_noisy or (circuit and circuit.is_noisy)
        if variation is NO_VARIATION and not noisy:
            return variation
        return variation.completed(population, n_samples, self.seed)

    def _job(
        self,
        network: Network,
        input_ms: Any,
        pathways: Sequence[Pathway],
        teacher_ms: Any,
        weights: ArrayLike | None,
        parameters: Mapping[str, ArrayLike],
    ) -> TrainJob:
        inputs = input_ms
        if not isinstance(inputs, Drive):
            inputs = train_steps(self.clock, input_ms, network.n_inputs, "input_ms")
        elif pathways or teacher_ms is not None or inputs.n_inputs != network.n_inputs:
            raise SpikefrontError(
                f"A drive needs the network's {network.n_inputs} inputs, and takes no pathways "
                "and no teacher."
            )
        limits.RESULT_VALUES.check(len(inputs) * network.n_neurons)
        teacher = None
        if teacher_ms is not None:
            teacher = train_steps(self.clock, teacher_ms, network.n_outputs, "teacher_ms")
            if len(teacher) != len(inputs):
                raise SpikefrontError(
                    f"teacher_ms has {len(teacher)} samples, but input_ms has {len(inputs)}."
                )
        listed = [pathways] if isinstance(pathways, Pathway) else pathways
        if not all(isinstance(pathway, Pathway) for pathway in listed):
            raise SpikefrontError('pathways must be a list such as [Pathway("stdp")].')
        circuit = Circuit.of(network, listed, weights, len(inputs))
        variation = Variation.of_values(parameters, circuit.population, len(inputs))
        return TrainJob(circuit, inputs, teacher, variation=variation)

    def __getstate__(self) -> dict[str, Any]:
        """Leave the kernel behind: a worker on another machine compiles its own."""
        return {name: value for name, value in vars(self).items() if name != "_kernel"}


def _time_step(neuron: Neuron, dt_ms: float | None) -> float:
    if neuron.dt_ms is None:
        return 0.1 if dt_ms is None else float(dt_ms)
    if dt_ms is not None and not math.isclose(dt_ms, neuron.dt_ms):
        raise ModelError(
            f"{neuron.origin}: dt: the model runs in steps of {neuron.dt_ms:g} ms, not {dt_ms:g} "
            "ms. Use that step, or take dt out of the model."
        )
    return neuron.dt_ms


@lru_cache(maxsize=16)
def shared_simulator(
    neuron: Neuron, duration_ms: float, dt_ms: float, backend: str, n_threads: int = 1
) -> Simulator:
    """Return a simulator that is made only once: that takes longer than a small table does."""
    return Simulator(neuron, duration_ms, dt_ms, backend, n_threads)


@lru_cache(maxsize=32)
def _train_kernel(
    neuron: Neuron,
    chains: tuple[Chain, ...],
    clock: Clock,
    sets: ParameterSets | None,
    dense: bool,
    backend: str,
) -> CompiledTrains | StockTrains:
    if backend == "compiled":
        try:
            return CompiledTrains(neuron, chains, clock, sets, dense)
        except CannotCompile as error:
            announce_stand_in(str(error))
    return StockTrains(neuron, clock)
