"""The compiled backend for spike trains: a neuron's and its synapses' statements in one kernel."""

import ctypes

import numpy as np

from spikefront.codegen.train_program import train_program
from spikefront.equations import Neuron, ParameterSets
from spikefront.equations.chain import Chain
from spikefront.simulation import build
from spikefront.simulation.clock import Clock
from spikefront.simulation.drive import Drive
from spikefront.simulation.native import (
    Struct,
    by_set,
    call,
    chips_struct,
    drive_struct,
    population_struct,
)
from spikefront.simulation.trains import TrainJob, TrainResult

_NOTHING = np.empty(0)


class CompiledTrains:
    """Spike trains in double precision, in which a neuron's thousandth spike is still on time."""

    def __init__(
        self,
        neuron: Neuron,
        chains: tuple[Chain, ...],
        clock: Clock,
        sets: ParameterSets | None = None,
        dense: bool = False,
    ):
        program = train_program(neuron, chains, clock.dt_ms, sets)
        source = build.render(
            "trains.cpp.j2",
            program=program,
            sets=bool(sets),
            dense=dense,
            derivatives=None,
            smooth=False,
        )
        self._library = build.load_library(source)
        self._library.spike_trains.restype = ctypes.c_int64
        self._clock = clock
        self._constants = by_set(program.constants, sets, np.float64)
        self._initial = by_set(program.initial, sets, np.float64)
        self._ordered = not program.additive
        self._n_variables = len(neuron.code.initial)

    def run(self, job: TrainJob, n_threads: int) -> TrainResult:
        """See `Simulator.run_trains`."""
        circuit, network, n_samples = job.circuit, job.circuit.network, len(job.inputs)
        clock, inputs = job.clock(self._clock), job.inputs
        if (self, clock) not in circuit.prepared:
            wiring = population_struct(circuit.population, clock, self._ordered)
            circuit.prepared[self, clock] = wiring
        wiring = circuit.prepared[self, clock]
        chips = chips_struct(job.variation, circuit.population, n_samples)
        fields = np.ascontiguousarray(circuit.fields if job.fields is None else job.fields)
        n_neurons = network.n_hidden + network.n_outputs
        counts = np.empty((n_samples, n_neurons), np.int32)
        final = np.empty((n_samples, *fields.shape[1:])) if job.keep_fields else _NOTHING
        traces = np.empty((n_neurons, clock.n_steps * job.keep_traces, len(self._initial)))
        if job.keep_fields and isinstance(inputs, Drive):
            final[:] = fields
        trains = Struct(
            n_steps=clock.n_steps,
            n_samples=n_samples,
            constants=self._constants,
            initial=self._initial,
            chain=circuit.chain_of_terminal,
            inputs=0 if isinstance(inputs, Drive) else inputs,
            teacher=0 if job.teacher is None else job.teacher,
            input_length=0 if isinstance(inputs, Drive) else inputs.shape[2],
            teacher_length=0 if job.teacher is None else job.teacher.shape[2],
            fields=fields,
            n_fields=fields.shape[2],
            sample_stride=fields[0].size if len(fields) > 1 else 0,
            counts=counts,
            final_fields=final if job.keep_fields else 0,
            traces=traces if job.keep_traces else 0,
            once=job.once,
            keep_spikes=job.keep_spikes,
        )
        drive = [drive_struct(inputs)] if isinstance(inputs, Drive) else []
        held, to = call(self._library.spike_trains, trains, wiring, chips, *drive, n_threads), None
        try:
            spikes = to = np.empty(counts.clip(0).sum() if job.keep_spikes else 0, np.int32)
        finally:
            call(self._library.collect_spikes, held, 0 if to is None else to)
        return TrainResult(counts, spikes, final, traces[..., : self._n_variables])
