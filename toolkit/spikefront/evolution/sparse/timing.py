"""The scales of the default search, which follow from how its neuron answers an input."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from spikefront.codegen.program import first_spike_program
from spikefront.equations import Neuron
from spikefront.errors import DivergenceError, ModelError
from spikefront.simulation import Simulator
from spikefront.simulation.probes import measure_gates

#: The input window in response times of the neuron; then, in that window, the number of time steps
#: and of factors of e between two classes' probabilities.
_WINDOW, _STEPS, _CONTRAST = 0.6, 128, 40
#: From this `Program.work` to that, the number of steps falls from the usual to the fewest.
_LIGHT, _HEAVY, _FEWEST_STEPS = 40, 200, 48
#: Where the step is fixed and long, the window grows to so many steps, or so many response times.
_LEAST_STEPS, _WIDEST = 64, 6.0
#: Gates cannot magnify a difference in time, so they need this sharpness. Their longest window.
_GATE_SHARPNESS, _GATE_WINDOW_MS = 2.5, 4.0
#: The duration and the step in ms at which a neuron is measured.
_USUAL, _SLOW, _STIFF, _FAST = (200, 0.025), (4000, 0.1), (50, 0.0025), (2, 0.00025)
#: The share by which a longer step may change the firing weight and the response time.
_DRIFT = 0.1


@dataclass(frozen=True)
class Timing:
    """A simulator, and the sizes in which a search on it measures times and weights."""

    simulator: Simulator
    #: The time from the earliest input spike to the latest.
    window_ms: float
    firing_weight: float
    response_ms: float
    #: The factor by which the steps and the temperature are finer than they must at least be.
    sharpness: float = 1.0
    #: `Gates.weights`, of a neuron that an input fires at once or never.
    gate_weights: tuple[float, ...] = ()

    @classmethod
    def of(cls, neuron: Neuron, fixed_ms: float | None, backend: str, sharpness: float = 1) -> Self:
        """Measure a neuron. The time step is `fixed_ms`, if that is given."""
        probe = _probe(neuron, fixed_ms, backend)
        response, gate_weights = probe.response, tuple[float, ...]()
        window_ms = _WINDOW * response.response_ms
        widest_ms = _WIDEST * response.response_ms
        if _is_instant(probe):
            gate_weights, memory_ms = measure_gates(
                probe.first_steps, probe.clock, response.firing_weight
            )
            window_ms, sharpness = min(memory_ms, _GATE_WINDOW_MS), _GATE_SHARPNESS
            widest_ms = _WIDEST * memory_ms
        if fixed_ms:
            window_ms = max(window_ms, min(_LEAST_STEPS * fixed_ms, widest_ms))
        window_ms = float(f"{window_ms:.2g}")
        work = first_spike_program(neuron, probe.clock.dt_ms).work
        n_steps = float(np.interp(work, (_LIGHT, _HEAVY), (_STEPS, _FEWEST_STEPS)))
        dt_ms = fixed_ms or window_ms / (n_steps * sharpness)
        while True:
            dt_ms = fixed_ms or float(f"{dt_ms:.2g}")
            simulator = Simulator(neuron, 10 * window_ms, dt_ms, backend).rough()
            if dt_ms <= probe.clock.dt_ms or _answers_alike(simulator, probe):
                break
            dt_ms /= 2
        scales = window_ms, response.firing_weight, response.response_ms
        return cls(simulator, *scales, 1 if fixed_ms else sharpness, gate_weights)

    @property
    def temperature_ms(self) -> float:
        """The lead that makes a class e times as probable. Less than a step would be a tie."""
        return max(self.window_ms / (_CONTRAST * self.sharpness), self.simulator.clock.dt_ms)


def _probe(neuron: Neuron, fixed_ms: float | None, backend: str) -> Simulator:
    """Return a simulator, without noise, whose clock resolves the neuron's response."""

    def measured(duration_ms: float, dt_ms: float) -> Simulator:
        simulator = Simulator(neuron, duration_ms, dt_ms, backend).noise_free.rough()
        simulator.response  # noqa: B018 (raises unless an input can fire it)
        return simulator

    if fixed_ms:
        return measured(max(200, 400 * fixed_ms), fixed_ms)
    try:
        probe = measured(*_USUAL)
    except DivergenceError:
        probe = measured(*_STIFF)
    if probe.response.response_ms > probe.clock.duration_ms / 2:
        with suppress(DivergenceError, ModelError):
            return measured(*_SLOW)
    if _is_instant(probe) and not _is_instant(finer := measured(*_FAST)):
        return finer
    return probe


def _is_instant(simulator: Simulator) -> bool:
    return simulator.response.response_ms < 1.5 * simulator.clock.dt_ms


def _answers_alike(simulator: Simulator, probe: Simulator) -> bool:
    try:
        ours, fine = simulator.response, probe.response
    except DivergenceError, ModelError:
        return False
    return math.isclose(ours.firing_weight, fine.firing_weight, rel_tol=_DRIFT) and math.isclose(
        ours.response_ms, fine.response_ms, rel_tol=_DRIFT, abs_tol=simulator.clock.dt_ms
    )
