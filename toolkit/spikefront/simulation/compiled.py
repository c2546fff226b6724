"""The compiled backend: a neuron's statements inside the vectorised first-spike kernel."""

import ctypes
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.equations import Neuron
from spikefront.equations.program import LinearForm, first_spike_program
from spikefront.network import Population
from spikefront.simulation import build
from spikefront.simulation.clock import Clock, Steps
from spikefront.simulation.native import Struct, call, padded, population_struct

#: Single precision may be out by this share of the threshold when it proves silence.
_SAFETY = 1e-4


class CompiledKernel:
    """First spikes of one neuron model on one clock, in single or double precision."""

    def __init__(self, neuron: Neuron, clock: Clock, single: bool):
        self._clock = clock
        program = first_spike_program(neuron, clock.dt_ms, centred=single)
        scalar, dtype = ("float", np.float32) if single else ("double", np.float64)
        source = build.render("first_spikes.cpp.j2", scalar=scalar, program=program)
        self._library = build.load_library(source)
        powers, bounds = _silence_tables(program.linear, clock.n_steps)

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
                    level=program.linear.level * (1 - _SAFETY) if program.linear else 0.0,
                )

        initial = np.array(program.initial, dtype)
        alone = np.zeros((clock.n_steps, len(initial)), dtype)
        self._library.run_alone.restype = ctypes.c_double
        alone_spike = call(self._library.run_alone, model(alone, 0.0), initial, alone)
        self._diverges_alone = alone_spike == np.inf and not np.isfinite(alone).all()
        self._model = model(alone[:1].copy() if (alone == alone[0]).all() else alone, alone_spike)

    def first_steps(
        self, population: Population, inputs: Steps, hidden: bool, n_threads: int
    ) -> Steps:
        """See `Simulator.first_steps`."""
        n_samples, inputs = inputs.shape[1], padded(inputs)
        n_rows = population.neuron_starts[-1] if hidden else len(population) * population.n_outputs
        spikes = np.empty((n_rows, inputs.shape[1]), np.float32)
        wiring = population_struct(population, self._clock)
        arguments = (self._model, wiring, inputs, spikes, inputs.shape[1], hidden, n_threads)
        call(self._library.first_spikes, *arguments)
        if self._diverges_alone:  # A lane that gets no input is never stepped.
            spikes[spikes == np.inf] = np.nan
        return spikes[:, :n_samples]


def _silence_tables(linear: LinearForm | None, n_steps: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return what the kernel needs to prove that a linear neuron stays silent, and to skip ahead.

    In each stretch of the future, each variable's effect on the readout lies between two bounds.
    A stretch is short enough for its bounds to be tight where the response is large.
    """
    if linear is None:
        return np.empty(0), np.empty(0)
    powers = [linear.step]
    while 2 ** len(powers) < n_steps:
        powers.append(powers[-1] @ powers[-1])
    effects = linear.readouts(n_steps)[1:]
    scaled = effects / np.maximum(np.abs(effects).max(axis=0), np.finfo(float).tiny)
    travelled = np.abs(np.diff(scaled, axis=0, prepend=scaled[:1])).sum(axis=1).cumsum()
    edges = np.unique(
        [0, *np.searchsorted(travelled, travelled[-1] * np.arange(1, 8) / 8), n_steps]
    )
    stretches = [effects[begin:end] for begin, end in pairwise(edges)]
    # The stretch in which an input has most effect comes first: it ends most failing proofs.
    stretches.sort(key=lambda part: -np.max(part @ linear.gain) if linear.gain is not None else 0)
    return np.array(powers), np.array([[part.min(axis=0), part.max(axis=0)] for part in stretches])
