"""How a neuron's way to its first spike depends on its inputs, from its own equations."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Singles, Steps
from spikefront.codegen.spike_derivatives import spike_derivatives
from spikefront.equations import Neuron
from spikefront.simulation import build
from spikefront.simulation.native import Struct, by_set, call


class Crossings(NamedTuple):
    """Derivatives of the margin by which each neuron passes its threshold, at its spike."""

    #: By each terminal's weight, and by its coming a step sooner: (terminals, samples).
    height: Singles
    rise: Singles
    #: What the margin gains in a step apart from those rises: (neurons, samples).
    drift: Singles


class Adjoint:
    """The compiled adjoint of a neuron without noise."""

    def __init__(self, neuron: Neuron, dt_ms: float, firing_weight: float):
        code = spike_derivatives(neuron, dt_ms)
        clocked = any(re.search(r"\bn\b", line) for line in code.program.integrate)
        source = build.render("adjoint.cpp.j2", code=code, clocked=clocked)
        self._library = build.load_library(source)
        self._constants = by_set([*code.constants, *code.program.initial], None, np.float32)
        self._faint, self._arguments = 1e-6 * firing_weight, (neuron, dt_ms, firing_weight)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads the library for itself."""
        return Adjoint, self._arguments

    def run(
        self, spikes: Steps, target: NDArray[np.integer], arrival: Steps, weight: Singles
    ) -> Crossings:
        """Differentiate neurons that fire at `spikes`: (neurons, samples).

        Terminals reach the `target` rows of `spikes` at `arrival`, and those of one step act in the
        order of their rows. Terminals past the end of `weight` are only tried, and change nothing.
        """
        order = np.argsort(target, kind="stable")
        found = Crossings(
            *(np.zeros(like.shape, np.float32) for like in (arrival, arrival, spikes))
        )
        job = Struct(
            constants=self._constants,
            faint=float(self._faint),
            n_samples=spikes.shape[1],
            n_real=len(weight),
            first=np.searchsorted(target[order], np.arange(len(spikes) + 1)),
            order=order,
            arrival=np.maximum(arrival, 0, dtype=np.float32, order="C"),
            weight=np.broadcast_to(weight, arrival[: len(weight)].shape).astype(np.float32, "C"),
            spikes=np.ascontiguousarray(spikes, np.float32),
            **found._asdict(),
        )
        call(self._library.adjoint, job, len(spikes))
        return found
