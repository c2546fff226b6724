"""From output spikes to classes, and to the measures of how well that went."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
import pydantic
from numpy.typing import NDArray

from spikefront.arrays import Bools, Floats, Steps
from spikefront.records import Part
from spikefront.simulation.spikes import FirstSpikes, SpikeTrains

Values = NDArray[np.floating]
#: For each name, what works out a value for each network and sample.
Measures = dict[str, Callable[[], NDArray[Any]]]

#: The least probability that the loss credits, so that one wrong label cannot dominate it.
LEAST_PROBABILITY = np.float32(1e-3)
#: Stands for an infinite cost, and leaves no probability either.
FAR = 1e6


def _each_class_once(priority: tuple[int, ...]) -> tuple[int, ...]:
    if sorted(priority) != list(range(len(priority))):
        raise ValueError("it must hold each class number once")
    return priority


Priority = Annotated[tuple[int, ...], pydantic.AfterValidator(_each_class_once)]


class Decisions(NamedTuple):
    """The number of each sample's class, and where the rule for ties or for silence chose it."""

    label: NDArray[np.intp]
    tied: Bools
    silent: Bools


def lowest(cost: Values, priority: tuple[int, ...]) -> Decisions:
    """Choose the class of lowest cost on axis -2; among equals, the first in `priority`."""
    least = cost.min(axis=-2)
    label, count = np.zeros(least.shape, np.intp), np.zeros(least.shape, np.int16)
    for index in reversed(priority):
        wins = cost[..., index, :] == least
        np.putmask(label, wins, index)
        count += wins
    silent = least == np.inf
    return Decisions(label, (count > 1) & ~silent, silent)


def softmin(cost: Values) -> Values:
    """Return probabilities on axis -2 that fall by a factor of e with each unit of finite cost."""
    odds = np.exp(cost.min(axis=-2, keepdims=True) - cost)
    odds /= odds.sum(axis=-2, keepdims=True)
    return np.asarray(odds)


def credit(probabilities: Values, labels: NDArray[np.intp]) -> Values:
    """Return, of (networks, classes, samples), the probability of each sample's own class."""
    flat = probabilities.reshape(len(probabilities), -1)
    return flat.take(labels * len(labels) + np.arange(len(labels)), axis=1)


def cross_entropy(credited: Values) -> Values:
    """Return the loss of each `credit`: 0 for certainty, and about 7 for none."""
    return np.asarray(np.log((1 + LEAST_PROBABILITY) / (credited + LEAST_PROBABILITY)))


class Readout(Part, ABC):
    """Turns output spikes into a class, a loss and other measures.

    It needs a `cost`, and a ``priority``: the class numbers in the order in which they win ties.
    Silence goes to the first of them.
    """

    #: Whether neurons fire at most once. Its methods then get `FirstSpikes`, else `SpikeTrains`.
    ONCE: ClassVar[bool] = False
    #: Whether outputs only add up what they are sent. Its methods then get `SummedSpikes`.
    SUMS: ClassVar[bool] = False
    #: Whether a silent sample counts as wrong whatever class it is given.
    SILENCE_IS_ERROR: ClassVar[bool] = False
    #: How it decides, for a reader of the report.
    WORDS: ClassVar[str] = "The spikes of the outputs give each class a cost, and the lowest wins."

    if TYPE_CHECKING:

        @property
        def priority(self) -> tuple[int, ...]: ...

    @abstractmethod
    def cost(self, spikes: Any) -> Values:
        """Return (networks, classes, samples): the lowest wins, and all infinite is silence.

        A difference of 1 makes a class e times as probable.
        """

    def probabilities(self, spikes: Any) -> Values:
        """Return the (networks, classes, samples) that the loss is taken of."""
        return softmin(np.minimum(self.cost(spikes), FAR))

    def output_names(self, classes: Sequence[str]) -> list[str]:
        """Return a name for each output that a network needs."""
        return list(classes)

    @property
    def marks_ms(self) -> tuple[float, ...]:
        """The time at which each class is meant to be signalled, if it has one."""
        return ()

    def account(self, names: Sequence[str], outputs: Sequence[Floats], winner: int) -> str:
        """Say what the outputs did in one sample, in which the class `winner` cost least.

        `outputs` has the spike times of each, or if the readout `SUMS` its sum after each step.
        """
        counts = [len(train) for train in outputs]
        if len(counts) != len(self.priority) or len(counts) < 2:
            return f"Spikes of the outputs: {', '.join(map(str, counts))}."
        own = counts.pop(winner)
        others = " to ".join(map(str, sorted({min(counts), max(counts)})))
        return f"The output “{names[winner]}” wins with {own} spikes; the others have {others}."

    def measures(self, spikes: Any, labels: NDArray[np.intp]) -> Measures:
        """Return what can be measured. Nothing is worked out until it is asked for."""
        decided = cache(lambda: lowest(self.cost(spikes), self.priority))
        return {
            "error": lambda: self.wrong(decided(), labels),
            "tied": lambda: decided().tied,
            "silent": lambda: decided().silent,
            "loss": lambda: cross_entropy(credit(self.probabilities(spikes), labels)),
            "spikes": lambda: spikes.count,
        }

    def wrong(self, decisions: Decisions, labels: NDArray[np.intp]) -> Bools:
        """Mark the decisions that count as errors."""
        return np.asarray((decisions.label != labels) | (decisions.silent & self.SILENCE_IS_ERROR))

    def mean(self, name: str, values: NDArray[Any], weights: Values) -> Values:
        """Return a measure from its value for each sample, with `weights` whose mean is 1."""
        # Not a matrix product, whose rounding may depend on the number of threads.
        return np.asarray(np.multiply(values, weights).mean(axis=-1, dtype=float))


