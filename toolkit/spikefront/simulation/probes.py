"""Measure a neuron model: its response to one input, and random networks in its own units."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Steps
from spikefront.errors import DivergenceError, ModelError
from spikefront.network import Network, Population
from spikefront.simulation.clock import Clock

#: A simulator's ``first_steps(population, inputs)``.
FirstSteps = Callable[[Population, Steps], Steps]

#: The weights of Jin et al. (2007), -10 to 40 at a threshold of 10, in firing weights.
WEIGHT_RANGE = (-1.0, 4.0)
#: With more inputs, a gate would miscount them after a slight change of its weights.
_GATE_INPUTS = 6


@dataclass(frozen=True)
class Response:
    """How a resting neuron answers a single input."""

    #: The weakest weight that makes it fire, in the model's ``weight_unit``.
    firing_weight: float
    #: How long it takes to fire after an input that is a tenth stronger than that.
    response_ms: float


class Gates(NamedTuple):
    """How a neuron that fires at once or never adds its inputs up."""

    #: Entry ``i`` is a weight at which it fires with the last of ``i + 1`` inputs, and no sooner.
    weights: tuple[float, ...]
    #: The time in which it forgets a tenth of an input.
    memory_ms: float


def single_input_steps(first_steps: FirstSteps, weights: NDArray[np.float64]) -> Steps:
    """Return the step in which a neuron fires after one input at step 0, for each weight."""
    neurons = Population.of_neurons(weights[:, None], np.zeros((len(weights), 1)))
    return first_steps(neurons, np.zeros((len(weights), 1), np.float32))[:, 0]


def measure_response(first_steps: FirstSteps, clock: Clock, origin: str) -> Response:
    """Find the firing weight by narrowing a grid of weights; refuse a model that has none."""
    answers = partial(single_input_steps, first_steps)
    unprompted = answers(np.zeros(1))[0]
    if np.isnan(unprompted):
        raise DivergenceError(f"{origin}: the state becomes NaN or infinite with no input at all.")
    # A neuron that fires by itself counts as answering when it fires in half the time.
    deadline = np.ceil(unprompted / 2)
    diverged = False
    for sign in (1.0, -1.0):
        weights = sign * np.concatenate([[0], np.logspace(-18, 18, 145)])
        for _ in range(4):
            steps = answers(weights)
            diverged |= bool(np.isnan(steps).any()) and sign > 0
            first = int(np.argmax(steps < deadline))
            if first == 0 or np.isnan(steps[:first]).any():
                break
            weakest = weights[first]
            weights = np.linspace(weights[first - 1], weakest, 129)
        else:
            delay = np.fmin.reduce(answers(np.array([1.1, 1.0]) * weakest))
            return Response(float(f"{weakest:.7g}"), float(delay) * clock.dt_ms)
        if diverged:
            raise DivergenceError(
                f"{origin}: an input makes the state NaN or infinite before the neuron fires. "
                "Check the equations, or choose another method or a shorter time step."
            )
    reason = "it fires at once by itself" if deadline <= 1 else "no input can make it fire"
    raise ModelError(
        f"{origin}: {reason} (simulated for {clock.duration_ms:g} ms). Check that on_input changes "
        "a variable that drives the threshold, and that the neuron starts below it."
    )


def measure_gates(first_steps: FirstSteps, clock: Clock, firing_weight: float) -> Gates:
    """Find the weights at which several inputs fire a neuron, and how far apart they may come."""

    def fire(weight: NDArray[np.float64], steps: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Whether each row of inputs fires a neuron at once."""
        weight, steps = np.broadcast_arrays(weight, steps)
        neurons = Population.of_neurons(weight.copy(), steps * clock.dt_ms)
        spikes = first_steps(neurons, np.zeros((weight.size, 1), np.float32))[:, 0]
        return np.asarray(spikes <= steps.max(axis=1) + 1)

    tried = firing_weight * np.geomspace(0.05, 1.01, 400)
    least = [tried[fire(tried[:, None], np.zeros(n)).argmax()] for n in range(1, _GATE_INPUTS + 1)]
    # Nearer to what fewer inputs need, since the first has faded when the last comes.
    weights = [1.3 * firing_weight, *(0.7 * fewer + 0.3 * own for fewer, own in pairwise(least))]
    gaps = np.unique(np.geomspace(1, clock.n_steps - 2, 200).round())
    kept = fire(np.array(1.05 * least[1]), gaps[:, None] * [0, 1])
    longest = gaps[max(int(np.append(kept, False).argmin()) - 1, 0)]
    return Gates(tuple(map(float, weights)), float(longest) * clock.dt_ms)


def random_networks(
    count: int,
    firing_weight: float,
    rng: np.random.Generator,
    n_connections: int = 97,
    n_terminals: int = 1,
) -> list[Network]:
    """Return random 10-10-1 networks with the weights and delays of Jin et al. (2007).

    Each has about `n_connections` connections, at most 110, that all lead to the output.
    """
    networks = []
    for _ in range(count):
        n_hidden = min(10, max(1, round(n_connections / 4)))
        fan_in = rng.random((n_hidden, 10)) < (n_connections - 2 * n_hidden) / (9 * n_hidden)
        fan_in[np.arange(n_hidden), rng.integers(10, size=n_hidden)] = True
        hidden, inputs = fan_in.nonzero()
        source = np.repeat([*inputs, *range(10, 10 + n_hidden)], n_terminals)
        target = np.repeat([*hidden + 10, *[10 + n_hidden] * n_hidden], n_terminals)
        weight = rng.uniform(*WEIGHT_RANGE, len(source)) * firing_weight / n_terminals
        delay_ms = rng.integers(1, 16, len(source))
        networks.append(Network(10, n_hidden, 1, source, target, weight, delay_ms))
    return networks
