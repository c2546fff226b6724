"""Tables with which the kernel skips steps of a linear neuron. All follow from its matrices."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.codegen.program import LinearForm
from spikefront.simulation.native import Struct

#: Single precision may be out by this share of the threshold when it proves silence.
SAFETY = 1e-4


def jumps(linear: LinearForm | None, n_steps: int, base: int, dtype: type[np.floating]) -> Struct:
    """Return the ``Jumps`` of jumping.hpp, which is empty unless the neuron has two real modes."""
    if linear is None or linear.gain is None or len(linear.step) != 2:
        return _no_jumps()
    modes = np.linalg.eigvals(linear.step)
    if modes.imag.any() or modes.real.min() <= 0 or linear.readout @ linear.gain:
        return _no_jumps()
    a, b = modes.real.max(), modes.real.min()
    form = LinearForm(np.array([[a, 1], [0, b]]), np.array([1.0, 0.0]), 1.0, True, None)

    def leaps(lengths: NDArray[np.integer]) -> NDArray[np.float64]:
        matrices = [np.linalg.matrix_power(form.step, n) for n in lengths]
        return np.array(matrices).reshape(-1, 4)[:, [0, 1, 3]]

    n_halvings = n_steps.bit_length()
    n_digits = max(2, -(-n_halvings // (base.bit_length() - 1)))
    digits = [leaps(np.arange(base) * base**digit).T for digit in range(n_digits)]
    level, response = dtype(linear.level), form.readouts(n_steps)[:, 1]
    return Struct(
        digits=np.array(digits, dtype, order="C"),
        halvings=leaps(2 ** np.arange(n_halvings)).astype(dtype, order="C"),
        n_digits=n_digits,
        rise=min(int(response.argmax()) + 1, n_steps),
        level=float(level if linear.inclusive else np.nextafter(level, dtype(np.inf))),
        gain=float(linear.readout @ linear.step @ linear.gain),
        leak=float(1 - a),
        reach=float(response.max() * (1 + SAFETY)),
    )


def _no_jumps() -> Struct:
    return Struct(**{f"field_{index}": 0 for index in range(8)})


def silence_tables(linear: LinearForm | None, n_steps: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return what the kernel needs to prove that a linear neuron stays silent, and to skip ahead.

    In each stretch of the future, each variable's effect on the readout lies between two bounds.
    A stretch is short enough for its bounds to be tight where the response is large.
    """
    if linear is None:
        return np.empty(0), np.empty(0)
    powers = [linear.step]
    while 2 ** len(powers) < n_steps:
        powers.append(powers[-1] @ powers[-1])
    effects = linear.readouts(n_steps)[1:]
    scaled = effects / np.maximum(np.abs(effects).max(axis=0), np.finfo(float).tiny)
    travelled = np.abs(np.diff(scaled, axis=0, prepend=scaled[:1])).sum(axis=1).cumsum()
    edges = np.unique(
        [0, *np.searchsorted(travelled, travelled[-1] * np.arange(1, 8) / 8), n_steps]
    )
    stretches = [effects[begin:end] for begin, end in pairwise(edges)]
    # The stretch in which an input has most effect comes first: it ends most failing proofs.
    if (gain := linear.gain) is not None:
        stretches.sort(key=lambda part: -float(np.max(part @ gain)))
    return np.array(powers), np.array([[part.min(axis=0), part.max(axis=0)] for part in stretches])