class _SpikeTimes(Readout, ABC):
    """A readout of when the outputs fire."""

    ONCE = True

    #: An advantage of this long makes a class e times as probable.
    temperature_ms: pydantic.PositiveFloat = 1.0

    @abstractmethod
    def lateness(self, steps: Steps, dt_ms: float) -> Steps:
        """Return the cost of each class in steps, from the step of each output."""

    def cost(self, spikes: FirstSpikes) -> Values:
        return self._scaled(spikes, spikes.outputs)

    def probabilities(self, spikes: FirstSpikes) -> Values:
        """Silence counts as the end of the simulation, so that the loss has no jump there."""
        return softmin(self._scaled(spikes, spikes.ended))

    def measures(self, spikes: FirstSpikes, labels: NDArray[np.intp]) -> Measures:
        dt_ms = spikes.simulator.clock.dt_ms
        decision = {"decision_ms": lambda: spikes.ended.min(axis=1).astype(float) * dt_ms}
        return super().measures(spikes, labels) | decision

    def _scaled(self, spikes: FirstSpikes, steps: Steps) -> Values:
        dt_ms = spikes.simulator.clock.dt_ms
        return self.lateness(steps, dt_ms) * np.float32(dt_ms / self.temperature_ms)


class FirstToFire(_SpikeTimes):
    """One output a class: the first to fire wins."""

    WORDS = "Each class has an output neuron, and the first of them to fire gives the answer."

    kind: Literal["first_to_fire"] = "first_to_fire"
    priority: Priority

    def account(self, names: Sequence[str], outputs: Sequence[Floats], winner: int) -> str:
        first = f"The output “{names[winner]}” fires first, at {outputs[winner][0]:.4g} ms"
        others = [(own[0], n) for n, own in enumerate(outputs) if len(own) and n != winner]
        if not others:
            return f"{first}; no other fires."
        return f"{first}; the next is “{names[min(others)[1]]}”, at {min(others)[0]:.4g} ms."

    def lateness(self, steps: Steps, dt_ms: float) -> Steps:
        return steps


class NearestTarget(_SpikeTimes):
    """One output: the class whose target time is nearest to its spike (Jin et al. 2007).

    A tie, and silence, go to the class with the later target. Silence always counts as an error.
    """

    SILENCE_IS_ERROR = True
    WORDS = (
        "There is one output neuron, and each class has a target time. The class whose target is "
        "nearest to the output's spike is the answer."
    )

    kind: Literal["nearest_target"] = "nearest_target"
    target_ms: tuple[pydantic.NonNegativeFloat, ...]

    @property
    def priority(self) -> tuple[int, ...]:
        """The classes, latest target first."""
        return tuple(np.argsort(self.target_ms)[::-1].tolist())

    @property
    def marks_ms(self) -> tuple[float, ...]:
        return self.target_ms

    def output_names(self, classes: Sequence[str]) -> list[str]:
        return ["output"]

    def account(self, names: Sequence[str], outputs: Sequence[Floats], winner: int) -> str:
        return (
            f"The output fires at {outputs[0][0]:.4g} ms, nearest to the target of "
            f"“{names[winner]}”, {self.target_ms[winner]:.4g} ms."
        )

    def target_steps(self, dt_ms: float) -> Steps:
        """Return the target of each class in steps."""
        return np.asarray(np.divide(self.target_ms, dt_ms), np.float32)

    def lateness(self, steps: Steps, dt_ms: float) -> Steps:
        return np.asarray(np.abs(steps - self.target_steps(dt_ms)[:, None]))

    def measures(self, spikes: FirstSpikes, labels: NDArray[np.intp]) -> Measures:
        dt_ms = spikes.simulator.clock.dt_ms

        def miss_ms() -> Values:
            return (spikes.ended[:, 0] - self.target_steps(dt_ms)[labels]) * np.float64(dt_ms)

        return super().measures(spikes, labels) | {"rmse_ms": miss_ms}

    def mean(self, name: str, values: NDArray[Any], weights: Values) -> Values:
        if name == "rmse_ms":
            return np.asarray(np.sqrt(super().mean(name, values**2, weights)))
        return super().mean(name, values, weights)


class MostSpikes(Readout):
    """One output a class: the most spikes win, and of equals the earliest last spike."""

    SILENCE_IS_ERROR = True
    WORDS = "Each class has an output neuron, and the one that fires most often gives the answer."

    kind: Literal["most_spikes"] = "most_spikes"
    priority: Priority
    #: A lead of this many spikes makes a class e times as probable.
    temperature: pydantic.PositiveFloat

    def cost(self, spikes: SpikeTrains) -> Values:
        counts, lateness = spikes.outputs, spikes.last_steps / (2 * spikes.simulator.clock.n_steps)
        cost = np.where(counts > 0, lateness - counts, 0) / self.temperature
        return np.where(counts.any(axis=1, keepdims=True), cost, np.inf)

    def probabilities(self, spikes: SpikeTrains) -> Values:
        """Silence earns no credit."""
        return np.asarray(super().probabilities(spikes) * spikes.outputs.any(axis=1, keepdims=True))
