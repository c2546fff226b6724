"""The compiled backend: a neuron's statements inside the vectorised first-spike kernel."""

import ctypes
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Steps
from spikefront.codegen.program import cheapest_program, first_spike_program
from spikefront.equations import Neuron, ParameterSets
from spikefront.network import Population
from spikefront.simulation import build, shortcuts
from spikefront.simulation.clock import Clock
from spikefront.simulation.native import (
    Struct,
    by_set,
    call,
    chips_struct,
    padded,
    population_struct,
)
from spikefront.simulation.variation import NO_VARIATION, Variation


class CompiledFirstSpikes:
    """First spikes of one neuron model on one clock, in single or double precision."""

    def __init__(
        self, neuron: Neuron, clock: Clock, single: bool, sets: ParameterSets | None = None
    ):
        self._clock, self._ordered = clock, not neuron.inputs_commute
        if single and not sets:
            program = cheapest_program(neuron, clock.dt_ms)
        else:
            program = first_spike_program(neuron, clock.dt_ms, single, sets)
        scalar, dtype = ("float", np.float32) if single else ("double", np.float64)
        linear = None if sets else program.linear
        facts = {"scalar": scalar, "sets": bool(sets), "twin_modes": shortcuts.twin_modes(linear)}
        source = partial(build.render, "first_spikes.cpp.j2", program=program, **facts)
        # Gains have a library of their own, so that they cost nothing where there are none.
        self._library = cache(lambda gains: build.load_library(source(gains=gains)))
        powers, bounds = shortcuts.silence_tables(linear, clock.n_steps)
        if sets:
            self._jumps = shortcuts.jumps_by_set(program.linear_forms, sets, clock.n_steps, dtype)
        else:
            base = self._library(False).table_size()
            self._jumps = shortcuts.jumps(linear, clock.n_steps, base, dtype)

        def model(alone: NDArray[Any], alone_spike: float) -> Struct:
            with np.errstate(over="ignore"):
                return Struct(
                    n_steps=clock.n_steps,
                    constants=by_set([*program.constants, *program.initial], sets, dtype),
                    alone=alone,
                    n_alone=len(alone),
                    alone_spike=alone_spike,
                    powers=powers.astype(dtype),
                    bounds=bounds.astype(dtype),
                    n_powers=len(powers),
                    n_bounds=len(bounds),
                    level=linear.level * (1 - shortcuts.SAFETY) if linear else 0.0,
                    weight_factor=float(program.weight_factor),
                )

        alone, alone_spike = np.zeros((clock.n_steps, len(program.initial)), dtype), np.inf
        if not sets and not program.wanders:  # or else each lane has a course of its own
            run_alone = self._library(False).run_alone
            run_alone.restype = ctypes.c_double
            alone_spike = call(run_alone, model(alone, 0.0), alone)
        self._diverges_alone = alone_spike == np.inf and not np.isfinite(alone).all()
        self._model = model(alone[:1].copy() if (alone == alone[0]).all() else alone, alone_spike)

    def first_steps(
        self,
        population: Population,
        inputs: Steps,
        hidden: bool,
        n_threads: int,
        variation: Variation = NO_VARIATION,
    ) -> Steps:
        """See `Simulator.first_steps`."""
        n_samples, inputs = inputs.shape[1], padded(inputs)
        n_rows = population.neuron_starts[-1] if hidden else len(population) * population.n_outputs
        spikes = np.empty((n_rows, inputs.shape[1]), np.float32)
        wiring = population_struct(population, self._clock, self._ordered)
        hidden_starts = population.neuron_starts if hidden else 0
        job = (wiring, inputs, spikes, inputs.shape[1], hidden_starts, n_threads)
        library = self._library(variation.gain is not None)
        chips = chips_struct(variation, population, n_samples)
        call(library.first_spikes, self._model, self._jumps, chips, *job)
        if self._diverges_alone:  # A lane that gets no input is never stepped.
            spikes[spikes == np.inf] = np.nan
        return spikes[:, :n_samples]
