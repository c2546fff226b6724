"""Tables with which the kernel skips steps of a linear neuron. All follow from its matrices."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.codegen.program import LinearForm
from spikefront.equations import ParameterSets
from spikefront.simulation.native import Struct, by_set

#: Single precision may be out by this share of the threshold when it proves silence.
SAFETY = 1e-4
#: Gives ``u`` a scale in a neuron that never leaks.
_LEAST_LEAK = 1e-14


def jumps(linear: LinearForm | None, n_steps: int, base: int, dtype: type[np.floating]) -> Struct:
    """Return the ``Jumps`` of jumping.hpp, which is empty unless the neuron has two real modes."""
    if linear is None or (form := _by_modes(linear)) is None:
        return _no_jumps()
    n_digits = max(2, -(-n_steps.bit_length() // (base.bit_length() - 1)))
    digits = [_leaps(form, np.arange(base) * base**digit).T for digit in range(n_digits)]
    rise, numbers = _jump_numbers(form, n_steps, dtype)
    return Struct(
        digits=np.array(digits, dtype, order="C"),
        numbers=by_set(numbers, None, dtype),
        n_digits=n_digits,
        rise=rise,
        gain=float(numbers[1]),
    )


def jumps_by_set(
    linears: list[LinearForm], sets: ParameterSets, n_steps: int, dtype: type[np.floating]
) -> Struct:
    """Like `jumps`, for a neuron with a linear form for each set of parameter values."""
    found = [
        _jump_numbers(form, n_steps, dtype) for linear in linears if (form := _by_modes(linear))
    ]
    if len(found) < len(sets):
        return _no_jumps()
    rises, numbers = zip(*found, strict=True)
    table = by_set(list(np.transpose(numbers)), sets, dtype)
    return Struct(digits=0, numbers=table, n_digits=n_steps.bit_length(), rise=max(rises), gain=1.0)


def twin_modes(linear: LinearForm | None) -> bool:
    """Whether a neuron has two real modes that decay alike, as one with an alpha potential does."""
    form = linear and _by_modes(linear)
    return bool(form and form.step[0, 0] == form.step[1, 1])


def _by_modes(linear: LinearForm) -> LinearForm | None:
    """Return the neuron in the variables ``p`` and ``u`` of jumping.hpp, if it has that form."""
    if linear.gain is None or len(linear.step) != 2:
        return None
    modes = np.linalg.eigvals(linear.step)
    # Rounding parts equal modes. To take their mean errs only by the square of their difference.
    if abs(modes[0] - modes[1]) <= 1e-5 * abs(1 - modes.mean()):
        modes = np.full(2, modes.mean().real)
    if modes.imag.any() or modes.real.min() <= 0 or linear.readout @ linear.gain:
        return None
    leak = max(1 - modes.real.max(), _LEAST_LEAK)
    step = np.array([[modes.real.max(), leak], [0, modes.real.min()]])
    gain = np.array([0, linear.readout @ linear.step @ linear.gain / leak])
    return LinearForm(step, np.array([1.0, 0.0]), linear.level, linear.inclusive, gain)


def _leaps(form: LinearForm, lengths: NDArray[np.integer]) -> NDArray[np.float64]:
    matrices = [np.linalg.matrix_power(form.step, n) for n in lengths]
    return np.array(matrices).reshape(-1, 4)[:, [0, 1, 3]]


def _jump_numbers(
    form: LinearForm, n_steps: int, dtype: type[np.floating]
) -> tuple[int, list[float]]:
    """Return ``rise`` and ``numbers`` of one set of parameter values."""
    assert form.gain is not None
    level, response = dtype(form.level), form.readouts(n_steps)[:, 1]
    return min(int(response.argmax()) + 1, n_steps), [
        float(level if form.inclusive else np.nextafter(level, dtype(np.inf))),
        form.gain[1],
        response.max() * (1 + SAFETY),
        *_leaps(form, 2 ** np.arange(n_steps.bit_length())).ravel(),
    ]


def _no_jumps() -> Struct:
    return Struct(digits=0, numbers=0, n_digits=0, rise=0, gain=0.0)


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
