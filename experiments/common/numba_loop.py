"""A second baseline: the loop that one would write in Numba for the alpha neuron alone."""

import numba
import numpy as np
from numpy.typing import NDArray

import spikefront as sf
from common import Floats


def first_spikes(simulator: sf.Simulator, networks: list[sf.Network], input_ms: Floats) -> Floats:
    """Return what `simulator`, which holds ``srm_alpha``, does for pruned networks."""
    batch, clock = sf.Population.of(networks), simulator.clock
    constants = simulator.neuron.code.constants
    order = np.lexsort((batch.target, batch.owner))
    steps = _loop(
        clock.steps(input_ms).astype(np.int64),
        batch.starts,
        batch.source[order],
        batch.target[order],
        batch.weight[order],
        clock.steps(batch.delay_ms[order]).astype(np.int64),
        clock.n_steps,
        clock.dt_ms / (1e3 * constants["tau"]),
        constants["theta"],
    )
    return clock.milliseconds(np.where(steps < clock.n_steps, steps, np.inf)[..., None])


@numba.njit(fastmath=True)  # type: ignore[untyped-decorator]
def _loop(
    inputs: NDArray[np.int64],
    starts: NDArray[np.int64],
    source: NDArray[np.int32],
    target: NDArray[np.int32],
    weight: Floats,
    delay: NDArray[np.int64],
    n_steps: int,
    dt_by_tau: float,
    theta: float,
) -> NDArray[np.int64]:
    """Step each neuron from its first input to its spike. Rows are sorted by their target."""
    decay, rise = np.exp(-dt_by_tau), np.exp(1.0) * dt_by_tau
    outputs = np.empty((len(starts) - 1, len(inputs)), np.int64)
    fired, arriving = np.empty(target.max() + 1, np.int64), np.zeros(n_steps)
    for network in range(len(outputs)):
        for sample in range(len(inputs)):
            fired[: inputs.shape[1]] = inputs[sample]
            row, stop = starts[network], starts[network + 1]
            while row < stop:
                neuron, first, last = target[row], n_steps, 0
                while row < stop and target[row] == neuron:
                    step = fired[source[row]] + delay[row]
                    if step < n_steps:
                        arriving[step] += weight[row]
                        first, last = min(first, step), max(last, step)
                    row += 1
                v, g, fired[neuron] = 0.0, 0.0, n_steps
                for step in range(first, n_steps):
                    v, g = decay * (v + rise * g), decay * g
                    if v >= theta:
                        fired[neuron] = step
                        break
                    g += arriving[step]
                arriving[first : last + 1] = 0.0
            outputs[network, sample] = fired[neuron]
    return outputs
