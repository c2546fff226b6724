"""The gradient of a loss on spike counts, from the derivatives of a neuron's own statements."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Singles
from spikefront.codegen.train_derivatives import train_derivatives
from spikefront.codegen.train_program import train_program
from spikefront.equations import Neuron, ParameterSets
from spikefront.network import Population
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
from spikefront.simulation.variation import NO_VARIATION, Variation

#: Of the sigmoid that stands for the threshold, whose margin is -1 at rest.
_SHARPNESS = 3.5
#: The samples in a step of Adam, which the kernel takes side by side.
BATCH = 32


class Slopes(NamedTuple):
    """What one pass forwards and backwards finds."""

    #: (samples, outputs)
    logits: NDArray[Any]
    #: Each hidden neuron's spikes a step, as a mean over the samples.
    rates: NDArray[Any]
    #: The derivatives of the summed loss by weights, and by delays in steps: (2, terminals).
    slopes: NDArray[Any]


@dataclass(eq=False)
class Adam:
    """What `CountGradient.descend` changes in place, and how. Rows are for weights and delays."""

    #: (2, terminals): weights in units of `unit` and delays in steps; Adam's means of their slopes
    #: and of the squares of those; and the largest step of each.
    values: Singles
    mean: Singles
    square: Singles
    rates: Singles
    #: For each weight: the share that a full step takes away, and the sign that it keeps, or 0.
    decays: Singles
    signs: Singles
    #: The steps that each terminal has taken.
    ages: Singles
    unit: float
    longest_delay: float
    #: As in `Constraints`, with 0 for no grid.
    top_level: float
    whole: bool


class CountGradient:
    """Differentiates the cross-entropy of a linear readout of spike counts, backwards through time.

    A network's outputs do not fire: each is the weighted sum of its sources' mean activity.

    Parameters
    ----------
    smooth
        Whether neurons pass on the sigmoid whose slope stands for that of a spike, in double
        precision. The gradient is then exact, and finite differences can check it. Otherwise a
        derivative is also kept from growing by way of its own variable, as it would in a spike's
        upstroke.
    """

    def __init__(
        self, neuron: Neuron, clock: Clock, sets: ParameterSets | None = None, smooth: bool = False
    ):
        program = train_program(neuron, (), clock.dt_ms, sets, margin=True)
        source = build.render(
            "trains.cpp.j2",
            program=program,
            sets=bool(sets),
            derivatives=train_derivatives(program),
            smooth=smooth,
        )
        self._library = build.load_library(source)
        self._block = self._library.samples_in_a_task()
        self._clock, self._ordered = clock, not program.additive
        self._type: type[np.floating] = np.float64 if smooth else np.float32
        self._most_growth = math.inf if smooth else 1.0
        self._constants = by_set(program.constants, sets, self._type)
        self._initial = by_set(program.initial, sets, self._type)

    def __call__(
        self,
        network: Population,
        drive: Drive,
        wanted: Singles,
        gain: float,
        variation: Variation = NO_VARIATION,
        n_threads: int = 1,
    ) -> Slopes:
        """Run one network. `wanted` holds each sample's shares of the classes, times its weight.

        A logit is `gain` times an output's sum. `variation` gives noise and parameters, not gains.
        The result does not depend on `n_threads`.
        """
        found, arguments = self._lesson(network, drive, wanted, gain, variation, True)
        call(self._library.learn, *arguments, n_threads)
        return Slopes(found.logits, found.rates.sum(axis=0) / len(drive), found.slopes.sum(axis=0))

    def descend(
        self,
        network: Population,
        drive: Drive,
        wanted: Singles,
        gain: float,
        variation: Variation,
        adam: Adam,
        schedule: Singles,
        gains: Singles | None,
        delays: bool,
    ) -> None:
        """Take a step for each `BATCH` samples, of a share of the rates that `schedule` gives.

        The weights are those of `adam`, times a row of `gains` in each step. The delays that act
        are those of `network`, while those of `adam` move if `delays` says so.
        """
        assert (self._block, len(drive)) == (BATCH, BATCH * len(schedule))
        arguments = self._lesson(network, drive, wanted, gain, variation, delays)[1]
        state = Struct(**vars(adam), schedule=schedule, gains=0 if gains is None else gains)
        call(self._library.descend, *arguments, state)

    def _lesson(
        self,
        network: Population,
        drive: Drive,
        wanted: Singles,
        gain: float,
        variation: Variation,
        delays: bool,
    ) -> tuple[Slopes, list[Struct]]:
        """Return room for what each block of samples gives, and the kernel's arguments."""
        n_tasks = -(-len(drive) // self._block)
        found = Slopes(
            np.empty((len(drive), network.n_outputs), self._type),
            np.empty((n_tasks, network.n_hidden[0]), self._type),
            np.empty((n_tasks, 2, len(network.source)), self._type),
        )
        assert (wanted.shape, drive.n_inputs) == (found.logits.shape, network.n_inputs)
        lesson = Struct(
            constants=self._constants,
            initial=self._initial,
            wanted=np.ascontiguousarray(wanted, np.float32),
            gain=float(gain),
            sharpness=_SHARPNESS,
            most_growth=self._most_growth,
            delays=delays,
            **found._asdict(),
        )
        wiring = population_struct(network, self._clock, self._ordered)
        chips = chips_struct(variation, network, len(drive))
        return found, [lesson, drive_struct(drive), wiring, chips]
