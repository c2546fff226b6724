"""The scales of the default search, which follow from how its neuron answers an input."""

from dataclasses import dataclass
from typing import Self

from spikefront.equations import Neuron
from spikefront.simulation import Simulator

#: The input window in response times of the neuron; then, in that window, the number of time steps
#: and of factors of e between two classes' probabilities.
_WINDOW, _STEPS, _CONTRAST = 0.6, 128, 40
#: Where the step is fixed and long, the window grows to so many steps, or so many response times.
_LEAST_STEPS, _WIDEST = 64, 6.0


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

    @classmethod
    def of(cls, neuron: Neuron, fixed_ms: float | None, backend: str, sharpness: float = 1) -> Self:
        """Measure a neuron. The time step is `fixed_ms`, if that is given."""
        firing_weight, response_ms = _response(neuron, fixed_ms, backend)
        window_ms = _WINDOW * response_ms
        if fixed_ms:
            window_ms = max(window_ms, min(_LEAST_STEPS * fixed_ms, _WIDEST * response_ms))
        window_ms = float(f"{window_ms:.2g}")
        sharpness = 1 if fixed_ms else sharpness
        dt_ms = fixed_ms or min(0.1, float(f"{window_ms / (_STEPS * sharpness):.2g}"))
        simulator = Simulator(neuron, 10 * window_ms, dt_ms, backend)
        return cls(simulator, window_ms, firing_weight, response_ms, sharpness)

    @property
    def instant(self) -> bool:
        """Whether an input fires the neuron at once or never, so that no weight moves a spike."""
        return self.simulator.response.response_ms < 1.5 * self.simulator.clock.dt_ms

    @property
    def temperature_ms(self) -> float:
        """The lead that makes a class e times as probable. Less than a step would be a tie."""
        return max(self.window_ms / (_CONTRAST * self.sharpness), self.simulator.clock.dt_ms)


def _response(neuron: Neuron, fixed_ms: float | None, backend: str) -> tuple[float, float]:
    """Return the firing weight and response time, from the first clock that resolves them."""
    clocks = [(max(200, 200 * fixed_ms), fixed_ms)] if fixed_ms else [(200, 0.025), (2, 0.00025)]
    responses = []
    for duration_ms, dt_ms in clocks:
        responses.append(Simulator(neuron, duration_ms, dt_ms, backend).response)
        if responses[-1].response_ms > 2 * dt_ms:
            return responses[-1].firing_weight, responses[-1].response_ms
    # Its inputs move its potential at once, so it has no time scale to go by.
    return responses[0].firing_weight, max(7.0, 3 * (fixed_ms or 0))
