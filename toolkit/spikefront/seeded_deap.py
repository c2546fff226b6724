"""Use DEAP without its process-wide state: global random numbers and ``creator`` classes."""

import random
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from deap import base


class _NumPy:
    """NumPy with another ``random``."""

    def __init__(self, rng: np.random.Generator):
        self.random = rng

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)


class SeededDeap:
    """Gives copies of DEAP's operators that draw from `rng`.

    DEAP's own call the global generators. To seed or replace those would reach a user's other
    threads, and any thread that draws, as Dask's does, would change the run.

    Examples
    --------
    >>> from deap import tools
    >>> seeded = SeededDeap(np.random.default_rng(0))
    >>> seeded(tools.mutFlipBit)([0, 1], indpb=1.0)
    ([1, 0],)
    """

    def __init__(self, rng: np.random.Generator):
        self._generators = {"random": random.Random(int(rng.integers(2**63))), "numpy": _NumPy(rng)}

    def __call__(self, operator: Any) -> Callable[..., Any]:
        """Return the same code with other global names, among them the operators that it calls."""
        names = operator.__globals__ | self._generators

        for name in operator.__code__.co_names:
            if getattr(names.get(name), "__globals__", None) is operator.__globals__:
                names[name] = self(names[name])
        return FunctionType(
            operator.__code__, names, None, operator.__defaults__, operator.__closure__
        )


@cache
def fitness_class(n_objectives: int) -> Any:
    """Return a DEAP fitness that minimises each objective."""
    return type("Fitness", (base.Fitness,), {"weights": (-1.0,) * n_objectives})
