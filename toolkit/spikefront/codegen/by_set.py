"""A constant that differs between sets of parameter values, and is folded like any other."""

from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from spikefront.arrays import Floats


class BySet(NDArrayOperatorsMixin):
    """A number for each set, not all the same. So it never equals a plain number, such as 0."""

    def __init__(self, values: Floats):
        self._values = values

    def __array__(self, *_: Any, **__: Any) -> Floats:
        return self._values

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keys: Any) -> Any:
        keys.pop("out", None)  # so that += makes a new one
        with np.errstate(all="ignore"):
            return constant_of(getattr(ufunc, method)(*map(np.asarray, inputs), **keys))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BySet) and np.array_equal(self._values, other._values)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._values.tobytes())


def constant_of(value: Any) -> Any:
    """Return a number, or an array with one for each set, as a `float` or else a `BySet`."""
    if isinstance(value, float | int):
        return float(value)
    values = np.asarray(value, dtype=float).ravel()
    return float(values[0]) if (values[1:] == values[0]).all() else BySet(values)


def table_of(constants: list[Any], n_sets: int) -> Floats:
    """Return constants as (constants, sets)."""
    table = np.empty((len(constants), n_sets))
    for row, constant in zip(table, constants, strict=True):
        row[:] = np.asarray(constant)
    return table
