"""The one door to Brian2, which keeps its process-wide habits away from the user's program."""

import importlib
import logging
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from spikefront import thread_warnings

_lock = threading.RLock()
_FOLDER = str(Path(__file__).parent)
_PREFERENCES = {
    "codegen.target": "numpy",
    "core.default_float_dtype": np.float64,
    # For this warning, each run would begin with a full collection of the process's garbage.
    "logging.warn_for_unused_objects": False,
}

# The objects made for a wrong model never run, and Brian2 warns of that whenever they are freed.
logging.getLogger("brian2.core.base.unused_brian_object").addFilter(
    lambda record: _FOLDER not in record.getMessage()
)


def _import_brian2() -> Any:
    if "brian2" in sys.modules:
        return importlib.import_module("brian2")
    from unittest import mock

    importer, filters = threading.get_ident(), list(warnings.filters)

    def for_other_threads(function: Any) -> Any:
        return lambda *a, **k: None if threading.get_ident() == importer else function(*a, **k)

    # Brian2 replaces these three at import, and setting a signal fails outside the main thread.
    with (
        mock.patch.object(signal, "signal", for_other_threads(signal.signal)),
        mock.patch.object(sys, "excepthook", sys.excepthook),
        mock.patch.object(logging, "captureWarnings", for_other_threads(logging.captureWarnings)),
    ):
        brian2 = importlib.import_module("brian2")
    now: Any = warnings.filters
    for added in [one for one in now if one not in filters]:
        if added[2].__module__.startswith("sympy"):  # SymPy puts its own before the user's.
            now.remove(added)
    return brian2


@contextmanager
def brian2_session() -> Iterator[Any]:
    """Yield the ``brian2`` module, set to its NumPy target, to one thread at a time.

    The NumPy target needs no compiler and starts at once. The user's own device, preferences and
    random state are as they were afterwards.
    """
    with _lock, thread_warnings.filtered("ignore"), np.errstate(all="ignore"):
        b2 = _import_brian2()
        devices: Any = importlib.import_module("brian2.devices.device")
        logger = logging.getLogger("brian2")
        device, level = devices.active_device, logger.level
        preferences = {name: b2.prefs[name] for name in _PREFERENCES}
        devices.active_device = devices.all_devices["runtime"]
        b2.prefs.update(_PREFERENCES)
        logger.setLevel(logging.CRITICAL)
        try:
            yield b2
        finally:
            devices.active_device = device
            b2.prefs.update(preferences)
            logger.setLevel(level)


@contextmanager
def drawing_from(b2: Any, rng: np.random.Generator) -> Iterator[None]:
    """Within a session, let ``rand()`` and ``randn()`` draw from `rng`.

    Brian2's own use NumPy's global generator, which belongs to the user's program.
    """
    target = importlib.import_module("brian2.codegen.generators").NumpyCodeGenerator

    def exchanged(name: str, code: Any) -> Any:
        known = b2.DEFAULT_FUNCTIONS[name].implementations
        former = known[target].get_code(None)
        known.add_implementation(target, code=code)
        return former

    draws = {
        "rand": lambda indices: rng.random(np.shape(indices) or None),
        "randn": lambda indices: rng.standard_normal(np.shape(indices) or None),
    }
    before = {name: exchanged(name, code) for name, code in draws.items()}
    try:
        yield
    finally:
        for name, code in before.items():
            exchanged(name, code)
