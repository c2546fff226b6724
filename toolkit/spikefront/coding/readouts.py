"""From output spikes to classes.

A readout takes step numbers of shape (..., outputs, samples), with infinity for silence.
"""

from typing import Literal, NamedTuple, Self

import numpy as np
import pydantic
from numpy.typing import NDArray

from spikefront.records import Record

Steps = NDArray[np.float32]


class Decisions(NamedTuple):
    """The number of each sample's class, and where the rule for ties or for silence chose it."""

    label: NDArray[np.intp]
    tied: NDArray[np.bool_]
    silent: NDArray[np.bool_]


def lowest(cost: NDArray[np.floating], priority: tuple[int, ...]) -> Decisions:
    """Choose the class of lowest cost on axis -2; among equals, the first in `priority`."""
    least = cost.min(axis=-2)
    label, count = np.zeros(least.shape, np.intp), np.zeros(least.shape, np.int16)
    for index in reversed(priority):
        wins = cost[..., index, :] == least
        np.putmask(label, wins, index)
        count += wins
    silent = least == np.inf
    return Decisions(label, (count > 1) & ~silent, silent)


def softmin(cost: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return probabilities on axis -2 that fall by a factor of e with each unit of finite cost."""
    odds = np.exp(cost.min(axis=-2, keepdims=True) - cost)
    odds /= odds.sum(axis=-2, keepdims=True)
    return np.asarray(odds)


class FirstToFire(Record):
    """One output a class: the first to fire wins.

    A tie goes to the tied class that comes first in `priority`, and silence to the first of all.
    """

    kind: Literal["first_to_fire"] = "first_to_fire"
    priority: tuple[int, ...]
    #: A lead of this long makes a class e times as probable.
    temperature_ms: pydantic.PositiveFloat

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if sorted(self.priority) != list(range(len(self.priority))):
            raise ValueError("priority must hold each class number once")
        return self

    @property
    def n_outputs(self) -> int:
        """The number of outputs that a network needs."""
        return len(self.priority)

    @property
    def silence_is_error(self) -> bool:
        """Whether a silent sample counts as wrong whatever class it is given."""
        return False

    def cost(self, steps: Steps, dt_ms: float) -> Steps:
        """Return the cost of each class: the step in which its output fires."""
        return steps


class NearestTarget(Record):
    """One output: the class whose target time is nearest to its spike (Jin et al. 2007).

    A tie, and silence, go to the class with the later target. Silence always counts as an error.
    """

    kind: Literal["nearest_target"] = "nearest_target"
    target_ms: tuple[pydantic.NonNegativeFloat, ...]
    #: Being this much nearer makes a class e times as probable.
    temperature_ms: pydantic.PositiveFloat = 1.0

    @property
    def priority(self) -> tuple[int, ...]:
        """The classes, latest target first."""
        return tuple(np.argsort(self.target_ms)[::-1].tolist())

    @property
    def n_outputs(self) -> int:
        """The number of outputs that a network needs."""
        return 1

    @property
    def silence_is_error(self) -> bool:
        """Whether a silent sample counts as wrong whatever class it is given."""
        return True

    def target_steps(self, dt_ms: float) -> Steps:
        """Return the target of each class in steps."""
        return np.asarray(np.divide(self.target_ms, dt_ms), np.float32)

    def cost(self, steps: Steps, dt_ms: float) -> Steps:
        """Return the cost of each class: the steps between the spike and its target."""
        return np.asarray(np.abs(steps - self.target_steps(dt_ms)[:, None]))


Readout = FirstToFire | NearestTarget
