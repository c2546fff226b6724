"""Time in whole steps. Times are rounded here, once, for both backends."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikefront import limits
from spikefront.arrays import Ints, Steps
from spikefront.errors import SpikefrontError

HALF_UP = 0.5 + 1e-6  # 0.25 / 0.1 and 0.35 / 0.1 fall on different sides of their halves.


def nearest_steps(time_ms: Any, dt_ms: float) -> Any:
    """Return the nearest step to each time. Brian2's own rounding is unsteady at halves."""
    return np.floor(np.asarray(time_ms, dtype=float) / dt_ms + HALF_UP)


@dataclass(frozen=True)
class Clock:
    """The length of a simulation and of its steps. Step ``n`` is at ``n * dt_ms``."""

    duration_ms: float
    dt_ms: float

    def __post_init__(self) -> None:
        if not 0 < self.dt_ms <= self.duration_ms < math.inf:
            raise SpikefrontError(
                "The time step must be above 0 and no longer than the simulation, "
                f"but dt_ms is {self.dt_ms} and duration_ms is {self.duration_ms}."
            )
        limits.STEPS.check(self.duration_ms / self.dt_ms)

    @cached_property
    def n_steps(self) -> int:
        """The number of steps."""
        return int(self.steps(self.duration_ms))

    def steps(self, time_ms: ArrayLike) -> NDArray[np.float64]:
        """Return the nearest step to each time."""
        return np.asarray(nearest_steps(time_ms, self.dt_ms))

    def spike_steps(self, time_ms: ArrayLike) -> Steps:
        """Return the step of each spike; NaN and what comes after the end are no spike."""
        steps = self.steps(time_ms)
        return np.where(steps < self.n_steps, steps, np.inf).astype(np.float32, order="C")

    def delay_steps(self, delay_ms: ArrayLike) -> Ints:
        """Return each delay in steps; ``n_steps`` for one whose spike comes after the end."""
        return np.minimum(self.steps(delay_ms), self.n_steps).astype(np.int32)

    def milliseconds(self, steps: NDArray[np.floating]) -> NDArray[np.float64]:
        """Return the time of each step, with NaN for no spike."""
        time_ms = steps.astype(np.float64)
        time_ms *= self.dt_ms
        np.copyto(time_ms, np.nan, where=time_ms == np.inf)
        return time_ms
