"""Stock Brian2 as the benchmarks set it up. Its warnings are shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

PRECISIONS = {"double": np.float64, "single": np.float32}
#: The share of spikes that must stay as in Brian2's double precision: for us, and for its single.
KEPT_SPIKES = 0.999


@contextmanager
def stock_brian2(target: str, precision: str) -> Iterator[Any]:
    """Yield ``brian2`` on ``"cython"``, ``"numpy"`` or a fresh ``"cpp_standalone"`` project."""
    import brian2 as b2  # It takes a second, and only the process that runs it needs it.

    before = b2.prefs.codegen.target, b2.prefs.core.default_float_dtype
    b2.prefs.core.default_float_dtype = PRECISIONS[precision]
    b2.prefs.logging.warn_for_unused_objects = False  # or each run collects all garbage first
    if target == "cpp_standalone":
        b2.set_device(target, build_on_run=False)
        b2.device.reinit()
        b2.device.activate(build_on_run=False)
    else:
        b2.prefs.codegen.target = target
    try:
        yield b2
    finally:
        b2.set_device("runtime")
        b2.prefs.codegen.target, b2.prefs.core.default_float_dtype = before
