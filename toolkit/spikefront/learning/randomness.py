"""Use DEAP without its process-wide state: global random numbers and ``creator`` classes."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from deap import base

_lock = threading.RLock()


@contextmanager
def deap_randomness(rng: np.random.Generator) -> Iterator[None]:
    """Let the global generators, from which DEAP draws, follow `rng`; then restore the user's."""
    with _lock:
        python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
        seed = int(rng.integers(2**63))
        random.seed(seed)
        np.random.seed(seed % 2**32)  # noqa: NPY002
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)  # noqa: NPY002


@cache
def fitness_class(n_objectives: int) -> Any:
    """Return a DEAP fitness that minimises each objective."""
    return type("Fitness", (base.Fitness,), {"weights": (-1.0,) * n_objectives})
