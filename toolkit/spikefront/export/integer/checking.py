"""An integer file is compiled and run before it is handed over."""

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikefront.arrays import Floats, Ints
from spikefront.errors import SpikefrontError
from spikefront.export.deployed import Deployed
from spikefront.simulation.build import CannotCompile, load_library

MISSING = -(2**31)
#: The least share of samples on which a linear neuron's file gives the classifier's class.
#: An integer neuron's differs only where a value lies within its own rounding of the next step.
_LEAST_AGREEMENT, _LEAST_IF_EXACT = 0.99, 0.9995


@dataclass(frozen=True)
class IntegerC:
    """A C file in whole numbers, and what running it showed."""

    source: str
    #: The file's ``predict_shifts``.
    shifts: list[int]
    #: The share of `n_checked` made-up samples that got the classifier's class.
    agreement: float
    n_checked: int
    #: The constant tables, without names and code; and the arrays of a prediction, or the stream.
    table_bytes: int
    ram_bytes: int

    def cells(self, values: ArrayLike) -> Ints:
        """Return (rows, columns) or (readings, channels) of numbers as the file takes them."""
        return as_cells(np.asarray(values, float), self.shifts)

    def __str__(self) -> str:
        return (
            f"It gives the toolkit's class for {self.agreement:.2%} of {self.n_checked:,} inputs "
            f"that span the coding. Its tables take {self.table_bytes:,} bytes of flash, and its "
            f"state {self.ram_bytes:,} bytes of RAM."
        )


def as_cells(values: Floats, shifts: Any) -> Ints:
    """Return numbers as an integer file takes them, with NaN for a missing one."""
    scaled = np.ldexp(values, shifts).round().clip(MISSING + 1, -MISSING - 1)
    return np.ascontiguousarray(np.nan_to_num(scaled, nan=MISSING), np.int32)


def labels_of(source: str, caller: str, cells: NDArray[Any], result: str = "0") -> tuple[Ints, int]:
    """Compile a file, and run the statements `caller`, which set `label`, for each `sample`.

    Return the labels, and the value of the expression `result`.
    """
    each = "for (int i = 0; i < n; ++i, sample += size) { int32_t &label = labels[i];"
    head = 'extern "C" int run_all(const int32_t *sample, int n, int size, int32_t *labels)'
    try:
        library = load_library(f"{source}\n{head} {{ {each}\n{caller}\n}} return {result}; }}")
    except CannotCompile as error:
        raise SpikefrontError(f"Integer C is checked by running it, but {error}.") from None
    labels = np.empty(len(cells), np.int32)
    given, found = (ctypes.c_void_p(array.ctypes.data) for array in (cells, labels))
    return labels, library.run_all(given, len(cells), cells[0].size, found)


def not_linear(deployed: Deployed, reason: Exception) -> SpikefrontError:
    """Return the error for a neuron that is not linear, and for this reason no integer neuron."""
    return deployed.refusal(
        f"the neuron {deployed.classifier.neuron.name!r}. It is no integer neuron, since {reason}. "
        "Nor is it a linear one that starts at rest, adds up its inputs and is refractory for a "
        "fixed time",
        "Leave out --integer, or search with a neuron such as lif or loihi_lif.",
    )


def accepted(deployed: Deployed, file: IntegerC, exact: bool) -> IntegerC:
    """Return a file that agrees well enough, which asks more of it if its neuron is `exact`."""
    if file.agreement < (_LEAST_IF_EXACT if exact else _LEAST_AGREEMENT):
        raise deployed.refusal(
            f"this network closely enough: in whole numbers it gives its class for only "
            f"{file.agreement:.2%} of {file.n_checked:,} inputs",
            "Leave out --integer.",
        )
    return file
