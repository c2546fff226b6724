"""Use DEAP without its process-wide state: global random numbers and ``creator`` classes."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from deap import base, cma, tools

_lock = threading.RLock()


class _NumPy:
    """NumPy with another ``random``."""

    def __init__(self, rng: np.random.Generator):
        self.random = rng

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)


@contextmanager
def deap_randomness(rng: np.random.Generator) -> Iterator[None]:
    """Let DEAP's operators draw from `rng`.

    They call the global generators, so those are replaced in DEAP's own modules. Seeding them would
    not do: any other thread that draws, as Dask's does, would change the run.
    """
    modules = (tools.crossover, tools.mutation, tools.selection)
    with _lock:
        own = random.Random(int(rng.integers(2**63)))
        try:
            cma.numpy = _NumPy(rng)
            for module in modules:
                module.random = own
            yield
        finally:
            cma.numpy = np
            for module in modules:
                module.random = random


@cache
def fitness_class(n_objectives: int) -> Any:
    """Return a DEAP fitness that minimises each objective."""
    return type("Fitness", (base.Fitness,), {"weights": (-1.0,) * n_objectives})
