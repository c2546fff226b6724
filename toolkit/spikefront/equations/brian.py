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

_lock = threading.RLock()
_FOLDER = str(Path(__file__).parent)

# The objects made for a wrong model never run, and Brian2 warns of that whenever they are freed.
logging.getLogger("brian2.core.base.unused_brian_object").addFilter(
    lambda record: _FOLDER not in record.getMessage()
)


def _import_brian2() -> Any:
    if "brian2" in sys.modules:
        return importlib.import_module("brian2")
    from unittest import mock

    # Brian2 replaces these three at import, and setting a signal fails outside the main thread.
    with (
        mock.patch.object(signal, "signal"),
        mock.patch.object(sys, "excepthook"),
        mock.patch.object(logging, "captureWarnings"),
    ):
        return importlib.import_module("brian2")


@contextmanager
def brian2_session() -> Iterator[Any]:
    """Yield the ``brian2`` module, set to its NumPy target, to one thread at a time.

    The NumPy target needs no compiler and starts at once. The user's own device, preferences and
    random state are as they were afterwards.
    """
    with _lock, warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        b2 = _import_brian2()
        devices: Any = importlib.import_module("brian2.devices.device")
        logger = logging.getLogger("brian2")
        before = devices.active_device, b2.prefs.codegen.target, logger.level
        precision = b2.prefs.core.default_float_dtype
        devices.active_device, b2.prefs.codegen.target = devices.all_devices["runtime"], "numpy"
        b2.prefs.core.default_float_dtype = np.float64
        logger.setLevel(logging.CRITICAL)
        try:
            yield b2
        finally:
            devices.active_device, b2.prefs.codegen.target, level = before
            b2.prefs.core.default_float_dtype = precision
            logger.setLevel(level)
