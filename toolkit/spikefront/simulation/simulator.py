"""The one interface to both backends."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikefront import limits
from spikefront.equations import Neuron
from spikefront.equations.program import LinearForm, first_spike_program
from spikefront.errors import DivergenceError, SpikefrontError, suggestion
from spikefront.network import Network, Population
from spikefront.simulation.backends import Kernel, kernel_for
from spikefront.simulation.clock import Clock, Steps
from spikefront.simulation.probes import Response, measure_response
from spikefront.simulation.stock import StockKernel

BACKENDS = ("compiled", "brian2")
#: Input values that are turned into steps at once, which bounds the memory for a long table.
_CHUNK_VALUES = 1 << 20


class Simulator:
    """Runs feed-forward networks of one neuron model on many samples.

    Parameters
    ----------
    neuron
        A `Neuron`, a built-in name or a model file.
    duration_ms, dt_ms
        The length of a sample and of a time step. Spike times and delays are rounded to steps.
    backend
        ``"compiled"`` builds C++ from the equations; ``"brian2"`` is stock Brian2, which also
        stands in, with a warning, where there is no compiler.
    n_threads
        Threads of the compiled backend. Results do not depend on it.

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
        dt_ms: float = 0.1,
        backend: str = "compiled",
        n_threads: int = 1,
    ):
        if backend not in BACKENDS:
            raise SpikefrontError(
                f"Unknown backend {backend!r}. {suggestion(str(backend), BACKENDS)}"
            )
        if not isinstance(n_threads, int | np.integer) or n_threads < 1:
            raise SpikefrontError(f"n_threads must be a whole number from 1, not {n_threads!r}.")
        self.neuron = Neuron.load(neuron)
        self.clock = Clock(float(duration_ms), float(dt_ms))
        self.backend, self.n_threads = backend, n_threads
        #: The neuron's matrices if it is linear, which allows exact spike-time gradients.
        self.linear: LinearForm | None = first_spike_program(self.neuron, self.clock.dt_ms).linear

    @cached_property
    def _kernel(self) -> Kernel:
        limits.FIRST_SPIKE_STEPS.check(self.clock.n_steps)
        return kernel_for(self.neuron, self.clock, self.backend)

    @property
    def is_compiled(self) -> bool:
        """Whether the compiled backend runs, and not Brian2 in its place."""
        return not isinstance(self._kernel, StockKernel)

    @cached_property
    def response(self) -> Response:
        """The neuron's firing weight and response time, or an error if it cannot be made to fire."""
        return measure_response(self.first_steps, self.clock, self.neuron.origin)

    def first_spikes(
        self, networks: Sequence[Network] | Population, input_ms: ArrayLike
    ) -> NDArray[np.float64]:
        """Return when each output fires, in networks whose neurons fire at most once.

        Parameters
        ----------
        networks
            Networks with the same numbers of inputs and outputs.
        input_ms
            The time of each input's spike, as (samples, inputs); NaN for none.

        Returns
        -------
        Times in ms, as (networks, samples, outputs); NaN for an output that stays silent.

        Raises
        ------
        DivergenceError
            If the state of a neuron becomes NaN or infinite before it fires.
        """
        population = networks if isinstance(networks, Population) else Population.of(networks)
        input_ms = np.asarray(input_ms, dtype=float)
        if input_ms.ndim != 2 or input_ms.shape[1] != population.n_inputs:
            raise SpikefrontError(
                f"input_ms must have the shape (samples, {population.n_inputs}), not {input_ms.shape}."
            )
        if (input_ms < 0).any():
            raise SpikefrontError("Input spikes cannot come before 0 ms. Write NaN for no spike.")
        n_rows = len(population) * population.n_outputs
        limits.RESULT_VALUES.check(n_rows * len(input_ms))
        size = max(1024, _CHUNK_VALUES // population.n_inputs)
        parts = []
        for first in range(0, max(1, len(input_ms)), size):
            steps = self.first_steps(
                population, self.clock.spike_steps(input_ms[first : first + size].T)
            )
            if np.isnan(steps.min(initial=0)):
                row, sample = np.argwhere(np.isnan(steps))[0]
                raise DivergenceError(
                    f"{self.neuron.origin}: a neuron's state became NaN or infinite before it fired "
                    f"(network {row // population.n_outputs}, sample {first + sample}). Check the "
                    "equations and weights, or choose another method or a shorter time step."
                )
            parts.append(self.clock.milliseconds(steps))
        times = parts[0] if len(parts) == 1 else np.hstack(parts)
        return times.reshape(len(population), population.n_outputs, -1).transpose(0, 2, 1)

    def first_steps(self, population: Population, inputs: Steps, hidden: bool = False) -> Steps:
        """The unchecked form of `first_spikes` that searches use, in steps.

        `inputs` is (inputs, samples), from ``clock.spike_steps``. The result is (neurons, samples),
        for each network's outputs or, with `hidden`, its hidden neurons and outputs. Infinity is
        silence. Where any neuron diverged, the network's last output is NaN.
        """
        return self._kernel.first_steps(population, inputs, hidden, self.n_threads)

    def __getstate__(self) -> dict[str, Any]:
        """Leave the kernel behind: a worker on another machine compiles its own."""
        return {name: value for name, value in vars(self).items() if name != "_kernel"}
