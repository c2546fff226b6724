"""How fast a signal is played to a neuron, and how strongly: measured on the neuron itself."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from spikefront.arrays import Floats
from spikefront.equations import Neuron
from spikefront.errors import DivergenceError, ModelError
from spikefront.network import Network
from spikefront.simulation import Response, Simulator
from spikefront.simulation.circuit import Circuit
from spikefront.simulation.drive import Drive
from spikefront.simulation.trains import TrainJob

#: The time steps on offer, in ms.
_STEPS_MS = [float(f"{m}e{e}") for e in range(-2, 2) for m in (1, 1.5, 2, 3, 5, 7.5)]
#: A step is too long once the firing weight leaves this range of its true value: below by the
#: error of integration, above because the response to an input is half over within one step.
_FAITHFUL = (0.8, 2.0)
#: A frame lasts for at least this share of the neuron's response time, and at most so many steps.
_LEAST_FRAME, _MOST_HOLD = 0.25, 8
#: The spikes in a frame that a steady input of one unit causes.
_RATE = 0.15
#: Steady inhibition of so many units must not upset the integration.
_INHIBITION = 8
#: The frames for which a steady input is tried.
_FRAMES = 40


@dataclass(frozen=True)
class Pace:
    """The time step, the steps for which a frame of a signal lasts, and a unit for weights."""

    dt_ms: float
    hold: int
    unit: float
    #: The weakest steady input that makes the neuron fire.
    rheobase: float


@lru_cache(maxsize=32)
def pace_of(neuron: Neuron, dt_ms: float | None = None, hold: int | None = None) -> Pace:
    """Return the pace with the longest sound step, or with the step that is given."""
    response = _response(neuron)
    if dt_ms:
        return _paced(neuron, response, dt_ms, hold * dt_ms if hold else response.response_ms)
    faithful = _STEPS_MS[:1]
    for step in _STEPS_MS[1:]:
        if not _is_faithful(neuron, response, step):
            break
        faithful.append(step)
    paces = (
        _paced(neuron, response, s, _LEAST_FRAME * response.response_ms) for s in faithful[::-1]
    )
    longest = next(paces)
    # A model that rebounds from inhibition at any step does so by its nature.
    sound = (pace for pace in (longest, *[*paces][:5]) if _bears_inhibition(neuron, pace))
    return next(sound, longest)


def _response(neuron: Neuron) -> Response:
    return Simulator(neuron, 200.0, neuron.dt_ms or 0.025).response


def _counts(neuron: Neuron, dt_ms: float, values: ArrayLike) -> Floats:
    """Return a lone neuron's spikes for each row of inputs, less those for none, or NaN."""
    rows = np.vstack([np.atleast_2d(values), np.zeros(np.shape(values)[-1])])
    # A round step can make a coefficient 0 or 1, and so need a kernel of its own.
    simulator = Simulator(neuron, rows.shape[1] * dt_ms, neuron.dt_ms or dt_ms * 1.0001)
    lone = Circuit.of(Network(1, 0, 1, [0], [1], [1.0], [0.0]))
    job = TrainJob(lone, Drive.of(rows[..., None]), may_diverge=True)
    counts = simulator.run_trains(job).counts[:, 0]
    counts = np.where(counts < 0, np.nan, counts)
    return np.asarray(counts[:-1] - counts[-1])


def _is_faithful(neuron: Neuron, response: Response, dt_ms: float) -> bool:
    pulses = np.zeros((2, math.ceil(4 * response.response_ms / dt_ms) + 4))
    pulses[:, 0] = np.multiply(_FAITHFUL, response.firing_weight)
    weak, strong = _counts(neuron, dt_ms, pulses)
    return bool(weak <= 0 < strong)


def _paced(neuron: Neuron, response: Response, dt_ms: float, frame_ms: float) -> Pace:
    hold = int(np.clip(round(frame_ms / dt_ms), 1, _MOST_HOLD))
    weights = response.firing_weight * np.logspace(-4, 3, 281)
    counts = _counts(neuron, dt_ms, weights[:, None].repeat(_FRAMES * hold, axis=1))
    counts = counts[: np.argmax(np.isnan(np.append(counts, np.nan)))]
    if not len(counts):
        raise DivergenceError(
            f"{neuron.origin}: in steps of {dt_ms:g} ms its state becomes NaN or infinite."
        )
    if counts.max() <= 0:
        raise ModelError(
            f"{neuron.origin}: in steps of {dt_ms:g} ms no steady input makes it fire."
        )
    # A neuron that cannot fire so often is driven to half of what it can.
    wanted = _RATE * _FRAMES if counts.max() >= _RATE * _FRAMES else counts.max() / 2
    unit, rheobase = (weights[np.argmax(counts >= least)] for least in (wanted, min(wanted, 1)))
    return Pace(dt_ms, hold, float(f"{unit:.3g}"), float(rheobase))


def _bears_inhibition(neuron: Neuron, pace: Pace) -> bool:
    steady = -pace.unit * np.linspace(1, _INHIBITION, 7)[:, None].repeat(_FRAMES * pace.hold, 1)
    return bool((_counts(neuron, pace.dt_ms, steady) <= 0).all())
