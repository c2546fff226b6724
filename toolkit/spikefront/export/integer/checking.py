"""An integer file is compiled and run before it is handed over."""

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
    #: The share of `n_checked` made-up samples that got the classifier's class.
    agreement: float
    n_checked: int
    #: The constant tables, without names and code; and the arrays that a prediction works in.
    table_bytes: int
    ram_bytes: int

    def __str__(self) -> str:
        return (
            f"It gives the toolkit's class for {self.agreement:.2%} of {self.n_checked:,} inputs "
            f"that span the coding. Its tables take {self.table_bytes:,} bytes of flash, and its "
            f"arrays {self.ram_bytes:,} bytes of RAM."
        )


def as_cells(values: Floats, shifts: Any) -> Ints:
    """Return numbers as an integer file takes them, with NaN for a missing one."""
    scaled = np.ldexp(values, shifts).round().clip(MISSING + 1, -MISSING - 1)
    return np.ascontiguousarray(np.nan_to_num(scaled, nan=MISSING), np.int32)


def labels_of(source: str, caller: str, cells: NDArray[Any]) -> Ints:
    """Compile a file, and run the statements `caller`, which set `label`, for each `sample`."""
    each = "for (int i = 0; i < n; ++i, sample += size) { int32_t &label = labels[i];"
    head = 'extern "C" void run_all(const int32_t *sample, int n, int size, int32_t *labels)'
    try:
        library = load_library(f"{source}\n{head} {{ {each}\n{caller}\n}}}}")
    except CannotCompile as error:
        raise SpikefrontError(f"Integer C is checked by running it, but {error}.") from None
    labels = np.empty(len(cells), np.int32)
    given, found = (ctypes.c_void_p(array.ctypes.data) for array in (cells, labels))
    library.run_all(given, len(cells), cells[0].size, found)
    return labels


def accepted(deployed: Deployed, file: IntegerC, exact: bool) -> IntegerC:
    """Return a file that agrees well enough, which asks more of it if its neuron is `exact`."""
    if file.agreement < (_LEAST_IF_EXACT if exact else _LEAST_AGREEMENT):
        raise deployed.refusal(
            f"this network closely enough: in whole numbers it gives its class for only "
            f"{file.agreement:.2%} of {file.n_checked:,} inputs",
            "Leave out --integer.",
        )
    return file
