"""The exact step of linear equations, from a matrix exponential in numbers.

For ``x' = f = A x + b``, a step adds ``Q f``, where ``Q`` integrates ``exp(A s)`` over the step.
Unlike a solution in symbols, this takes no time to find and holds for any values of ``A``.
"""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from spikefront.arrays import Bools, Floats
from spikefront.equations.arithmetic import number_of

#: The entries of ``A`` that are not 0, as expressions: by the driven variable, then its driver.
Rates = Mapping[str, Mapping[str, str]]


def step_statements(slopes: Mapping[str, str], rates: Rates, frozen: Collection[str]) -> str:
    """Return a step that names the entries of ``Q``. `frozen` stands still while refractory."""
    lines = [f"_f{j} = {slopes[name]}" for j, name in enumerate(rates)]
    places = {matrix: _places(rates, still) for matrix, still in _matrices(frozen).items()}
    for i, name in enumerate(rates):
        free, *held = (
            " + ".join(f"{matrix}{i}_{j} * _f{j}" for j in np.flatnonzero(own[i])) or "0"
            for matrix, own in places.items()
        )
        if held:
            free = f"int(not_refractory) * ({free}) + (1 - int(not_refractory)) * ({held[0]})"
        lines.append(f"{name} += {free}")
    return "\n".join(lines)


def step_constants(
    rates: Rates, frozen: Collection[str], constants: Mapping[str, Any]
) -> dict[str, Any]:
    """Return what `step_statements` names. `constants`, which hold ``dt``, may be arrays."""
    entries = [number_of(row.get(name, "0"), constants) for row in rates.values() for name in rates]
    flat = np.stack(np.broadcast_arrays(*entries), axis=-1) * constants["dt"]
    scaled, found = flat.reshape(*flat.shape[:-1], len(rates), len(rates)), dict[str, Any]()
    for matrix, still in _matrices(frozen).items():
        moves = np.array([[name not in still] for name in rates])
        integral = _mean_exponential(scaled * moves) * constants["dt"]
        places = np.argwhere(_places(rates, still))
        found |= {f"{matrix}{i}_{j}": integral[..., i, j] for i, j in places}
    return found


def _matrices(frozen: Collection[str]) -> dict[str, Collection[str]]:
    return {"sf_free": (), "sf_held": frozen} if frozen else {"sf_free": ()}


def _places(rates: Rates, still: Collection[str]) -> Bools:
    """Mark the slopes that reach each variable, through any others that move."""
    direct = [[j not in still and (i == j or j in rates[i]) for j in rates] for i in rates]
    moves = np.array([[name not in still] for name in rates])
    return np.asarray(np.linalg.matrix_power(direct & moves, len(rates)))


def _mean_exponential(a: Floats) -> Floats:
    """Return ``(exp(a) - 1) / a`` for a stack of matrices, by halving and doubling.

    The halvings follow from eigenvalues, which units do not change. SciPy's follow from norms, and
    lose digits where a current in amperes drives a potential in volts.
    """
    size = np.abs(np.linalg.eigvals(np.abs(np.nan_to_num(a, posinf=0, neginf=0)))).max()
    halvings, one = max(0, int(np.frexp(size)[1]) + 1), np.eye(a.shape[-1])
    with np.errstate(all="ignore"):
        a, mean = np.ldexp(a, -halvings), one
        for term in range(len(one) + 18, 1, -1):
            mean = one + a @ mean / term
        for _ in range(halvings):
            a, mean = 2 * a, mean + mean @ a @ mean / 2
    return mean
