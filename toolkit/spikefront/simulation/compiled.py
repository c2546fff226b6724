"""The compiled backend: a neuron's statements inside the vectorised first-spike kernel."""

import ctypes
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Steps
from spikefront.codegen.program import first_spike_program
from spikefront.equations import Neuron
from spikefront.network import Population
from spikefront.simulation import build, shortcuts
from spikefront.simulation.clock import Clock
from spikefront.simulation.native import Struct, call, in_place, padded, pointer, population_struct
from spikefront.simulation.variation import NO_VARIATION, Variation


class CompiledFirstSpikes:
    """First spikes of one neuron model on one clock, in single or double precision."""

    def __init__(self, neuron: Neuron, clock: Clock, single: bool):
        self._clock, self._ordered = clock, not neuron.inputs_commute
        program = first_spike_program(neuron, clock.dt_ms, centred=single)
        scalar, dtype = ("float", np.float32) if single else ("double", np.float64)
        source = partial(build.render, "first_spikes.cpp.j2", scalar=scalar, program=program)
        # Gains have a library of their own, so that they cost nothing where there are none.
        self._library = cache(lambda gains: build.load_library(source(gains=gains)))
        library = self._library(False)
        powers, bounds = shortcuts.silence_tables(program.linear, clock.n_steps)
        base = library.table_size()
        self._jumps = shortcuts.jumps(program.linear, clock.n_steps, base, dtype)

        def model(alone: NDArray[Any], alone_spike: float) -> Struct:
            with np.errstate(over="ignore"):
                return Struct(
                    n_steps=clock.n_steps,
                    constants=np.array(program.constants, dtype),
                    alone=alone,
                    n_alone=len(alone),
                    alone_spike=alone_spike,
                    powers=powers.astype(dtype),
                    bounds=bounds.astype(dtype),
                    n_powers=len(powers),
                    n_bounds=len(bounds),
                    level=program.linear.level * (1 - shortcuts.SAFETY) if program.linear else 0.0,
                )

        initial = np.array(program.initial, dtype)
        alone = np.zeros((clock.n_steps, len(initial)), dtype)
        library.run_alone.restype = ctypes.c_double
        alone_spike = call(library.run_alone, model(alone, 0.0), initial, alone)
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
        library, chips = self._library(variation.gain is not None), _chips(variation, n_samples)
        call(library.first_spikes, self._model, self._jumps, chips, *job)
        if self._diverges_alone:  # A lane that gets no input is never stepped.
            spikes[spikes == np.inf] = np.nan
        return spikes[:, :n_samples]


def _chips(variation: Variation, n_samples: int) -> Struct:
    """Return the ``Chips`` of first_spikes.hpp."""
    return Struct(
        n_samples=n_samples,
        **in_place("gain", variation.gain, np.float32),
        draw=pointer(variation.draw, np.int64),
    )
