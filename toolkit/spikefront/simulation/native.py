"""Hand arrays and numbers to compiled kernels."""

import ctypes
import struct
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikefront.codegen.by_set import table_of
from spikefront.equations import ParameterSets
from spikefront.network import Population
from spikefront.simulation.clock import Clock
from spikefront.simulation.drive import Drive
from spikefront.simulation.variation import NO_VARIATION, Variation

#: A multiple of the samples that the first-spike kernel takes at once, on any processor.
BLOCK = 96


class Struct:
    """A C struct of ``int64_t``, ``double`` and array pointers, in the order of the arguments."""

    def __init__(self, **fields: Any):
        self._arrays = fields  # kept alive for as long as the pointers are
        layout = "".join("d" if isinstance(value, float) else "q" for value in fields.values())
        values = (_address(v) if isinstance(v, np.ndarray) else v for v in fields.values())
        self._as_parameter_ = struct.pack(layout, *values)


def call(function: Any, *arguments: Any) -> Any:
    """Call a kernel with arrays as pointers, whole numbers as ``int64_t``, floats as ``double``."""
    return function(*map(_argument, arguments))


def _pointer(array: ArrayLike | None, dtype: type[np.number]) -> NDArray[Any] | int:
    """Return what a `Struct` takes as a pointer to `dtype`, which is null for None."""
    return 0 if array is None else np.ascontiguousarray(array, dtype)


def _in_place(name: str, table: NDArray[Any] | None, dtype: type[np.number]) -> dict[str, Any]:
    """Return the fields of a `Struct` for a table and the stride of its rows, which may overlap."""
    if table is None:
        return {name: 0, f"{name}_stride": 0}
    if table.dtype != dtype or not table[:1].flags.c_contiguous or not table.flags.aligned:
        table = np.ascontiguousarray(table, dtype)
    return {name: table[:1], f"{name}_stride": table.strides[0] // table.itemsize}


def population_struct(population: Population, clock: Clock, ordered: bool = False) -> Struct:
    """Return the ``Population`` of tasks.hpp, if `ordered` with its delivery order."""
    delay = clock.delay_steps(population.delay_ms)
    return Struct(
        n_networks=len(population),
        n_inputs=population.n_inputs,
        n_outputs=population.n_outputs,
        n_hidden=np.ascontiguousarray(population.n_hidden, np.int32),
        starts=np.ascontiguousarray(population.starts, np.int64),
        source=np.ascontiguousarray(population.source, np.int32),
        target=np.ascontiguousarray(population.target, np.int32),
        weight=np.ascontiguousarray(population.weight, np.float64),
        delay=delay,
        order=population.delivery_order(delay) if ordered else 0,
    )


def chips_struct(variation: Variation, population: Population, n_samples: int) -> Struct:
    """Return the ``Chips`` of chips.hpp."""
    if variation is NO_VARIATION:
        return _plain_chips(n_samples)
    return _chips(variation, population.neuron_starts if variation.parameters else 0, n_samples)


@lru_cache(maxsize=256)
def _plain_chips(n_samples: int) -> Struct:
    return _chips(NO_VARIATION, 0, n_samples)


def _chips(variation: Variation, neuron_starts: NDArray[np.int64] | int, n_samples: int) -> Struct:
    sets, stream = variation.parameters, variation.stream
    return Struct(
        n_samples=n_samples,
        **_in_place("gain", variation.gain, np.float32),
        draw=_pointer(variation.draw, np.int64),
        **_in_place("choice", variation.choice, np.int32),
        neuron_draw=_pointer(variation.neuron_draw, np.int64),
        neuron_starts=neuron_starts,
        n_sets=len(sets) if sets else 1,
        seed=int(variation.seed or 0) % (2**63 - 25),  # a prime, so that every bit counts
        stream=0 if stream is None else _pointer(stream.astype(np.uint64, copy=False), np.uint64),
    )


def drive_struct(drive: Drive) -> Struct:
    """Return the ``Drive`` of dense.hpp."""
    return Struct(
        n_samples=len(drive),
        n_steps=drive.n_steps,
        n_columns=drive.values.shape[1],
        lengths=_pointer(drive.lengths, np.int32),
        values=_pointer(drive.values, np.float32),
        starts=_pointer(drive.starts, np.int64),
        event_input=_pointer(drive.event_input, np.int32),
        event_step=_pointer(drive.event_step, np.int32),
        event_starts=_pointer(drive.event_starts, np.int64),
        merged=drive.merged,
    )


def by_set(
    constants: list[Any], sets: ParameterSets | None, dtype: type[np.floating]
) -> NDArray[Any]:
    """Return the table that ``of_sets`` in chips.hpp reads: a row of values for each constant."""
    n_sets = len(sets) if sets else 1
    table = np.zeros((len(constants), n_sets + -n_sets % 32 if sets else 1), dtype)
    with np.errstate(over="ignore"):
        table[:, :n_sets] = table_of(constants, n_sets)
    return table


def padded(rows: NDArray[np.floating], filler: float = np.inf) -> NDArray[np.float32]:
    """Return `rows` of samples, lengthened to whole blocks."""
    n_rows, n_samples = rows.shape
    if n_samples % BLOCK == 0:
        return np.ascontiguousarray(rows, np.float32)
    longer = np.empty((n_rows, n_samples + -n_samples % BLOCK), np.float32)
    longer[:, :n_samples], longer[:, n_samples:] = rows, filler
    return longer


def _address(array: NDArray[Any]) -> int:
    assert array.flags.c_contiguous
    return array.ctypes.data


def _argument(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(_address(value))
    if isinstance(value, float):
        return ctypes.c_double(value)
    return value if isinstance(value, Struct) else ctypes.c_int64(int(value))
